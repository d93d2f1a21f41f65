//! Configurations, models and scaling tables, on runs whose sums can be checked in one's head.

use callscope::{Experiment, FindingKind, Gate, ReportFormat, ReportOptions, Verdict, View};
use serde_json::Value;

use crate::corpus::corpus;
use crate::formulas::{assert_near, sides};
use crate::support::*;

/// Each run has a name `SIDE-REPEAT`, and the costs of `solve` and of `write`.
fn grouped(runs: &[(&str, u32, u32)], choose: impl FnOnce(&mut ReportOptions)) -> Experiment {
    let text = |&(name, solve, write): &(&str, u32, u32)| {
        file(name, format!("main;solve {solve}\nmain;write {write}\n"))
    };
    let mut options = ReportOptions::default();
    (options.labels, options.group_by) = (Some("{side}-{repeat}".into()), vec!["side".into()]);
    choose(&mut options);
    Experiment::open(runs.iter().map(text).collect()).unwrap().with(&options).unwrap()
}

fn study(experiment: &Experiment, function: Option<&str>) -> Value {
    let mut out = Vec::new();
    experiment.study(function, false, ReportFormat::Json, &mut out).unwrap();
    serde_json::from_slice(&out).unwrap()
}

const RUNS: [(&str, u32, u32); 5] = [
    ("a-1", 900, 100),
    ("a-2", 1000, 200),
    ("a-3", 1100, 0),
    ("b-1", 2000, 100),
    ("b-2", 2010, 100),
];

#[test]
fn a_configuration_has_the_mean_of_its_repeats_in_every_view_and_after_a_transform() {
    for view in [View::TopDown, View::BottomUp, View::Flat] {
        let report = json(&grouped(&RUNS, |_| {}), |options| options.view = Some(view));
        assert_eq!(sides(&report, "solve", "a: samples"), [1000.0; 2]);
        assert_eq!(sides(&report, "write", "a: samples"), [100.0; 2]);
        assert_eq!([&report["runs"][0]["repeats"], &report["runs"][1]["repeats"]], [3, 2]);
    }
    let hidden = json(&grouped(&RUNS, |options| options.hide = vec!["main".into()]), |_| {});
    let repeats = &rows(&hidden)[1]["values"]["a: samples"]["repeats"];
    assert_eq!([&repeats["n"], &repeats["stddev"]], [3, 100]);
    // scipy.stats.t.interval(0.95, 2, 1000, 100 / 3**0.5)
    assert!((repeats["low"].as_f64().unwrap() - 751.586229).abs() < 1e-5, "{repeats}");
}

#[test]
fn a_ratio_is_the_mean_of_the_runs_ratios() {
    let experiment =
        grouped(&RUNS, |options| options.derive = vec!["share=samples / total(samples)".into()]);
    let report = json(&experiment, |_| {});
    assert_near(sides(&report, "write", "a: share")[0], (0.1 + 1.0 / 6.0 + 0.0) / 3.0, "share");
}

#[test]
fn statistics_are_over_the_ranks_means_and_the_long_table_has_each_repeat() {
    let costs = [("r1/rank0", 10), ("r1/rank1", 30), ("r2/rank0", 20), ("r2/rank1", 50)];
    let files =
        costs.map(|(path, cost)| file(&format!("a/{path}.folded"), format!("main {cost}\n")));
    let mut options = ReportOptions::default();
    options.labels = Some("{side}/r{repeat}/rank{rank}.folded".into());
    options.group_by = vec!["side".into()];
    let experiment = Experiment::open(files.into()).unwrap().with(&options).unwrap();
    let report = json(&experiment, |options| options.stats = true);
    assert_eq!(report["runs"][0]["ranks"], 2);
    crate::statistics::assert_describes(
        &rows(&report)[0]["values"]["a: samples"]["stats"],
        &[15.0, 40.0],
        1e-12,
    );
    let long = print(&experiment, |options| (options.per_source, options.depth) = (true, Some(0)));
    assert_mentions(&long, &["r1,1,,rank 1,30,", "r2,0,,rank 0,20,"]);
}

#[test]
fn the_verdict_and_the_gate_go_by_the_noise() {
    let judged = |after: [u32; 3]| {
        let before = [("a-1", 99_500, 0), ("a-2", 100_000, 0), ("a-3", 100_500, 0)];
        let runs = [before, [("b-1", after[0], 0), ("b-2", after[1], 0), ("b-3", after[2], 0)]];
        let found = grouped(&runs.concat(), |_| {}).findings(Some((2.0, Gate::Any))).unwrap();
        (found.verdict.unwrap(), found.regression.is_some(), found.repeats_needed.is_some())
    };
    assert_eq!(judged([109_000, 110_000, 111_000]), (Verdict::Slower, true, false));
    assert_eq!(judged([89_000, 90_000, 91_000]), (Verdict::Faster, false, false));
    assert_eq!(judged([99_700, 100_200, 100_700]), (Verdict::Same, false, false));
    assert_eq!(judged([95_000, 105_000, 115_000]), (Verdict::Unclear, false, true));
}

