//! Finds the nodes behind the pixels of some lines: a few lines first, and then more and more.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::{Lane, REQUEST_BYTES, nodes_at};
use crate::error::Result;
use crate::profile::{NodeId, Sorting};
use crate::query::Work;
use crate::storage::Task;

/// About so many bytes are read before a first picture. Each later pass reads three times as much.
const FIRST_PASS_BYTES: f64 = 10e6;
/// Even a short read takes a while. So if the first pass has many lines, this many are drawn ahead of it.
const FIRST_LINES: usize = 16;
/// If even this few lines cost more than a pass may read, columns are left out too.
const FEWEST_LINES: usize = 8;
const FEWEST_COLUMNS: usize = 16;

/// A stride that means every column, but taken from an index's coarse trace.
const COARSE: usize = usize::MAX;
/// A coarse trace is fine enough while the picture shows at least this share of its time.
const LEAST_COARSE_SHARE: f64 = 0.1;

/// Equal stretches of time, in nanoseconds since a trace's start. Each shows its middle.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Columns {
    pub from: i64,
    pub to: i64,
    pub count: usize,
}

impl Columns {
    pub fn step(self) -> i64 {
        (self.to - self.from) / self.count as i64
    }

    fn times(self, origin: i64, stride: usize) -> Vec<i64> {
        let middle = |first: usize| {
            (first + (first + stride).min(self.count)) as f64 / 2.0 / self.count as f64
        };
        (0..self.count)
            .step_by(stride)
            .map(|first| origin + self.from + ((self.to - self.from) as f64 * middle(first)) as i64)
            .collect()
    }

    fn share_of(self, lane: &Lane) -> f64 {
        let [start, end] = lane.trace.extent();
        ((self.to - self.from) as f64 / (end - start).max(1) as f64).min(1.0)
    }

    /// About how many bytes it takes to look up every `stride`th column of a line.
    fn cost(self, lane: &Lane, stride: usize) -> f64 {
        let bytes = (12.0 * lane.own().count as f64 * self.share_of(lane))
            .min((self.count / stride) as f64 * REQUEST_BYTES as f64);
        if lane.trace.records.are_held() { 0.0 } else { bytes + REQUEST_BYTES as f64 }
    }
}

/// A trace, which lives as long as the experiment, a line of it, and the time shown as 0.
type Key = (usize, usize, i64);

fn key(lane: &Lane) -> Key {
    (Arc::as_ptr(&lane.trace) as usize, lane.line, lane.origin)
}

/// The nodes of a line, in its input's own tree.
pub struct Row {
    /// How many columns each node stands for, or `COARSE`.
    stride: usize,
    nodes: Vec<NodeId>,
}

impl Row {
    pub fn nodes(&self, count: usize) -> impl Iterator<Item = NodeId> {
        let repeats = if self.stride == COARSE { 1 } else { self.stride };
        self.nodes.iter().flat_map(move |&node| std::iter::repeat_n(node, repeats)).take(count)
    }
}

type Rows = FxHashMap<Key, Row>;

#[derive(Default)]
pub struct Sampler {
    pub columns: Columns,
    budget: f64,
    /// The lanes are ordered so that the first few are spread evenly over the picture.
    lanes: Vec<Lane>,
    /// The passes yet to do, the next one last. Each has its number of lanes and its stride.
    passes: Vec<(usize, usize)>,
    job: Option<Task<Result<Rows>>>,
    rows: Rows,
}

impl Sampler {
    /// Work for an earlier request is dropped. No pass is made that reads more than `budget` bytes.
    pub fn want(&mut self, columns: Columns, lanes: &mut dyn Iterator<Item = &Lane>, budget: f64) {
        let mut lanes: Vec<_> = (0u32..).zip(lanes).collect();
        lanes.order_by_key(|(position, _)| position.reverse_bits());
        let keys = || lanes.iter().map(|(_, lane)| key(lane));
        if (columns, budget) == (self.columns, self.budget) && keys().eq(self.lanes.iter().map(key))
        {
            return;
        }
        let rows = keys()
            .filter_map(|key| self.rows.remove_entry(&key))
            .filter(|_| columns == self.columns)
            .collect();
        let lanes = lanes.into_iter().map(|(_, lane)| lane.clone()).collect();
        *self = Self { columns, budget, lanes, passes: Vec::new(), job: None, rows };
        self.plan();
        let has_coarse = |lane: &Lane| {
            lane.trace.coarse.is_some() && columns.share_of(lane) >= LEAST_COARSE_SHARE
        };
        if self.lanes.len() > 1 && self.lanes.iter().all(has_coarse) {
            // A few exact lines among coarse ones are not worth their download.
            if self.passes[0] != (self.lanes.len(), 1) {
                self.passes.clear();
            }
            self.passes.push((self.lanes.len(), COARSE));
        }
    }

