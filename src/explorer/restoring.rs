//! From a view to its `ViewState`, and back.

use super::defaults::first_settings;
use super::following::follow_transforms;
use super::panes::formulas;
use super::paths::{PathReader, PathWriter};
use super::state::{OutlineState, Settings, ViewState};
use super::view_model::ViewModel;
use crate::analysis::Renaming;
use crate::profile::Sorting;
use crate::query::{Query, View};
use crate::views::{Outline, RowId, Shape};

/// Each costs a pass over the view, and a link may be written by anyone.
const MOST_SPREADS: usize = 256;

/// The state lacks the setup and the title, which the view doesn't know.
pub fn state_of(view: &mut ViewModel) -> ViewState {
    let (selected_shape, selected) = view.selection;
    view.table_of(selected_shape);
    let outlines = view.tables.iter().map(|(&shape, table)| {
        outline_state(&table.outline, (shape == selected_shape).then_some(selected))
    });
    let is_untouched = |outline: &OutlineState| {
        let OutlineState { places, flattened, spreads, closed, selected, .. } = outline;
        places.len() + spreads.len() + closed.len() == 0 && *flattened == 0 && selected.is_none()
    };
    let outlines = outlines.filter(|outline| !is_untouched(outline)).collect();
    ViewState { settings: view.settings.clone(), outlines, ..ViewState::default() }
}

fn outline_state(outline: &Outline, selected: Option<RowId>) -> OutlineState {
    let mut rows = outline.rows.clone();
    let mut rows = rows.get_mut();
    let mut writer = PathWriter::new(&mut rows);
    let mut toggled = |to| {
        outline.toggles().filter(|&(_, open)| open == to).map(|(row, _)| writer.add(row)).collect()
    };
    OutlineState {
        shape: outline.rows.shape(),
        flattened: outline.flattened(),
        opened: toggled(true),
        closed: toggled(false),
        zoom: writer.add(outline.zoom()),
        spreads: outline.spreads().iter().map(|&(row, levels)| (writer.add(row), levels)).collect(),
        selected: selected.map(|row| writer.add(row)),
        places: writer.finish(),
    }
}

/// As near to `state` as the profile allows. The view's remarks say what is missing.
pub fn restored(query: &Query, state: ViewState) -> ViewModel {
    let mut view = ViewModel::closed(query.with_formulas(&state.settings.formulas));
    restore_settings(&mut view, state.settings);
    formulas::remark_on_faults(&mut view);
    for outline in state.outlines {
        if !view.tables.contains_key(&outline.shape) && outline.shape != Shape::Lines {
            restore_outline(&mut view, outline);
        }
    }
    view
}

/// The view of `earlier` on other inputs. Where the metrics are others, so are the columns.
pub fn adapted(
    query: &Query,
    mut state: ViewState,
    earlier: &ViewModel,
    renaming: &Renaming,
) -> ViewModel {
    let settings = &mut state.settings;
    settings.finding = None;
    let shown = settings
        .columns
        .iter()
        .filter_map(|column| earlier.query.registry().get(&column.key.metric));
    let mut shown: Vec<_> = shown.map(|metric| metric.bare_name().to_owned()).collect();
    shown.retain(|name| settings.formulas.iter().any(|formula| formula.name == *name));
    shown.dedup();
    settings.follow(renaming);
    let query = query.with_formulas(&settings.formulas);
    let has = |metric: &str| query.registry().get(metric).is_some();
    let [was_singled_out, is_singled_out] =
        [&earlier.query, &query].map(|own| own.merged().setup.singled_out.is_some());
    if is_singled_out && !was_singled_out {
        settings.columns_of_all = Some(settings.layout());
    }
    let of_all = settings.columns_of_all.take_if(|_| !is_singled_out);
    if let Some(layout) = of_all.filter(|layout| has(&layout.metric)) {
        settings.set_layout(layout);
    } else if !has(&settings.metric) || metric_ids(&query) != metric_ids(&earlier.query) {
        let first = first_settings(&query);
        settings.set_layout(first.layout());
        settings.sources_pane |= first.sources_pane;
    }
    let mut view = restored(&query, state);
    view.remarks.clear();
    formulas::remark_on_faults(&mut view);
    formulas::show_columns(&mut view, &shown);
    follow_transforms(&mut view, earlier);
    if view.selection.1 == RowId::ROOT && view.settings.view == View::TopDown {
        view.open_hot_path();
    }
    view
}

/// Each measured metric by its run's id and its own name, and the id of the baseline.
fn metric_ids(query: &Query) -> (Vec<[&str; 2]>, &str) {
    let (merged, metrics) = (query.merged(), query.profile().metrics.iter());
    let id = |run: usize| if merged.runs[run].name.is_empty() { "" } else { &*merged.runs[run].id };
    let mut ids: Vec<_> = metrics.map(|own| [id(own.run), own.bare_name()]).collect();
    ids.order();
    (ids, id(merged.baseline))
}

fn restore_settings(view: &mut ViewModel, mut settings: Settings) {
    let mut missing = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default();
    let mut exists = |name: &String| {
        let exists = view.query.registry().get(name).is_some();
        missing.extend((!exists && !name.is_empty()).then(|| name.clone()));
        exists
    };
    if !exists(&settings.metric) {
        settings.metric.clone_from(&view.settings.metric);
    }
    let had_columns = !settings.columns.is_empty();
    settings.columns.retain(|column| exists(&column.key.metric));
    settings.flame.colour_by.take_if(|key| !exists(&key.metric));
    if had_columns && settings.columns.is_empty() {
        settings.columns.clone_from(&view.settings.columns);
    }
    view.settings = settings;
    if !missing.is_empty() {
        let names = Vec::from_iter(missing).join(", ");
        view.remarks.push(format!("This view names a metric that no longer exists here: {names}."));
    }
}

fn restore_outline(view: &mut ViewModel, state: OutlineState) {
    let outline = view.outline(state.shape);
    let reader = PathReader::new(&mut outline.rows.get_mut(), &state.places);
    for &(path, levels) in state.spreads.iter().take(MOST_SPREADS) {
        if reader.exact(path).is_some_and(|row| !outline.spread(row, levels)) {
            break;
        }
    }
    for (paths, open) in [(&state.opened, true), (&state.closed, false)] {
        for row in paths.iter().filter_map(|&path| reader.exact(path)) {
            outline.set_open(row, open);
        }
    }
    let flattened = if state.shape == Shape::Flat { state.flattened } else { 0 };
    outline.set_zoom(reader.nearest(state.zoom), flattened);
    if let Some(path) = state.selected {
        view.selection = (state.shape, reader.nearest(path));
    }
    let mut lost = [state.selected, Some(state.zoom)].into_iter().flatten();
    if let Some(name) = lost.find_map(|path| reader.name_if_lost(path)) {
        view.remarks.push(format!(
            "This view names a row that no longer exists here: {name}. The nearest row above \
             it is shown instead."
        ));
    }
}
