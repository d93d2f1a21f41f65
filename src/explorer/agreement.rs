//! Says where the picture and the table don't show the same part, or the same value.

use serde::Serialize;

use super::panes::flame::FlamePane;
use super::state::Pane;
use super::view_model::ViewModel;
use crate::profile::{Side, shortened};
use crate::query::Row;
use crate::views::{RowId, Shape};

const LONGEST_NAME: usize = 40;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    text: String,
    /// The shapes to zoom out in, so that both show the same.
    zoomed: Vec<Shape>,
    /// Whether focusing on the zoomed row would make both show that part.
    can_focus: bool,
}

/// Where table and flame graph have the same shape, they share their zoom and their rows.
pub fn differences(view: &mut ViewModel, flame: &mut FlamePane) -> Vec<Difference> {
    let shapes = [view.table_shape(), view.settings.flame.shape()];
    if view.settings.pane != Pane::Flame {
        return Vec::new();
    } else if shapes[0] == shapes[1] {
        return Vec::from_iter(in_side(view));
    }
    [in_zoom(view, shapes), in_value(view, flame, shapes)].into_iter().flatten().collect()
}

/// The whole width of a zoomed, inverted graph may be a sliver of the table's first number.
fn in_side(view: &mut ViewModel) -> Option<Difference> {
    let (zoom, rows) = (view.table().zoom(), view.table_rows());
    if !view.settings.flame.inverted || zoom == RowId::ROOT {
        return None;
    }
    let costs = view.leading().cost_cells(&rows.get(), zoom, None)?;
    let [inclusive, exclusive] = costs.map(|cell| cell.text);
    let text = format!(
        "The graph is of this row's exclusive cost, {exclusive}. Its inclusive cost is {inclusive}."
    );
    (inclusive != exclusive).then(|| Difference { text, zoomed: Vec::new(), can_focus: false })
}

fn in_zoom(view: &mut ViewModel, shapes: [Shape; 2]) -> Option<Difference> {
    let [table, graph] = shapes.map(|shape| {
        let outline = view.outline(shape);
        let name =
            || shortened(&Row::new(&outline.rows.get(), outline.zoom()).name(), LONGEST_NAME);
        (outline.zoom() != RowId::ROOT).then(name)
    });
    let text = match (&table, &graph) {
        (None, None) => return None,
        (Some(name), None) => format!("The table is zoomed to {name}, and the graph shows all."),
        (None, Some(name)) => format!("The graph is zoomed to {name}, and the table shows all."),
        (Some(table), Some(graph)) => {
            format!("The table is zoomed to {table}, and the graph by itself to {graph}.")
        }
    };
    let zoomed = shapes.into_iter().zip([table, graph]).filter(|pair| pair.1.is_some());
    let zoomed = Vec::from_iter(zoomed.map(|pair| pair.0));
    Some(Difference { text, can_focus: zoomed == [Shape::TopDown], zoomed })
}

fn in_value(view: &ViewModel, flame: &mut FlamePane, shapes: [Shape; 2]) -> Option<Difference> {
    let side = if view.settings.flame.inverted { Side::Exclusive } else { Side::Inclusive };
    // A top-down graph lights up every context of a row, and these add up to it.
    if shapes[1] == Shape::TopDown && view.selection.0 != Shape::TopDown {
        return None;
    }
    let [row, own_box] = shapes.map(|shape| {
        let (row, rows) = (view.selected_row(shape), view.query.rows(shape));
        let (rows, own_costs) = (rows.get(), flame.own_costs(view, shape));
        let [inclusive, exclusive] = view.leading().cost_cells(&rows, row, own_costs.as_deref())?;
        let cell = if side == Side::Inclusive { inclusive } else { exclusive };
        (row != RowId::ROOT).then(|| (cell.text, rows.members(row).len()))
    });
    let (row, own_box) = row.zip(own_box).filter(|(row, own_box)| row.0 != own_box.0)?;
    let [row, own_box] = [row, own_box].map(|(cost, count)| match count {
        1 => format!("{cost} in one context"),
        _ => format!("{cost} in {count} contexts"),
    });
    let side = side.name();
    let text = format!("The selected box is the {side} cost of {own_box}. The row has {row}.");
    Some(Difference { text, zoomed: Vec::new(), can_focus: false })
}
