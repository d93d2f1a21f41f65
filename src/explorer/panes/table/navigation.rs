//! Moving about the table: opening, closing, zooming and flattening. An error is a remark for the user.

use crate::explorer::view_model::ViewModel;
use crate::query::View;
use crate::views::{RowId, Shape};

pub fn move_by(view: &mut ViewModel, lines: i32) {
    let line = view.selected_path().last().map_or(0, |&(_, line)| line);
    let window = view.sorted(|table, order| {
        let line = line.saturating_add_signed(lines).min(table.line_count(order) - 1);
        table.window(line, 1, order)
    });
    view.selection = (view.table_shape(), window[0].0);
}

pub fn go_inward(view: &mut ViewModel) {
    let (row, table) = (view.selected_table_row(), view.shown_table());
    if !table.can_open(&table.rows.get(), row) {
        return;
    }
    if table.is_open(row) { move_by(view, 1) } else { table.set_open(row, true) }
}

pub fn go_outward(view: &mut ViewModel) {
    let (path, table) = (view.selected_path(), view.table());
    match path[..] {
        [.., (row, _)] if table.is_open(row) && table.can_open(&table.rows.get(), row) => {
            table.set_open(row, false)
        }
        [.., (parent, _), _] => view.selection = (view.table_shape(), parent),
        _ => {}
    }
}

pub fn toggle(view: &mut ViewModel, row: RowId) {
    let table = view.table();
    table.set_open(row, !table.is_open(row));
    keep_selection_visible(view);
}

pub fn expand_to_depth(view: &mut ViewModel, depth: u32) -> Result<(), String> {
    let (zoom, flattened) = (view.table().zoom(), view.table().flattened());
    expand(view, zoom, depth.saturating_add(flattened))
}

pub fn expand(view: &mut ViewModel, row: RowId, levels: u32) -> Result<(), String> {
    let is_complete = view.table().spread(row, levels);
    keep_selection_visible(view);
    match is_complete {
        true => Ok(()),
        false => {
            Err("There are too many rows to open them all. Zoom to one, and expand that.".into())
        }
    }
}

pub fn follow_hot_path(view: &mut ViewModel) -> Result<(), String> {
    keep_selection_visible(view);
    let start = view.selected_table_row();
    let path = view.hot_path_from(start);
    let [_, .., end] = path.rows[..] else {
        view.table().set_open(start, true);
        return Err("The hot path ends here: no child has half of this row's cost.".into());
    };
    view.select(view.table_shape(), end);
    match path.is_cut {
        true => {
            Err("The hot path is cut short here, since it takes long. Follow it again to go on."
                .into())
        }
        false => Ok(()),
    }
}

pub fn zoom(view: &mut ViewModel, shape: Shape, row: RowId) {
    let (selected, outline) = (view.selected_row(shape), view.outline(shape));
    outline.set_zoom(row, 0);
    outline.set_open(row, true);
    if outline.rows.get().is_within(selected, row) {
        outline.reveal(selected);
    } else {
        view.select(shape, row);
    }
}

pub fn zoom_out(view: &mut ViewModel, shape: Shape) {
    let outline = view.outline(shape);
    let parent = outline.rows.get().parent(outline.zoom());
    zoom(view, shape, parent);
}

pub fn can_flatten(view: &mut ViewModel) -> bool {
    view.settings.view == View::Flat && view.table().can_flatten()
}

pub fn flatten(view: &mut ViewModel) {
    if can_flatten(view) {
        flatten_by(view, 1);
    }
}

pub fn flatten_by(view: &mut ViewModel, levels: i32) {
    let (row, table) = (view.selected_table_row(), view.table());
    table.set_zoom(table.zoom(), table.flattened().saturating_add_signed(levels));
    table.reveal(row);
    keep_selection_visible(view);
}

pub fn go_to_allocator(view: &mut ViewModel) {
    let access = view.query.profile().access(view.selected_context());
    if let Some(allocator) = access.and_then(|access| access.allocator) {
        view.set_view(View::TopDown);
        view.select_node(allocator);
    }
}

/// When a row above the selected one closes, that row takes the selection over.
fn keep_selection_visible(view: &mut ViewModel) {
    let visible = view.selected_path().last().map_or(view.table().zoom(), |&(row, _)| row);
    if visible != view.selected_table_row() {
        view.selection = (view.table_shape(), visible);
    }
}