    fn plan(&mut self) {
        let (count, mut bytes) = (self.lanes.len(), FIRST_PASS_BYTES.min(self.budget));
        let cost = |stride| {
            self.lanes.iter().map(|lane| self.columns.cost(lane, stride)).sum::<f64>()
                / count.max(1) as f64
        };
        let (fewest, widest) =
            (count.min(FEWEST_LINES), (self.columns.count / FEWEST_COLUMNS).max(1));
        loop {
            let mut strides = (0..=widest.ilog2()).map(|power| 1 << power);
            let affordable = (bytes / fewest as f64).max(2.0 * cost(widest));
            let stride = strides.find(|&stride| cost(stride) <= affordable).unwrap_or(widest);
            let lanes = if cost(stride) > 0.0 {
                ((bytes / cost(stride)) as usize).clamp(fewest, count)
            } else {
                count
            };
            if self.passes.is_empty() && cost(stride) > 0.0 && lanes > FIRST_LINES * 3 / 2 {
                self.passes.push((FIRST_LINES, stride));
            }
            self.passes.insert(0, (lanes, stride));
            if (lanes, stride) == (count, 1) || bytes >= self.budget {
                return;
            }
            bytes = (bytes * 3.0).min(self.budget);
        }
    }

    pub fn row(&self, lane: &Lane) -> Option<&Row> {
        self.rows.get(&key(lane))
    }

    pub fn is_busy(&self) -> bool {
        !self.passes.is_empty()
    }

    pub fn is_blank(&self) -> bool {
        self.is_busy() && self.rows.is_empty()
    }

    pub fn is_coarse(&self) -> bool {
        self.rows.values().any(|row| row.stride > 1)
    }

    /// Whether every pixel that was requested is known.
    pub fn is_complete(&self) -> bool {
        self.lanes.iter().all(|lane| self.row(lane).is_some_and(|row| row.stride == 1))
    }

    /// After an error, nothing more is read until something else is requested.
    pub fn work(&mut self) -> Result<Work> {
        let Some(&(count, stride)) = self.passes.last() else { return Ok(Work::Idle) };
        let mut job = self.job.take().unwrap_or_else(|| {
            let is_missing = |lane: &&Lane| self.row(lane).is_none_or(|row| row.stride > stride);
            Task::new(sample(
                self.lanes[..count].iter().filter(is_missing).cloned().collect(),
                self.columns,
                stride,
            ))
        });
        let Some(rows) = job.step() else {
            self.job = Some(job);
            return Ok(Work::Busy);
        };
        self.passes.pop();
        self.rows.extend(rows.inspect_err(|_| self.passes.clear())?);
        Ok(Work::Changed)
    }
}

async fn sample(mut lanes: Vec<Lane>, columns: Columns, stride: usize) -> Result<Rows> {
    lanes.order_by_key(key);
    let mut rows = Rows::default();
    for lanes in lanes.chunk_by(|a, b| Arc::ptr_eq(&a.trace, &b.trace)) {
        let (trace, lines) = (&lanes[0].trace, Vec::from_iter(lanes.iter().map(|lane| lane.line)));
        let coarse = match trace.coarse.as_ref().filter(|_| stride == COARSE) {
            Some(coarse) => coarse.open().await?,
            None => None,
        };
        let coarse = coarse.filter(|coarse| coarse.lines.len() == trace.lines.len());
        // Where a coarse trace is damaged, the records themselves are read.
        let stride = if stride == COARSE && coarse.is_none() { 1 } else { stride };
        let step = if stride == COARSE { 1 } else { stride };
        let times = columns.times(lanes[0].origin, step);
        let nodes = nodes_at(
            coarse.as_ref().unwrap_or(trace),
            &lines,
            &times,
            columns.step() * step as i64,
        )
        .await?;
        rows.extend(
            lanes.iter().zip(nodes).map(|(lane, nodes)| (key(lane), Row { stride, nodes })),
        );
    }
    Ok(rows)
}
