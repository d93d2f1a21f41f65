//! The long table: the values of some rows for each rank and thread of every run.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use super::Query;
use super::source_reader::nodes_of;
use crate::analysis::{Calculation, MetricDefinition, NodeSets, Run, SourceValuesRequest};
use crate::error::{Error, Result};
use crate::profile::Side;
use crate::storage::Task;
use crate::views::{RowId, Rows, Shape};

/// A metric of the long table. Runs are rows there, so one column serves all that have the metric.
#[derive(Clone)]
pub struct PerSourceMetric {
    pub name: String,
    /// The name in the registry of its form in the first run that has it. That gives the unit.
    pub first: String,
    /// For each run that has it, its two sides, and the factor that converts them to that unit.
    by_run: Vec<Option<([Arc<Calculation>; 2], f64)>>,
}

/// A thread or a stream, or a group of them if the view groups them.
#[derive(Clone)]
pub struct SourceName {
    pub run: String,
    pub label: String,
    pub rank: Option<u64>,
    pub thread: Option<u64>,
}

pub struct SourceRows {
    pub source: SourceName,
    /// Positions among the rows that were asked for, ascending.
    pub positions: Vec<u32>,
    /// For each metric and within it each side, the value at each position. NaN is undefined.
    pub values: Vec<Vec<f64>>,
}

pub struct PerSourceQuery {
    pub metrics: Vec<PerSourceMetric>,
    /// What the table lacks. It is complete once [`Self::step`] has said so.
    pub notices: Vec<String>,
    pub progress: Rc<Cell<f64>>,
    /// What has been read, and not yet taken.
    pub ready: Rc<RefCell<Vec<SourceRows>>>,
    task: Option<Task<Result<Vec<String>>>>,
}

impl PerSourceQuery {
    /// With `keeps_zeros`, a source has all `wanted` rows, and else only those where it has cost.
    pub fn start(
        query: &Query,
        rows: &Rows,
        wanted: &[RowId],
        definitions: &[&MetricDefinition],
        keeps_zeros: bool,
    ) -> Result<Self> {
        let (metrics, mut notices) = shared_by_runs(query, definitions);
        if metrics.is_empty() {
            return Err(Error::request("No metric here has values for single ranks or threads."));
        }
        let is_estimate = query.profile().metrics.iter().any(|own| own.corrections.is_some());
        notices.extend((is_estimate && rows.shape() != Shape::TopDown).then(|| {
            "The file's call graph has cycles. The inclusive costs of single sources are estimates, \
             and may not add up to the totals that it states."
                .to_owned()
        }));
        let mut sets = NodeSets::default();
        wanted.iter().for_each(|&row| sets.push_both_sides(&|side| nodes_of(rows, row, side)));
        sets.sort();
        let (progress, ready) = (Rc::<Cell<f64>>::default(), Rc::<RefCell<Vec<_>>>::default());
        let scan = Scan { query: query.clone(), metrics: metrics.clone(), sets, keeps_zeros };
        let task = Some(Task::new(scan.all_runs(progress.clone(), ready.clone())));
        Ok(Self { metrics, notices, progress, ready, task })
    }

    /// Returns whether all sources have been read. After an error, it is spent.
    pub fn step(&mut self) -> Result<bool> {
        if let Some(mut task) = self.task.take() {
            match task.step() {
                Some(notices) => self.notices.extend(notices?),
                None => self.task = Some(task),
            }
        }
        Ok(self.task.is_none())
    }
}

