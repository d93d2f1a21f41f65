//! The summary of a run, or of one row in it.

use std::cell::Cell;
use std::sync::Arc;

use super::categories::{Categories, Category};
use super::efficiency::{self, Efficiency, Factors, mean, most};
use super::times::{Borders, ByCategory, RankTimes, TimesRequest, total};
use crate::analysis::{Grouping, MergedProfile, Operation, Part, Run, Setup, Traces};
use crate::error::Result;
use crate::profile::gpu_metrics::GpuMetric;
use crate::profile::{DataWarning, Metric, NodeId, is_gpu_metric, seconds_in};

/// Words in the names of metrics that count the time of a CPU without stating a unit.
const CLOCKS: [&str; 4] = ["cycles", "clock", "samples", "tot_cyc"];
/// Words in the names of those that run only while a thread is on a core.
const CPU_CLOCKS: [&str; 2] = ["cpu", "task-clock"];
/// The time of GPUs in trace events, in a range of a trace, and in Caliper's files.
const GPU_TIMES: [&str; 3] = ["GPU time", "GPU trace time (sec)", "scale#cupti.activity.duration"];
/// Where trace events have this, their leading metric also has the time of the GPUs.
const HOST_TIME: &str = "host time";

fn has_word(metric: &Metric, words: &[&str]) -> bool {
    let name = metric.bare_name().to_ascii_lowercase();
    words.iter().any(|word| name.contains(word))
}

fn seconds_of(metric: &Metric) -> Option<f64> {
    seconds_in(metric.unit.as_deref()?)
}

/// Whether the metric measures the time of threads, in whatever unit.
pub fn is_time(metric: &Metric) -> bool {
    let name = metric.bare_name();
    let is_clock = seconds_of(metric).is_some() || has_word(metric, &CLOCKS) || name == "count";
    let is_of_gpus = is_gpu_metric(name) || GPU_TIMES.contains(&name);
    is_clock && !is_of_gpus && metric.is_summed() && !metric.is_signed && !metric.is_computed
}

/// What is `None` can't be known. Of a configuration, each number is the mean over its repeats.
#[derive(Clone, Default)]
pub struct Summary {
    pub name: String,
    pub ranks: u32,
    /// Those that work, without helpers.
    pub threads: Option<u32>,
    /// The position of the metric that the shares and the efficiencies are of.
    pub metric: Option<usize>,
    /// In seconds, as all times are.
    pub elapsed: Option<f64>,
    /// Whether that is only a CPU time, which the run may have exceeded.
    pub is_least_elapsed: bool,
    /// The whole time of the longest rank's main thread.
    pub longest: Option<f64>,
    /// The share of the elapsed time for which the main threads were on a core.
    pub on_core: Option<f64>,
    pub shares: Option<ByCategory>,
    pub efficiency: Efficiency,
    /// The time of all GPU operations.
    pub gpu_time: Option<f64>,
    /// Whether the ranks and threads work on one problem, so that one that is done has to wait.
    pub is_team: bool,
    /// Whether the files have only sums, or the single ranks were not read because that takes long.
    pub is_summed: bool,
    pub is_unread: bool,
    /// Whether it is of all that ran in its time, and not of a row or of what a transform leaves.
    pub is_whole: bool,
    /// Whether files or lines that belong to it could not be read.
    pub is_damaged: bool,
    /// The share of the idle time that no metric has: that by which threads fall short of the longest.
    pub shortfall: f64,
    pub unused_rules: Vec<String>,
}

pub struct SummaryRequest<'a> {
    pub merged: &'a MergedProfile,
    pub categories: &'a Categories,
    pub run: usize,
    /// The metric that leads, which is preferred if it is a time.
    pub leading: Option<usize>,
    /// The outermost contexts of a row, or the root.
    pub tops: &'a [NodeId],
    /// Whether the sources are read however long that takes.
    pub is_thorough: bool,
    pub done: &'a Cell<f64>,
}

