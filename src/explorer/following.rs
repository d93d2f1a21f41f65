//! Finds rows again in a tree that a transform or another setup has changed.

use super::paths::{PathReader, PathWriter};
use super::view_model::ViewModel;
use crate::analysis::NodeTranslation;
use crate::profile::NodeId;
use crate::query::Query;
use crate::views::{RowId, Shape};

/// So many open rows are opened again after a transform.
const MOST_FOLLOWED: usize = 500;

/// The remark for an action on a row that [`translate_row`] can't find.
pub const STALE_ROW: &str = "The tree has changed, and that row can't be found in it.";

/// The row of `later` that stands for the same as a row of `earlier`.
pub fn translate_row(earlier: &Query, later: &Query, shape: Shape, row: RowId) -> Option<RowId> {
    let mut old = earlier.rows(shape);
    if row.index() >= old.get().len() {
        return None;
    }
    let is_one_merge = NodeTranslation::exists(earlier.merged(), later.merged());
    if is_one_merge && shape == Shape::TopDown {
        let translation = NodeTranslation::new(earlier.merged(), later.merged())?;
        let (old, new) = (NodeId(row.0), translation.get(NodeId(row.0))?);
        return (earlier.tree().scope(old) == later.tree().scope(new)).then_some(RowId(new.0));
    }
    let (path, steps) = {
        let mut old = old.get_mut();
        let mut writer = PathWriter::new(&mut old);
        (writer.add(row), writer.finish())
    };
    let mut new = later.rows(shape);
    let found = PathReader::new(&mut new.get_mut(), &steps).exact(path)?;
    // A path also leads to a loop that another build has moved. Within one merge, that is another loop.
    let is_same = old.get().label(row).scope == new.get().label(found).scope;
    (is_same || !is_one_merge).then_some(found)
}

/// Opens, zooms to and selects in `view` what `earlier` does, wherever other transforms have moved it.
pub fn follow_transforms(view: &mut ViewModel, earlier: &ViewModel) {
    let query = view.query.clone();
    let is_same_tree = std::ptr::eq(query.tree(), earlier.query.tree());
    let Some(old) = earlier.tables.get(&Shape::TopDown).filter(|_| !is_same_tree) else { return };
    let Some(translation) = NodeTranslation::new(earlier.query.merged(), query.merged()) else {
        return;
    };
    let moved = |row: RowId| Some(RowId(translation.get(NodeId(row.0))?.0));
    let (old, new) = (&old.outline, view.outline(Shape::TopDown));
    let old_rows = old.rows.get();
    if new.rows.get().label(new.zoom()) != old_rows.label(old.zoom()) {
        let frame = |row: RowId| RowId(query.tree().frame(NodeId(row.0)).0);
        new.set_zoom(moved(old.zoom()).map_or(RowId::ROOT, frame), 0);
    }
    let is_seen =
        |&row: &RowId| old_rows.ancestry(row).take(MOST_FOLLOWED).all(|above| old.is_open(above));
    let toggled = old.toggles().map(|toggle| toggle.0).take(MOST_FOLLOWED);
    for row in toggled.filter(is_seen).filter_map(moved) {
        if new.rows.get().is_within(row, new.zoom()) {
            new.reveal(row);
            new.set_open(row, true);
        }
    }
    if let (Shape::TopDown, selected) = earlier.selection {
        let row = old_rows.ancestry(selected).find_map(moved).unwrap_or(RowId::ROOT);
        new.reveal(row);
        view.selection = (Shape::TopDown, row);
    }
}
