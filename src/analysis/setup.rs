//! How the user wants the inputs put together. It is part of every link.

use serde::{Deserialize, Serialize};

use super::Transform;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The inputs are the sources of one run.
    Pool,
    /// Each input is a run.
    Compare,
}

/// What stays the same as a program gets more ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scaling {
    /// The size of the whole problem stays the same.
    Strong,
    /// The size of each rank's problem stays the same.
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    Rank,
    Node,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct InputSetup {
    /// The name that the input was opened under.
    pub id: String,
    pub name: Option<String>,
    pub ranks: Option<u32>,
    pub removed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Setup {
    /// Without a mode, one is guessed from the number and kind of the inputs.
    pub mode: Option<Mode>,
    /// The inputs in their order. Those that are not listed come last, in the order in which they
    /// were opened.
    pub inputs: Vec<InputSetup>,
    pub onto_first: bool,
    /// The id of the input that is the baseline. By default it is the first.
    pub baseline: Option<String>,
    pub scaling: Option<Scaling>,
    /// The metric that the scaling loss is of, with or without its run. By default it is the first.
    pub scaled: String,
    /// The choice of sources, such as `0-7, rank 12 thread 0, stream`. An empty text chooses all.
    pub sources: String,
    /// The labels of sources that are left out even if `sources` chooses them.
    pub excluded: Vec<String>,
    pub grouping: Option<Grouping>,
    /// Whether sources with no cost at all count in statistics.
    pub counts_idle: bool,
    /// The label of a source or group that is compared with the mean of the others.
    pub singled_out: Option<String>,
    /// The part of the trace that the costs are computed from, instead of the measured ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Excerpt"))]
    pub excerpt: Option<TimeRangeProfile>,
    /// The transforms apply in their order, after all other settings.
    pub transforms: Vec<Transform>,
}

impl Setup {
    /// The choice that a run still has to apply. The profile of a time range has only the chosen
    /// sources already, and they are no longer at their positions.
    pub fn chosen_sources(&self) -> &str {
        if self.excerpt.is_some() { "" } else { &self.sources }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(rename = "Excerpt"))]
#[serde(default, rename_all = "camelCase")]
pub struct TimeRangeProfile {
    /// The range's ends are in seconds since the trace's start.
    pub from: f64,
    pub to: f64,
    /// Narrows the trace's lines further, in the syntax of `Setup::sources`.
    pub filter: String,
    /// The titles of the first and the last line. A title that no line has leaves that end open.
    pub first: String,
    pub last: String,
    /// Whether only the time of CPUs counts, and only while all GPU streams of their rank are idle.
    pub while_gpus_idle: bool,
}
