//! A program that uses every public item of the crate, as release 0.1.0 has them.
//!
//! This file is never edited to fit a change: if it fails or stops compiling, the change has broken
//! a promise. Its numbers are those written into `solver.xml` and `solver.folded`.
#![cfg(not(target_arch = "wasm32"))]

use std::fmt::Debug;
use std::fs::File;
use std::path::Path;

use callscope::{
    Error, Experiment, ExportFormat, InputFile, ReportFormat, ReportOptions, Scaling, View,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const TIME: &str = "CPUTIME (sec)";

fn solver(name: &str) -> Experiment {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    Experiment::open(vec![InputFile::from_file(name, File::open(path).unwrap())]).unwrap()
}

fn in_memory(files: &[(&str, &str)]) -> Result<Experiment, Error> {
    let file = |&(path, text): &(&str, &str)| InputFile::from_bytes(path, text.into());
    Experiment::open(files.iter().map(file).collect::<Vec<InputFile>>().clone())
}

fn printed(experiment: &Experiment, choose: impl FnOnce(&mut ReportOptions)) -> String {
    let (mut options, mut out) = (ReportOptions::default(), Vec::new());
    choose(&mut options);
    let () = experiment.report(&options, &mut out as &mut dyn std::io::Write).unwrap();
    String::from_utf8(out).unwrap()
}

fn report(experiment: &Experiment, choose: impl FnOnce(&mut ReportOptions)) -> Value {
    let text = printed(experiment, |options| {
        options.format = ReportFormat::Json;
        choose(options);
    });
    serde_json::from_str(&text).unwrap()
}

fn names(report: &Value) -> Vec<&str> {
    report["rows"].as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

fn values<'a>(report: &'a Value, name: &str) -> &'a Value {
    &report["rows"][names(report).iter().position(|&own| own == name).expect(name)]["values"]
}

#[test]
fn the_types_keep_their_traits() {
    fn is_choice<T: Copy + Debug + Eq + Send + Sync + DeserializeOwned>(name: &str, value: T) {
        assert_eq!(serde_json::from_value::<T>(json!(name)).unwrap(), value);
    }
    is_choice("bottom-up", View::BottomUp);
    is_choice("weak", Scaling::Weak);
    is_choice("csv", ReportFormat::Csv);
    is_choice("pprof", ExportFormat::Pprof);
    assert_eq!(json!((View::default(), Scaling::Strong)), json!(["top-down", "strong"]));
    assert_eq!(ReportFormat::default(), ReportFormat::Text);

    let options: ReportOptions = serde_json::from_value(json!({ "hotPath": true })).unwrap();
    let options = options.clone();
    assert!(options.hot_path && !options.stats, "{options:?}");
}

#[test]
fn an_error_names_its_file_and_a_skipped_file_is_a_notice() {
    let error: Box<dyn std::error::Error + Send + Sync> =
        in_memory(&[("empty.folded", "")]).err().unwrap().into();
    assert!(error.to_string().starts_with("empty.folded: "), "{error:?}");

    let experiment = in_memory(&[("good.folded", "main 1\n"), ("empty.folded", "")]).unwrap();
    let notices: &[String] = experiment.notices();
    assert!(matches!(notices, [notice] if notice.contains("empty.folded")), "{notices:?}");
    assert_eq!(names(&report(&experiment.clone(), |_| {})), ["<total>", "main"]);

    let mut options = ReportOptions::default();
    options.metric = Some("joules".to_owned());
    let error: Error = experiment.report(&options, &mut Vec::new()).unwrap_err();
    assert!(error.to_string().contains("joules"), "{error}");
}

#[test]
fn every_view_and_format_is_reported() {
    let xml = solver("solver.xml");
    let view = |view, depth| report(&xml, |o| (o.view, o.depth) = (Some(view), Some(depth)));
    assert_eq!(names(&view(View::TopDown, 1))[1..], ["<program root>", "<partial call paths>"]);
    assert_eq!(values(&view(View::BottomUp, 1), "MPI_Wait")[TIME]["inclusive"], 28);
    assert_eq!(values(&view(View::Flat, 1), "/lib/libmpi.so")[TIME]["exclusive"], 28);
    assert_eq!(values(&view(View::Inlining, 2), "dot")[TIME]["inclusive"], 8);

    let folded = solver("solver.folded");
    let csv = printed(&folded, |options| options.format = ReportFormat::Csv);
    assert!(csv.contains("\n2,function,solve,,,,,85,5\n"), "{csv}");
    let text = printed(&folded, |options| options.format = ReportFormat::Text);
    assert!(text.lines().any(|line| line.contains("85.0%") && line.contains("solve")), "{text}");
}

