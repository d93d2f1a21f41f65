//! What a rule reports.

use std::sync::Arc;

use serde::Serialize;

use super::judgement::Judgement;
use super::wording::{amount, gain_text};
use crate::analysis::{MergedProfile, Setup};
use crate::profile::{Metric, NodeId, Side};
use crate::views::summary::SummaryView;

/// The rule that a finding comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// A cost has grown against the baseline.
    Regression,
    /// A cost doesn't scale with the number of ranks.
    ScalingLoss,
    /// A cost has fallen against the baseline.
    Improvement,
    /// A cost has moved to another level at a step of a history.
    Change,
    /// A function is small in the largest run, and is predicted to lead.
    Prediction,
    /// A function has much cost of its own.
    HotSpot,
    /// A loop has much cost.
    HotLoop,
    /// Ranks or threads have uneven cost.
    Imbalance,
    /// Work is done on one rank, or on the main threads alone.
    Serial,
    /// Some ranks take longer in every function.
    SlowRanks,
    /// Much time goes into waiting for others.
    Waiting,
    /// The GPUs have nothing to do for most of the run.
    GpuIdle,
    /// Copies take much of the GPUs' time.
    GpuCopies,
    /// Much time goes into synchronising with GPUs.
    GpuSync,
    /// A kernel's instructions stall.
    GpuStalls,
    /// Many stacks could not be unwound.
    FailedUnwinds,
    /// Much cost is in code without names.
    UnknownSymbols,
    /// There are too few samples to be sure.
    FewSamples,
    /// One repeat differs from the others.
    Outlier,
    /// Some files are missing or were skipped.
    MissingFiles,
    /// Some lines of a file could not be read.
    SkippedLines,
    /// The costs don't add up to the total.
    Totals,
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Finding {
    pub kind: FindingKind,
    /// The function's name, in the profile's own spelling. For a loop, it is the function around
    /// it.
    pub function: Option<String>,
    /// The run that is held against the baseline, the first step after a change, or the outlier.
    pub run: Option<String>,
    /// The function that is waited for.
    pub cause: Option<String>,
    pub message: String,
    /// Those that the message states.
    pub numbers: Vec<Number>,
    pub evidence: Vec<String>,
    /// What people usually do about it.
    pub advice: &'static str,
    /// The position of the finding that this one is another side of.
    #[serde(rename = "partOf")]
    pub part_of: Option<usize>,
    /// Improvements, and warnings about the data, have no gain.
    pub gain: Option<Gain>,
    #[serde(skip)]
    pub target: FindingTarget,
}

/// A rule may have more to say.
fn advice(kind: FindingKind) -> &'static str {
    use FindingKind::*;
    match kind {
        Regression | Change => {
            "Look at what changed in it and in its callers, or bisect the commits."
        }
        ScalingLoss => {
            "Look for work that each rank repeats, and for collectives whose cost grows with the ranks."
        }
        Improvement => "Check that the results are still right, and make this run the baseline.",
        Prediction => {
            "Measure one larger run to confirm it, and then look for an algorithm that grows more slowly."
        }
        HotSpot => {
            "Call it less often, find a better algorithm, or check that it is vectorised and stays in the cache."
        }
        HotLoop => "Check that it is vectorised, and that it walks through memory in order.",
        Imbalance => {
            "Divide the work more evenly, or hand it out as ranks and threads become free."
        }
        Serial => {
            "Spread it over all ranks or threads, do it less often, or let the others work meanwhile."
        }
        SlowRanks => {
            "Run again on other nodes. If the same ranks are slow, they have more data; if not, report the node."
        }
        Waiting => {
            "Send fewer and larger messages, synchronise less often, or overlap the calls with work."
        }
        GpuIdle => {
            "Move more of the work to the GPUs, launch larger kernels, or ask for fewer GPUs."
        }
        GpuCopies => {
            "Keep the data on the GPU between kernels, or overlap the copies with them from pinned memory."
        }
        GpuSync => "Synchronise only where the host needs a result, and use streams.",
        GpuStalls => {
            "Look at the lines that stall most. For memory, coalesce the accesses, or reuse data in shared memory."
        }
        FailedUnwinds => {
            "With perf, record with --call-graph dwarf. Else build with -g and -fno-omit-frame-pointer."
        }
        UnknownSymbols => "Keep the symbols in the binaries, and with HPCToolkit, run hpcstruct.",
        FewSamples => "Record for longer, or at a higher rate.",
        Outlier => "To leave it out, click it under Study, or give --leave-out.",
        MissingFiles | SkippedLines => {
            "Copy the files again, or check that the job had room on the disk to finish them."
        }
        Totals => "Get the whole profile, without pruning, before you rely on small shares.",
    }
}

