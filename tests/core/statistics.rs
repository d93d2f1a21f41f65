use callscope::{Experiment, ReportOptions, View};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json as value};

use crate::corpus::corpus;
use crate::merging::open_all;
use crate::support::*;
use crate::v4;
use crate::v4_writer::{database, meta_db, profile_db};
use crate::views::{counted_bottom_up, counted_top_down, folded, stacks};

fn with_stats(experiment: &Experiment, view: View, depth: u32) -> Value {
    json(experiment, |o| (o.stats, o.view, o.depth) = (true, Some(view), Some(depth)))
}

fn stats_of<'a>(report: &'a Value, name: &str) -> &'a Value {
    let row = rows(report).iter().find(|row| row["name"] == name).unwrap();
    &row["values"][report["metrics"][0]["name"].as_str().unwrap()]["stats"]
}

#[track_caller]
pub fn assert_describes(stats: &Value, values: &[f64], tolerance: f64) {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let stddev = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / n).sqrt();
    let [min, max] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap());
    assert_eq!(stats["n"], n);
    for (name, want) in [("mean", mean), ("min", min), ("max", max), ("stddev", stddev)] {
        assert!(
            (stats[name].as_f64().unwrap() - want).abs() <= tolerance * max,
            "{name}: {stats} of {values:?}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_row_s_statistics_are_those_of_counting_each_file(files in vec(stacks(), 2..5)) {
        let pool = open_all(&Vec::from_iter(files.iter().map(folded)));
        for (view, count) in [(View::TopDown, counted_top_down as fn(&_) -> _), (View::BottomUp, counted_bottom_up)] {
            let (tables, report, mut path) = (Vec::from_iter(files.iter().map(count)), with_stats(&pool, view, 99), Vec::new());
            for row in &rows(&report)[1..] {
                path.truncate(row["depth"].as_u64().unwrap() as usize - 1);
                path.push(row["name"].as_str().unwrap().to_owned());
                let values = Vec::from_iter(tables.iter().map(|table| table.get(&path).map_or(0.0, |costs| costs[0])));
                assert_describes(&row["values"]["samples"]["stats"], &values, 1e-12);
            }
        }
    }
}

#[test]
fn idle_sources_do_not_count_but_a_source_without_the_row_does() {
    let mut summary = v4::values(10.0, 2.0);
    summary.iter_mut().for_each(|(_, inclusive, exclusive)| {
        (*inclusive, *exclusive) = (*inclusive * 2.0, *exclusive * 2.0)
    });
    let profiles = profile_db(&summary, &[v4::values(20.0, 1.0), vec![], v4::values(0.0, 3.0)]);
    let report = with_stats(
        &Experiment::open(database(&meta_db(&v4::tree()), &profiles)).unwrap(),
        View::TopDown,
        9,
    );
    assert_eq!(
        stats_of(&report, "wait"),
        &value!({ "n": 2, "mean": 10, "min": 0, "max": 20, "stddev": 10 })
    );
    // The line's own cost, without the call that is inlined at it.
    assert_describes(stats_of(&report, "a.c:12"), &[5.0, 5.0], 0.0);
}

#[test]
fn raw_columns_are_sources() {
    let report = with_stats(&open("a", fixture_text("solver.xml")), View::Flat, 3);
    assert_describes(stats_of(&report, "MPI_Wait"), &[2.0, 26.0], 0.0);
}

/// The synthetic database, with its `cct.db` left out or replaced.
fn synthetic_v4(cct_db: Option<Vec<u8>>) -> Experiment {
    let read = |name| file(name, std::fs::read(fixture("synthetic-v4").join(name)).unwrap());
    let cct_db = cct_db.map(|bytes| file("cct.db", bytes));
    Experiment::open(["meta.db", "profile.db"].map(read).into_iter().chain(cct_db).collect())
        .unwrap()
}

#[test]
fn all_three_ways_to_store_the_sources_agree() {
    let cct_db = std::fs::read(fixture("synthetic-v4/cct.db")).unwrap();
    let unreadable = synthetic_v4(Some(vec![0; cct_db.len()]));
    let by_context = synthetic_v4(Some(cct_db));
    let by_source = synthetic_v4(None);
    let metric_db = Experiment::open(files_at(&fixture("synthetic-xml"))).unwrap();

    // `cct.db` is read only for few rows: for many, a pass over `profile.db` is quicker.
    for (depth, hot_path) in [(Some(5), false), (None, true)] {
        let choose = |options: &mut ReportOptions| {
            (options.stats, options.depth, options.hot_path) = (true, depth, hot_path);
            // `--stats` alone would read only the inclusive side.
            options.derive = vec!["own=exclusive({CPUTIME (usec)})".into()];
        };
        let mut options = ReportOptions::default();
        choose(&mut options);
        let refusal = unreadable.report(&options, &mut Vec::new()).expect_err("cct.db is not read");
        assert_mentions(&refusal.to_string(), &["cct.db"]);

        let [a, b, c] = [&by_context, &by_source, &metric_db].map(|way| json(way, choose));
        let totals = [1814782.0, 1809531.0, 1653742.0, 2970092.0];
        assert_describes(stats_of(&a, "<total>"), &totals, 1e-12);
        assert!(rows(&a).len() > 10, "{}", rows(&a).len());
        let values = |report| Vec::from_iter(rows(report).iter().map(|row| &row["values"]));
        assert_eq!(values(&a), values(&b));
        assert_eq!(values(&a), values(&c));
    }
}

