//! Everything that the user can do to a view.

use serde::Deserialize;

use super::Explorer;
use super::defaults::both_sides;
use super::state::{ColumnSetting, Pane};
use crate::analysis::{Definition, Origin};
use crate::explorer::panes::code::settings::CodeSettings;
use crate::explorer::panes::trace::settings::TraceSettings;
use crate::profile::{NodeId, Side};
use crate::query::ColumnKey;
use crate::query::FlameSettings;
use crate::query::GraphSettings;
use crate::query::Measure;
use crate::query::Sort;
use crate::query::View;
use crate::views::{Outline, RowId, Shape};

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
    /// By name if there is no column. Sorting by the same again turns the order round.
    Sort {
        column: Option<ColumnKey>,
    },
    ShowColumns {
        columns: Vec<ColumnKey>,
        shown: bool,
    },
    /// The name column if there is no other. No width restores the usual one.
    Resize {
        column: Option<ColumnKey>,
        width: Option<u32>,
    },
    Flame {
        settings: FlameSettings,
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
    },
    /// Moves the selection up or down the table.
    Move {
        lines: i32,
    },
    /// Opens the selected row, or moves into it.
    Inward,
    /// Closes the selected row, or moves to its parent.
    Outward,
    Toggle {
        row: RowId,
    },
    ExpandToDepth {
        depth: u32,
    },
    ExpandSelection,
    HotPath,
    Zoom {
        shape: Shape,
        row: RowId,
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
    SourcesPane {
        shown: bool,
    },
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
    /// One that the call graph or the trace names.
    SelectNode {
        node: u32,
    },
    Pane {
        pane: Pane,
    },
    Graph {
        settings: GraphSettings,
    },
    Trace {
        settings: TraceSettings,
    },
    Code {
        settings: CodeSettings,
    },
    /// A line of the file that was listed last.
    SelectLine {
        line: u32,
    },
}

impl Explorer {
    pub fn apply(&mut self, action: Action) {
        self.remarks.clear();
        self.settings.finding = None;
        let table = self.table_shape();
        match action {
            Action::View { view } => self.set_view(view),
            Action::Metric { name } => self.lead_by(name),
            Action::Sort { column } => self.sort_by(column),
            Action::ShowColumns { columns, shown } => self.show_columns(columns, shown),
            Action::Resize { column: None, width } => self.settings.name_width = width,
            Action::Resize { column: Some(key), width } => {
                let columns = self.settings.columns.iter_mut();
                columns.filter(|column| column.key == key).for_each(|column| column.width = width);
            }
            Action::SourcesPane { shown } => self.settings.sources_pane = shown,
            Action::Define { definition, replaces } => {
                let fault = self.define(&definition, replaces.as_deref()).err();
                self.remarks.extend(fault.map(|fault| fault.to_string()));
            }
            Action::AddFormulas { definitions } => self.add_formulas(&definitions),
            Action::Undefine { name } => self.undefine(&name),
            Action::Code { settings } => self.settings.code = settings,
            Action::SelectLine { line } => self.select_line(line),
            Action::Flame { settings } => (self.settings.flame, self.own_costs) = (settings, None),
            Action::Search { text } => self.search_for(text),
            Action::SelectMatch { position } => self.select_match(position),
            Action::SelectNode { node } if (node as usize) < self.profile.tree.len() => {
                self.select_node(NodeId(node))
            }
            Action::Pane { pane } => self.settings.pane = pane,
            Action::Trace { settings } => self.settings.trace = settings,
            Action::Graph { settings } => self.settings.graph = settings,
            Action::NextMatch { backwards } => self.select_next_match(backwards),
            Action::Select { shape, row } if self.exists(shape, row) => self.select(shape, row),
            Action::Move { lines } => self.move_by(lines),
            Action::Inward => match self.selected_row(table) {
                row if !self.table().rows.has_children(row) => {}
                row if self.table().is_open(row) => self.move_by(1),
                row => self.table().set_open(row, true),
            },
            Action::Outward => self.go_outward(),
            Action::Toggle { row } if self.exists(table, row) => {
                let open = !self.table().is_open(row);
                self.table().set_open(row, open);
                self.keep_selection_visible();
            }
            Action::ExpandToDepth { depth } => {
                let (zoom, flattened) = (self.table().zoom(), self.table().flattened());
                self.spread(zoom, depth.saturating_add(flattened));
            }
            Action::ExpandSelection => {
                let row = self.selected_row(table);
                self.spread(row, u32::MAX);
            }
            Action::HotPath => self.follow_hot_path(),
            Action::Zoom { shape, row } if self.exists(shape, row) => self.zoom(shape, row),
            Action::ZoomToSelection { shape } => {
                let row = self.selected_row(shape);
                self.zoom(shape, row);
            }
            Action::ZoomOut { shape } => {
                let outline = self.outline(shape);
                let parent = outline.rows.parent(outline.zoom());
                self.zoom(shape, parent);
            }
            Action::Flatten if self.can_flatten() => self.flatten_by(1),
            Action::Unflatten => self.flatten_by(-1),
            Action::GoToAllocator => {
                let node = self.representative(self.selection.0, self.selection.1);
                if let Some(allocator) = self.profile.access(node).and_then(|a| a.allocator) {
                    self.set_view(View::TopDown);
                    self.select_node(allocator);
                }
            }
            // The row is from before the view changed, or there is nothing left to flatten.
            Action::Select { .. }
            | Action::SelectNode { .. }
            | Action::Toggle { .. }
            | Action::Zoom { .. }
            | Action::Flatten => {}
        }
    }

