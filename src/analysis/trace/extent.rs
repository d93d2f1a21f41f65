//! Finds when a trace starts and ends. What its header says may be wrong.

use super::records::{YEAR, read};
use crate::error::Result;
use crate::profile::{Span, Trace};

/// Checking a line's ends takes two reads. In a trace of many lines, the header's range is trusted
/// if this many of them agree with it.
const SAMPLED_LINES: usize = 12;
/// A run may idle before its first sample, but a stated range that is this many times too long is
/// wrong.
const MOST_SLACK: i64 = 4;

pub async fn find_extent(trace: &Trace) -> Result<()> {
    if trace.extent.get().is_some() {
        return Ok(());
    }
    let lines: Vec<_> =
        (0..trace.lines.len()).filter(|&line| trace.lines[line].count > 0).collect();
    let fits = |stated: [i64; 2], seen: [i64; 2]| {
        stated[0] <= seen[0]
            && seen[1] <= stated[1]
            && (stated[1] - stated[0]) / MOST_SLACK <= seen[1] - seen[0]
    };
    if let Some(stated) =
        trace.stated.filter(|_| lines.len() > 3 * SAMPLED_LINES && !trace.records.are_held())
    {
        let sampled: Vec<_> = (0..SAMPLED_LINES)
            .map(|i| lines[i * (lines.len() - 1) / (SAMPLED_LINES - 1)])
            .collect();
        if extent_of(trace, &sampled).await?.is_some_and(|seen| fits(stated, seen)) {
            trace.extent.get_or_init(|| stated);
            return Ok(());
        }
    }
    let seen = extent_of(trace, &lines).await?;
    trace.defects().has_wrong_range =
        trace.stated.zip(seen).is_some_and(|(stated, seen)| !fits(stated, seen));
    trace.extent.get_or_init(|| seen.unwrap_or_default());
    Ok(())
}

/// The first and the last time of some lines, if they have records.
pub async fn extent_of(trace: &Trace, lines: &[usize]) -> Result<Option<[i64; 2]>> {
    /// Several records are read at each end, in case the outermost are out of order.
    const AT_AN_END: u64 = 4;
    let ends = |&line: &usize| {
        let count = trace.lines[line].count;
        [(line, 0..count.min(AT_AN_END)), (line, count.saturating_sub(AT_AN_END)..count)]
    };
    let (spans, mut times): (Vec<Span>, _) = (lines.iter().flat_map(ends).collect(), Vec::new());
    read(trace, &spans, &mut |_, records| times.extend(records.iter().map(|record| record.time)))
        .await?;
    times.sort_unstable();
    // This takes the upper median: in a file that was not written to its end, half of the times may
    // be zeros.
    let Some(&middle) = times.get(times.len() / 2) else { return Ok(None) };
    times.retain(|time| (time - middle).abs() <= YEAR);
    Ok(Some([times[0], times[times.len() - 1]]))
}
