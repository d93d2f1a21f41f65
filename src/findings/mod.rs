//! Says where to look in a profile, and how far it can be trusted. `docs/findings.md` has the rules.

mod gpu;
mod growth;
mod hot;
mod imbalance;
mod peers;
mod rule_context;
mod trust;
mod waiting;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::analysis::{Input, MergedProfile, Setup};
use crate::profile::statistics::descending;
use crate::profile::{Metric, NodeId, Side};
use crate::storage::pause;
use rule_context::RuleContext;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Regression,
    ScalingLoss,
    HotSpot,
    HotLoop,
    Imbalance,
    Waiting,
    GpuCopies,
    GpuSync,
    GpuStalls,
    FailedUnwinds,
    UnknownSymbols,
    FewSamples,
    MissingFiles,
    SkippedLines,
    Totals,
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Finding {
    pub kind: FindingKind,
    /// In the profile's own spelling. Of a loop, it is the function around it.
    pub function: Option<String>,
    pub message: String,
    pub evidence: Vec<String>,
    /// Those about the data have none.
    pub gain: Option<Gain>,
    #[serde(skip)]
    pub lead: FindingTarget,
}

/// The most that mending it could save.
#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Gain {
    pub metric: String,
    pub value: f64,
    pub percent: f64,
    pub text: String,
}

/// The view that shows a finding.
#[derive(Clone)]
pub struct FindingTarget {
    /// It has the tree of `node`.
    pub merged: Arc<MergedProfile>,
    pub setup: Setup,
    pub node: NodeId,
    /// Whether all contexts of its function are meant.
    pub is_function: bool,
    pub metric: String,
    pub side: Side,
    pub aspect: Aspect,
}

#[derive(Clone, PartialEq)]
pub enum Aspect {
    Cost,
    /// With columns for these metrics too.
    Beside(Vec<String>),
    OverSources,
    Difference,
    /// With the metric's name in the run that has the fewest ranks.
    ScalingLoss(String),
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct FindingsRequest {
    /// Whether sources and traces are read however long that takes.
    pub is_thorough: bool,
    /// Whether the metric that leads now is examined, instead of the one that a first view has.
    pub uses_leading_metric: bool,
    /// In percent, if smaller regressions than usual are wanted.
    pub least_growth: Option<f64>,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    pub list: Vec<Finding>,
    /// Whether imbalance may have been missed, because not all sources were read.
    pub is_partial: bool,
    /// Between runs: the regression or the scaling loss of the whole, in percent.
    pub growth: Option<f64>,
}

/// What findings are looked for in.
pub struct Case {
    pub inputs: Arc<[Input]>,
    /// A notice for each input that could not be read.
    pub skipped: Vec<String>,
    pub merged: Arc<MergedProfile>,
    /// As it was asked for, which is how links have it.
    pub setup: Setup,
    /// By its position in the combined profile.
    pub metric: Option<usize>,
    pub request: FindingsRequest,
    /// Of the current pass over the sources.
    pub done: Rc<Cell<f64>>,
}

/// Of a scaling study, it is the metric of the largest run.
fn examined(case: &Case) -> Option<usize> {
    let (metrics, asked) = (&case.merged.profile.metrics, case.metric?);
    let largest = growth::study_ends(&case.merged).map(|ends| ends[1]);
    let is_it = |own: &Metric| Some(own.run) == largest && own.factor_to(&metrics[asked]).is_some();
    Some(metrics.iter().position(is_it).unwrap_or(asked))
        .filter(|&metric| metrics[metric].total() > 0.0)
}

/// What changed between runs comes first, then all else by its gain, and last the doubts about the data.
pub async fn find(case: Case) -> Findings {
    let mut findings = Findings { list: trust::of_files(&case), ..Findings::default() };
    if let Some(metric) = examined(&case) {
        let context =
            RuleContext::new(&case, case.merged.clone(), case.setup.clone(), metric).await;
        findings.growth = growth::find(&context, &mut findings.list);
        let mut of_run = Vec::new();
        for rule in [hot::spots, hot::loops, gpu::operations, gpu::stalls, trust::of_costs] {
            pause().await;
            of_run.extend(rule(&context));
        }
        of_run.extend(peers::over_sources(&context, &mut findings.is_partial).await);
        if let runs @ [_, _, ..] = &case.merged.runs[..] {
            let place = format!("This is in {}.", runs[context.metric().run].name);
            of_run.iter_mut().for_each(|finding| finding.evidence.insert(0, place.clone()));
        }
        findings.list.extend(of_run);
    }
    findings.list.sort_by_key(|finding| {
        let is_between_runs =
            matches!(finding.kind, FindingKind::Regression | FindingKind::ScalingLoss);
        (!is_between_runs, descending(finding.gain.as_ref().map_or(0.0, |gain| gain.percent)))
    });
    findings
}
