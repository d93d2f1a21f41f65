//! OTF2 archives. OTF2's own library wrote the seed, and the values follow from `otf2-print`'s events.

use callscope::{Experiment, InputFile};

use crate::formulas::sides;
use crate::support::*;

const CHUNK: usize = 256 << 10;
const ENTER: u8 = 12;
const LEAVE: u8 = 13;

/// The seed, with other content in the file that has this ending, or without that file.
fn with(ending: &str, content: Option<&[u8]>) -> Vec<InputFile> {
    let names = [".otf2", ".def", "/0.def", "/0.evt", "/1.def", "/1.evt"];
    let own = |name: &str| {
        let seed = std::fs::read(fixture(&format!("seeds/otf2/traces{name}"))).unwrap();
        Some(file(&format!("run/traces{name}"), if name == ending { content? } else { &seed }))
    };
    names.into_iter().filter_map(own).collect()
}

/// Each event has a time in milliseconds, a kind and a region.
fn chunks(events: impl IntoIterator<Item = (u64, u8, u8)>) -> Vec<u8> {
    let header = [&[3, b'B'][..], &[0; 16]].concat();
    let mut bytes = header.clone();
    for (time, kind, region) in events {
        if bytes.len() % CHUNK + 14 > CHUNK {
            bytes.resize(bytes.len().next_multiple_of(CHUNK), 0);
            bytes.extend(&header);
        }
        bytes.extend([&[5][..], &time.to_le_bytes(), &[kind, 1, region]].concat());
    }
    [bytes, vec![2, 1]].concat()
}

#[test]
fn mapping_tables_clock_offsets_messages_and_counters_count() {
    // Rank 1 numbers its regions backwards, and its clock runs at half the speed.
    let experiment = Experiment::open(with("", None)).unwrap();
    assert_eq!(
        top_down(&experiment),
        "\n<total> 16 0\n main 16 12\n  MPI_Recv 3 3\n  MPI_Send 1 1"
    );
    let report = json(&experiment, |_| {});
    assert_eq!(sides(&report, "main", "visits"), [4.0, 2.0]);
    assert_eq!(sides(&report, "MPI_Send", "bytes_sent"), [64.0, 64.0]);
    assert_eq!(sides(&report, "MPI_Recv", "bytes_received"), [64.0, 64.0]);
    assert_eq!(sides(&report, "main", "PAPI_TOT_INS"), [900.0, 870.0]);
    assert_eq!(report["runs"][0]["ranks"], 2);
    assert!(experiment.notices().is_empty());
}

#[test]
fn events_go_on_over_many_chunks() {
    let sends = (0..40_000).flat_map(|step| [(step * 4 + 1, ENTER, 1), (step * 4 + 4, LEAVE, 1)]);
    let events = chunks([(0, ENTER, 0)].into_iter().chain(sends).chain([(200_000, LEAVE, 0)]));
    assert!(events.len() > 3 * CHUNK);
    let report = json(&Experiment::open(with("/0.evt", Some(&events))).unwrap(), |_| {});
    assert_eq!(sides(&report, "MPI_Send", "time"), [120.0, 120.0]);
    assert_eq!(sides(&report, "MPI_Send", "visits")[1], 40_000.0);
    assert_eq!(sides(&report, "main", "time")[0], 208.0);

    let cut = Experiment::open(with("/0.evt", Some(&events[..2 * CHUNK]))).unwrap();
    assert_mentions(&cut.notices().concat(), &["0.evt", "cut"]);
}

#[test]
fn a_region_that_is_never_left_ends_with_the_one_around_it() {
    let events = chunks([(0, ENTER, 0), (1000, ENTER, 1), (6000, LEAVE, 0), (7000, LEAVE, 2)]);
    let experiment = Experiment::open(with("/0.evt", Some(&events))).unwrap();
    assert_mentions(&top_down(&experiment), &["<total> 14 0", "MPI_Send 5 5"]);
    assert_mentions(&experiment.notices().concat(), &["2 enters and leaves have no partner"]);
}

#[test]
fn a_location_that_is_cut_or_missing_is_named_and_the_others_open() {
    let whole = std::fs::read(fixture("seeds/otf2/traces/0.evt")).unwrap();
    for content in (0..whole.len() - 2).map(|length| Some(&whole[..length])).chain([None]) {
        let experiment = Experiment::open(with("/0.evt", content)).unwrap();
        assert!(top_down(&experiment).starts_with("\n<total> 8 0\n main 8 5\n  MPI_Recv 3 3"));
        assert_mentions(&experiment.notices().concat(), &["0.evt"]);
        assert_eq!(json(&experiment, |_| {})["runs"][0]["ranks"], 1);
    }
}

#[test]
fn an_archive_without_its_definitions_is_refused() {
    assert_mentions(&refusal(with(".def", None)), &["traces.otf2", "whole folder"]);
    let whole = std::fs::read(fixture("seeds/otf2/traces.def")).unwrap();
    for length in 0..whole.len() - 2 {
        // A cut after these two bytes looks like the end of a damaged file.
        let cause = if whole[..length].ends_with(&[2, 1]) { "damaged" } else { "cut" };
        assert_mentions(&refusal(with(".def", Some(&whole[..length]))), &["traces.def", cause]);
    }
}
