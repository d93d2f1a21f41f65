//! `ViewState`: the link, the undo history, and what a fresh worker restarts from.
//!
//! Links outlive releases. A field may be added with a default; any other change needs a new
//! version, an upgrade step in [`ViewState::decode`], and a stored link in the tests.

use std::io::Read;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::Explorer;
use super::places::{Place, PlaceId, PlaceReader, PlaceWriter};
use crate::error::{Error, Result};
use crate::profile::{Profile, Side};
use crate::views::Shape;

const VERSION: u32 = 1;
const LARGEST_STATE: u64 = 64 << 20;
/// Each costs a pass over the view, and a link may be written by anyone.
const MOST_SPREADS: usize = 256;

/// One of the three tree tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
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
}

impl From<View> for Shape {
    fn from(view: View) -> Self {
        match view {
            View::TopDown => Self::TopDown,
            View::BottomUp => Self::BottomUp,
            View::Flat => Self::Flat,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct ColumnKey {
    pub metric: String,
    pub side: Side,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct ColumnSetting {
    pub key: ColumnKey,
    /// In CSS pixels, if the user has set it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Sort {
    /// The side of the current metric. `None` sorts by name.
    pub side: Option<Side>,
    pub ascending: bool,
}

impl Default for Sort {
    fn default() -> Self {
        Self { side: Some(Side::Inclusive), ascending: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Colouring {
    #[default]
    Name,
    Module,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct FlameSettings {
    pub inverted: bool,
    /// Whether loops and lines are drawn.
    pub lexical: bool,
    pub colouring: Colouring,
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
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct OutlineState {
    shape: Shape,
    /// The rows that the other fields name. Place 0 is the root, and is not listed.
    places: Vec<Place>,
    zoom: PlaceId,
    flattened: u32,
    spreads: Vec<(PlaceId, u32)>,
    opened: Vec<PlaceId>,
    closed: Vec<PlaceId>,
    selected: Option<PlaceId>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    /// What the profile was called. A link to local files has no other way to know them again.
    pub title: String,
    settings: Settings,
    outlines: Vec<OutlineState>,
}

impl ViewState {
    /// `VERSION.DATA`, in characters that need no escaping anywhere in an address.
    pub fn encode(&self) -> String {
        let json = serde_json::to_vec(self).expect("a state has no map and no float");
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

impl Explorer {
    pub fn state(&mut self) -> ViewState {
        let outlines = self.outlines.iter_mut().map(|(&shape, outline)| {
            let (zoom, flattened) = (outline.zoom(), outline.flattened());
            let (spreads, toggles) =
                (outline.spreads().to_vec(), Vec::from_iter(outline.toggles()));
            let mut writer = PlaceWriter::new(&mut outline.rows);
            let mut toggled = |to| {
                let rows = toggles.iter().filter(|&&(_, open)| open == to);
                rows.map(|&(row, _)| writer.place(row)).collect()
            };
            OutlineState {
                shape,
                flattened,
                opened: toggled(true),
                closed: toggled(false),
                zoom: writer.place(zoom),
                spreads: spreads.iter().map(|&(row, levels)| (writer.place(row), levels)).collect(),
                selected: (self.selection.0 == shape).then(|| writer.place(self.selection.1)),
                places: writer.finish(),
            }
        });
        let is_untouched = |outline: &OutlineState| {
            let OutlineState { places, flattened, spreads, closed, selected, .. } = outline;
            places.len() + spreads.len() + closed.len() == 0
                && *flattened == 0
                && selected.is_none()
        };
        let outlines = outlines.filter(|outline| !is_untouched(outline)).collect();
        ViewState { title: self.profile.title.clone(), settings: self.settings.clone(), outlines }
    }

    /// As near to `state` as `profile` allows. The screen's remarks say what is missing.
    pub fn restored(profile: Rc<Profile>, state: ViewState) -> Self {
        let mut explorer = Self::closed(profile);
        explorer.restore_settings(state.settings);
        for outline in state.outlines {
            if !explorer.outlines.contains_key(&outline.shape) {
                explorer.restore_outline(outline);
            }
        }
        explorer
    }

    fn restore_settings(&mut self, mut settings: Settings) {
        let mut missing = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default();
        let mut exists = |name: &String| {
            let exists = self.profile.metric(name).is_some();
            missing.extend((!exists && !name.is_empty()).then(|| name.clone()));
            exists
        };
        if !exists(&settings.metric) {
            settings.metric.clone_from(&self.settings.metric);
        }
        let had_columns = !settings.columns.is_empty();
        settings.columns.retain(|column| exists(&column.key.metric));
        if had_columns && settings.columns.is_empty() {
            settings.columns.clone_from(&self.settings.columns);
        }
        self.settings = settings;
        if !missing.is_empty() {
            let names = Vec::from_iter(missing).join(", ");
            self.remarks
                .push(format!("This view names a metric that no longer exists here: {names}."));
        }
    }

    fn restore_outline(&mut self, state: OutlineState) {
        let outline = self.outline(state.shape);
        let reader = PlaceReader::new(&mut outline.rows, &state.places);
        for &(place, levels) in state.spreads.iter().take(MOST_SPREADS) {
            if reader.exact(place).is_some_and(|row| !outline.spread(row, levels)) {
                break;
            }
        }
        for (places, open) in [(&state.opened, true), (&state.closed, false)] {
            for row in places.iter().filter_map(|&place| reader.exact(place)) {
                outline.set_open(row, open);
            }
        }
        let flattened = if state.shape == Shape::Flat { state.flattened } else { 0 };
        outline.set_zoom(reader.nearest(state.zoom), flattened);
        if let Some(place) = state.selected {
            self.selection = (state.shape, reader.nearest(place));
        }
        let mut lost = [state.selected, Some(state.zoom)].into_iter().flatten();
        if let Some(name) = lost.find_map(|place| reader.name_if_lost(place)) {
            self.remarks.push(format!(
                "This view names a row that no longer exists here: {name}. The nearest row above \
                 it is shown instead."
            ));
        }
    }
}
