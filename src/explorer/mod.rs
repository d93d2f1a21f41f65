//! What the user is looking at, and the caches that answer it.

mod action;
mod cell;
mod clipboard;
mod comparison;
mod defaults;
mod gauge;
mod headings;
mod measuring;
mod overview;
mod picture;
mod places;
mod plot;
mod report;
mod restoring;
mod screen;
mod state;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use measuring::Work;
pub use report::{ReportFormat, ReportOptions};
pub use state::{View, ViewState};

use crate::analysis::Combination;
use crate::profile::{Column, Metric, NodeId, Profile, Side};
use crate::views::{Matches, Order, Outline, Query, RowId, Rows, Shape, hot_path};
use gauge::{Gauge, Measure};
use measuring::Measuring;
use state::{ColumnKey, Settings};

/// The first view opens the hot path this far.
const LEVELS_OPEN_AT_FIRST: usize = 40;

pub struct Explorer {
    combination: Rc<Combination>,
    /// The combination's.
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
    /// For the current metric: how much cost only one of two runs has.
    unmatched: Option<String>,
    measuring: Measuring,
    /// A report needs no plots and sketches.
    is_reporting: bool,
    /// Why the last action did less than was asked.
    remarks: Vec<String>,
}

impl Explorer {
    /// With the hot path open.
    pub fn new(combination: Rc<Combination>) -> Self {
        let mut explorer = Self::closed(combination);
        explorer.open_hot_path();
        explorer
    }

    fn open_hot_path(&mut self) {
        for row in self.hot_path_from(RowId::ROOT).into_iter().take(LEVELS_OPEN_AT_FIRST) {
            self.table().set_open(row, true);
        }
    }

    fn closed(combination: Rc<Combination>) -> Self {
        Self {
            settings: defaults::first_settings(&combination),
            profile: combination.profile.clone(),
            combination,
            outlines: BTreeMap::new(),
            selection: (Shape::TopDown, RowId::ROOT),
            matches: None,
            own_costs: None,
            unmatched: None,
            measuring: Measuring::default(),
            is_reporting: false,
            remarks: Vec::new(),
        }
    }

    pub fn combination(&self) -> Rc<Combination> {
        self.combination.clone()
    }

    pub fn progress(&self) -> f64 {
        self.measuring.done.get()
    }

    fn gauge(&self, shape: Shape, key: &ColumnKey) -> Option<Gauge<'_>> {
        Gauge::new(&self.combination, &self.measuring, shape, key)
    }

    /// `None` while the table is sorted by name.
    fn sort_key(&self) -> Option<ColumnKey> {
        let Settings { metric, sort, .. } = &self.settings;
        Some(ColumnKey { metric: metric.clone(), side: sort.side?, measure: sort.measure })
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
        let shape = self.table_shape();
        self.table();
        let gauges = self.sort_key().and_then(|key| {
            let other_side =
                if key.side == Side::Exclusive { Side::Inclusive } else { Side::Exclusive };
            let side = if key.measure.is_sum() { other_side } else { key.side };
            let tie_break = ColumnKey { side, measure: Measure::Sum, ..key.clone() };
            let gauge = |key| Gauge::new(&self.combination, &self.measuring, shape, key);
            Some([
                gauge(&key).filter(Gauge::is_complete).or_else(|| gauge(&tie_break))?,
                gauge(&tie_break)?,
            ])
        });
        let key = gauges.map(|gauges| {
            Box::new(move |rows: &Rows, row| {
                gauges.each_ref().map(|gauge| gauge.value(rows, row).unwrap_or(f64::NAN))
            }) as Box<_>
        });
        let order = Order { key, ascending: self.settings.sort.ascending };
        visit(self.outlines.get_mut(&shape).expect("the table was made above"), &order)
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
