//! A profile of some lines of a trace in some range of time. Each record counts for as long as it
//! holds there, so nothing is sampled.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use super::records::{LONGEST_SPAN, drop_out_of_order, node_of, read};
use super::search::search;
use super::{Lane, Traces};
use crate::analysis::{Setup, TimeRangeProfile};
use crate::error::{Error, Result};
use crate::profile::{
    ABSENT, ColumnBuilder, Metric, NodeId, Pending, Profile, Record, SourceValues, Sources, Trace,
    Tree, Visit, costs_from_own,
};
use crate::storage::pause;

pub const TRACE_TIME: &str = "trace time (sec)";
/// CPU lines and GPU lines each have a metric. They run side by side, so their sum would mean
/// nothing.
const METRICS: [&str; 2] = [TRACE_TIME, "GPU trace time (sec)"];
/// A stream that waits in this frame does no work.
const GPU_SYNC: &str = "<gpu sync>";
/// About this many records are read between two pauses.
const RECORDS_A_STEP: u64 = 2_000_000;

/// Takes a position among the lines, a node, and an interval that the line spends at that node.
type VisitInterval<'a> = dyn FnMut(usize, NodeId, Range<i64>) + 'a;

/// Visits the lines in their order, and each from its start. Time without a node is left out.
async fn walk(
    trace: &Trace,
    lines: &[usize],
    range: [i64; 2],
    visit: &mut VisitInterval<'_>,
) -> Result<()> {
    let mut bounds = vec![[0; 2]; lines.len()];
    search(trace, lines, &range, &mut |line, end, _, near| {
        bounds[line][end] = if end == 0 { near.start.saturating_sub(1) } else { near.end + 1 };
    })
    .await?;
    let (mut spans, mut owners) = (Vec::new(), Vec::new());
    for (position, (&line, [start, end])) in lines.iter().zip(bounds).enumerate() {
        let end = end.min(trace.lines[line].count);
        spans.extend(
            (start..end)
                .step_by(LONGEST_SPAN as usize)
                .map(|start| (line, start..end.min(start + LONGEST_SPAN))),
        );
        owners.resize(spans.len(), position);
    }
    let mut latest = None::<(usize, Record)>;
    let mut take = |span: usize, records: &mut Vec<Record>| {
        let (position, line) = (owners[span], spans[span].0);
        let mut current = latest.filter(|latest| latest.0 == position).map(|latest| latest.1);
        drop_out_of_order(trace, line, records, [current, None]);
        for &next in &*records {
            let Some(Record { time, id }) = current.replace(next) else { continue };
            let time = time.max(range[0])..next.time.min(range[1]);
            if !time.is_empty()
                && let node = node_of(trace, line, id)
                && node < ABSENT
            {
                visit(position, node, time);
            }
        }
        latest = current.map(|record| (position, record));
    };
    read(trace, &spans, &mut take).await
}

struct TraceIntervals {
    trace: Arc<Trace>,
    tree: Arc<Tree>,
    lines: Vec<usize>,
    range: [i64; 2],
    while_gpus_idle: bool,
}

impl TraceIntervals {
    fn rank_of(&self, line: usize) -> Option<u64> {
        self.trace.lines[line].source.id("rank")
    }

    /// The intervals in which any GPU stream of `rank` works. They ascend, and none touches
    /// another.
    async fn busy_times(&self, rank: Option<u64>) -> Result<Vec<Range<i64>>> {
        let is_own = |&line: &usize| self.trace.lines[line].is_gpu && self.rank_of(line) == rank;
        let (streams, mut times) =
            (Vec::from_iter((0..self.trace.lines.len()).filter(is_own)), Vec::new());
        let tree = &self.tree;
        let waits = |node| tree.scopes().name(tree.scope(tree.frame(node)).name) == GPU_SYNC;
        walk(&self.trace, &streams, self.range, &mut |_, node, time| {
            times.extend((!waits(node)).then_some(time))
        })
        .await?;
        times.sort_unstable_by_key(|time| time.start);
        times.dedup_by(|next, earlier| {
            let touches = next.start <= earlier.end;
            earlier.end = if touches { earlier.end.max(next.end) } else { earlier.end };
            touches
        });
        Ok(times)
    }

    /// Calls `add` with a position among `lines`, a node, and the nanoseconds spent there. The
    /// lines come in their order.
    async fn add_up(&self, lines: &[usize], add: &mut dyn FnMut(usize, NodeId, f64)) -> Result<()> {
        let mut done = 0;
        for lines in
            lines.chunk_by(|&a, &b| !self.while_gpus_idle || self.rank_of(a) == self.rank_of(b))
        {
            let busy = if self.while_gpus_idle {
                self.busy_times(self.rank_of(lines[0])).await?
            } else {
                Vec::new()
            };
            let mut visit = |position, node, time: Range<i64>| {
                let later = &busy[busy.partition_point(|busy| busy.end <= time.start)..];
                let overlaps = later.iter().take_while(|busy| busy.start < time.end);
                let overlap: i64 =
                    overlaps.map(|busy| busy.end.min(time.end) - busy.start.max(time.start)).sum();
                add(done + position, node, (time.end - time.start - overlap) as f64);
            };
            walk(&self.trace, lines, self.range, &mut visit).await?;
            done += lines.len();
        }
        Ok(())
    }

    fn metric_of(&self, line: usize) -> usize {
        usize::from(self.trace.lines[line].is_gpu)
    }

