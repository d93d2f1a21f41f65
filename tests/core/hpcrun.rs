//! Raw measurements, written here byte by byte.

use callscope::{Experiment, InputFile};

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
        [numbers(&[(4, 1), (2, 1)]), text("/bin/app"), vec![0; 8]].concat(),
        [
            numbers(&[(8, 4)]),
            node(2, 0, 0, u64::from_be_bytes(*b"| Main  ")),
            node(4, 2, 1, 0x108),
            node(6, 4, 1, 0x230),
            node(8, 4, 1, 0x210),
        ]
        .concat(),
        [numbers(&[(4, 1)]), text(metric), text(""), vec![0; 16], numbers(&[(8, 10)]), vec![0; 28]]
            .concat(),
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
            (2, 0),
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
fn gpu_data_is_left_out_and_that_is_said() {
    let experiment = open_with(file("m/app-2.hpcrun", thread(2, "GKER (sec)", [1, 1])));
    assert_eq!(json(&experiment, |_| {})["metrics"].as_array().unwrap().len(), 1);
    assert_mentions(&experiment.notices().concat(), &["GPU data, which is left out"]);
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