/// The second list has a notice if some of `definitions` have no value for a single source.
fn shared_by_runs(
    query: &Query,
    definitions: &[&MetricDefinition],
) -> (Vec<PerSourceMetric>, Vec<String>) {
    let (registry, run_count) = (query.registry(), query.merged().runs.len());
    let (mut metrics, mut left_out) = (Vec::<PerSourceMetric>::new(), Vec::new());
    for &definition in definitions {
        let sides = Side::BOTH.map(|side| definition.on(side).clone());
        let run =
            registry.sole_run(&sides[0]).filter(|&run| registry.sole_run(&sides[1]) == Some(run));
        let Some(run) = run else {
            left_out.push(&*definition.name);
            continue;
        };
        let factor_to = |metric: &PerSourceMetric| {
            let (own, factor) = registry.counterpart(registry.get(&metric.first)?, run)?;
            (own.name == definition.name).then_some(factor)
        };
        let mut open = metrics.iter_mut().filter(|metric| metric.by_run[run].is_none());
        if let Some((factor, metric)) = open.find_map(|metric| Some((factor_to(metric)?, metric))) {
            metric.by_run[run] = Some((sides, factor));
            continue;
        }
        // Two metrics of one name whose units can't be converted stay two.
        let is_taken = metrics.iter().any(|metric| metric.name == definition.bare_name());
        let name = if is_taken { &definition.name } else { definition.bare_name() }.to_owned();
        let mut by_run = vec![None; run_count];
        by_run[run] = Some((sides, 1.0));
        metrics.push(PerSourceMetric { name, first: definition.name.clone(), by_run });
    }
    let notice = (!left_out.is_empty()).then(|| {
        format!(
            "Left out, since single ranks or threads have no such value: {}.",
            left_out.join(", ")
        )
    });
    (metrics, Vec::from_iter(notice))
}

struct Scan {
    query: Query,
    metrics: Vec<PerSourceMetric>,
    sets: NodeSets,
    keeps_zeros: bool,
}

impl Scan {
    /// Returns a notice for each run whose sources don't add up to its totals.
    async fn all_runs(
        self,
        progress: Rc<Cell<f64>>,
        ready: Rc<RefCell<Vec<SourceRows>>>,
    ) -> Result<Vec<String>> {
        let (merged, mut notices) = (self.query.merged(), Vec::new());
        let runs = merged.runs.iter().enumerate();
        for (position, run) in
            runs.flat_map(|(position, own)| own.executions().map(move |run| (position, run)))
        {
            let run = &Run { node_map: merged.runs[position].node_map.clone(), ..run.clone() };
            let own = Vec::from_iter(self.metrics.iter().map(|own| own.by_run[position].as_ref()));
            let calculations = Vec::from_iter(own.iter().flatten().flat_map(|own| own.0.clone()));
            let (metrics, keeps_zeros) = (&merged.profile.metrics[..], self.keeps_zeros);
            let request =
                SourceValuesRequest { run, metrics, calculations: &calculations, keeps_zeros };
            let reading = request.read(&self.sets, &progress, |found| {
                let mut computed = found.values.into_iter();
                let values = own.iter().flat_map(|own| [own; 2]).map(|own| {
                    let converted = own.and_then(|(_, factor)| {
                        Some(computed.next()?.into_iter().map(|value| value * factor).collect())
                    });
                    converted.unwrap_or_else(|| vec![f64::NAN; found.sets.len()])
                });
                let (values, source) = (values.collect(), name_of(run, found.member));
                ready.borrow_mut().push(SourceRows { source, positions: found.sets, values });
            });
            let short = reading.await?.into_iter().find_map(|(metric, total)| {
                let percent = run.short_percent(&metrics[metric], total);
                Some((&metrics[metric].name, percent.filter(|_| merged.repeats.is_none())?))
            });
            notices.extend(short.map(|(name, share)| {
                format!(
                    "Some ranks or threads are missing. Those at hand have {share:.1}% of {name}."
                )
            }));
            let summed = run.parts.iter().filter(|part| part.profile.sources.are_only_summed);
            notices.extend(summed.take(1).map(|part| {
                format!(
                    "{} has only sums over its ranks and threads, so it is one source.",
                    part.name()
                )
            }));
        }
        Ok(notices)
    }
}

fn name_of(run: &Run, member: usize) -> SourceName {
    let member = &run.members[member];
    let ids = |kind: &'static str| {
        member.sources.iter().map(move |&index| {
            let (naming, source) = run.source(index);
            naming.ranked(source).id(kind)
        })
    };
    let common = |kind| ids(kind).reduce(|a, b| a.filter(|_| a == b)).flatten();
    let is_summed = run.parts[member.sources[0].0].profile.sources.are_only_summed;
    // A profile that names no ranks is of one.
    let rank = common("rank").or((!run.has_ranks()).then_some(0)).filter(|_| !is_summed);
    SourceName {
        run: run.title().to_owned(),
        label: member.label.clone(),
        rank,
        thread: common("thread"),
    }
}