#[test]
fn every_option_has_its_effect() {
    let (xml, folded) = (solver("solver.xml"), solver("solver.folded"));
    let hot = report(&folded, |options| options.hot_path = true);
    assert_eq!(names(&hot), ["<total>", "main", "solve", "kernel"]);
    let bytes = report(&xml, |o| (o.metric, o.hot_path) = (Some("GXCOPY:H2D (B)".into()), true));
    assert_eq!(names(&bytes).last(), Some(&"main.c:6"));
    assert_eq!(
        values(&report(&xml, |options| options.stats = true), "dot")[TIME]["stats"],
        json!({ "n": 2, "mean": 4, "min": 0, "max": 8, "stddev": 4 })
    );

    let derived = report(&folded, |options| {
        options.derive = vec!["twice=2 * samples".to_owned()];
        let formulas = json!([{ "name": "half", "formula": "samples / 2" }]);
        let file = json!({ "format": "callscope-formulas", "version": 1, "formulas": formulas });
        options.formulas = Some(file.to_string());
    });
    assert_eq!(values(&derived, "kernel")["twice"]["inclusive"], 100);
    assert_eq!(values(&derived, "kernel")["half"]["inclusive"], 25);

    let hidden = report(&folded, |options| options.hide = vec!["write*".to_owned()]);
    assert!(!names(&hidden).contains(&"write output"));
    let queried = report(&folded, |options| options.query = Some("exchange".to_owned()));
    assert_eq!(names(&queried), ["<total>", "main", "solve", "exchange", "MPI_Wait"]);
    let pruned = report(&folded, |options| options.prune = Some(25.0_f64));
    assert_eq!(names(&pruned), ["<total>", "main", "solve", "kernel"]);
}

#[test]
fn runs_are_pooled_compared_or_scaled() {
    let runs = in_memory(&[("a.folded", "main 30\n"), ("b.folded", "main 40\n")]).unwrap();
    assert_eq!(values(&report(&runs, |_| {}), "main")["samples"]["inclusive"], 70);
    let compared = report(&runs, |options| options.compare = true);
    assert_eq!(values(&compared, "main")["b.folded: samples"]["inclusive"], 40);
    // With one rank in each run, both kinds of loss are 100 (40 - 30) / 40.
    for scaling in [Scaling::Strong, Scaling::Weak] {
        let scaled = report(&runs, |options| options.scaling = Some(scaling));
        assert_eq!(values(&scaled, "main")["scaling loss"]["inclusive"], 25);
    }
}

#[test]
fn every_format_is_exported() {
    let folded = solver("solver.folded");
    let export = |format| {
        let mut out = Vec::new();
        let notices: Vec<String> =
            folded.export(format, &ReportOptions::default(), &mut out).unwrap();
        assert!(notices.is_empty(), "{notices:?}");
        out
    };
    for format in
        [ExportFormat::Xml, ExportFormat::Folded, ExportFormat::Pprof, ExportFormat::Speedscope]
    {
        let again = Experiment::open(vec![InputFile::from_bytes("a", export(format))]).unwrap();
        let again = report(&again, |_| {});
        let metric = again["metrics"][0]["name"].as_str().unwrap();
        let expected = json!({ "inclusive": 85, "exclusive": 5 });
        assert_eq!(values(&again, "solve")[metric], expected, "{format:?}");
    }
    let text = |format| String::from_utf8(export(format)).unwrap();
    assert!(text(ExportFormat::Csv).contains("\n2,function,solve,,,,,85,5\n"));
    assert!(text(ExportFormat::Dot).contains(r"MPI_Wait\n32 (32.0%)"));
}
