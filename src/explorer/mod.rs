//! What the user is looking at, and the caches that answer it.

mod action;
mod picture;
mod places;
mod report;
mod screen;
mod state;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use report::{ReportFormat, ReportOptions};
pub use state::{View, ViewState};

use crate::profile::{Column, Metric, NodeId, Profile, Side};
use crate::views::{Matches, Order, Outline, Query, RowId, Rows, Shape, hot_path};
use state::{ColumnKey, ColumnSetting, Settings};

/// More columns than this at first would push each other off the screen.
const METRICS_SHOWN_AT_FIRST: usize = 3;
/// The first view opens the hot path this far.
const LEVELS_OPEN_AT_FIRST: usize = 40;

pub struct Explorer {
    profile: Rc<Profile>,
    settings: Settings,
    /// Each is made when it is first looked at.
    outlines: BTreeMap<Shape, Outline>,
    /// There is one selection. In another shape, the row that stands for it is selected.
    selection: (Shape, RowId),
    /// For the current search, view and metric.
    matches: Option<Matches>,
    /// For the current metric, once the flame graph has needed them.
    own_costs: Option<Column>,
    /// Why the last action did less than was asked.
    remarks: Vec<String>,
}

impl Explorer {
    /// With the hot path open.
    pub fn new(profile: Rc<Profile>) -> Self {
        let mut explorer = Self::closed(profile);
        let path = explorer.hot_path_from(RowId::ROOT);
        for row in path.into_iter().take(LEVELS_OPEN_AT_FIRST) {
            explorer.table().set_open(row, true);
        }
        explorer
    }

    fn closed(profile: Rc<Profile>) -> Self {
        Self {
            settings: first_settings(&profile),
            profile,
            outlines: BTreeMap::new(),
            selection: (Shape::TopDown, RowId::ROOT),
            matches: None,
            own_costs: None,
            remarks: Vec::new(),
        }
    }

    fn outline(&mut self, shape: Shape) -> &mut Outline {
        self.outlines.entry(shape).or_insert_with(|| Outline::new(Rows::new(&self.profile, shape)))
    }

    fn table_shape(&self) -> Shape {
        self.settings.view.into()
    }

    fn table(&mut self) -> &mut Outline {
        self.outline(self.table_shape())
    }

    /// Calls `visit` with the table's outline and the order of its rows.
    fn with_table<T>(&mut self, visit: impl FnOnce(&mut Outline, &Order<'_>) -> T) -> T {
        let profile = self.profile.clone();
        let sort = &self.settings.sort;
        let key = sort.side.zip(profile.metric(&self.settings.metric)).map(|(side, metric)| {
            Box::new(move |rows: &Rows, row| {
                let tie_break =
                    if side == Side::Exclusive { Side::Inclusive } else { Side::Exclusive };
                [side, tie_break].map(|side| cost(metric, rows, row, side))
            }) as Box<_>
        });
        let order = Order { key, ascending: sort.ascending };
        visit(self.table(), &order)
    }

    /// The metric that sorts, leads the hot path and gives the flame graph its widths.
    fn metric(&self) -> Option<&Metric> {
        self.profile.metric(&self.settings.metric)
    }

    fn hot_path_from(&mut self, start: RowId) -> Vec<RowId> {
        let profile = self.profile.clone();
        let metric = profile.metric(&self.settings.metric);
        hot_path(&mut self.table().rows, start, |rows, row| {
            metric.map_or(0.0, |metric| cost(metric, rows, row, Side::Inclusive))
        })
    }

    /// The costliest context of a row.
    fn representative(&mut self, shape: Shape, row: RowId) -> NodeId {
        let profile = self.profile.clone();
        let metric = profile.metric(&self.settings.metric);
        let inclusive = |node| metric.map_or(0.0, |metric| metric.inclusive.get(node));
        let members = self.outline(shape).rows.members(row);
        let costliest =
            members.iter().rev().max_by(|&&a, &&b| inclusive(a).total_cmp(&inclusive(b)));
        costliest.copied().unwrap_or(NodeId::ROOT)
    }

    fn selected_row(&mut self, shape: Shape) -> RowId {
        let (selected_shape, row) = self.selection;
        if selected_shape == shape {
            return row;
        }
        let node = self.representative(selected_shape, row);
        self.outline(shape).rows.locate(node)
    }

    fn matches(&mut self) -> Option<&Matches> {
        if self.matches.is_none() {
            let query = Query::new(&self.settings.search)?;
            let found =
                Matches::find(&self.profile.tree, &query, self.table_shape(), self.metric());
            self.matches = Some(found);
        }
        self.matches.as_ref()
    }
}

fn cost(metric: &Metric, rows: &Rows, row: RowId, side: Side) -> f64 {
    metric.over(rows.tree(), &rows.members(row), side)
}

fn first_settings(profile: &Profile) -> Settings {
    let mut metrics: Vec<_> = profile.metrics.iter().collect();
    metrics.sort_by_cached_key(|metric| (!metric.has_values(), !metric.shown));
    let worth_showing = metrics.iter().take_while(|metric| metric.shown && metric.has_values());
    metrics.truncate(worth_showing.count().clamp(1, METRICS_SHOWN_AT_FIRST));
    Settings {
        metric: metrics.first().map(|metric| metric.name.clone()).unwrap_or_default(),
        columns: metrics.iter().flat_map(|metric| both_columns(&metric.name)).collect(),
        ..Settings::default()
    }
}

fn both_columns(metric: &str) -> [ColumnSetting; 2] {
    [Side::Inclusive, Side::Exclusive].map(|side| ColumnSetting {
        key: ColumnKey { metric: metric.to_owned(), side },
        width: None,
    })
}