    /// About how many of the lines' records lie in the range.
    fn record_count(&self) -> u64 {
        let ([start, end], all) = (
            self.trace.extent(),
            self.lines.iter().map(|&line| self.trace.lines[line].count as f64),
        );
        (all.sum::<f64>()
            * ((self.range[1] - self.range[0]) as f64 / (end - start).max(1) as f64).min(1.0))
            as u64
    }

    async fn metrics(&self, done: &Cell<f64>) -> Result<Vec<Metric>> {
        let mut own = METRICS.map(|_| ColumnBuilder::for_nodes(self.tree.len()));
        let at_once = (RECORDS_A_STEP * self.lines.len() as u64 / self.record_count().max(1))
            .clamp(1, 256) as usize;
        for (step, lines) in self.lines.chunks(at_once).enumerate() {
            done.set((step * at_once) as f64 / self.lines.len() as f64);
            self.add_up(lines, &mut |position, node, time| {
                own[self.metric_of(lines[position])].add(node, time)
            })
            .await?;
            pause().await;
        }
        let used = own
            .into_iter()
            .enumerate()
            .filter(|(metric, _)| self.lines.iter().any(|&line| self.metric_of(line) == *metric));
        Ok(used
            .map(|(metric, own)| {
                Metric::from_own_costs(METRICS[metric], &self.tree, &self.in_seconds(own))
            })
            .collect())
    }

    fn in_seconds(&self, own: ColumnBuilder) -> crate::profile::Column {
        let mut own = own.finish(self.tree.len());
        own.update(|nanoseconds| nanoseconds / 1e9);
        own
    }
}

impl SourceValues for TraceIntervals {
    fn scan<'a>(
        &'a self,
        metrics: &'a [&'a str],
        sources: &'a [usize],
        visit: &'a mut Visit<'_>,
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            let lines: Vec<_> = sources.iter().map(|&source| self.lines[source]).collect();
            let mut own = vec![ColumnBuilder::default(); lines.len()];
            self.add_up(&lines, &mut |position, node, time| own[position].add(node, time)).await?;
            for ((&source, line), own) in sources.iter().zip(lines).zip(own) {
                if let Some(position) =
                    metrics.iter().position(|&name| name == METRICS[self.metric_of(line)])
                {
                    visit(source, position, &costs_from_own(&self.tree, &self.in_seconds(own)));
                }
            }
            Ok(())
        })
    }

    /// Each record counts as 64 bytes, since it is slower to add up than a stored value of its
    /// size.
    fn size(&self) -> u64 {
        self.record_count().saturating_mul(64)
    }
}

/// The profiles that stand in for the inputs of `traces`, with the chosen lines as their sources.
pub async fn profiles_in_range(
    traces: &Traces,
    setup: &Setup,
    time_range: &TimeRangeProfile,
    done: &Cell<f64>,
) -> Result<Vec<Arc<Profile>>> {
    let lanes = chosen(traces.lanes(setup, &time_range.filter, true), time_range)?;
    let mut profiles = Vec::new();
    for (input, profile) in traces.inputs.iter().map(|input| &input.profile).enumerate() {
        let own: Vec<_> = lanes.iter().filter(|lane| lane.input == input).collect();
        let (mut metrics, mut sources) = (Vec::new(), Sources::default());
        if let Some(Lane { trace, origin, .. }) = own.first() {
            let intervals = TraceIntervals {
                trace: trace.clone(),
                tree: profile.tree.clone(),
                lines: own.iter().map(|lane| lane.line).collect(),
                range: [time_range.from, time_range.to.max(time_range.from)]
                    .map(|time| origin + nanoseconds(time)),
                while_gpus_idle: time_range.while_gpus_idle,
            };
            metrics = intervals.metrics(done).await?;
            sources =
                Sources::new(own.iter().map(|lane| lane.own().source.clone()).collect(), intervals);
        }
        let trace = profile.trace.clone();
        profiles.push(Arc::new(Profile {
            sources,
            trace,
            rounding: crate::profile::NOISE,
            ..profile.with_tree(profile.tree.clone(), metrics)
        }));
    }
    Ok(profiles)
}

fn chosen(mut lanes: Vec<Lane>, time_range: &TimeRangeProfile) -> Result<Vec<Lane>> {
    let find = |title: &str| lanes.iter().position(|lane| lane.title == title);
    let (first, end) = (
        find(&time_range.first).unwrap_or(0),
        find(&time_range.last).map_or(lanes.len(), |last| last + 1),
    );
    lanes.truncate(end);
    lanes.drain(..first.min(end));
    lanes.retain(|lane| lane.own().count > 0);
    if time_range.while_gpus_idle {
        let traces = lanes.chunk_by(|a, b| a.input == b.input).map(|lanes| &lanes[0]);
        let streams = traces.flat_map(|lane| {
            lane.trace
                .lines
                .iter()
                .filter(|line| line.is_gpu)
                .map(|line| (lane.input, line.source.id("rank")))
        });
        let with_gpu: rustc_hash::FxHashSet<_> = streams.collect();
        lanes.retain(|lane| {
            !lane.own().is_gpu && with_gpu.contains(&(lane.input, lane.own().source.id("rank")))
        });
    }
    match lanes.is_empty() {
        true if time_range.while_gpus_idle => Err(Error::request(
            "None of the chosen lines is a traced CPU thread of a rank with a GPU.",
        )),
        true => {
            Err(Error::request("None of the chosen lines has a trace to compute a profile from."))
        }
        false => Ok(lanes),
    }
}

/// Converts a time as the user gives it, in seconds since the trace's start.
pub fn nanoseconds(seconds: f64) -> i64 {
    (seconds * 1e9).round().clamp(0.0, 2e18) as i64
}