#[test]
fn one_run_a_side_drops_what_sampling_explains_and_says_what_is_unknown() {
    let found = |scale: u32| {
        let runs = [("a-1", 50 * scale, 50 * scale), ("b-1", 55 * scale, 45 * scale)];
        grouped(&runs, |_| {}).findings(None).unwrap()
    };
    let has_regression =
        |scale| found(scale).list.iter().any(|own| own.kind == FindingKind::Regression);
    assert_eq!([1, 100].map(has_regression), [false, true]);
    assert_mentions(&found(1).conclusion.unwrap(), &["noise", "unknown"]);
}

#[test]
fn an_outlier_is_pointed_out_and_can_be_left_out() {
    let runs =
        [("a-1", 1000, 0), ("a-2", 1010, 0), ("a-3", 1500, 0), ("a-4", 990, 0), ("a-5", 1000, 0)];
    let found = grouped(&runs, |_| {}).findings(None).unwrap();
    let outlier = found.list.iter().find(|own| own.kind == FindingKind::Outlier).unwrap();
    assert_mentions(&outlier.message, &["a-3", "50.0% above"]);
    let without = grouped(&runs, |options| options.leave_out = vec!["a-3".into()]);
    assert_eq!(json(&without, |_| {})["metrics"][0]["total"], 1000);
    assert_mentions(&without.notices().concat(), &["Left out: a-3"]);
    assert!(study(&without, None)["runs"][2]["configuration"].is_null());
}

/// `solve` shrinks with the ranks, and `gather` grows.
fn scaled(choose: impl FnOnce(&mut ReportOptions)) -> Experiment {
    let run =
        |p: u32| file(&format!("np{p}"), format!("main;solve 64000\nmain;gather {}\n", p * p));
    let mut options = ReportOptions::default();
    options.labels = Some("np{ranks}".into());
    choose(&mut options);
    Experiment::open([32, 2, 4, 8, 16].map(run).into()).unwrap().with(&options).unwrap()
}

#[test]
fn each_row_has_a_model_of_its_cost_per_rank() {
    let experiment =
        scaled(|options| (options.model, options.predict) = (Some("ranks".into()), Some(1000.0)));
    let report = json(&experiment, |options| options.view = Some(View::BottomUp));
    assert_near(sides(&report, "solve", "predicted")[1], 64.0, "solve");
    assert_near(sides(&report, "gather", "predicted")[1], 1000.0, "gather");
    let gather = rows(&report).iter().find(|row| row["name"] == "gather").unwrap();
    assert_eq!(gather["values"]["predicted"]["model"], "1 * ranks");
    let first = &experiment.findings(None).unwrap().list[0];
    assert_eq!((first.kind, first.function.as_deref()), (FindingKind::Prediction, Some("gather")));
    let mut figure = Vec::new();
    experiment
        .export(callscope::ExportFormat::Svg, &ReportOptions::default(), &mut figure)
        .unwrap();
    assert_mentions(&String::from_utf8(figure).unwrap(), &["Predicted, not measured"]);
}

#[test]
fn a_scaling_study_has_the_speed_up_of_every_run() {
    let table = study(&scaled(|options| options.scaling = Some(callscope::Scaling::Strong)), None);
    let time = |p: f64| 64000.0 / p + p;
    for (own, p) in
        table["configurations"].as_array().unwrap().iter().zip([2.0, 4.0, 8.0, 16.0, 32.0])
    {
        let number = |key: &str| own[key].as_f64().unwrap();
        assert_near(number("per_rank"), time(p), "time");
        assert_near(number("speed_up"), time(2.0) / time(p), "speed-up");
        assert_near(number("efficiency"), 2.0 * time(2.0) / (p * time(p)), "efficiency");
        assert!((number("loss") - 100.0 * (1.0 - number("efficiency"))).abs() < 1e-9);
    }
}

#[test]
fn a_study_that_cannot_be_made_says_why() {
    let refusal = |choose: fn(&mut ReportOptions)| {
        let mut options = ReportOptions::default();
        choose(&mut options);
        grouped(&RUNS, |_| {}).with(&options).err().unwrap().to_string()
    };
    assert_mentions(&refusal(|own| own.group_by = vec!["cc".into()]), &["label cc", "side"]);
    assert_mentions(&refusal(|own| own.model = Some("side".into())), &["a number above 0"]);
    assert_mentions(&refusal(|own| own.model = Some("ranks".into())), &["too few points"]);
    assert_mentions(&refusal(|own| own.predict = Some(9.0)), &["--model"]);
}

