//! From an explorer to its `ViewState`, and back.

use std::sync::Arc;

use super::defaults::first_settings;
use super::paths::{PathReader, PathWriter};
use super::state::{OutlineState, Settings};
use super::{Explorer, ViewState};
use crate::analysis::{MergedProfile, MetricRegistry};
use crate::query::View;
use crate::views::{RowId, Shape};

/// Each costs a pass over the view, and a link may be written by anyone.
const MOST_SPREADS: usize = 256;

impl Explorer {
    pub fn state(&mut self) -> ViewState {
        let outlines = self.outlines.iter_mut().filter(|entry| *entry.0 != Shape::Lines);
        let outlines = outlines.map(|(&shape, outline)| {
            let (zoom, flattened) = (outline.zoom(), outline.flattened());
            let (spreads, toggles) =
                (outline.spreads().to_vec(), Vec::from_iter(outline.toggles()));
            let mut writer = PathWriter::new(&mut outline.rows);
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
        ViewState { settings: self.settings.clone(), outlines, ..ViewState::default() }
    }

    /// The view of `earlier` on other inputs. Where the metrics are others, so are the columns.
    pub fn adapted(merged: Arc<MergedProfile>, mut state: ViewState, earlier: &Self) -> Self {
        let names = |merged: &MergedProfile| {
            let mut names: Vec<_> =
                merged.profile.metrics.iter().map(|metric| metric.name.clone()).collect();
            names.sort_unstable();
            (names, merged.runs[merged.baseline].name.clone())
        };
        let registry = MetricRegistry::new(merged.clone(), &state.settings.formulas);
        state.settings.finding = None;
        let lacks_metric = registry.get(&state.settings.metric).is_none();
        let shown = state
            .settings
            .columns
            .iter()
            .filter_map(|column| earlier.registry.get(&column.key.metric));
        let mut shown: Vec<_> = shown.map(|quantity| quantity.bare_name().to_owned()).collect();
        shown.retain(|name| state.settings.formulas.iter().any(|formula| formula.name == *name));
        shown.dedup();
        if lacks_metric || names(&merged) != names(&earlier.merged) {
            let (first, settings) = (first_settings(&merged, &registry), &mut state.settings);
            (settings.metric, settings.columns, settings.sort) =
                (first.metric, first.columns, first.sort);
            (settings.flame.colour_by, settings.flame.both_runs) =
                (first.flame.colour_by, first.flame.both_runs);
            settings.sources_pane |= first.sources_pane;
        }
        let mut explorer = Self::restored(merged, state);
        explorer.remarks.clear();
        explorer.remark_on_faults();
        explorer.show_formulas(&shown);
        let untransformed = |own: &MergedProfile| {
            own.node_map().map_or(own.profile.tree.clone(), |node_map| node_map.from.clone())
        };
        let is_transformed = !Arc::ptr_eq(&explorer.profile.tree, &earlier.profile.tree);
        if is_transformed
            && Arc::ptr_eq(&untransformed(&explorer.merged), &untransformed(&earlier.merged))
        {
            explorer.follow(earlier);
        }
        if explorer.selection.1 == RowId::ROOT && explorer.settings.view == View::TopDown {
            explorer.open_hot_path();
        }
        explorer
    }

    /// As near to `state` as the profile allows. The screen's remarks say what is missing.
    pub fn restored(merged: Arc<MergedProfile>, state: ViewState) -> Self {
        let mut explorer = Self::closed(merged, &state.settings.formulas);
        explorer.restore_settings(state.settings);
        explorer.remark_on_faults();
        for outline in state.outlines {
            if !explorer.outlines.contains_key(&outline.shape) && outline.shape != Shape::Lines {
                explorer.restore_outline(outline);
            }
        }
        explorer
    }

    fn restore_settings(&mut self, mut settings: Settings) {
        let mut missing = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default();
        let mut exists = |name: &String| {
            let exists = self.registry.get(name).is_some();
            missing.extend((!exists && !name.is_empty()).then(|| name.clone()));
            exists
        };
        if !exists(&settings.metric) {
            settings.metric.clone_from(&self.settings.metric);
        }
        let had_columns = !settings.columns.is_empty();
        settings.columns.retain(|column| exists(&column.key.metric));
        settings.flame.colour_by.take_if(|key| !exists(&key.metric));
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
        let reader = PathReader::new(&mut outline.rows, &state.places);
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
