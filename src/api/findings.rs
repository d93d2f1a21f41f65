//! Findings, as the crate hands them out.

use serde::Serialize;

use crate::findings::{FindingKind, Verdict};

/// Where to look in an experiment, and how far its data can be trusted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// Broken stacks come first, then what changed between runs, then all else by its gain, and last the
    /// other doubts about the data.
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
    /// The function that is waited for.
    pub cause: Option<String>,
    /// One sentence.
    pub message: String,
    /// Those that the message states, as its view has them.
    pub numbers: Vec<Number>,
    /// What people usually do about it.
    pub advice: String,
    /// The position in the list of the finding that this one is another side of.
    pub part_of: Option<usize>,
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
    /// By how much the run would be shorter, where that is known.
    pub seconds: Option<f64>,
}

/// The value of a cell in a finding's view.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Number {
    /// The name of the metric.
    pub metric: String,
    /// `inclusive` or `exclusive`.
    pub side: &'static str,
    /// `sum`, `max`, `imbalance` or `difference`.
    pub measure: &'static str,
    /// Whether it is in the row of the total, and not in the selected one.
    pub of_total: bool,
    /// Unscaled, in the metric's unit.
    pub value: f64,
}

impl Finding {
    pub(super) fn new(found: &crate::findings::Finding, state: String) -> Self {
        let found = found.clone();
        let crate::findings::Finding {
            kind, function, run, cause, message, evidence, part_of, ..
        } = found;
        let gain =
            found.gain.map(|crate::findings::Gain { metric, value, percent, seconds, .. }| Gain {
                metric,
                value,
                percent,
                seconds,
            });
        let numbers = found.numbers.into_iter().map(|own| {
            let crate::findings::Number { metric, side, measure, of_total, value } = own;
            Number { metric, side: side.name(), measure, of_total, value }
        });
        let (numbers, advice) = (numbers.collect(), found.advice.to_owned());
        Self {
            kind,
            function,
            run,
            cause,
            message,
            numbers,
            advice,
            part_of,
            evidence,
            gain,
            state,
        }
    }
}
