//! The lines of the table that are on screen.

use std::rc::Rc;

use serde::Serialize;

use crate::explorer::panes::notes::marked_rows;
use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::state::Note;
use crate::explorer::view_model::{CostKey, ViewModel};
use crate::output::clipboard;
use crate::profile::{Kind, Mark, spellings};
use crate::query::{Cell, Change, Memo, Need, Row, StudyQuery, Wanted, short_location, trend};
use crate::views::{RowId, Shape};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Line {
    row: RowId,
    /// The generation of the tree that `row` is an id in.
    generation: u32,
    depth: u32,
    kind: Kind,
    name: String,
    /// Ever shorter forms of the name.
    spellings: Vec<String>,
    /// The function's `file.c:12`, or else its module.
    place: String,
    call_line: Option<u32>,
    /// Whether the row is open. It is absent for a row without children.
    open: Option<bool>,
    incomplete: bool,
    apart: bool,
    matched: bool,
    change: Option<Change>,
    /// The user's notes on the row.
    notes: Vec<String>,
    /// The cost over the sources, or over the steps of a history, in heights from 0 to 1.
    #[serde(rename = "sketch")]
    sparkline: Vec<f32>,
    /// In the inlining view: the nodes of the row's contexts, without and with the inlined code.
    node_counts: Option<[u32; 2]>,
    cells: Vec<Cell>,
}

#[derive(Default)]
pub struct TablePane {
    /// The rows that were asked for last. Only their statistics are read.
    window: Option<(Shape, Rc<[RowId]>)>,
    unmatched_cost: Memo<CostKey, Option<String>>,
    marked_rows: Memo<(Shape, Vec<Note>), Marks>,
}

/// The rows that have notes, with their text.
type Marks = Vec<(RowId, String)>;

impl PaneState for TablePane {
    fn reset(&mut self) {
        *self = Self::default();
    }

    fn needs(&self, view: &ViewModel) -> Vec<Need> {
        let window = self.window.clone().filter(|window| window.0 == view.table_shape());
        let (rows, window) = (view.table_rows(), window.map(|window| window.1).unwrap_or_default());
        let needs = |key, wanted: Wanted| Some(view.evaluator(&rows, key)?.needs(&wanted));
        let sorting = view.settings.sort.column(&view.settings.metric);
        let sorting = sorting.iter().filter_map(|key| needs(key, Wanted::AllRows));
        let cells = view.columns().filter_map(|key| needs(key, Wanted::Rows(window.clone())));
        let sparklines =
            view.plot_query().map(|plot| plot.need(Wanted::Sparklines(window.clone())));
        sorting.chain(cells).flatten().chain(sparklines).collect()
    }
}

impl TablePane {
    pub fn has_been_drawn(&self) -> bool {
        self.window.is_some()
    }

    pub fn unmatched_cost(&mut self, view: &ViewModel) -> Option<String> {
        self.unmatched_cost.get(view.cost_key(), || view.leading().unmatched_cost()).clone()
    }

    pub fn lines(&mut self, view: &mut ViewModel, first: u32, count: usize) -> Vec<Line> {
        let (shape, search) = (view.table_shape(), view.search());
        let window = view.sorted(|table, order| table.window(first, count, order));
        self.window = Some((shape, window.iter().map(|&(row, _)| row).collect()));
        let marked =
            self.marked_rows.get((shape, view.settings.notes.clone()), || marked_rows(view));
        let table = &view.tables[&shape].outline;
        let evaluators =
            Vec::from_iter(view.columns().filter_map(|key| view.evaluator(&table.rows, key)));
        let (rows, comparison, plot) =
            (table.rows.get(), view.leading().comparison(), view.plot_query());
        let is_history = view.query.merged().study().history;
        let study = StudyQuery::new(view.leading(), view.plotted_side()).filter(|_| is_history);
        let line = |(row, depth)| {
            let own = Row::new(&rows, row);
            let name = own.name();
            Line {
                row,
                generation: view.query.generation(),
                depth,
                kind: own.scope.kind,
                spellings: spellings(&name).split_off(1),
                name,
                place: short_location(view.query.tree().scopes(), own.scope),
                call_line: own.call_line(),
                open: table.can_open(&rows, row).then(|| table.is_open(row)),
                incomplete: own.has(Mark::Incomplete),
                apart: own.has(Mark::Apart),
                matched: search.as_ref().is_some_and(|search| search.marks(&rows, row)),
                node_counts: (shape == Shape::Inlining).then(|| rows.node_counts(row)),
                change: comparison.and_then(|comparison| comparison.change(&rows, row)),
                notes: marked.iter().filter(|own| own.0 == row).map(|own| own.1.clone()).collect(),
                sparkline: match &study {
                    Some(study) => trend(study, &rows, row),
                    None => plot.as_ref().map(|plot| plot.sparkline(row)).unwrap_or_default(),
                },
                cells: evaluators.iter().map(|evaluator| evaluator.cell(&rows, row)).collect(),
            }
        };
        window.into_iter().map(line).collect()
    }

    pub fn selected_row_text(view: &ViewModel) -> String {
        let (row, rows) = (view.selected_table_row(), view.table_rows());
        let columns = Vec::from_iter(view.columns().filter_map(|key| view.evaluator(&rows, key)));
        clipboard::row_text(Row::new(&rows.get(), row), &columns)
    }

    pub fn selected_path_text(view: &ViewModel) -> String {
        let row = view.selected_table_row();
        clipboard::path_text(Row::new(&view.table_rows().get(), row))
    }
}
