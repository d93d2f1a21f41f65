//! The text of `perf script`, printed here with perf's own widths for any choice of its columns.

use std::collections::BTreeMap;

use callscope::{Experiment, View};
use proptest::prelude::*;

use crate::formulas::sides;
use crate::support::*;

const THREADS: [&str; 9] =
    ["sim", "#worker", "pool 3", "12 34", "a: b", "7", "x [001] 1.5:", "dd", ""];
const COLUMNS: [&str; 17] = [
    "comm",
    "pid",
    "tid",
    "cpu",
    "misc",
    "tod",
    "time",
    "period",
    "event",
    "addr",
    "weight",
    "dso",
    "symoff",
    "regs",
    "insn",
    "phys_addr",
    "stacks",
];

/// Sample `number` is of thread `number % 9`, and in `hot` unless 3 divides it.
fn sample(number: usize, has: &dyn Fn(&str) -> bool) -> String {
    let column = |name: &str, text: String| if has(name) { text } else { String::new() };
    let (command, thread) = (THREADS[number % 9], 700 + number % 9);
    let ids = match [has("pid"), has("tid")] {
        [true, true] => format!("{:5}/{thread:<5} ", 700),
        [false, true] => format!("{thread:5} "),
        _ => column("pid", format!("{:5} ", 700)),
    };
    let frame = |address: u64, name: &str| {
        let module = column("dso", " (/opt/sim (deleted))".into());
        format!("{address:16x} {name}{}{module}", column("symoff", "+0x1f".into()))
    };
    let leaf = frame(0x401190, if number.is_multiple_of(3) { "add" } else { "hot(int, char)" });
    let frames = match has("stacks") {
        true => format!("\n\t{leaf}\n\t{}\n", frame(0xffff_ffff_8100_0000, "main")),
        false => format!(" {leaf}"),
    };
    [
        column("comm", format!("{command:>0$} ", if has("stacks") { 0 } else { 16 })),
        ids,
        column("cpu", "[001] ".into()),
        column("misc", "U     ".into()),
        column("tod", "2026-03-01 09:15:02.984841 ".into()),
        column("time", format!("{:5}.{number:06}: ", 81)),
        column("period", format!("{:10} ", 1000 + number)),
        column("event", "cycles:u: ".into()),
        column("addr", format!("{} ", frame(0x7ffd_1000, "table")).trim_end().into()),
        column("weight", format!("{:16}", 12)),
        frames,
        column("regs", " ABI:2    AX:0x0    BX:0x55 ".into()),
        column("insn", " ilen: 3 insn: 48 89 e7".into()),
        column("phys_addr", format!("{:16x}", 0)),
        "\n".into(),
    ]
    .concat()
}

fn own_costs(experiment: &Experiment) -> BTreeMap<String, f64> {
    let report = json(experiment, |options| options.view = Some(View::BottomUp));
    let metric = report["metrics"][0]["name"].as_str().unwrap();
    let own = |row: &serde_json::Value| row["values"][metric]["exclusive"].as_f64().unwrap();
    let costly = rows(&report).iter().filter(|row| own(row) != 0.0);
    costly.map(|row| (row["name"].as_str().unwrap().to_owned(), own(row))).collect()
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_choice_of_columns_gives_the_costs(chosen in any::<[bool; 17]>(), has_log: bool) {
        let has = |name: &str| chosen[COLUMNS.iter().position(|&own| own == name).unwrap()];
        // With no column before it, an address of data can't be told from a frame.
        prop_assume!(!has("addr") || COLUMNS[..9].iter().any(|name| has(name)));
        let log = |text| if has_log && (has("time") || has("event")) { text } else { "" };
        let samples = (0..48).map(|number| {
            sample(number, &has) + if number == 20 { log("Rank 0 elapsed: 12.5 s\n") } else { "" }
        });
        let text = log("Job 4711 started on 2 nodes\n").to_owned() + &String::from_iter(samples);
        let experiment = Experiment::open(vec![file("a", &text)]).expect(&text);
        let weight = |number: usize| if has("period") { 1000.0 + number as f64 } else { 1.0 };
        let add: f64 = (0..48).step_by(3).map(weight).sum();
        let hot = (0..48).map(weight).sum::<f64>() - add;
        let expected = BTreeMap::from([("add".into(), add), ("hot(int, char)".into(), hot)]);
        prop_assert_eq!(own_costs(&experiment), expected, "{}", text);
        if has("tid") {
            prop_assert_eq!(&json(&experiment, |_| {})["sources"], 9, "{}", text);
            prop_assert_eq!(experiment.notices().len(), log("1").len(), "{}", text);
        }
    }
}

