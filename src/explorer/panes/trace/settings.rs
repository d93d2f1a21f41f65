//! What the trace pane keeps in a link.

use serde::{Deserialize, Serialize};

/// Times are seconds since the trace's start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct TraceSettings {
    pub range: Option<[f64; 2]>,
    /// The first of the chosen lines that is in the picture, and the first after it that is not.
    pub lanes: Option<[u32; 2]>,
    /// Without a depth, the one at which the overview shows most is chosen.
    pub depth: Option<u32>,
    /// A line's title, and a time.
    pub crosshair: Option<(String, f64)>,
    /// Chooses lines, in the syntax of `Setup::sources`.
    pub filter: String,
    pub with_empty: bool,
    /// Whether the selection and the search light nothing. It holds until one of them changes.
    pub is_light_off: bool,
    /// The names of functions, each with the colour that the user has given it, as `#rrggbb`.
    pub pinned: Vec<(String, String)>,
}