    pub fn exists(&mut self, shape: Shape, row: RowId) -> bool {
        shape != Shape::Lines && row.index() < self.outline(shape).rows.len()
    }

    pub fn can_flatten(&mut self) -> bool {
        self.settings.view == View::Flat && self.table().can_flatten()
    }

    fn flatten_by(&mut self, levels: i32) {
        let table = self.table();
        table.set_zoom(table.zoom(), table.flattened().saturating_add_signed(levels));
        let row = self.selected_row(self.table_shape());
        self.table().reveal(row);
        self.keep_selection_visible();
    }

    pub fn set_view(&mut self, view: View) {
        (self.settings.view, self.matches) = (view, None);
        let row = self.selected_row(view.into());
        let table = self.table();
        if table.rows.is_within(row, table.zoom()) {
            table.reveal(row);
        }
    }

    pub fn set_metric(&mut self, name: String) {
        if self.settings.metric != name && self.registry.get(&name).is_some() {
            self.settings.metric = name;
            self.forget_costs();
        }
        self.outlines.values_mut().for_each(Outline::forget_order);
    }

    fn lead_by(&mut self, name: String) {
        if !self.settings.columns.iter().any(|column| column.key.metric == name) {
            self.show_columns(both_sides(&name, Measure::Sum).into(), true);
        }
        self.set_metric(name);
    }

    fn sort_by(&mut self, column: Option<ColumnKey>) {
        let ascending = if column == self.sort_key() {
            !self.settings.sort.ascending
        } else {
            column.is_none()
        };
        let (side, measure) =
            column.as_ref().map_or((None, Measure::Sum), |key| (Some(key.side), key.measure));
        self.settings.sort = Sort { side, measure, ascending };
        self.set_metric(column.map_or(self.settings.metric.clone(), |key| key.metric));
    }

    /// The user's formulas come first, where they are seen.
    pub fn show_columns(&mut self, keys: Vec<ColumnKey>, shown: bool) {
        let columns = &mut self.settings.columns;
        columns.retain(|column| !keys.contains(&column.key));
        let position = |key: &ColumnKey| {
            let position = self.registry.position(&key.metric)?;
            Some((self.registry.all[position].origin != Origin::User, position))
        };
        let added = keys.into_iter().filter(|key| shown && position(key).is_some());
        columns.extend(added.map(|key| ColumnSetting { key, width: None }));
        columns.sort_by_key(|column| {
            (position(&column.key), column.key.measure, column.key.side == Side::Exclusive)
        });
    }

    fn select(&mut self, shape: Shape, row: RowId) {
        self.selection = (shape, row);
        let row = self.selected_row(self.table_shape());
        self.table().reveal(row);
    }

    pub fn select_node(&mut self, node: NodeId) {
        let row = self.table().rows.locate(node);
        self.select(self.table_shape(), row);
    }

    /// The selected row and its visible ancestors, with their lines.
    pub fn selected_path(&mut self) -> Vec<(RowId, u32)> {
        let row = self.selected_row(self.table_shape());
        self.with_table(|table, order| table.visible_path(row, order))
    }

    /// When a row above the selected one closes, that row takes the selection over.
    fn keep_selection_visible(&mut self) {
        let shape = self.table_shape();
        let visible = self.selected_path().last().map_or(self.table().zoom(), |&(row, _)| row);
        if visible != self.selected_row(shape) {
            self.selection = (shape, visible);
        }
    }

    fn move_by(&mut self, lines: i32) {
        let line = self.selected_path().last().map_or(0, |&(_, line)| line);
        let window = self.with_table(|table, order| {
            let line = line.saturating_add_signed(lines).min(table.line_count(order) - 1);
            table.window(line, 1, order)
        });
        self.selection = (self.table_shape(), window[0].0);
    }

    fn go_outward(&mut self) {
        match self.selected_path()[..] {
            [.., (row, _)] if self.table().is_open(row) => self.table().set_open(row, false),
            [.., (parent, _), _] => self.selection = (self.table_shape(), parent),
            _ => {}
        }
    }

    fn spread(&mut self, row: RowId, levels: u32) {
        if !self.table().spread(row, levels) {
            let remark = "There are too many rows to open them all. Zoom to one, and expand that.";
            self.remarks.push(remark.to_owned());
        }
        self.keep_selection_visible();
    }

    fn follow_hot_path(&mut self) {
        self.keep_selection_visible();
        let start = self.selected_row(self.table_shape());
        match self.hot_path_from(start)[..] {
            [_, .., end] => self.select(self.table_shape(), end),
            _ => {
                self.table().set_open(start, true);
                let remark = "The hot path ends here: no child has half of this row's cost.";
                self.remarks.push(remark.to_owned());
            }
        }
    }

    fn zoom(&mut self, shape: Shape, row: RowId) {
        let selected = self.selected_row(shape);
        let outline = self.outline(shape);
        outline.set_zoom(row, 0);
        outline.set_open(row, true);
        match outline.rows.is_within(selected, row) {
            true => outline.reveal(selected),
            false => self.select(shape, row),
        }
    }
}
