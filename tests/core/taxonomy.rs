//! The formulas that profiles bring with them.

use callscope::{Experiment, View};
use serde_json::Value;

use crate::corpus::corpus;
use crate::formulas::{assert_near, sides};
use crate::support::*;

const INPUTS: &str = "version: 0
inputs:
  - &time {metric: CPUTIME (usec), scope: execution}
  - &own-time {<<: *time, scope: function}
  - &misses {<<: *time, metric: PAPI_L2_DCM}
  - &count {<<: *time, formula: 1}
  - &most {<<: *time, combine: max}
roots:
";

fn with_taxonomy(yaml: impl AsRef<[u8]>) -> Experiment {
    let part = |name: &str| {
        file(&format!("db/{name}"), std::fs::read(fixture("synthetic-v4").join(name)).unwrap())
    };
    Experiment::open(vec![
        part("meta.db"),
        part("profile.db"),
        file("db/metrics/default.yaml", yaml),
    ])
    .unwrap()
}

fn root(name: &str, formula: &str) -> String {
    format!("  - {{name: {name}, variants: {{Sum: {{formula: {{inclusive: {formula}}}}}}}}}\n")
}

/// A database with a formula of its own, called `ratio`.
pub fn with_ratio() -> Experiment {
    with_taxonomy(format!("{INPUTS}{}", root("ratio", "{/: [*misses, *time]}")))
}

fn totals_in_model() -> [Value; 2] {
    let model: Value = serde_json::from_str(&fixture_text("synthetic-v4/expected.json")).unwrap();
    [0, 1].map(|index| model["metrics"][index].clone())
}

#[test]
fn both_spellings_of_a_taxonomy_s_formulas_are_computed() {
    let [time, misses] = totals_in_model().map(|metric| metric["total"].as_f64().unwrap());
    let cases = [
        ("{standard: {/: [*misses, *time]}}", misses / time),
        ("[4*, [*time, -, *misses], +1]", 4.0 * (time - misses) + 1.0),
        ("{log: [*time]}", time.ln()),
        ("{log: [*time, 2]}", time.log2()),
        ("{prod: [*time, 1+1, {'-': [3]}]}", -6.0 * time),
        ("{strict floor: [*time]}", time - 1.0),
        ("{max: [{min: [*time]}, 0]}", time),
    ];
    let roots: String =
        cases.iter().enumerate().map(|(index, case)| root(&format!("m{index}"), case.0)).collect();
    let group = "  - name: both\n    variants: {Sum: {formula: sum}}\n    children: [{name: m2}, {name: m3}]\n";
    let yaml = format!("\u{feff}{INPUTS}{roots}{group}").replace('\n', "\r\n");
    let report = json(&with_taxonomy(yaml), |options| options.depth = Some(0));
    assert_eq!(report["notices"].as_array().unwrap().len(), 0, "{}", report["notices"]);
    for (index, (formula, expected)) in cases.into_iter().enumerate() {
        assert_near(sides(&report, "<total>", &format!("m{index}"))[0], expected, formula);
    }
    assert_near(sides(&report, "<total>", "both")[0], time.ln() + time.log2(), "both");
}

#[test]
fn an_input_can_be_a_statistic_over_the_sources() {
    let [time, _] = totals_in_model();
    let each =
        Vec::from_iter(time["profile_totals"].as_array().unwrap().iter().filter_map(Value::as_f64));
    let database =
        with_taxonomy(format!("{INPUTS}{}", root("spread", "[*most, -, *time, /, *count]")));
    let report = json(&database, |options| {
        (options.depth, options.metric) = (Some(0), Some("spread".into()))
    });
    let expected =
        each.iter().fold(0.0, |max: f64, &own| max.max(own)) - each.iter().sum::<f64>() / 4.0;
    assert_near(sides(&report, "<total>", "spread")[0], expected, "spread");
}

#[test]
fn a_broken_taxonomy_leaves_the_raw_metrics_and_a_note() {
    let doubling: String =
        (0..40).map(|n| format!("l{}: &a{0} [*a{n}, +, *a{n}]\n", n + 1)).collect();
    for (yaml, cause) in [
        ("roots: [{name: a".to_owned(), "line "),
        ("version: 7\nroots: []".to_owned(), "version 7"),
        (String::new(), "empty"),
        ("roots: &r [{name: a, children: *r}]".to_owned(), "inside its own anchor"),
        (format!("{INPUTS}{}", root("a", "{tan: [1]}")), "function tan"),
        (
            format!("{INPUTS}{}", root("a", "{metric: absent, scope: execution}")),
            "no metric absent",
        ),
        (format!("l0: &a0 1\n{doubling}{INPUTS}{}", root("a", "*a28")), "too large"),
        (format!("roots: {}", "[".repeat(100_000)), "default.yaml"),
    ] {
        let report = json(&with_taxonomy(&yaml), |options| options.depth = Some(0));
        assert_eq!(report["metrics"][0]["total"], totals_in_model()[0]["total"]);
        assert_mentions(&report["notices"].to_string(), &[cause]);
    }
}

