//! Which part of the call graph is drawn.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GraphSettings {
    /// Otherwise the costliest part is shown.
    pub around_selection: bool,
    /// The most functions that are drawn.
    pub size: u32,
}

impl Default for GraphSettings {
    fn default() -> Self {
        Self { around_selection: false, size: 30 }
    }
}
