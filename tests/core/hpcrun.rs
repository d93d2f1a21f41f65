//! Raw measurements, written here byte by byte.

use callscope::{Experiment, InputFile};

use crate::formulas::sides;
use crate::support::*;

const STRUCTURE: &str = include_str!("../fixtures/seeds/hpcrun/structs/app.hpcstruct");

/// Pairs of a size in bytes and a value.
fn numbers(fields: &[(usize, u64)]) -> Vec<u8> {
    fields.iter().flat_map(|&(size, value)| value.to_be_bytes()[8 - size..].to_vec()).collect()
}

fn text(text: &str) -> Vec<u8> {
    [&numbers(&[(4, text.len() as u64)]), text.as_bytes()].concat()
}

/// `main` calls `solve`, which has samples at two addresses. Each sample stands for 10.
fn thread(rank: u64, metric: &str, counts: [u64; 2]) -> Vec<u8> {
    thread_with(rank, &[(metric, "")], ("/bin/app", [0x108, 0x230, 0x210]), counts)
}

/// Each metric has a name and a formula. The second count is of the second metric, if there is one.
fn thread_with(
    rank: u64,
    metrics: &[(&str, &str)],
    code: (&str, [u64; 3]),
    counts: [u64; 2],
) -> Vec<u8> {
    let metric = |&(name, formula)| {
        [text(name), text(""), vec![0; 16], numbers(&[(8, 10)]), text(formula), vec![0; 24]]
            .concat()
    };
    let node = |id, parent, module, address| {
        numbers(&[(4, id), (4, parent), (2, module), (8, address), (1, 0)])
    };
    let sections = [
        [
            b"HPCRUN-profile____04.00b".to_vec(),
            numbers(&[(4, 1)]),
            text("program-name"),
            text("app"),
        ]
        .concat(),
        [numbers(&[(4, 1), (2, 1)]), text(code.0), vec![0; 8]].concat(),
        [
            numbers(&[(8, 4)]),
            node(2, 0, 0, u64::from_be_bytes(*b"| Main  ")),
            node(4, 2, 1, code.1[0]),
            node(6, 4, 1, code.1[1]),
            node(8, 4, 1, code.1[2]),
        ]
        .concat(),
        [numbers(&[(4, metrics.len() as u64)]), metrics.iter().flat_map(metric).collect()].concat(),
        Vec::new(),
        numbers(&[
            (2, 1),
            (2, 2),
            (8, rank),
            (8, rank),
            (8, 2),
            (4, 2),
            (8, counts[0]),
            (2, 0),
            (8, counts[1]),
            (2, (metrics.len() > 1).into()),
            (4, 6),
            (8, 0),
            (4, 8),
            (8, 1),
            (4, 0x656e_6421),
            (8, 2),
        ]),
    ];
    let (mut bytes, mut footer) = (Vec::new(), Vec::new());
    for section in sections {
        footer
            .extend(numbers(&[(8, bytes.len() as u64), (8, (bytes.len() + section.len()) as u64)]));
        bytes.extend(section);
    }
    [bytes, footer, vec![0; 8], b"HPCRUNsm".to_vec()].concat()
}

fn ranks() -> Vec<InputFile> {
    vec![
        file("m/app-0.hpcrun", thread(0, "cycles", [1, 2])),
        file("m/app-1.hpcrun", thread(1, "cycles", [4, 8])),
    ]
}

fn open_with(extra: InputFile) -> Experiment {
    Experiment::open(ranks().into_iter().chain([extra]).collect()).unwrap()
}

#[test]
fn addresses_become_functions_loops_inlined_code_and_lines() {
    let experiment = open_with(file("m/structs/app.hpcstruct", STRUCTURE));
    let expected = "
<total> 150 0
 main thread 150 0
  main 150 0
   solve @5 150 50
    loop at a.c:12 150 50
     dot @14 100 100
      dot.h:21 100 100
     a.c:13 50 50";
    assert_eq!(top_down(&experiment), expected);
    assert_eq!(json(&experiment, |_| {})["sources"], 2);
    assert!(experiment.notices().is_empty());
}

