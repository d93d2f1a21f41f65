use std::path::{Path, PathBuf};

use callscope::{Experiment, InputFile, ReportFormat, ReportOptions, View};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn fixture_text(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

pub fn file(path: &str, content: impl AsRef<[u8]>) -> InputFile {
    InputFile::from_bytes(path, content.as_ref().to_vec())
}

pub fn files_at(path: &Path) -> Vec<InputFile> {
    if path.is_file() {
        let opened = std::fs::File::open(path).unwrap();
        return vec![InputFile::from_file(path.to_str().unwrap(), opened)];
    }
    let mut entries: Vec<_> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.retain(|entry| !entry.ends_with("expected.json"));
    entries.sort();
    entries.iter().flat_map(|entry| files_at(entry)).collect()
}

pub fn open(path: &str, content: impl AsRef<[u8]>) -> Experiment {
    Experiment::open(vec![file(path, content)]).unwrap()
}

pub fn refusal(files: Vec<InputFile>) -> String {
    Experiment::open(files).err().expect("it should be refused").to_string()
}

pub fn print(experiment: &Experiment, choose: impl FnOnce(&mut ReportOptions)) -> String {
    let (mut options, mut out) = (ReportOptions::default(), Vec::new());
    choose(&mut options);
    experiment.report(&options, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

pub fn json(experiment: &Experiment, choose: impl FnOnce(&mut ReportOptions)) -> Value {
    let text = print(experiment, |options| {
        options.format = ReportFormat::Json;
        choose(options);
    });
    serde_json::from_str(&text).unwrap()
}

pub fn rows(report: &Value) -> &[Value] {
    report["rows"].as_array().unwrap()
}

/// The first metric of a view as text: name, call line, inclusive and exclusive cost.
pub fn drawn(experiment: &Experiment, view: View, depth: u32) -> String {
    let report =
        json(experiment, |options| (options.view, options.depth) = (Some(view), Some(depth)));
    let metric = report["metrics"][0]["name"].as_str().unwrap_or_default();
    let line = |row: &Value| {
        let indent = " ".repeat(row["depth"].as_u64().unwrap() as usize);
        let call = row.get("call_line").map(|line| format!(" @{line}")).unwrap_or_default();
        let (name, value) = (row["name"].as_str().unwrap(), &row["values"][metric]);
        format!("\n{indent}{name}{call} {} {}", value["inclusive"], value["exclusive"])
    };
    rows(&report).iter().map(line).collect()
}

pub fn top_down(experiment: &Experiment) -> String {
    drawn(experiment, View::TopDown, u32::MAX)
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}
