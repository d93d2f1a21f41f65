//! Findings, as the crate hands them out.

use serde::Serialize;

use crate::findings::{FindingKind, Verdict};

/// Where to look in an experiment, and how far its data can be trusted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// What changed between runs comes first, then all else by its gain, and last the doubts about
    /// the data.
    pub list: Vec<Finding>,
    /// Of several runs: the worst growth of a total against the baseline's, or the scaling loss.
    pub growth_percent: Option<f64>,
    /// Of several runs: the verdict on that run.
    pub verdict: Option<Verdict>,
    /// The verdict as a sentence, with its numbers.
    pub conclusion: Option<String>,
    /// With repeats: the 95% interval of that growth.
    pub growth_interval: Option<[f64; 2]>,
    /// How many repeats of each run would settle an unclear verdict.
    pub repeats_needed: Option<u32>,
    /// If a limit was given: a sentence on the worst regression above it, if there is one.
    pub regression: Option<String>,
    /// What the reader of the findings should know, as sentences.
    pub notices: Vec<String>,
}

/// One thing that stands out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that has found it.
    pub kind: FindingKind,
    /// In the profile's own spelling. For a loop, it is the function around it.
    pub function: Option<String>,
    /// The run that is held against the baseline, the first step after a change, or the outlier.
    pub run: Option<String>,
    /// One sentence.
    pub message: String,
    /// Sentences with the numbers behind it.
    pub evidence: Vec<String>,
    /// Improvements, and warnings about the data, have no gain.
    pub gain: Option<Gain>,
    /// The view that shows it, for [`Experiment::restore`](crate::Experiment::restore) or a link's
    /// `state=`.
    pub state: String,
}

/// The most that fixing a finding could save.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Gain {
    /// The name of the metric.
    pub metric: String,
    /// Unscaled, in the metric's unit.
    pub value: f64,
    /// In percent of the total.
    pub percent: f64,
}

impl Finding {
    pub(super) fn new(found: &crate::findings::Finding, state: String) -> Self {
        let crate::findings::Finding { kind, function, run, message, evidence, gain, .. } =
            found.clone();
        let gain =
            gain.map(|own| Gain { metric: own.metric, value: own.value, percent: own.percent });
        Self { kind, function, run, message, evidence, gain, state }
    }
}
