//! Finds the records that hold at given times, and reads little else.
//!
//! What is not yet known of a line is a list of gaps. In each round, every gap guesses where its
//! times lie, from the times at its ends, and reads around those places. Guesses that lie close
//! together become one read. The times that were missed fall into smaller gaps. Samples are mostly
//! evenly spaced, so one or two rounds do; for lines where they aren't, later rounds also bisect.

use std::ops::Range;

use super::records::{LONGEST_SPAN, drop_out_of_order, node_of, read};
use crate::error::Result;
use crate::profile::{ABSENT, IDLE, NodeId, Record, Trace};

/// Asking for another range takes about as long as reading this many more bytes.
pub const REQUEST_BYTES: u64 = 64 << 10;
const JOINED_ACROSS: u64 = REQUEST_BYTES / 12;
/// This many records are read on either side of a guess.
const MARGIN: u64 = 400;
/// A search fetches few spans at once: it serves a picture, and the host can't answer the user
/// while it asks for them.
const MOST_SPANS_IN_SEARCH: usize = 24;

struct Gap {
    /// `line` and `times` are positions among the lines and the times that are searched for.
    line: usize,
    times: Range<usize>,
    records: Range<u64>,
    before: Option<Record>,
    after: Option<Record>,
}

impl Gap {
    fn bounds(&self, extent: [i64; 2]) -> [i64; 2] {
        [
            self.before.map_or(extent[0], |record| record.time),
            self.after.map_or(extent[1], |record| record.time),
        ]
    }

    /// The ranges of records to read next. They ascend, and none overlaps another.
    fn guesses(&self, times: &[i64], extent: [i64; 2], bisects: bool) -> Vec<Range<u64>> {
        let (Range { start, end }, [first, last]) = (self.records.clone(), self.bounds(extent));
        let mut spans = Vec::<Range<u64>>::new();
        for &time in &times[self.times.clone()] {
            let share =
                if bisects { 0.5 } else { (time - first) as f64 / (last - first).max(1) as f64 };
            let guess = start + ((end - start) as f64 * share.clamp(0.0, 1.0)) as u64;
            let from = if guess < start + 2 * MARGIN { start } else { guess - MARGIN };
            let to = if guess + 2 * MARGIN > end { end } else { guess + MARGIN };
            match spans.last_mut() {
                Some(span) if to <= span.end => {}
                Some(span)
                    if from <= span.end + JOINED_ACROSS && to - span.start <= LONGEST_SPAN =>
                {
                    span.end = to
                }
                span => {
                    let from = span.map_or(from, |span| from.max(span.end));
                    spans.push(from..to);
                }
            }
        }
        spans
    }
}

/// Takes one result of a search: the positions of the line and the time, the records before and
/// after that time, and a range of records that contains the one after.
pub type Answer<'a> = dyn FnMut(usize, usize, [Option<Record>; 2], Range<u64>) + 'a;

/// `times` must be ascending, and the trace's extent known.
pub async fn search(
    trace: &Trace,
    lines: &[usize],
    times: &[i64],
    answer: &mut Answer<'_>,
) -> Result<()> {
    let whole = |(line, &own): (usize, &usize)| Gap {
        line,
        times: 0..times.len(),
        records: 0..trace.lines[own].count,
        before: None,
        after: None,
    };
    let (mut gaps, extent) = (Vec::from_iter(lines.iter().enumerate().map(whole)), trace.extent());
    for round in 0.. {
        for gap in gaps.iter().filter(|gap| gap.records.is_empty()) {
            gap.times.clone().for_each(|time| {
                answer(gap.line, time, [gap.before, gap.after], gap.records.clone())
            });
        }
        gaps.retain(|gap| !gap.records.is_empty() && !gap.times.is_empty());
        if gaps.is_empty() {
            break;
        }
        let (mut spans, mut owners, mut left_over) = (Vec::new(), Vec::new(), Vec::new());
        for (position, gap) in gaps.iter().enumerate() {
            let guesses = gap.guesses(times, extent, round > 1 && round % 2 == 0);
            spans.extend(guesses.into_iter().map(|records| (lines[gap.line], records)));
            owners.resize(spans.len(), position);
        }
        // A gap shrinks to what lies after each of its spans.
        let mut take = |position: usize, records: &mut Vec<Record>| {
            let (gap, (line, span)) = (&mut gaps[owners[position]], &spans[position]);
            if span.start >= gap.records.end {
                return;
            }
            drop_out_of_order(trace, *line, records, [gap.before, gap.after]);
            let (Some(&first), Some(&last)) = (records.first(), records.last()) else {
                // With no usable record, nothing tells on which side a time lies. Usually the file
                // has lost its end.
                gap.records = if span.start == gap.records.start {
                    span.end..gap.records.end
                } else {
                    gap.records.start..span.start
                };
                return;
            };
            let until = |limit| {
                gap.times.start + times[gap.times.clone()].partition_point(|&time| time < limit)
            };
            let (within, mut next) = (until(first.time)..until(last.time), 0);
            left_over.push(Gap {
                times: gap.times.start..within.start,
                records: gap.records.start..span.start,
                after: Some(first),
                ..*gap
            });
            for time in within.clone() {
                next +=
                    records[next..].iter().take_while(|record| record.time <= times[time]).count();
                answer(gap.line, time, [next - 1, next].map(|at| Some(records[at])), span.clone());
            }
            (gap.times.start, gap.records.start, gap.before) = (within.end, span.end, Some(last));
        };
        for (batch, some) in spans.chunks(MOST_SPANS_IN_SEARCH).enumerate() {
            let first = batch * MOST_SPANS_IN_SEARCH;
            read(trace, some, &mut |position, records| take(first + position, records)).await?;
        }
        gaps.append(&mut left_over);
    }
    Ok(())
}

/// For each of `lines`, its node at each of the ascending `times`, which are `step` apart.
///
/// A GPU's operations are often far shorter than that. Where a stream is idle at one time and at
/// the next, the first operation between them is taken instead.
pub async fn nodes_at(
    trace: &Trace,
    lines: &[usize],
    times: &[i64],
    step: i64,
) -> Result<Vec<Vec<NodeId>>> {
    let mut nodes = vec![vec![ABSENT; times.len()]; lines.len()];
    let mut missed = Vec::new();
    let mut answer = |line: usize, time: usize, [before, after]: [Option<Record>; 2], _| {
        let (own, is_gpu) = (lines[line], trace.lines[lines[line]].is_gpu);
        let node = after
            .and(before)
            .map_or(if is_gpu { IDLE } else { ABSENT }, |record| node_of(trace, own, record.id));
        let is_missed = |next: &Record| is_gpu && node == IDLE && next.time - times[time] < step;
        missed.extend(after.filter(is_missed).map(|next| (line, time, next.id)));
        nodes[line][time] = node;
    };
    search(trace, lines, times, &mut answer).await?;
    missed.retain(|&(line, time, _)| nodes[line].get(time + 1).is_none_or(|&next| next == IDLE));
    missed
        .into_iter()
        .for_each(|(line, time, id)| nodes[line][time] = node_of(trace, lines[line], id));
    Ok(nodes)
}
