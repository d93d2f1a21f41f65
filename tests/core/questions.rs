//! `--query`, `--hide`, `--prune` and the inlining view.

use callscope::{Experiment, ReportOptions, View};
use proptest::prelude::*;
use serde_json::Value;

use crate::formulas::sides;
use crate::merging::open_all;
use crate::support::*;
use crate::taxonomy::with_ratio;
use crate::views::{folded, stacks};

fn solver() -> Experiment {
    open("solver.xml", fixture_text("solver.xml"))
}

fn drawn_with(choose: impl FnOnce(&mut ReportOptions)) -> String {
    let line = |row: &Value| {
        let (value, mark) =
            (&row["values"]["CPUTIME (sec)"], if row["incomplete"] == true { "?" } else { "" });
        format!(
            "{}{}{mark} {} {}",
            " ".repeat(row["depth"].as_u64().unwrap() as usize),
            row["name"].as_str().unwrap(),
            value["inclusive"],
            value["exclusive"]
        )
    };
    Vec::from_iter(rows(&json(&solver(), choose)).iter().map(line)).join("\n")
}

fn total_of(query: &str) -> f64 {
    let report = json(&solver(), |options| options.query = Some(query.into()));
    rows(&report)[0]["values"]["CPUTIME (sec)"]["inclusive"].as_f64().unwrap_or(0.0)
}

#[test]
fn a_query_keeps_the_matches_with_their_callers_and_subtrees() {
    let expected = "<total> 16 0\n <program root> 16 0\n  main 16 0\n   solve 16 0\n    loop at main.c:22 16 0\n     MPI_Wait 16 16\n      wait.c:41 16 16";
    assert_eq!(drawn_with(|options| options.query = Some("loop > MPI_*".into())), expected);
    for (query, total) in [
        ("solve > MPI_Wait", 28.0),
        ("main > MPI_Wait", 0.0),
        ("main >> /wait$/", 0.0),
        ("main>>/(?i)wait$/", 28.0),
        ("*", 100.0),
        ("\"<partial call*>\"", 2.0),
        ("loop (>> dot, > MPI_Wait)", 78.0),
        ("loop main.c:24 > inlined", 8.0),
        ("line [file = *.h]", 15.0),
        ("* [module = libmpi*, inclusive > 13%]", 16.0),
        ("function [module != libmpi.so, exclusive({CPUTIME (sec)}) >= 61]", 97.0),
        ("line [{GXCOPY:H2D (B)} / {CPUTIME (sec)} > 1e9]", 1.0),
        ("inlined [callers = 1]", 8.0),
    ] {
        assert_eq!(total_of(query), total, "{query}");
    }
}

#[test]
fn a_query_with_no_match_counts_the_reasons() {
    let report =
        json(&solver(), |options| options.query = Some("main > * [inclusive < 50]".into()));
    assert_mentions(
        &report["notices"].to_string(),
        &[
            "Nothing matches",
            "3 × Step 1, main: wrong name",
            "3 × Step 2, *: inclusive < 50 doesn't hold",
        ],
    );
}

#[test]
fn a_metric_that_a_query_empties_keeps_its_columns() {
    let ranks = open_all(&["main;solve 3\n".into(), "main;solve 5\n".into()]);
    let report = json(&ranks, |options| options.query = Some("absent".into()));
    assert_eq!(rows(&report)[0]["values"]["samples"]["inclusive"], 0.0);
    let mut options = ReportOptions::default();
    (options.query, options.per_source) = (Some("absent".into()), true);
    let table = ranks.table(&options).unwrap();
    assert!(table.is_empty() && table.titles().any(|title| title == "samples inclusive"));
}

#[test]
fn a_query_takes_no_column_away() {
    let titles = |experiment: &Experiment, query: Option<&str>| {
        let mut options = ReportOptions::default();
        options.query = query.map(String::from);
        Vec::from_iter(experiment.table(&options).unwrap().titles().map(String::from))
    };
    let cancelling = open("difference.folded", "main;solve 5\nmain;pack -5\n");
    let with_formulas = with_ratio();
    assert!(titles(&with_formulas, None).contains(&"ratio inclusive".to_owned()));
    for experiment in [cancelling, with_formulas] {
        assert_eq!(titles(&experiment, Some("absent")), titles(&experiment, None));
    }
}

#[test]
fn a_notice_tells_of_four_runs_and_counts_the_rest() {
    let runs = Vec::from_iter((1..=6).map(|run| format!("main;solve {run}\nmain 10\n")));
    let report = json(&open_all(&runs), |options| {
        (options.compare, options.query) = (true, Some("solve".into()));
    });
    assert_mentions(
        &report["notices"].to_string(),
        &["from 16 to 6; a:", "from 11 to 1; b:", "from 13 to 3; 2 more runs are not listed"],
    );
}

