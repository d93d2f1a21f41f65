//! What a rule reports.

use std::sync::Arc;

use serde::Serialize;

use super::judgement::Judgement;
use super::wording::amount;
use crate::analysis::{MergedProfile, Setup};
use crate::profile::{Metric, NodeId, Side};
use crate::views::percent;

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
    /// Much time goes into waiting for others.
    Waiting,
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
    pub message: String,
    pub evidence: Vec<String>,
    /// Improvements, and warnings about the data, have no gain.
    pub gain: Option<Gain>,
    #[serde(skip)]
    pub target: FindingTarget,
}

/// The most that fixing a finding could save.
#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Gain {
    pub metric: String,
    pub value: f64,
    pub percent: f64,
    pub text: String,
}

impl Gain {
    /// A gain of `value` out of `whole`. `title` is what the sentence calls the whole.
    pub fn new(metric: &Metric, value: f64, whole: f64, title: &str) -> Option<Self> {
        let text = format!(
            "At most {} to gain, {} of {title}.",
            amount(metric, value),
            percent(value / whole)
        );
        Some(Self { metric: metric.name.clone(), value, percent: 100.0 * value / whole, text })
    }

    pub fn of_total(metric: &Metric, value: f64) -> Option<Self> {
        Self::new(metric, value, metric.total(), "the total")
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
