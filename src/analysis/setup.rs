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
    /// The whole problem.
    Strong,
    /// The problem of each rank.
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
    /// Without one, the likely one is taken.
    pub mode: Option<Mode>,
    /// Inputs that are not listed follow these, as they were opened.
    pub inputs: Vec<InputSetup>,
    pub onto_first: bool,
    /// An input's id. The first by default.
    pub baseline: Option<String>,
    pub scaling: Option<Scaling>,
    /// The metric that the scaling loss is of, with or without its run. The first by default.
    pub scaled: String,
    /// Such as `0-7, rank 12 thread 0, stream`. Empty chooses all.
    pub sources: String,
    /// Labels of sources that are left out all the same.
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
    /// They apply in their order, after all of the above.
    pub transforms: Vec<Transform>,
}

impl Setup {
    /// An excerpt has only the chosen sources, and they are no longer at their positions.
    pub fn chosen_sources(&self) -> &str {
        if self.excerpt.is_some() { "" } else { &self.sources }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename = "Excerpt", rename_all = "camelCase")]
pub struct TimeRangeProfile {
    /// In seconds since the trace's start.
    pub from: f64,
    pub to: f64,
    /// As for `Setup::sources`. It narrows the lines further.
    pub filter: String,
    /// The titles of the first and the last line. One that isn't there leaves that end open.
    pub first: String,
    pub last: String,
    /// Only the time of CPUs counts, while all GPU streams of their rank are idle.
    pub while_gpus_idle: bool,
}