#[test]
fn the_real_ensembles_have_the_means_of_their_independent_readers() {
    let Some(folder) = corpus().map(|own| own.join("ensembles/rajaperf-compilers")) else { return };
    let truth: Value =
        serde_json::from_slice(&std::fs::read(folder.join("truth.json")).unwrap()).unwrap();
    let report = json(&Experiment::open(files_at(&folder.join("runs"))).unwrap(), |options| {
        (options.group_by, options.depth) = (vec!["compiler".into()], Some(0));
    });
    for (position, run) in report["runs"].as_array().unwrap().iter().enumerate() {
        let is_clang = |text: &Value| text.as_str().unwrap().contains("clang");
        let own = truth["runs"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|own| is_clang(&own["file"]) == is_clang(&run["name"]));
        let totals = Vec::from_iter(own.map(|own| own["total"].as_f64().unwrap()));
        let first = report["metrics"]
            .as_array()
            .unwrap()
            .iter()
            .find(|own| own["run"] == position)
            .unwrap();
        let mean = totals.iter().sum::<f64>() / totals.len() as f64;
        assert!((first["total"].as_f64().unwrap() / mean - 1.0).abs() < 1e-9, "{first}");
    }
}

#[test]
fn a_study_of_version_1_opens() {
    let mut options = ReportOptions::default();
    options.history = true;
    let stored = Experiment::open(files_at(&fixture("study-1.study"))).unwrap();
    let found = study(&stored.with(&options).unwrap(), Some("solve"));
    let runs = found["runs"].as_array().unwrap().iter();
    let costs = runs.map(|run| (run["name"].as_str().unwrap(), run["value"].as_f64().unwrap()));
    assert_eq!(Vec::from_iter(costs), [("c1", 410.0), ("c2", 440.0), ("c3", 490.0)]);
}

#[test]
fn a_sum_of_a_falling_and_a_rising_cost_is_predicted_by_its_parts() {
    let run = |x: u32| {
        file(&format!("{x}"), format!("main;solve {}\nmain;gather {}\n", 3_200_000 / x, 300 * x))
    };
    let mut options = ReportOptions::default();
    (options.labels, options.model) = (Some("{x}".into()), Some("x".into()));
    options.predict = Some(1000.0);
    let runs = Experiment::open([2, 4, 8, 16, 32].map(run).into()).unwrap().with(&options).unwrap();
    let model = &study(&runs, None)["model"];
    assert_near(model["predicted"].as_f64().unwrap(), 3200.0 + 300_000.0, "the total");
    assert_mentions(model["formula"].as_str().unwrap(), &["3.2e6 * x^-1", "300 * x"]);
}

#[test]
fn a_later_change_of_the_machine_does_not_swell_a_functions_change() {
    let run = |step: u32| {
        let speed = if step < 14 { 2 } else { 3 };
        let solve = if step < 6 { 10_000 } else { 12_000 };
        let costs = [("solve", solve), ("a", 9000), ("b", 8000), ("c", 7000)];
        file(
            &format!("c{step}"),
            costs.map(|(name, cost)| format!("{name} {}\n", cost * speed)).concat(),
        )
    };
    let mut options = ReportOptions::default();
    options.history = true;
    let steps = Experiment::open((0..20).map(run).collect()).unwrap().with(&options).unwrap();
    let found = steps.findings(None).unwrap().list;
    assert!(
        found.iter().any(|own| own.message == "From c6 on, solve costs 20.0% more."),
        "{found:?}"
    );
}

#[test]
fn a_gate_refuses_a_repeat_that_has_lost_its_last_rank() {
    let paths = ["a/r1/rank0", "a/r1/rank1", "b/r1/rank0", "b/r2/rank0", "b/r2/rank1"];
    let mut options = ReportOptions::default();
    (options.labels, options.group_by) =
        (Some("{side}/r{repeat}/rank{rank}".into()), vec!["side".into()]);
    let files = paths.map(|path| file(path, "main 1000\n"));
    let sides = Experiment::open(files.into()).unwrap().with(&options).unwrap();
    let refusal = sides.findings(Some((3.0, Gate::Any))).unwrap_err().to_string();
    assert_mentions(&refusal, &["fewer ranks"]);
    assert_eq!(study(&sides, None)["configurations"][1]["per_rank"], 1000.0);
}
