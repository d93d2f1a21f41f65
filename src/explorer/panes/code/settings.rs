//! What the code pane keeps in a link.

use serde::{Deserialize, Serialize};

/// The pane with the source code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CodeSettings {
    pub shown: bool,
    pub at_call_site: bool,
    /// Otherwise only the costs at and below the selected row's frames count.
    pub all_paths: bool,
}
