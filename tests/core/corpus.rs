//! Real and generated profiles, against values that other programs computed.

use std::io::Write;
use std::path::{Path, PathBuf};

use callscope::{Experiment, View};
use serde_json::Value;

use crate::support::*;

/// The corpus of public profiles lies beside the checkout, since it can't be shipped in it.
pub fn corpus() -> Option<PathBuf> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    if !corpus.exists() {
        assert!(std::env::var_os("CI").is_none(), "CI needs ../shared/corpus");
        // The test runner would swallow `eprintln!`.
        std::io::stderr().write_all(b"skipped: there is no ../shared/corpus\n").unwrap();
    }
    corpus.exists().then_some(corpus)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn check(expected: &Path) {
    let want: Value = serde_json::from_slice(&std::fs::read(expected).unwrap()).unwrap();
    let input = expected.with_file_name(want["input"].as_str().unwrap_or("."));
    let experiment = Experiment::open(files_at(&input)).unwrap();
    let report = json(&experiment, |options| options.view = Some(View::BottomUp));
    let tolerance = want["tolerance"].as_f64().unwrap_or(1e-9);
    let is_close = |got: &Value, want: &Value| {
        let (got, want) = (got.as_f64().unwrap(), want.as_f64().unwrap());
        (got - want).abs() <= tolerance * want.abs()
    };
    if !want["sources"].is_null() {
        assert_eq!(report["sources"], want["sources"], "{input:?}");
    }
    for metric in list(&want["metrics"]) {
        let is_named = |got: &Value| metric["name"].is_null() || got["name"] == metric["name"];
        let found = list(&report["metrics"])
            .iter()
            .find(|m| is_named(m) && is_close(&m["total"], &metric["total"]));
        let name = found.unwrap_or_else(|| panic!("{input:?} lacks {}", metric["name"]))["name"]
            .as_str()
            .unwrap();

        let lists = ["functions", "top_inclusive", "top_exclusive", "top_recursive"];
        for function in lists.iter().flat_map(|key| list(&metric[key])) {
            let agrees = |row: &Value| {
                ["inclusive", "exclusive"]
                    .iter()
                    .all(|side| is_close(&row["values"][name][side], &function[side]))
            };
            let mut namesakes = rows(&report).iter().filter(|row| row["name"] == function["name"]);
            assert!(namesakes.any(agrees), "{input:?}, {name}: {function}");
        }
        if let Some(totals) =
            metric["per_source_totals"].as_array().filter(|_| !want["sources"].is_null())
        {
            let root =
                json(&experiment, |options| (options.stats, options.depth) = (true, Some(0)));
            let active = Vec::from_iter(
                totals.iter().filter_map(Value::as_f64).filter(|&total| total != 0.0),
            );
            crate::statistics::assert_describes(
                &rows(&root)[0]["values"][name]["stats"],
                &active,
                tolerance,
            );
        }
        if let Some(frames) = metric["hot_path"].as_array() {
            let path =
                json(&experiment, |o| (o.hot_path, o.metric) = (true, Some(name.to_owned())));
            let got = rows(&path)
                .iter()
                .filter(|row| row["kind"] == "function" || row["kind"] == "inlined");
            assert!(got.map(|row| &row["name"]).eq(frames), "{input:?}, {name}: hot path");
        }
    }
}

#[test]
fn generated_databases_agree_with_their_model() {
    check(&fixture("synthetic-v4/expected.json"));
    check(&fixture("synthetic-xml/expected.json"));
}

#[test]
fn real_profiles_agree_with_other_tools() {
    let Some(corpus) = corpus() else { return };
    let of_hpctoolkit = ["xml", "v4", "raw"].map(|prefix| ("hpctoolkit", prefix));
    for (folder, prefix) in of_hpctoolkit.into_iter().chain([("other", ""), ("more", "")]) {
        let cases = corpus.join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
        let cases = cases.filter(|path| {
            let name = path.file_name().unwrap().to_str().unwrap();
            name.starts_with(prefix) && name.ends_with(".expected.json")
        });
        assert!(cases.inspect(|case| check(case)).count() > 0, "there is no {prefix} case");
    }
}

#[test]
fn raw_gpu_samples_give_the_tree_of_hpcprofs_database() {
    let Some(corpus) = corpus() else { return };
    let paths = |name: &str| {
        let report = json(&Experiment::open(files_at(&corpus.join(name))).unwrap(), |_| {});
        let (mut path, mut costs) = (Vec::new(), std::collections::BTreeMap::<_, f64>::new());
        for row in rows(&report) {
            path.truncate(row["depth"].as_u64().unwrap() as usize);
            path.push(format!("{} @{}", row["name"], row["call_line"]));
            let cost = row["values"]["GINS"]["inclusive"].as_f64().unwrap();
            if cost > 0.0 && row["kind"] != "line" {
                *costs.entry(path.join(" > ")).or_default() += cost;
            }
        }
        costs
    };
    let (raw, database) =
        (paths("more/rawgpu-cuda-pcsampling"), paths("hpctoolkit/v4-gpu-pcsampling"));
    assert_eq!(Vec::from_iter(raw.keys()), Vec::from_iter(database.keys()));
    for (path, cost) in database {
        assert!((raw[&path] / cost - 1.0).abs() < 1e-9, "{path}: {} is not {cost}", raw[&path]);
    }
}

#[test]
fn the_cycles_of_pythons_imports_leave_a_tree_that_adds_up() {
    let Some(corpus) = corpus() else { return };
    for name in ["more/pstats-imports", "more/pstats-memtrail", "more/pstats-cycle"] {
        let report = json(&Experiment::open(files_at(&corpus.join(name))).unwrap(), |_| {});
        let cost = |row: &Value| row["values"]["time"]["inclusive"].as_f64().unwrap();
        let (total, mut room) = (cost(&rows(&report)[0]), vec![f64::INFINITY]);
        assert!(cost(&rows(&report)[1]) > 0.98 * total, "{name}: one call holds the program");
        for row in rows(&report) {
            let depth = row["depth"].as_u64().unwrap() as usize;
            room.truncate(depth + 1);
            room[depth] -= cost(row);
            assert!(room[depth] > -1e-9 * total, "{name}: {row}");
            room.push(cost(row));
        }
    }
}