/// The file's own GPU ratios have no values in this case, so two of its inputs are given some.
#[test]
fn the_view_formulas_of_a_real_xml_file_are_ratios_of_sums() {
    let Some(corpus) = corpus() else { return };
    let xml = std::fs::read_to_string(corpus.join("hpctoolkit/xml22-gpu-bandwidth/experiment.xml"))
        .unwrap();
    let bandwidth = json(&open("a.xml", &xml), |options| {
        options.derive =
            vec!["bandwidth=($784 + {GXCOPY:D2H (B)} + {GXCOPY:D2D (B)}) / {GXCOPY (sec)}".into()];
    });
    assert_eq!(bandwidth["notices"].as_array().unwrap().len(), 0);
    assert_near(sides(&bandwidth, "<total>", "bandwidth")[0], 9.664e9 / 0.487383, "bandwidth");
    // The orders 26 and 27 are the bytes to the device and from it.
    let report = json(&open("a.xml", xml.replace("100*(#46/#47)", "100*(#27/#26)")), |options| {
        options.view = Some(View::BottomUp)
    });
    assert_near(sides(&report, "<total>", "GKER:OCC_THR")[0], 100.0 * 3.2e9 / 3.264e9, "inclusive");
    assert_eq!(sides(&report, "<gpu copyin>", "GKER:OCC_THR"), [0.0, 0.0]);
    assert!(sides(&report, "<gpu copyout>", "GKER:OCC_THR")[1].is_nan());
}

/// 32 launches, each of 256 blocks of 256 threads, on 4 ranks.
#[test]
fn an_occupancy_over_many_sources_is_not_added_up() {
    let Some(corpus) = corpus() else { return };
    let mut files = files_at(&corpus.join("hpctoolkit/v4-gpu-mpi-derived"));
    let kernel = "da223882e5ac49069d0dd717d5312f9f.gpubin@0x0";
    for view in [View::TopDown, View::BottomUp, View::Flat] {
        let report = json(&Experiment::open(files.clone()).unwrap(), |options| {
            (options.view, options.stats) = (Some(view), true)
        });
        for (metric, expected) in [
            ("GKER:OCC_THR", 100.0),
            ("GKER:BLKS", 256.0),
            ("GKER:BLK_THR", 256.0),
            ("GKER:THR_REG", 16.0),
        ] {
            assert_eq!(sides(&report, kernel, metric)[0], expected, "{metric}");
        }
        let occupancies = rows(&report).iter().map(|row| &row["values"]["GKER:OCC_THR"]);
        assert!(
            occupancies
                .flat_map(|value| [
                    &value["inclusive"],
                    &value["exclusive"],
                    &value["stats"]["max"]
                ])
                .all(|value| value.is_null() || value == 100)
        );
    }
    files = ["meta.db", "profile.db"]
        .iter()
        .flat_map(|name| files_at(&corpus.join("hpctoolkit/v4-gpu-mpi-derived").join(name)))
        .collect();
    assert_mentions(
        &Experiment::open(files).unwrap().notices().concat(),
        &["metrics/default.yaml is missing"],
    );
}

#[test]
fn the_stored_statistics_of_a_real_file_are_those_of_its_accumulators() {
    let Some(corpus) = corpus() else { return };
    let folder = corpus.join("hpctoolkit/xml20-gauss-stats");
    let xml = std::fs::read_to_string(folder.join("experiment.xml")).unwrap();
    let at_root = |id: u32| -> f64 {
        let after = xml
            .split_once("<SecCallPathProfileData>")
            .unwrap()
            .1
            .split_once(&format!("<M n=\"{id}\" v=\""))
            .unwrap()
            .1;
        after.split('"').next().unwrap().parse().unwrap()
    };
    let (mean, variance) = (8.94138e8 / 64.0, at_root(6) / 64.0 - (at_root(5) / 64.0).powi(2));
    let report = json(&Experiment::open(files_at(&folder)).unwrap(), |options| {
        options.derive =
            ["mean=$3", "stddev=$5", "cv=$8", "min=$11", "max=$12"].map(String::from).into();
        (options.view, options.depth) = (Some(View::BottomUp), Some(1));
    });
    for (name, expected) in [
        ("mean", mean),
        ("stddev", variance.sqrt()),
        ("cv", variance.sqrt() / mean),
        ("min", at_root(11)),
        ("max", at_root(12)),
    ] {
        assert_near(sides(&report, "<total>", name)[0], expected, name);
    }
    // Rows of several contexts are joined by the `combine` formulas.
    for row in rows(&report) {
        let [mean, sum] = ["mean", "WALLCLOCK (us)"]
            .map(|name| row["values"][name]["inclusive"].as_f64().unwrap());
        assert!((64.0 * mean - sum).abs() <= 1e-5 * sum, "{row}");
    }
}
