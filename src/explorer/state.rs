//! `ViewState`: the link, the undo history, and what a fresh worker restarts from.
//!
//! Links outlive releases. A field may be added with a default; any other change needs a new
//! version, an upgrade step in [`ViewState::decode`], and a stored link in the tests.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::{Deserialize, Serialize};

use super::panes::code::settings::CodeSettings;
use super::panes::trace::settings::TraceSettings;
use super::paths::{PathId, PathStep};
use crate::analysis::{Definition, Input, Renaming, Setup, upgrade_from_version_1};
use crate::error::{Error, Result};
use crate::query::{ColumnKey, FlameSettings, GraphSettings, Sort, StudySettings, View};
use crate::views::Shape;

const VERSION: u32 = 2;
const LARGEST_STATE: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ColumnSetting {
    pub key: ColumnKey,
    /// In CSS pixels, if the user has set it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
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
    Study,
    Summary,
    Trace,
}

/// How the selected row's cost is plotted over the sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum PlotKind {
    #[default]
    BySource,
    Sorted,
    Histogram,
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
    pub plot_kind: PlotKind,
    pub hides_findings: bool,
    /// A first view hides them. A link without this field shows them, as its sender saw them.
    pub hides_zero_rows: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub formulas: Vec<Definition>,
    pub code: CodeSettings,
    pub pane: Pane,
    pub graph: GraphSettings,
    pub trace: TraceSettings,
    #[serde(skip_serializing_if = "StudySettings::is_default")]
    pub study: StudySettings,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub notes_pane: bool,
    /// The sentence of the finding that this view shows, until the user changes the view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
    /// While one source is compared with the others, the columns to come back to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns_of_all: Option<Layout>,
}

/// What the user has to say of a row, a range of the trace or a finding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub text: String,
    /// The row's name, the range, or the finding's sentence.
    pub subject: String,
    /// It has no notes of its own.
    pub view: ViewState,
}

/// The settings that name metrics.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub metric: String,
    sort: Sort,
    columns: Vec<ColumnSetting>,
    colour_by: Option<ColumnKey>,
    both_runs: bool,
}

impl Settings {
    pub fn layout(&self) -> Layout {
        let Self { metric, sort, columns, flame, .. } = self.clone();
        Layout { metric, sort, columns, colour_by: flame.colour_by, both_runs: flame.both_runs }
    }

    pub fn set_layout(&mut self, layout: Layout) {
        (self.metric, self.sort, self.columns) = (layout.metric, layout.sort, layout.columns);
        (self.flame.colour_by, self.flame.both_runs) = (layout.colour_by, layout.both_runs);
    }

    /// The name of the metric in each column, in the colours, and of the leading one.
    pub fn metric_names(&mut self) -> impl Iterator<Item = &mut String> {
        let keys = self.columns.iter_mut().map(|own| &mut own.key).chain(&mut self.flame.colour_by);
        keys.map(|key| &mut key.metric).chain([&mut self.metric])
    }

    pub fn follow(&mut self, renaming: &Renaming) {
        self.metric_names().for_each(|name| renaming.apply_to_metric(name));
        renaming.apply_to_formulas(&mut self.formulas);
        renaming.apply_to_pattern(&mut self.search);
        self.trace.crosshair.iter_mut().for_each(|(title, _)| renaming.apply_to_title(title));
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlineState {
    pub shape: Shape,
    /// The rows that the other fields name. Path 0 is the root, and is not listed.
    pub places: Vec<PathStep>,
    pub zoom: PathId,
    pub flattened: u32,
    pub spreads: Vec<(PathId, u32)>,
    pub opened: Vec<PathId>,
    pub closed: Vec<PathId>,
    pub selected: Option<PathId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    /// What the profile was called. A link to local files has no other way to know them again.
    pub title: String,
    pub setup: Setup,
    pub settings: Settings,
    pub outlines: Vec<OutlineState>,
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

    /// An earlier version is upgraded, for which it takes the `inputs` that the link is opened on.
    pub fn decode(text: &str, inputs: &[Input]) -> Result<Self> {
        let damaged = || {
            Error::request("The view in this link is damaged or cut short. Ask for the link again.")
        };
        let (version, data) = text.split_once('.').ok_or_else(damaged)?;
        let version = version.parse().map_err(|_| damaged())?;
        match version {
            1..=VERSION => {}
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
        let mut state: Self = serde_json::from_slice(&json).map_err(|_| damaged())?;
        if version == 1 {
            upgrade_from_version_1(&mut state.setup, inputs);
        }
        Ok(state)
    }
}
