//! Reads the sources for the rows that need them, one job at a time, into the statistics' cache.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use super::Query;
use super::statistics_cache::{RowStatistics, SharedStatistics};
use crate::analysis::{Calculation, DistributionRequest, Distributions, MergedProfile, NodeSets};
use crate::error::Result;
use crate::profile::statistics::Accumulator;
use crate::profile::{NodeId, Side};
use crate::storage::Task;
use crate::views::{RowId, Rows, SharedRows};

const SPARKLINE_BARS: usize = 32;

/// What one step of long work has come to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Work {
    Idle,
    /// The host is to fetch what was requested, and call again.
    Busy,
    /// As `Busy`, and the screen is out of date.
    Changed,
}

/// A calculation that must be done for each source before some rows have their values.
#[derive(Clone)]
pub struct Need {
    pub rows: SharedRows,
    pub calculation: Arc<Calculation>,
    pub wanted: Wanted,
}

#[derive(Clone)]
pub enum Wanted {
    /// The statistics of every row made so far, as sorting and colouring need.
    AllRows,
    Rows(Rc<[RowId]>),
    /// The value of each source at one row, for the plot.
    Distribution(RowId),
    /// The user hasn't asked for these, so they give way to all else.
    Sparklines(Rc<[RowId]>),
}

impl Wanted {
    fn is_urgent(&self) -> bool {
        !matches!(self, Self::Sparklines(_))
    }
}

/// The reads that have failed for one view or one output. They are not tried again until this is
/// emptied. It is no part of the cache, so nobody else inherits a failure.
#[derive(Clone, Default)]
pub struct ReadFailures(Vec<(SharedStatistics, String)>);

impl ReadFailures {
    pub fn latest(&self) -> Option<&str> {
        self.0.last().map(|(_, message)| &**message)
    }

    pub(super) fn include(&self, statistics: &SharedStatistics) -> bool {
        self.0.iter().any(|(failed, _)| Rc::ptr_eq(failed, statistics))
    }
}

struct Job {
    statistics: SharedStatistics,
    calculation: Arc<Calculation>,
    wanted: Wanted,
    /// The root comes last, whatever was wanted: a formula's `total` may ask for it.
    rows: Vec<RowId>,
    task: Task<Result<Distributions>>,
}

#[derive(Default)]
pub struct SourceReader {
    job: Option<Job>,
    /// One for each of the last step's needs. Holding them keeps them in the cache.
    in_use: Vec<SharedStatistics>,
    /// The query of the last step.
    query: Option<Query>,
    /// How much of the current pass over the sources is done, from 0 to 1.
    pub progress: Rc<Cell<f64>>,
}

impl SourceReader {
    /// One step towards `needs`, of which the first is the most urgent. A job that no longer serves
    /// any of them is dropped.
    pub fn step(&mut self, query: &Query, needs: &[Need], failures: &mut ReadFailures) -> Work {
        let acquire = |need: &Need| query.statistics().acquire(&need.rows, &need.calculation);
        self.in_use = needs.iter().map(acquire).collect();
        let running = self.job.take().filter(|job| self.is_needed(job, needs));
        // What the last step used may be unused now, and so count against the limit of its cache.
        if let Some(last) = self.query.replace(query.clone()) {
            last.statistics().make_room(0);
        }
        let start = |is_urgent: bool| {
            let open = needs.iter().zip(&self.in_use).filter(|(need, statistics)| {
                need.wanted.is_urgent() == is_urgent && !failures.include(statistics)
            });
            open.into_iter().find_map(|(need, statistics)| self.start(query, need, statistics))
        };
        let next = match running {
            Some(job) if job.wanted.is_urgent() => Some(job),
            sparklines => start(true).or(sparklines).or_else(|| start(false)),
        };
        let Some(mut job) = next else { return Work::Idle };
        match job.task.step() {
            None => {
                self.job = Some(job);
                return Work::Busy;
            }
            Some(Ok(found)) => job.store(query, found),
            Some(Err(error)) => failures.0.push((job.statistics, error.to_string())),
        }
        Work::Changed
    }

    /// Sparklines are no longer needed once their rows have left the screen.
    fn is_needed(&self, job: &Job, needs: &[Need]) -> bool {
        needs.iter().zip(&self.in_use).any(|(need, statistics)| {
            let is_seen =
                matches!(&need.wanted, Wanted::Sparklines(rows) if rows.contains(&job.rows[0]));
            Rc::ptr_eq(statistics, &job.statistics) && (job.wanted.is_urgent() || is_seen)
        })
    }

    /// `None` if there is nothing to read for `need`.
    fn start(&self, query: &Query, need: &Need, statistics: &SharedStatistics) -> Option<Job> {
        let Need { calculation, wanted, .. } = need;
        let (merged, run) = (query.merged().clone(), query.registry().sole_run(calculation)?);
        // A pass over all rows of a new view would otherwise be over the root alone.
        need.rows.clone().get_mut().children(RowId::ROOT);
        let rows = need.rows.get();
        let mut missing =
            missing_rows(&statistics.borrow(), need, request(&merged, run, calculation, wanted));
        if missing.is_empty() {
            return None;
        }
        missing.push(RowId::ROOT);
        query.statistics().make_room(missing.len().saturating_mul(size_of::<Accumulator>()));
        let mut sets = NodeSets::default();
        missing.iter().for_each(|&row| push_set(&mut sets, calculation, &rows, row));
        self.progress.set(0.0);
        let (own, kind, progress) = (calculation.clone(), wanted.clone(), self.progress.clone());
        let task =
            Task::new(
                async move { request(&merged, run, &own, &kind).measure(sets, &progress).await },
            );
        let (statistics, calculation) = (statistics.clone(), calculation.clone());
        Some(Job { statistics, calculation, wanted: wanted.clone(), rows: missing, task })
    }
}