#[test]
fn both_ways_to_store_by_source_agree_on_every_function() {
    let metric_db = Experiment::open(files_at(&fixture("synthetic-xml"))).unwrap();
    let [a, b] = [synthetic_v4(None), metric_db].map(|way| with_stats(&way, View::BottomUp, 1));
    assert_describes(stats_of(&a, "<total>"), &[1814782.0, 1809531.0, 1653742.0, 2970092.0], 1e-12);
    for name in rows(&a).iter().map(|row| row["name"].as_str().unwrap()) {
        assert_eq!(stats_of(&a, name), stats_of(&b, name), "{name}");
    }
}

#[test]
fn a_missing_thread_is_stated_and_not_taken_for_zero() {
    let names =
        std::fs::read_dir(fixture("synthetic-xml")).unwrap().map(|entry| entry.unwrap().path());
    let kept = names.filter(|path| {
        !path.to_str().unwrap().contains("-000001-") && !path.ends_with("expected.json")
    });
    let experiment = Experiment::open(kept.flat_map(|path| files_at(&path)).collect()).unwrap();
    assert_mentions(&experiment.notices()[0], &["3 threads have", "at least 1 don't"]);
    let report = with_stats(&experiment, View::TopDown, 0);
    assert_describes(stats_of(&report, "<total>"), &[1814782.0, 1653742.0, 2970092.0], 1e-12);
}

#[test]
fn missing_last_threads_show_in_the_totals() {
    let open_with = |threads: usize| {
        let mut files = files_at(&fixture("synthetic-xml"));
        files.drain(threads..4);
        with_stats(&Experiment::open(files).unwrap(), View::TopDown, 0)
    };
    // 1814782 + 1809531 + 1653742 of 8248147
    assert_mentions(&open_with(3)["notices"].to_string(), &["the 3 at hand", "64.0%"]);
    let alone = open_with(0);
    assert_mentions(&alone["notices"].to_string(), &["no statistics"]);
    assert_eq!(stats_of(&alone, "<total>")["stddev"], Value::Null);
}

/// An XML file that has only statistics of the threads' costs, in all and in its function `f`.
pub fn with_stored_statistics(totals: &[u32], of_f: &[u32]) -> String {
    let columns = [
        ("Sum", "$0"),
        ("Mean", "$1 / $2"),
        ("Mean:num-src", "$2"),
        ("StdDev", "sqrt(($4 / $2) - pow($3 / $2, 2))"),
        ("StdDev:accum2", "$4"),
        ("Max", "$5"),
    ];
    let declare = |(i, (name, formula)): (usize, &(&str, &str))| {
        format!(
            r#"<Metric i="{i}" n="T:{name} (I)" v="derived-incr" t="inclusive"><MetricFormula t="finalize" frm="{formula}"/></Metric>"#
        )
    };
    let stored = |costs: &[u32]| {
        let (sum, squares) = (costs.iter().sum(), costs.iter().map(|cost| cost * cost).sum());
        let values = [sum, sum, costs.len() as u32, sum, squares, *costs.iter().max().unwrap()];
        String::from_iter(
            values.iter().enumerate().map(|(i, v)| format!(r#"<M n="{i}" v="{v}"/>"#)),
        )
    };
    crate::xml::document(
        &columns.iter().enumerate().map(declare).collect::<String>(),
        &format!(r#"{}<PF n="f">{}</PF>"#, stored(totals), stored(of_f)),
    )
}

#[test]
fn stored_statistics_are_finished_by_the_file_s_formulas() {
    let xml = with_stored_statistics(&[1, 7], &[1, 7]);
    let report = with_stats(&open("a", xml), View::TopDown, 1);
    assert_eq!(
        stats_of(&report, "f"),
        &value!({ "n": 2, "mean": 4, "min": null, "max": 7, "stddev": 3 })
    );
}

#[test]
fn in_real_databases_each_row_s_sources_add_up_to_its_sum() {
    let Some(corpus) = corpus() else { return };
    for case in [
        "v4-lulesh-mpi",
        "v4-gpu-mpi-derived",
        "v4-loops-perf",
        "xml21-allgather",
        "xml22-openmp-merged",
        "xml20-gauss-stats",
    ] {
        let experiment = Experiment::open(files_at(&corpus.join("hpctoolkit").join(case))).unwrap();
        for view in [View::TopDown, View::Flat] {
            let report = with_stats(&experiment, view, 99);
            let measured = report["metrics"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|metric| metric["formula"].is_null());
            let names = Vec::from_iter(measured.map(|metric| metric["name"].as_str().unwrap()));
            for value in
                rows(&report).iter().flat_map(|row| names.iter().map(|name| &row["values"][name]))
            {
                let [sum, n, mean] =
                    [&value["inclusive"], &value["stats"]["n"], &value["stats"]["mean"]]
                        .map(|v| v.as_f64().unwrap());
                assert!((n * mean - sum).abs() <= 2e-5 * sum, "{case}: {value}");
            }
        }
    }
}
