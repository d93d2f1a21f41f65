//! Everything that the user can do to a view.

use serde::Deserialize;

use super::panes::code::settings::CodeSettings;
use super::panes::trace::settings::TraceSettings;
use super::patch::Patch;
use super::state::{Pane, PlotKind};
use crate::analysis::Definition;
use crate::query::{ColumnKey, FlameSettings, GraphSettings, View};
use crate::views::{RowId, Shape};

/// An action that names a row or a node may say in which `generation` of the tree it saw that id.
/// Without one, the id is taken to be of the current tree.
#[derive(Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Action {
    View {
        view: View,
    },
    Metric {
        name: String,
    },
    /// Sorts by name if there is no column. Sorting by the same again turns the order round.
    Sort {
        column: Option<ColumnKey>,
    },
    /// Sorts by the exclusive cost of the leading metric, or if it does, by the inclusive cost.
    SortOtherSide,
    ShowColumns {
        columns: Vec<ColumnKey>,
        shown: bool,
    },
    /// Without a column, it resizes the names. Without a width, it restores the usual one.
    Resize {
        column: Option<ColumnKey>,
        width: Option<u32>,
    },
    Flame {
        settings: FlameSettings,
    },
    PatchFlame {
        #[cfg_attr(target_arch = "wasm32", tsify(type = "Patch<FlameSettings>"))]
        patch: Patch,
    },
    Search {
        text: String,
    },
    NextMatch {
        backwards: bool,
    },
    Select {
        shape: Shape,
        row: RowId,
        #[serde(default)]
        generation: Option<u32>,
    },
    /// Moves the selection up or down the table.
    Move {
        lines: i32,
    },
    /// Opens the selected row, or moves into it.
    Inward,
    /// Closes the selected row, or moves to its parent.
    Outward,
    /// Opens or closes a row of the table. It is ignored if `shape` is no longer the table's.
    Toggle {
        #[serde(default)]
        shape: Option<Shape>,
        row: RowId,
        #[serde(default)]
        generation: Option<u32>,
    },
    ExpandToDepth {
        depth: u32,
    },
    ExpandSelection,
    HotPath,
    Zoom {
        shape: Shape,
        row: RowId,
        #[serde(default)]
        generation: Option<u32>,
    },
    ZoomToSelection {
        shape: Shape,
    },
    ZoomOut {
        shape: Shape,
    },
    Flatten,
    Unflatten,
    GoToAllocator,
    /// Without `shown`, it shows the pane if that is hidden, and hides it otherwise.
    SourcesPane {
        #[serde(default)]
        shown: Option<bool>,
    },
    PlotKind {
        kind: PlotKind,
    },
    FindingsPane {
        shown: bool,
    },
    /// Shows the rows that are zero in every column if they are hidden, and hides them otherwise.
    ZeroRows,
    /// Adds a formula, or puts it in the place of the one that is called `replaces`.
    Define {
        definition: Definition,
        replaces: Option<String>,
    },
    AddFormulas {
        definitions: Vec<Definition>,
    },
    Undefine {
        name: String,
    },
    SelectMatch {
        position: usize,
    },
    /// Selects a context that the call graph, the trace or the list of matches names.
    SelectNode {
        node: u32,
        #[serde(default)]
        generation: Option<u32>,
    },
    Pane {
        pane: Pane,
    },
    Graph {
        settings: GraphSettings,
    },
    PatchGraph {
        #[cfg_attr(target_arch = "wasm32", tsify(type = "Patch<GraphSettings>"))]
        patch: Patch,
    },
    Trace {
        settings: TraceSettings,
    },
    PatchTrace {
        #[cfg_attr(target_arch = "wasm32", tsify(type = "Patch<TraceSettings>"))]
        patch: Patch,
    },
    PatchStudy {
        #[cfg_attr(target_arch = "wasm32", tsify(type = "Patch<StudySettings>"))]
        patch: Patch,
    },
    /// Shows the columns that compare the run of this id with the baseline.
    CompareRun {
        run: String,
    },
    Code {
        settings: CodeSettings,
    },
    PatchCode {
        #[cfg_attr(target_arch = "wasm32", tsify(type = "Patch<CodeSettings>"))]
        patch: Patch,
    },
    /// The note is of the finding that the view shows, of the trace's range, or of the selected row.
    AddNote {
        text: String,
    },
    EditNote {
        position: usize,
        text: String,
    },
    RemoveNote {
        position: usize,
    },
    /// Shows the pane if that is hidden, and hides it otherwise.
    NotesPane,
    /// Selects a line of the file that was listed last.
    SelectLine {
        line: u32,
    },
}

impl Action {
    /// The generation of the row or the node that the action names, with its shape and its id.
    pub fn row_mut(&mut self, table: Shape) -> Option<(u32, Shape, &mut u32)> {
        match self {
            Self::Select { shape, row, generation } | Self::Zoom { shape, row, generation } => {
                Some(((*generation)?, *shape, &mut row.0))
            }
            Self::Toggle { shape, row, generation } => {
                Some(((*generation)?, shape.unwrap_or(table), &mut row.0))
            }
            Self::SelectNode { node, generation } => Some(((*generation)?, Shape::TopDown, node)),
            _ => None,
        }
    }
}
