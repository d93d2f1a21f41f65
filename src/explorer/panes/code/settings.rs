//! What the code pane keeps in a link.

use serde::{Deserialize, Serialize};

/// The pane with the source code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CodeSettings {
    pub shown: bool,
    pub at_call_site: bool,
    /// Whether all costs in the file count, and not only those at and below the selected row's frames.
    pub all_paths: bool,
}
