//! What the shell must know of an action. The compiler makes a new action say so here.

use serde::Serialize;

use super::action::Action;

/// Every action can be undone, but the browser's Back button skips the small ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum HistoryKind {
    /// The action makes an entry in the browser's history.
    Entry,
    Undo,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ActionTraits {
    history: HistoryKind,
    /// Whether it comes in bursts, as in typing or dragging, which are undone as one.
    is_repeated: bool,
    /// Whether the table should then bring the selected row into view.
    moves_selection: bool,
    /// Whether the overview is then out of date.
    changes_metrics: bool,
    /// Whether its result is exact on a preview, which has only the rows of the first screen.
    suits_preview: bool,
    /// Whether the view may then need sources that have not been read.
    starts_work: bool,
}

/// Changes what the table shows, and leaves it scrolled where it is.
const SETTING: ActionTraits = ActionTraits {
    history: HistoryKind::Entry,
    is_repeated: false,
    moves_selection: false,
    changes_metrics: false,
    suits_preview: false,
    starts_work: true,
};
const JUMP: ActionTraits = ActionTraits { moves_selection: true, ..SETTING };
const SELECTION: ActionTraits = ActionTraits { history: HistoryKind::Undo, ..JUMP };
const TABLE_STEP: ActionTraits = ActionTraits { suits_preview: true, ..SELECTION };
const GESTURE: ActionTraits =
    ActionTraits { history: HistoryKind::Undo, is_repeated: true, ..SETTING };

impl ActionTraits {
    pub fn of(action: &Action) -> Self {
        use Action::*;
        match action {
            Select { .. } | Inward | Outward => TABLE_STEP,
            Move { .. } => Self { is_repeated: true, ..TABLE_STEP },
            Toggle { .. } => Self { moves_selection: false, ..TABLE_STEP },
            NextMatch { .. } | SelectMatch { .. } | SelectNode { .. } | SelectLine { .. } => {
                SELECTION
            }
            Zoom { .. } | ZoomToSelection { .. } | ZoomOut { .. } => {
                Self { suits_preview: true, ..JUMP }
            }
            View { .. } | Metric { .. } | ExpandToDepth { .. } | ExpandSelection | HotPath => JUMP,
            Flatten | Unflatten | GoToAllocator | ZeroRows => JUMP,
            PlotKind { .. } | FindingsPane { .. } => Self { history: HistoryKind::Undo, ..SETTING },
            Sort { .. } | SortOtherSide | ShowColumns { .. } | Pane { .. } | SourcesPane { .. } => {
                SETTING
            }
            Flame { .. } | PatchFlame { .. } | Code { .. } | PatchCode { .. } => SETTING,
            CompareRun { .. }
            | AddNote { .. }
            | EditNote { .. }
            | RemoveNote { .. }
            | NotesPane => SETTING,
            Graph { .. } | PatchGraph { .. } | PatchStudy { .. } => {
                Self { starts_work: false, ..SETTING }
            }
            Search { .. } => Self { is_repeated: true, starts_work: false, ..SETTING },
            Trace { .. } | PatchTrace { .. } => GESTURE,
            Resize { .. } => Self { suits_preview: true, starts_work: false, ..GESTURE },
            Define { .. } | AddFormulas { .. } | Undefine { .. } => {
                Self { changes_metrics: true, ..SETTING }
            }
        }
    }
}
