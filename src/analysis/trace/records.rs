//! Reads the records of a trace, and notes on the trace what is wrong with them.

use crate::error::Result;
use crate::profile::{NodeId, Record, Span, TakeRecords, Trace, UNKNOWN};

/// A time that is more than a year from the others is garbage.
pub const YEAR: i64 = 365 * 24 * 3600 * 1_000_000_000;
/// The most records and spans that are fetched at once.
pub const LONGEST_SPAN: u64 = 500_000;
const MOST_SPANS: usize = 256;

/// As [`crate::profile::Records::read`], but a few spans at a time.
pub async fn read(trace: &Trace, spans: &[Span], visit: &mut TakeRecords<'_>) -> Result<()> {
    let mut done = 0;
    while done < spans.len() {
        let mut total = 0;
        let fits = |(_, records): &&Span| {
            total += records.end - records.start;
            total <= 2 * LONGEST_SPAN
        };
        let count = spans[done..].iter().take(MOST_SPANS).take_while(fits).count().max(1);
        trace
            .records
            .read(&spans[done..][..count], &mut |position, records| visit(done + position, records))
            .await?;
        done += count;
    }
    Ok(())
}

/// Visits the records of a line that are in order, each with its time and its node.
pub async fn for_each_record(
    trace: &Trace,
    line: usize,
    visit: &mut dyn FnMut(i64, NodeId) -> Result<()>,
) -> Result<()> {
    let (count, mut latest) = (trace.lines[line].count, Record { time: i64::MIN, id: 0 });
    for start in (0..count).step_by(LONGEST_SPAN as usize) {
        let (span, mut records) = ((line, start..count.min(start + LONGEST_SPAN)), Vec::new());
        read(trace, &[span], &mut |_, own| records = std::mem::take(own)).await?;
        drop_out_of_order(
            trace,
            line,
            &mut records,
            [latest, Record { time: i64::MAX, id: 0 }].map(Some),
        );
        records.iter().try_for_each(|own| visit(own.time, node_of(trace, line, own.id)))?;
        latest = records.last().copied().unwrap_or(latest);
    }
    Ok(())
}

pub fn node_of(trace: &Trace, line: usize, id: u32) -> NodeId {
    let node = trace.records.node(line, id);
    if node == UNKNOWN {
        let least = &mut trace.defects().least_unknown_id;
        *least = Some(least.map_or(id, |least| least.min(id)));
    }
    node
}

/// Keeps only the records within the known `bounds`, and drops as few of them as puts the rest in
/// order.
pub fn drop_out_of_order(
    trace: &Trace,
    line: usize,
    records: &mut Vec<Record>,
    bounds: [Option<Record>; 2],
) {
    let bounds = bounds.map(|bound| bound.map(|record| record.time));
    let (count, [start, end]) = (records.len(), trace.extent());
    let sound = bounds[0].unwrap_or(start - YEAR)..=bounds[1].unwrap_or(end + YEAR);
    let ends_are_sound = [records.first(), records.last()]
        .into_iter()
        .flatten()
        .all(|record| sound.contains(&record.time));
    if !ends_are_sound || !records.is_sorted_by_key(|record| record.time) {
        records.retain(|record| sound.contains(&record.time));
        *records = longest_in_order(records);
    }
    let mut defects = trace.defects();
    defects.disordered_lines.extend((records.len() < count).then_some(line));
    defects.exceeds_range |= records
        .first()
        .zip(records.last())
        .is_some_and(|(first, last)| first.time < start || last.time > end);
}

fn longest_in_order(records: &[Record]) -> Vec<Record> {
    // For each length, the run that ends earliest; and for each record, the one before it in its
    // run.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (position, record) in records.iter().enumerate() {
        let length = ends.partition_point(|&end| records[end].time <= record.time);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        ends.resize(ends.len().max(length + 1), 0);
        ends[length] = position;
    }
    let backwards = std::iter::successors(ends.last().copied(), |&position| previous[position]);
    let mut kept: Vec<_> = backwards.map(|position| records[position]).collect();
    kept.reverse();
    kept
}