impl Job {
    fn store(self, query: &Query, mut found: Distributions) {
        let mut known = self.statistics.borrow_mut();
        known.shortfall = shortfall(query.merged(), &self.calculation, &found);
        if !matches!(self.wanted, Wanted::AllRows) {
            known.add_sparse(&self.rows, &found.statistics);
        }
        match self.wanted {
            Wanted::AllRows => {
                found.statistics.pop();
                known.add_dense(self.rows[0], found.statistics);
                query.statistics().pass_count += 1;
            }
            Wanted::Rows(_) => {}
            Wanted::Distribution(row) => {
                found.values.truncate(1);
                known.add_distribution(row, found);
            }
            Wanted::Sparklines(_) => {
                // Statistics that a file stores come without the sources' values.
                let values = found.values.iter().map(|values| sparkline(values));
                known.sparklines.extend(
                    self.rows.iter().copied().zip(values.chain(std::iter::repeat(Vec::new()))),
                );
            }
        }
    }
}

/// What is wrong with the sources that `needs` are read from: a failed read, and a sum that falls
/// short of the total.
pub fn source_notices(query: &Query, needs: &[Need], failures: &ReadFailures) -> Vec<String> {
    let shortfall = needs.iter().rev().find_map(|need| {
        query.statistics().get(&need.rows, &need.calculation)?.borrow().shortfall.clone()
    });
    failures.latest().map(str::to_owned).into_iter().chain(shortfall).collect()
}

fn missing_rows(
    known: &RowStatistics,
    need: &Need,
    request: DistributionRequest<'_>,
) -> Vec<RowId> {
    let rows = need.rows.get();
    match &need.wanted {
        Wanted::AllRows => (known.dense_len() as u32..rows.len() as u32).map(RowId).collect(),
        Wanted::Rows(wanted) => {
            wanted.iter().copied().filter(|&row| known.get(row).is_none()).collect()
        }
        Wanted::Distribution(row) => {
            Vec::from_iter(known.distribution(*row).is_none().then_some(*row))
        }
        Wanted::Sparklines(wanted) => {
            // A row whose sparkline would take long goes without. The root's node is always read.
            let mut node_count = 1;
            let fits = |&row: &RowId| {
                let mut sets = NodeSets::default();
                push_set(&mut sets, &need.calculation, &rows, row);
                let is_cheap = request.is_cheap(node_count + sets.node_count());
                node_count += if is_cheap { sets.node_count() } else { 0 };
                is_cheap
            };
            let cheap = wanted.iter().copied().filter(fits);
            cheap.filter(|row| !known.sparklines.contains_key(row)).collect()
        }
    }
}

fn push_set(sets: &mut NodeSets, calculation: &Calculation, rows: &Rows, row: RowId) {
    sets.push(calculation, &|side| nodes_of(rows, row, side));
}

/// The nodes whose costs on `side` add up to the row's.
pub fn nodes_of(rows: &Rows, row: RowId, side: Side) -> Vec<NodeId> {
    match rows.members_on(row, side) {
        members if side == Side::Inclusive => rows.tree().outermost(&members).collect(),
        members => members.to_vec(),
    }
}

fn request<'a>(
    merged: &'a MergedProfile,
    run: usize,
    calculation: &'a Calculation,
    wanted: &Wanted,
) -> DistributionRequest<'a> {
    DistributionRequest {
        run: &merged.runs[run],
        metrics: &merged.profile.metrics,
        calculation,
        counts_idle: merged.setup.counts_idle,
        keeps_values: matches!(wanted, Wanted::Sparklines(_) | Wanted::Distribution(_)),
    }
}

/// The highest value of each stretch of sources, as a share of the highest of all.
fn sparkline(values: &[f64]) -> Vec<f32> {
    let highest = |values: &[f64]| values.iter().fold(0.0, |max: f64, &value| max.max(value));
    let top = highest(values);
    let stretches = values.chunks(values.len().div_ceil(SPARKLINE_BARS).max(1));
    stretches
        .filter(|_| top > 0.0 && values.len() > 1)
        .map(|values| (highest(values) / top) as f32)
        .collect()
}

/// A missing file can't always be told from the names of the others, but it shows in their sum.
fn shortfall(merged: &MergedProfile, of: &Calculation, found: &Distributions) -> Option<String> {
    let metric = &merged.profile.metrics[of.costs().next()?.0];
    let name = &metric.name;
    merged.runs[metric.run].short_percent(metric, found.total).map(|covered| match found.population.len() {
        0 => format!("{name} has no statistics: no rank's or thread's own values are at hand."),
        count => format!(
            "Some ranks or threads are missing. Statistics are over the {count} at hand, which have \
             {covered:.1}% of {name}."
        ),
    })
}
