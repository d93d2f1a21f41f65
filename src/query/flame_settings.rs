//! How a flame graph is drawn.

use serde::{Deserialize, Serialize};

use super::ColumnKey;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Colouring {
    #[default]
    Name,
    Module,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FlameSettings {
    pub inverted: bool,
    /// Whether loops and lines are drawn.
    pub lexical: bool,
    pub colouring: Colouring,
    /// A column that gives the colours instead.
    #[serde(default)]
    pub colour_by: Option<ColumnKey>,
    /// Widths are the sum of the baseline and the other run, so that what only one has is seen.
    #[serde(default)]
    pub both_runs: bool,
}
