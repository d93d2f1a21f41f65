//! Caliper's `.cali` streams, and the labels that their globals give.

use callscope::Experiment;

use crate::statistics::assert_describes;
use crate::support::*;

const SEED: &str = include_str!("../fixtures/seeds/cali/a.cali");

/// The seed with only the rows of one rank.
fn of_rank(rank: u32) -> String {
    let is_kept = |line: &&str| !line.contains("=ctx") || line.contains(&format!("data={rank}="));
    SEED.lines().filter(is_kept).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn nested_attributes_are_the_path_and_hidden_ones_are_no_metric() {
    let experiment = open("a", SEED);
    assert_eq!(
        top_down(&experiment),
        "\n<total> 13 0\n main 13 1\n  steps 12 0\n   solve<int, 2>::operator= 12 8\n    sweep 4 4"
    );
    let report = json(&experiment, |options| options.stats = true);
    assert_eq!(report["metrics"].as_array().unwrap().len(), 1);
    assert_eq!(report["metrics"][0]["unit"], "sec");
    let name = report["metrics"][0]["name"].as_str().unwrap();
    assert_describes(&rows(&report)[0]["values"][name]["stats"], &[7.0, 6.0], 1e-12);
}

#[test]
fn a_file_for_each_rank_gives_what_one_file_of_all_does() {
    let files = vec![file("run/b.cali", of_rank(0)), file("run/a.cali", of_rank(1))];
    let pooled = Experiment::open(files).unwrap();
    assert_eq!(top_down(&pooled), top_down(&open("a", SEED)));
    assert_eq!(json(&pooled, |_| {})["runs"][0]["ranks"], 2);
}

#[test]
fn globals_are_labels_that_choose_runs() {
    let run = |name: &str, compiler| file(name, SEED.replace("gcc 12", compiler));
    let files = vec![run("a.cali", "gcc 12"), run("b.cali", "clang 19"), run("c.cali", "gcc 12")];
    let report = json(&Experiment::open(files).unwrap(), |options| {
        (options.compare, options.conditions) = (true, vec!["compiler=gcc 12".to_owned()]);
    });
    let runs = report["runs"].as_array().unwrap();
    assert!(runs.iter().map(|run| &run["name"]).eq(["a.cali", "c.cali"]), "{runs:?}");
    assert_eq!(runs[1]["labels"]["compiler"], "gcc 12");
}

#[test]
fn a_line_that_is_damaged_or_cut_is_named() {
    let damaged = open("a", SEED.replace("data=0=6=99", "data=0=6o=99"));
    assert_mentions(&top_down(&damaged), &["<total> 7 0"]);
    assert_mentions(&damaged.notices().concat(), &["line 19"]);
    // What is left of this line would read as a whole one.
    let cut = SEED[..SEED.find("data=1=4").unwrap()].to_owned() + "data=1=4";
    assert_mentions(&refusal(vec![file("a.cali", cut)]), &["a.cali", "cut"]);
}
