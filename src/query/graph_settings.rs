//! Which part of the call graph is drawn.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GraphSettings {
    /// Whether to draw the neighbourhood of the selected function, instead of the costliest part.
    pub around_selection: bool,
    /// The most functions that are drawn.
    pub size: u32,
}

impl Default for GraphSettings {
    fn default() -> Self {
        Self { around_selection: false, size: 30 }
    }
}