impl SummaryRequest<'_> {
    fn metrics(&self) -> impl Iterator<Item = (usize, &Metric)> {
        let (first, metrics) = self.merged.profile.metrics_of_run(self.run);
        (first..).zip(metrics).filter(|own| own.1.total() > 0.0)
    }

    pub fn time_metric(&self) -> Option<usize> {
        let leading = self.leading.map(|own| &self.merged.profile.metrics[own]);
        let times = self.metrics().filter(|own| is_time(own.1));
        let is_leading = |own: &Metric| leading.is_some_and(|like| own.factor_to(like).is_some());
        let order = |own: &Metric| {
            (own.bare_name() != HOST_TIME, !is_leading(own), seconds_of(own).is_none())
        };
        times.min_by_key(|own| order(own.1)).map(|own| own.0)
    }

    fn gpu_metrics(&self) -> Vec<usize> {
        let all = Vec::from_iter(self.metrics());
        let find = |wanted: GpuMetric| wanted.find(&all, |own| own.1.bare_name());
        let named = all.iter().copied().find(|own| GPU_TIMES.contains(&own.1.bare_name()));
        let parts = [GpuMetric::Kernels, GpuMetric::ExplicitCopies].into_iter().filter_map(find);
        let found = find(GpuMetric::AllOperations)
            .or(named)
            .map_or_else(|| parts.collect(), |own| vec![own]);
        found.into_iter().map(|own| own.0).collect()
    }

    /// Whether the cost is all of the run's, so that it can be held against the elapsed time.
    fn is_whole(&self) -> bool {
        let drops = [Operation::Drop, Operation::Focus, Operation::Filter];
        let setup = &self.merged.setup;
        self.tops == [NodeId::ROOT]
            && !setup.transforms.iter().any(|step| drops.contains(&step.operation))
            && setup.excerpt.as_ref().is_none_or(|own| !own.while_gpus_idle)
    }

    pub async fn summary(&self) -> Result<Summary> {
        let (merged, run) = (self.merged, &self.merged.runs[self.run]);
        let borders = Borders::new(&merged.profile.tree, self.categories, self.tops);
        let (grouping, group_label) = (Some(Grouping::Thread), String::new());
        let by_thread = Setup { grouping, group_label, ..merged.setup.clone() };
        let mut repeats = Vec::new();
        for execution in run.executions() {
            let threads = Run { node_map: run.node_map.clone(), ..execution.regrouped(&by_thread) };
            repeats.push(self.of_execution(&threads, &borders).await?);
        }
        let name = if merged.setup.singled_out.is_some() { &run.plan.name } else { run.title() };
        let is_damaged = run.executions().any(|own| {
            let lacks_cost = |part: &Arc<Part>| {
                part.has_lost_peers
                    || part.profile.warnings.iter().any(|own| own.0 != DataWarning::MissingValues)
            };
            own.parts.iter().any(lacks_cost)
                || (own.parts.len() > 1 && own.plan.missing_notice().is_some())
        });
        Ok(Summary {
            name: name.to_owned(),
            is_whole: self.is_whole(),
            is_damaged,
            unused_rules: self.categories.unused_rules.clone(),
            ..mean_of(&repeats)
        })
    }

    async fn elapsed_by_trace(&self, run: &Run) -> Result<Option<f64>> {
        let (setup, parts) = (&self.merged.setup, run.parts.iter().map(|part| &**part).collect());
        let traces = Traces::open(Traces::inputs([("", parts)].into_iter(), setup)).await;
        let whole = traces.all_readable()?.duration() as f64 / 1e9;
        let elapsed = setup.excerpt.as_ref().map_or(whole, |own| own.to.min(whole) - own.from);
        Ok((elapsed > 0.0).then_some(elapsed))
    }

    async fn read(
        &self,
        request: TimesRequest<'_>,
        borders: &Borders,
        summary: &mut Summary,
    ) -> Result<Option<Vec<RankTimes>>> {
        if !self.is_thorough && !request.is_cheap(borders) {
            summary.is_unread = true;
            return Ok(None);
        }
        let ranks = request.read(borders, self.done).await?;
        summary.is_summed |= ranks.is_none();
        Ok(ranks)
    }

    async fn of_execution(&self, run: &Run, borders: &Borders) -> Result<Summary> {
        let (metrics, metric) = (&self.merged.profile.metrics[..], self.time_metric());
        let elapsed = if self.is_whole() { self.elapsed_by_trace(run).await? } else { None };
        let mut summary =
            Summary { ranks: run.ranks.chosen, metric, elapsed, ..Summary::default() };
        let (request, mut busy) = (|metric| TimesRequest { run, metrics, metric }, Vec::new());
        summary.is_team =
            borders.has(Category::Mpi) || borders.has(Category::OpenMp) || run.plan.states_ranks();
        if let Some(metric) = metric {
            summary.shares = shares_of(borders.summed(&metrics[metric]));
            if let Some(ranks) = self.read(request(metric), borders, &mut summary).await? {
                self.add_times(&mut summary, run, &metrics[metric], &ranks);
                let seconds = seconds_of(&metrics[metric]).unwrap_or(0.0);
                busy = Vec::from_iter(ranks.iter().map(|rank| rank.of_streams * seconds));
            }
        }
        let gpu_metrics = self.gpu_metrics();
        busy.retain(|_| gpu_metrics.is_empty());
        let (mut of_all, tree) = (0.0, &self.merged.profile.tree);
        let as_a_whole = Borders::new(tree, &Categories::uniform(tree), self.tops);
        for metric in gpu_metrics {
            let seconds = seconds_of(&metrics[metric]).unwrap_or(0.0);
            of_all += total(&as_a_whole.summed(&metrics[metric])) * seconds;
            let ranks = self.read(request(metric), &as_a_whole, &mut summary).await?;
            for (position, rank) in ranks.iter().flatten().enumerate() {
                // HPCToolkit charges an operation to the thread that has launched it.
                let launched: f64 = rank.threads.iter().chain([&rank.of_helpers]).map(total).sum();
                busy.resize(busy.len().max(position + 1), 0.0);
                busy[position] += launched.max(rank.of_streams) * seconds;
            }
        }
        let gpu_time = if busy.is_empty() { of_all } else { busy.iter().sum() };
        summary.gpu_time = (gpu_time > 0.0).then_some(gpu_time);
        let available = summary.elapsed.or(summary.longest);
        let available = available.filter(|_| gpu_time > 0.0 && !busy.is_empty());
        summary.efficiency.gpus = available.and_then(|time| Factors::of(&busy, time));
        Ok(summary)
    }

    fn add_times(&self, summary: &mut Summary, run: &Run, metric: &Metric, ranks: &[RankTimes]) {
        let sources = || run.parts.iter().map(|part| &part.profile.sources);
        let knows_threads = !sources().any(|own| own.mixes_threads);
        let threads = || ranks.iter().flat_map(|rank| &rank.threads);
        let all = || threads().chain(ranks.iter().map(|rank| &rank.of_helpers));
        let mut times: ByCategory = std::array::from_fn(|at| all().map(|own| own[at]).sum());
        let has_roles = sources().any(|own| own.have_roles);
        summary.is_team &= !has_roles;
        let longest = most(threads().map(total));
        if self.is_whole() && summary.is_team {
            let shortfall: f64 = threads().map(|own| longest - total(own)).sum();
            times[Category::Idle as usize] += shortfall;
            summary.shortfall = shortfall / total(&times);
        }
        summary.shares = shares_of(times);
        summary.threads = knows_threads.then(|| threads().count() as u32);
        summary.efficiency.ranks = efficiency::of_ranks(ranks);
        summary.efficiency.threads = efficiency::of_threads(ranks).filter(|_| {
            knows_threads
                && !has_roles
                && (summary.is_team || ranks.iter().all(|own| own.are_alike))
        });
        let Some(seconds) = seconds_of(metric).filter(|_| knows_threads) else { return };
        let is_cpu_time = has_word(metric, &CPU_CLOCKS);
        summary.longest = Some(longest * seconds);
        // A trace that is far shorter than one thread's time covers only a part of the run.
        summary.elapsed.take_if(|elapsed| *elapsed < longest * seconds / 2.0);
        if let Some(elapsed) = summary.elapsed {
            let busiest = ranks.iter().map(|rank| most(rank.threads.iter().map(total)));
            let is_known = is_cpu_time || self.merged.setup.excerpt.is_some();
            summary.on_core = is_known.then(|| (mean(busiest) * seconds / elapsed).min(1.0));
        } else if self.is_whole() {
            (summary.elapsed, summary.is_least_elapsed) = (summary.longest, is_cpu_time);
        }
    }
}

fn shares_of(times: ByCategory) -> Option<ByCategory> {
    let whole = total(&times);
    (whole > 0.0).then(|| times.map(|time| time / whole))
}

fn mean_of(repeats: &[Summary]) -> Summary {
    let of = |number: &dyn Fn(&Summary) -> Option<f64>| {
        let all: Option<Vec<_>> = repeats.iter().map(number).collect();
        Some(mean(all?.into_iter()))
    };
    let factors = |own: fn(&Efficiency) -> Option<Factors>| {
        Factors::mean_of(repeats.iter().map(|repeat| own(&repeat.efficiency)))
    };
    let shares = Category::ALL.map(|category| of(&|own| Some(own.shares?[category as usize])));
    Summary {
        elapsed: of(&|own| own.elapsed),
        longest: of(&|own| own.longest),
        on_core: of(&|own| own.on_core),
        gpu_time: of(&|own| own.gpu_time),
        shares: shares[0].map(|_| shares.map(Option::unwrap_or_default)),
        efficiency: Efficiency {
            ranks: factors(|own| own.ranks),
            threads: factors(|own| own.threads),
            gpus: factors(|own| own.gpus),
        },
        ..repeats.iter().max_by_key(|own| own.ranks).cloned().unwrap_or_default()
    }
}