#[test]
fn without_structure_code_is_a_module_and_an_offset() {
    let experiment = open_with(file("m/app-0.log", "SUMMARY: samples: 3\n"));
    assert_mentions(&top_down(&experiment), &["app@0x108 150 0", "app@0x210 100 100"]);
    assert_mentions(&experiment.notices()[0], &["Code in app", "hpcstruct"]);
}

#[test]
fn a_device_function_is_shared_among_its_call_sites_as_their_samples_are() {
    // The kernel's two calls of `dot` have 1 and 3 samples, and `dot`, which calls itself, has 40.
    let experiment = Experiment::open(files_at(&fixture("seeds/hpcgpu"))).unwrap();
    let report = json(&experiment, |_| {});
    assert_eq!(sides(&report, "<total>", "GINS"), [44.0, 0.0]);
    let calls = rows(&report).iter().filter(|row| row["name"] == "dot");
    let mut calls = Vec::from_iter(
        calls.map(|row| (row["call_line"].as_u64(), row["values"]["GINS"]["inclusive"].as_f64())),
    );
    calls.sort_by_key(|call| call.0);
    assert_eq!(calls, [(Some(2), Some(10.0)), (Some(3), Some(30.0))]);
    assert_eq!(sides(&report, "kernel", "GKER (sec)"), [0.5, 0.5]);
}

#[test]
fn a_thread_that_was_cut_short_is_named_and_the_others_open() {
    let whole = thread(2, "cycles", [1, 1]);
    for length in 0..whole.len() {
        let experiment = open_with(file("m/app-2.hpcrun", &whole[..length]));
        assert_mentions(&top_down(&experiment), &["<total> 150 0"]);
        assert_mentions(&experiment.notices()[0], &["app-2.hpcrun"]);
    }
}

#[test]
fn python_frames_are_named_and_joined_over_processes_in_both_layouts() {
    let process = |rank: u64, mangling: &[u8], [main, train]: [u64; 2]| {
        let function = |id, name, line| {
            [
                numbers(&[(4, id)]),
                text(name),
                mangling.to_vec(),
                text("/a.py"),
                numbers(&[(4, line)]),
            ]
            .concat()
        };
        let path = format!("logical/python.{rank}");
        let addresses = [main << 32 | 3, train << 32 | 11, train << 32 | 12];
        let names =
            [b"HPCLOGICAL".to_vec(), function(main, "main", 1), function(train, "train", 10)];
        [
            file(
                &format!("m/{rank}.hpcrun"),
                thread_with(
                    rank,
                    &[("cycles", "")],
                    (&format!("/gone/m/{path}"), addresses),
                    [1, 2],
                ),
            ),
            file(&format!("m/{path}"), names.concat()),
        ]
    };
    let experiment =
        Experiment::open([process(0, &[], [1, 2]), process(1, &[0], [2, 1])].concat()).unwrap();
    assert_eq!(
        top_down(&experiment),
        "\n<total> 60 0\n main thread 60 0\n  main 60 0\n   train @3 60 60\n    a.py:12 40 40\n    a.py:11 20 20"
    );
    assert!(experiment.notices().is_empty());
    let unnamed = Experiment::open(process(0, &[], [1, 2])[..1].to_vec()).unwrap();
    assert_mentions(&unnamed.notices().concat(), &["logical/python.0 is missing"]);
}

#[test]
fn a_formula_metric_is_computed_though_threads_number_their_metrics_differently() {
    let (code, [allocated, freed]) = (("/bin/app", [1, 2, 3]), [("Allocated", ""), ("Freed", "")]);
    let experiment = Experiment::open(vec![
        file("m/0.hpcrun", thread_with(0, &[freed, allocated, ("Leaked", "#1-#0")], code, [1, 5])),
        file("m/1.hpcrun", thread_with(1, &[allocated, freed, ("Leaked", "#0-#1")], code, [9, 2])),
    ]);
    let report = json(&experiment.unwrap(), |_| {});
    assert_eq!(rows(&report)[0]["values"]["Leaked"]["inclusive"], 110);
}