#[test]
fn notices_say_what_each_step_did_to_both_runs() {
    let runs = open_all(&["main;solve 30\nmain 10\n".into(), "main;solve 50\nmain 20\n".into()]);
    let report = json(&runs, |options| {
        (options.compare, options.query, options.prune) = (true, Some("solve".into()), Some(50.0));
    });
    assert_mentions(
        &report["notices"].to_string(),
        &["from 70 to 50; a: samples", "from 40 to 30", "Prune below 50%: Nothing is that small."],
    );
}

#[test]
fn a_faulty_pattern_points_at_its_column() {
    for (query, parts) in [
        ("main > > a", &["column 8", "A name"][..]),
        ("main a", &["column 6", "> or >>"]),
        ("\"main", &["column 1", "closing \""]),
        ("a > /(/", &["column 5", "regular expression"]),
        ("a [cost > x]", &["column 11", "number"]),
        ("a [1 + {CPUTIM (sec)} > 1]", &["column 8", "Did you mean {CPUTIME (sec)}"]),
        ("a [max({CPUTIME (sec)}) > 1]", &["column 4", "over the ranks"]),
        ("a (b)", &["column 4", "branch"]),
        ("a @", &["column 3"]),
        (&"a (> ".repeat(10_000), &["24 steps"]),
    ] {
        let mut options = ReportOptions::default();
        options.query = Some(query.into());
        assert_mentions(
            &solver().report(&options, &mut Vec::new()).unwrap_err().to_string(),
            parts,
        );
    }
}

#[test]
fn a_hidden_function_s_cost_goes_to_the_line_that_called_it() {
    let expected = "<total> 100 0\n <program root> 98 0\n  main 98 62\n   main.c:8 61 61\n   MPI_Wait 28 28\n    wait.c:41 28 28\n   dot 8 8\n    dot.h:3 8 8\n   main.c:6 1 1\n <partial call paths>? 2 2\n  <unknown file> 2 2";
    assert_eq!(drawn_with(|options| options.hide = vec!["s?lv*".into()]), expected);
    let odd = open("a", "main;operator* [x \"y\"] 1\nmain;operator+ 2\nmain;f(int) [lib.so] 4\n");
    let report = json(&odd, |options| options.hide = vec!["operator\\* [x \"*".into(), "f".into()]);
    assert_eq!(sides(&report, "main", "samples"), [7.0, 5.0]);
}

#[test]
fn pruning_leaves_the_cost_with_a_marked_parent() {
    let expected = "<total>? 100 2\n <program root> 98 0\n  main? 98 1\n   solve? 97 97\n    loop at main.c:22? 78 20\n     loop at main.c:24? 58 58\n      main.c:25 50 50";
    assert_eq!(drawn_with(|options| options.prune = Some(20.0)), expected);
    let by_bytes = drawn_with(|options| {
        (options.prune, options.metric) = (Some(20.0), Some("GXCOPY:H2D (B)".into()))
    });
    assert!(by_bytes.contains("main.c:6") && !by_bytes.contains("solve"), "{by_bytes}");
    let runs = open_all(&["main;old 9\nmain;x 1".to_owned(), "main;young 9\nmain;x 1".to_owned()]);
    assert_eq!(
        rows(&json(&runs, |options| (options.compare, options.prune) = (true, Some(20.0)))).len(),
        4
    );
}

#[test]
fn the_inlining_view_has_what_was_inlined_below_each_real_function() {
    let expected = "<total> 100 0\n main 98 1\n solve 97 61\n  dot 8 8\n MPI_Wait 28 28";
    assert_eq!(drawn_with(|options| options.view = Some(View::Inlining)), expected);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_sources_follow_a_transform(files in prop::collection::vec(stacks(), 2..4)) {
        let texts = Vec::from_iter(files.iter().map(folded));
        let hidden = texts[0].split([';', ' ']).next().unwrap().to_owned();
        let without = |text: &String| {
            let lines = text.lines().map(|line| line.rsplit_once(' ').unwrap());
            lines.map(|(stack, count)| format!("top;{} {count}\n", Vec::from_iter(stack.split(';').filter(|&name| name != hidden)).join(";"))).collect()
        };
        let with_top = |text: &String| text.lines().map(|line| format!("top;{line}\n")).collect();
        let report = |texts: Vec<String>, hide| json(&open_all(&texts), |options| (options.stats, options.hide) = (true, hide))["rows"].take();
        prop_assert_eq!(report(texts.iter().map(with_top).collect(), vec![hidden.clone()]), report(texts.iter().map(without).collect(), Vec::new()));
    }
}
