//! `ViewState`: the link, the undo history, and what a fresh worker restarts from.
//!
//! Links outlive releases. A field may be added with a default; any other change needs a new
//! version, an upgrade step in [`ViewState::decode`], and a stored link in the tests.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::{Deserialize, Serialize};

use super::gauge::Measure;
use super::paths::{PathId, PathStep};
use crate::analysis::{Definition, Setup};
use crate::error::{Error, Result};
use crate::profile::Side;
use crate::views::Shape;

const VERSION: u32 = 1;
const LARGEST_STATE: u64 = 64 << 20;

/// One of the tree tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum View {
    /// Calling contexts, from the entry points down.
    #[default]
    TopDown,
    /// Functions, and below each one its callers.
    BottomUp,
    /// Modules, files, functions, loops and lines, whatever called them.
    Flat,
    /// Real functions, and below each one what was inlined into it.
    Inlining,
}

impl From<View> for Shape {
    fn from(view: View) -> Self {
        match view {
            View::TopDown => Self::TopDown,
            View::BottomUp => Self::BottomUp,
            View::Flat => Self::Flat,
            View::Inlining => Self::Inlining,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ColumnKey {
    pub metric: String,
    pub side: Side,
    #[serde(default, skip_serializing_if = "Measure::is_sum")]
    pub measure: Measure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ColumnSetting {
    pub key: ColumnKey,
    /// In CSS pixels, if the user has set it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Sort {
    /// The side of the current metric. `None` sorts by name.
    pub side: Option<Side>,
    #[serde(default, skip_serializing_if = "Measure::is_sum")]
    pub measure: Measure,
    pub ascending: bool,
}

impl Default for Sort {
    fn default() -> Self {
        Self { side: Some(Side::Inclusive), measure: Measure::Sum, ascending: false }
    }
}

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

/// What is above the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Pane {
    #[default]
    Flame,
    Graph,
    Information,
    Trace,
}

/// Times are seconds since the trace's start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct TraceSettings {
    pub range: Option<[f64; 2]>,
    /// The first of the chosen lines that is in the picture, and the first after it that is not.
    pub lanes: Option<[u32; 2]>,
    /// Without one, a telling one is taken.
    pub depth: Option<u32>,
    /// A line's title, and a time.
    pub crosshair: Option<(String, f64)>,
    /// As for `Setup::sources`.
    pub filter: String,
    pub with_empty: bool,
}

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

/// The part of the state that names no row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub view: View,
    pub metric: String,
    pub sort: Sort,
    pub columns: Vec<ColumnSetting>,
    pub name_width: Option<u32>,
    pub search: String,
    pub flame: FlameSettings,
    pub sources_pane: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub formulas: Vec<Definition>,
    pub code: CodeSettings,
    pub pane: Pane,
    pub graph: GraphSettings,
    pub trace: TraceSettings,
    /// The sentence of the finding that this view shows, until the user changes the view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlineState {
    pub shape: Shape,
    /// The rows that the other fields name. Place 0 is the root, and is not listed.
    pub places: Vec<PathStep>,
    pub zoom: PathId,
    pub flattened: u32,
    pub spreads: Vec<(PathId, u32)>,
    pub opened: Vec<PathId>,
    pub closed: Vec<PathId>,
    pub selected: Option<PathId>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    /// What the profile was called. A link to local files has no other way to know them again.
    pub title: String,
    pub setup: Setup,
    pub(super) settings: Settings,
    pub(super) outlines: Vec<OutlineState>,
}

impl ViewState {
    /// `VERSION.DATA`, in characters that need no escaping anywhere in an address.
    pub fn encode(&self) -> String {
        let json = serde_json::to_vec(self).expect("a state has no map");
        let mut packed = Vec::new();
        let mut packer = ZlibEncoder::new(&json[..], flate2::Compression::default());
        packer.read_to_end(&mut packed).expect("memory can be read");
        format!("{VERSION}.{}", URL_SAFE_NO_PAD.encode(packed))
    }

    pub fn decode(text: &str) -> Result<Self> {
        let damaged = || {
            Error::request("The view in this link is damaged or cut short. Ask for the link again.")
        };
        let (version, data) = text.split_once('.').ok_or_else(damaged)?;
        match version.parse().map_err(|_| damaged())? {
            VERSION => {}
            0 => return Err(damaged()),
            _ => {
                return Err(Error::request(
                    "The view in this link comes from a newer Callscope. Open it with that one.",
                ));
            }
        }
        let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| damaged())?;
        let mut json = Vec::new();
        let mut unpacker = ZlibDecoder::new(&packed[..]).take(LARGEST_STATE);
        unpacker.read_to_end(&mut json).map_err(|_| damaged())?;
        serde_json::from_slice(&json).map_err(|_| damaged())
    }
}
