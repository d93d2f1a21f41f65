//! The actions on the table's columns.

use crate::explorer::view_model::ViewModel;
use crate::profile::Side;
use crate::query::{ColumnKey, Measure, Sort};

/// A metric with no column gets some.
pub fn lead_by(view: &mut ViewModel, name: String) {
    if !view.columns().any(|key| key.metric == name) {
        view.show_columns(ColumnKey::both_sides(&name, Measure::Sum).into(), true);
    }
    view.set_metric(name);
}

pub fn sort_by(view: &mut ViewModel, column: Option<ColumnKey>) {
    let sort = view.settings.sort;
    let is_same = column == sort.column(&view.settings.metric);
    let ascending = if is_same { !sort.ascending } else { column.is_none() };
    let (side, measure) =
        column.as_ref().map_or((None, Measure::Sum), |key| (Some(key.side), key.measure));
    view.settings.sort = Sort { side, measure, ascending };
    if let Some(key) = column {
        view.set_metric(key.metric);
    }
}

pub fn sort_by_other_side(view: &mut ViewModel) {
    let is_inclusive = view.settings.sort.side == Some(Side::Inclusive);
    let side = if is_inclusive { Side::Exclusive } else { Side::Inclusive };
    sort_by(view, Some(ColumnKey::sum(&view.settings.metric, side)));
}

pub fn resize(view: &mut ViewModel, column: Option<ColumnKey>, width: Option<u32>) {
    let Some(key) = column else { return view.settings.name_width = width };
    let columns = view.settings.columns.iter_mut();
    columns.filter(|column| column.key == key).for_each(|column| column.width = width);
}