fn usual(count: usize) -> String {
    let has = |name: &str| {
        "comm tid time period event dso symoff stacks".split(' ').any(|own| own == name)
    };
    (0..count).map(|number| sample(number, &has)).collect()
}

#[test]
fn records_that_are_no_samples_are_passed_over_however_many_come_first() {
    let mapping =
        "sim 700 80.000000: PERF_RECORD_MMAP2 700/700: [0x7f00(0x1000) @ 0]: r-xp /a.so\n";
    let others = "PERF_RECORD_FINISHED_ROUND\nsim 700 81.1: PERF_RECORD_NAMESPACES 700/700\n\t\t[0/net: 7]\n\
                  sim 700 81.2: PERF_RECORD_LOST lost 12\n";
    let experiment = open("a", mapping.repeat(60_000) + &usual(1) + others + &usual(1));
    assert_eq!(top_down(&experiment), "\n<total> 2000 0\n main 2000 0\n  add 2000 2000");
    assert_eq!(experiment.notices(), ["a: perf lost 12 records while it was recording."]);
}

#[test]
fn a_long_log_whose_lines_end_in_numbers_is_no_folded_stacks() {
    let log = "iteration 7 energy 12\n".repeat(2000);
    assert_eq!(top_down(&open("a", log + &usual(2))), top_down(&open("a", usual(2))));
}

#[test]
fn samples_with_only_a_time_and_an_event_count() {
    let text =
        "               t  1546.192549: cpu-clock: \n      w 12 [003]  1546.194545: cpu-clock: \n";
    assert_eq!(top_down(&open("a", text.repeat(3))), "\n<total> 6 6");
}

#[test]
fn a_long_banner_and_a_log_line_within_a_stack_cost_no_sample() {
    let banner = "SLURM_JOB_NODELIST=node[001-064] was set at 12:00\n".repeat(2000);
    let text = usual(2).replacen("\n\tffff", "\nstep 7 took: 3 ms\n\tffff", 1);
    let experiment = open("a", banner + &text);
    assert_eq!(top_down(&experiment), top_down(&open("a", usual(2))));
    assert_mentions(&experiment.notices().concat(), &["2001 lines", "No sample is lost"]);
}

#[test]
fn a_file_is_known_to_be_cut_wherever_it_ends_within_a_sample() {
    let (whole, text) = (usual(9).len(), usual(10));
    for end in whole + 1..text.trim_end().len() {
        let notices = open("a", &text[..end]).notices().concat();
        assert!(
            notices.contains("cut short") || notices.contains("should be"),
            "{}",
            &text[whole..end]
        );
    }
    assert!(open("a", text.trim_end()).notices().is_empty());
}

#[test]
fn frames_without_symbols_keep_their_rows() {
    let flat = "  sim 7 1.000000: 5 cycles:  7f01 [unknown] ([unknown])\n";
    assert_eq!(top_down(&open("a", flat)), "\n<total> 5 0\n [unknown] 5 5");
    let bare = "sim 7 1.000000: 5 cycles:\n\t            7f01\n\t            7f02\n\n";
    assert_eq!(top_down(&open("a", bare)), "\n<total> 5 0\n 0x7f02 5 0\n  0x7f01 5 5");
}

#[test]
fn counts_of_samples_are_never_added_to_periods() {
    let of = |period: &str| format!("sim 7 1.000000: {period} cycles:\n\t10 main (/a)\n\n");
    let pooled = Experiment::open(vec![file("a", of("900")), file("b", of(""))]).unwrap();
    let report = json(&pooled, |_| {});
    assert_eq!(sides(&report, "main", "cycles"), [900.0; 2]);
    assert_eq!(sides(&report, "main", "cycles (samples)"), [1.0; 2]);
    assert_mentions(&open("a", of("900") + &of("")).notices().concat(), &["(4, 5)"]);
}

#[test]
fn a_period_that_only_the_number_of_columns_suggests_is_called_a_guess() {
    let experiment = open("a", "sim 7 900 cycles:\n\t10 main (/a)\n\n");
    assert_eq!(top_down(&experiment), "\n<total> 900 0\n main 900 900");
    assert_mentions(&experiment.notices().concat(), &["a guess"]);
}
