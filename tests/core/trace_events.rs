//! Trace events, with times that can be added up in one's head.

use std::io::Write;

use callscope::{Experiment, View};
use serde_json::{Value, json};

use crate::formulas::sides;
use crate::support::*;

const SEED: &str = include_str!("../fixtures/seeds/events/a.json");

fn complete(name: &str, start: f64, length: f64) -> Value {
    json!({ "ph": "X", "name": name, "pid": 1, "tid": 1, "ts": start, "dur": length })
}

fn mark(phase: &str, name: &str, time: u32) -> Value {
    json!({ "ph": phase, "name": name, "pid": 1, "tid": 1, "ts": time })
}

fn of(events: &[Value]) -> Experiment {
    open("a.json", json!(events).to_string())
}

#[test]
fn events_nest_by_containment_in_exact_nanoseconds() {
    let experiment = open("a", SEED);
    let report = json(&experiment, |options| options.view = Some(View::BottomUp));
    assert_eq!(report["metrics"][0]["name"], "time");
    assert_eq!(sides(&report, "<total>", "time")[0], 140.0);
    assert_eq!(sides(&report, "step", "time"), [100.0, 49.5]);
    assert_eq!(sides(&report, "mm", "time"), [50.5, 45.5]);
    assert_eq!(sides(&report, "mm", "calls")[1], 2.0);
    assert_eq!(sides(&report, "tick", "sampled time"), [30.0, 30.0]);
    assert_eq!(report["runs"][0]["labels"]["distributedInfo.world_size"], "4");
    let table = print(&experiment, |options| (options.per_source, options.depth) = (true, Some(0)));
    assert_mentions(&table, &["rank 3"]);
}

#[test]
fn a_kernel_is_on_its_stream_and_also_below_its_launch() {
    let report = json(&open("a", SEED), |options| options.view = Some(View::BottomUp));
    assert_eq!(sides(&report, "<total>", "host time")[0], 100.0);
    assert_eq!(sides(&report, "gemm", "GPU time"), [40.0, 40.0]);
    assert_eq!(sides(&report, "cudaLaunchKernel", "GPU time by launch"), [40.0, 0.0]);
    assert_eq!(sides(&report, "cudaLaunchKernel", "time"), [5.0, 5.0]);

    let unlaunched = open("a", SEED.replacen("\"correlation\": 7", "\"correlation\": 8", 1));
    let report = json(&unlaunched, |_| {});
    assert_eq!(sides(&report, "<launch not recorded>", "GPU time by launch")[0], 40.0);
}

#[test]
fn rocprof_ties_a_kernel_to_its_launch_by_an_arrow() {
    let arrow = |phase, pid, time| json!({ "ph": phase, "cat": "DataFlow", "name": "dep", "id": 4, "pid": pid, "tid": 1, "ts": time });
    let experiment = of(&[
        json!({ "ph": "M", "name": "process_name", "pid": 6, "args": { "name": "GPU0" } }),
        complete("hipLaunchKernel", 10.0, 4.0),
        json!({ "ph": "X", "name": "saxpy", "pid": "6", "tid": "1", "ts": "20", "dur": "30" }),
        arrow("s", 1, 12),
        arrow("t", 6, 20),
    ]);
    let report = json(&experiment, |_| {});
    assert_eq!(sides(&report, "hipLaunchKernel", "GPU time by launch"), [30.0, 0.0]);
}

#[test]
fn an_event_that_starts_where_another_ends_is_not_inside_it() {
    let experiment = of(&[complete("b", 10.0, 5.0), complete("a", 0.0, 10.0)]);
    assert_eq!(top_down(&experiment), "\n<total> 15 0\n a 10 10\n b 5 5");
    assert!(experiment.notices().is_empty());
}

#[test]
fn partial_overlaps_and_unmatched_events_get_a_notice() {
    let overlapping = of(&[complete("a", 0.0, 10.0), complete("b", 6.0, 8.0)]);
    assert_eq!(top_down(&overlapping), "\n<total> 18 0\n a 10 10\n b 8 8");
    assert_mentions(&overlapping.notices().concat(), &["1 event overlaps", "4 µs count twice"]);

    let unmatched = of(&[mark("E", "x", 1), mark("B", "a", 2), complete("b", 3.0, 4.0)]);
    assert_eq!(top_down(&unmatched), "\n<total> 5 0\n a 5 1\n  b 4 4");
    assert_mentions(&unmatched.notices().concat(), &["has no end", "what never began"]);
}

#[test]
fn a_gzipped_file_of_many_pieces_is_read_to_its_end() {
    let events = (0..60_000).map(|step| complete("é, and é", f64::from(step) * 4.0, 2.5));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(gzip, "{:#}", json!({ "traceEvents": Vec::from_iter(events) })).unwrap();
    let experiment = open("a.json.gz", gzip.finish().unwrap());
    assert_eq!(top_down(&experiment), "\n<total> 150000 0\n é, and é 150000 150000");
}

#[test]
fn a_file_that_is_cut_says_so() {
    for length in 90..SEED.trim_end().len() {
        assert_mentions(&refusal(vec![file("a.json", &SEED[..length])]), &["a.json", "cut"]);
    }
    // The format allows this of a bare list.
    let unclosed = open("a.json", format!("[{},\n", complete("a", 0.0, 3.0)));
    assert_eq!(top_down(&unclosed), "\n<total> 3 0\n a 3 3");
    assert_mentions(&unclosed.notices().concat(), &["may be cut short"]);
}

#[test]
fn whole_numbers_may_have_a_point() {
    let report =
        json(&open("a", SEED.replacen("\"correlation\": 7", "\"correlation\": 7.0", 1)), |_| {});
    assert_eq!(sides(&report, "cudaLaunchKernel", "GPU time by launch")[0], 40.0);
}

#[test]
fn a_function_that_is_named_with_its_place_matches_after_it_has_moved() {
    for names in [["f (/a/x.py:4)", "f (/b/x.py:5)"], ["/a/x.py(4): f", "/b/x.py(5): f"]] {
        let run = |name| json!([complete(name, 0.0, 3.0)]).to_string();
        let files = vec![file("old.json", run(names[0])), file("new.json", run(names[1]))];
        let report = json(&Experiment::open(files).unwrap(), |options| options.compare = true);
        assert_eq!(rows(&report).len(), 2, "{report}");
    }
}

#[test]
fn a_count_of_calls_stays_with_its_function() {
    let hidden = json(&open("a", SEED), |o| (o.hide, o.stats) = (vec!["mm".to_owned()], true));
    assert_eq!(sides(&hidden, "step", "calls"), [2.0, 1.0]);
    let step = rows(&hidden).iter().find(|row| row["name"] == "step").unwrap();
    assert_eq!(step["values"]["calls"]["stats"]["max"], 2);
    let filtered = json(&open("a", SEED), |o| o.query = Some("cudaLaunchKernel".to_owned()));
    assert_eq!(sides(&filtered, "step", "calls")[1], 1.0);
}
