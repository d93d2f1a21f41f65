use callscope::{ReportFormat, ReportOptions, View};

use crate::support::*;

#[test]
fn the_hot_path_steps_while_a_child_has_half() {
    let names = |stacks: &str| {
        let report = json(&open("a", stacks), |options| options.hot_path = true);
        Vec::from_iter(rows(&report).iter().map(|row| row["name"].as_str().unwrap())).join(" ")
    };
    assert_eq!(names("a;b;c 3\na;b;d 2\na;b 2\na 7\n"), "<total> a b");
    assert_eq!(names("a;b 49\na 51\n"), "<total> a");
}

#[test]
fn the_metric_sorts_the_rows() {
    let experiment = open("a", "x 9 1\ny 1 9\n");
    let first = |metric: &str| {
        rows(&json(&experiment, |o| o.metric = Some(metric.into())))[1]["name"].clone()
    };
    assert_eq!([first("before"), first("after")], ["x", "y"]);

    let mut options = ReportOptions::default();
    options.metric = Some("later".into());
    let error = experiment.report(&options, &mut Vec::new()).unwrap_err();
    assert_mentions(&error.to_string(), &["\"later\"", "\"before\", \"after\""]);
}

#[test]
fn bottom_up_has_one_level_unless_a_depth_is_given() {
    let report = json(&open("a", "a;b;c 1\n"), |options| options.view = Some(View::BottomUp));
    assert_eq!(Vec::from_iter(rows(&report).iter().map(|row| &row["depth"])), [0, 1, 1, 1]);
}

#[test]
fn text_has_readable_units() {
    let experiment = open("a", fixture_text("solver.xml"));
    let text = print(&experiment, |options| options.metric = Some("GXCOPY:H2D (B)".into()));
    assert_mentions(&text, &["3.10 GB 100.0%    3.10 GB 100.0%    main\n", "left out (15)"]);
}

#[test]
fn names_stay_text() {
    let experiment = open("a", "=cmd|\"x\",y;\x1b[2Jclear 1\n");
    let csv = print(&experiment, |options| options.format = ReportFormat::Csv);
    assert_mentions(&csv, &["1,function,\"'=cmd|\"\"x\"\",y\","]);
    assert!(!print(&experiment, |_| {}).contains('\x1b'));
    assert_eq!(rows(&json(&experiment, |_| {}))[1]["name"], "=cmd|\"x\",y");
}
