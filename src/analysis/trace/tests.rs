use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use proptest::prelude::*;

use super::extent::find_extent;
use super::*;
use crate::profile::{
    ABSENT, IDLE, NodeId, Pending, Record, Records, Source, Span, TakeRecords, Trace, TraceLine,
};
use crate::storage::Task;

/// Id 0 is idle, and any other is its node.
struct Counted(Vec<Vec<Record>>, Arc<AtomicU64>);

impl Records for Counted {
    fn read<'a>(&'a self, spans: &'a [Span], visit: &'a mut TakeRecords<'_>) -> Pending<'a, ()> {
        for (position, (line, span)) in spans.iter().enumerate() {
            self.1.fetch_add(span.end - span.start, Relaxed);
            visit(position, &mut self.0[*line][span.start as usize..span.end as usize].to_vec());
        }
        Box::pin(std::future::ready(Ok(())))
    }

    fn node(&self, _line: usize, id: u32) -> NodeId {
        if id == 0 { IDLE } else { NodeId(id) }
    }

    fn are_held(&self) -> bool {
        false
    }
}

/// Also returns how many records were read.
fn look_up(
    lines: &[Vec<Record>],
    is_gpu: bool,
    times: &[i64],
    step: i64,
) -> (Vec<Vec<NodeId>>, u64) {
    let line = |records: &Vec<Record>| TraceLine {
        source: Source::default(),
        is_gpu,
        count: records.len() as u64,
    };
    let (count, times) = (Arc::new(AtomicU64::new(0)), times.to_vec());
    let trace =
        Trace::new("", lines.iter().map(line).collect(), Counted(lines.to_vec(), count.clone()));
    let task = Task::new(async move {
        find_extent(&trace).await?;
        nodes_at(&trace, &Vec::from_iter(0..trace.lines.len()), &times, step).await
    });
    (task.finish().unwrap(), count.load(Relaxed))
}

fn scanned(records: &[Record], times: &[i64]) -> Vec<NodeId> {
    let mut pairs = records.windows(2).peekable();
    let node = |&time: &i64| {
        while pairs.next_if(|pair| pair[1].time <= time).is_some() {}
        match pairs.peek().filter(|pair| pair[0].time <= time) {
            Some(pair) if pair[0].id == 0 => IDLE,
            Some(pair) => NodeId(pair[0].id),
            None => ABSENT,
        }
    };
    times.iter().map(node).collect()
}

/// A line made of bursts, each with its number of records and the time between them.
fn line(bursts: &[(u32, i64)]) -> Vec<Record> {
    let (mut time, gaps) =
        (0, bursts.iter().flat_map(|&(count, gap)| (0..count).map(move |_| gap)));
    let record = |(position, gap): (u32, i64)| {
        time += gap;
        Record { time, id: position % 1009 }
    };
    (0..).zip(gaps).map(record).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(8), ..ProptestConfig::default() })]

    #[test]
    fn sampled_pixels_equal_a_linear_scan(
        lines in prop::collection::vec(prop::collection::vec((prop_oneof![0..4u32, 0..30_000u32], prop_oneof![0..3i64, 0..100_000i64]), 0..6), 1..4),
        (from, zoom, count) in (-0.1..1.0f64, 0..24, 1..400i64),
    ) {
        let lines: Vec<_> = lines.iter().map(|bursts| line(bursts)).collect();
        let end = lines.iter().flatten().map(|record| record.time).max().unwrap_or(0);
        let times: Vec<_> = (0..count).map(|pixel| (from * end as f64) as i64 + (end >> zoom) * pixel / count).collect();
        let expected: Vec<_> = lines.iter().map(|records| scanned(records, &times)).collect();
        prop_assert_eq!(look_up(&lines, false, &times, 1).0, expected);
    }
}

#[test]
fn what_is_read_follows_the_pixels_and_not_the_records() {
    for bursts in [&[(4_000_000, 10)][..], &[(1_000_000, 1), (5, 9_000_000), (3_000_000, 7)]] {
        let records = line(bursts);
        let times: Vec<_> =
            (0..50).map(|pixel| records[records.len() - 1].time * pixel / 50).collect();
        let (nodes, count) = look_up(std::slice::from_ref(&records), false, &times, 1);
        assert_eq!(nodes[0], scanned(&records, &times));
        assert!(count < 400_000, "{count} records were read");
    }
}

#[test]
fn records_out_of_order_are_left_out_and_the_others_hold() {
    let sound = line(&[(5000, 10)]);
    let mut damaged = sound.clone();
    for (position, time) in [(4000, 5), (2500, i64::MAX / 4), (700, 45_000), (0, -(1 << 60))] {
        damaged.insert(position, Record { time, id: 9999 });
    }
    damaged.extend([Record { time: 0, id: 0 }; 3000]);
    let times: Vec<_> = (0..5010).map(|pixel| 10 * pixel + 5).collect();
    assert_eq!(look_up(&[damaged], false, &times, 1).0[0], scanned(&sound, &times));
}

#[test]
fn a_gpu_operation_between_two_pixels_shows_in_one() {
    let stream = [(12, 1), (13, 0), (38, 2), (55, 0), (71, 3), (72, 0)]
        .map(|(time, id)| Record { time, id });
    let (nodes, _) = look_up(&[stream.into()], true, &[0, 10, 20, 30, 40, 50, 60, 70, 80], 10);
    let [one, two, three] = [1, 2, 3].map(NodeId);
    assert_eq!(nodes[0], [IDLE, one, IDLE, IDLE, two, two, IDLE, three, IDLE]);
}