impl Finding {
    pub fn new(kind: FindingKind, message: String, target: FindingTarget) -> Self {
        let (function, run, cause, numbers, evidence, part_of, gain) = Default::default();
        let advice = advice(kind);
        Self {
            kind,
            function,
            run,
            cause,
            message,
            numbers,
            evidence,
            advice,
            part_of,
            gain,
            target,
        }
    }

    /// Notes a number of the row that the view selects.
    pub fn states(&mut self, metric: &Metric, measure: &'static str, value: f64) {
        let (metric, side) = (metric.name.clone(), self.target.side);
        self.numbers.push(Number { metric, side, measure, of_total: false, value });
    }

    pub fn states_total(&mut self, metric: &Metric) {
        let (value, metric, side) = (metric.total(), metric.name.clone(), Side::Inclusive);
        self.numbers.push(Number { metric, side, measure: "sum", of_total: true, value });
    }
}

/// The value of a cell in a finding's view.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(rename = "FindingNumber"))]
pub struct Number {
    pub metric: String,
    pub side: Side,
    /// `sum`, `max`, `imbalance` or `difference`.
    pub measure: &'static str,
    /// Whether it is in the row of the total, and not in the selected one.
    pub of_total: bool,
    pub value: f64,
}

/// The most that fixing a finding could save.
#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Gain {
    pub metric: String,
    pub value: f64,
    pub percent: f64,
    /// By how much the run would be shorter, where that is known.
    pub seconds: Option<f64>,
    pub elapsed_percent: Option<f64>,
    pub text: String,
}

impl Gain {
    /// A gain of `value` out of `whole`. `title` is what the sentence calls the whole.
    pub fn new(metric: &Metric, value: f64, whole: f64, title: &str) -> Option<Self> {
        let text = gain_text(&amount(metric, value), value / whole, title);
        let (metric, percent) = (metric.name.clone(), 100.0 * value / whole);
        Some(Self { metric, value, percent, seconds: None, elapsed_percent: None, text })
    }

    pub fn of_total(metric: &Metric, value: f64) -> Option<Self> {
        Self::new(metric, value, metric.total(), "the total")
    }

    /// The percent that findings are ranked by.
    pub fn size(&self) -> f64 {
        self.elapsed_percent.unwrap_or(self.percent)
    }
}

/// The view that shows a finding.
#[derive(Clone)]
pub struct FindingTarget {
    /// The profile whose tree `node` belongs to.
    pub merged: Arc<MergedProfile>,
    pub setup: Setup,
    pub node: NodeId,
    /// Whether all contexts of the node's function are meant.
    pub is_function: bool,
    pub metric: String,
    pub side: Side,
    pub columns: FindingColumns,
}

/// What the table shows of a finding's metric.
#[derive(Clone, PartialEq)]
pub enum FindingColumns {
    Cost,
    /// The cost, with columns for these other metrics beside it.
    Beside(Vec<String>),
    /// The same, below the flame graph of the first of the others, if there is such a metric.
    Within(Vec<String>),
    /// The cost, below the summary.
    Summary,
    OverSources,
    Difference,
    /// The difference, with the largest fall first.
    Saving,
    /// The scaling loss. It holds the metric's name in the baseline.
    ScalingLoss(String),
    /// The cost, below the plot over all runs.
    OverRuns,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    pub list: Vec<Finding>,
    /// Of the run that is examined.
    pub summary: Option<SummaryView>,
    /// Whether imbalance may have been missed, because not all sources were read.
    pub is_partial: bool,
    /// Why some sources or a trace could not be read, so that findings may be missing.
    pub failure: Option<String>,
    /// Whether the metric has negative values, so that no hot spots were looked for.
    pub is_signed: bool,
    /// The worst growth of a run's total against the baseline's, or the scaling loss, in percent.
    pub growth: Option<f64>,
    /// The verdict on that run.
    pub judgement: Option<Judgement>,
    /// The verdict on each run but the baseline.
    #[serde(skip)]
    pub totals: Vec<Judgement>,
    /// Why no verdict may rest on these findings.
    #[serde(skip)]
    pub doubts: Vec<String>,
    /// What the reader of a verdict should know.
    pub cautions: Vec<String>,
}

impl Findings {
    /// What the reader of the list should know.
    pub fn notices(&self) -> Vec<String> {
        let lack = |failure| format!("Findings about ranks and threads may be missing. {failure}");
        self.cautions.iter().cloned().chain(self.failure.as_ref().map(lack)).collect()
    }
}
