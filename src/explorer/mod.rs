//! What the user is looking at, and the caches that answer it.

mod action;
mod clipboard;
mod comparison;
mod defaults;
mod evaluator;
mod export;
mod finding_view;
mod measuring;
mod overview;
mod panes;
mod paths;
mod report;
mod restoring;
mod screen;
mod state;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::query::View;
pub use export::ExportFormat;
pub use measuring::Work;
pub use report::{ReportFormat, ReportOptions};
pub use state::ViewState;
pub use steps::Target;

use crate::analysis::{Definition, LOSS, MergedProfile, MetricDefinition, MetricRegistry};
use crate::language::syntax::Fault;
use crate::profile::{Column, Metric, NodeId, Profile, Side};
use crate::query::ColumnKey;
use crate::query::Measure;
use crate::views::{Graph, Matches, Order, Outline, RowId, Rows, Shape, hot_path};
use evaluator::ColumnEvaluator;
use measuring::Measuring;
use state::Settings;

/// The first view opens the hot path this far.
const LEVELS_OPEN_AT_FIRST: usize = 40;

pub struct Explorer {
    merged: Arc<MergedProfile>,
    /// The combination's.
    profile: Arc<Profile>,
    /// For the formulas in the settings.
    registry: Arc<MetricRegistry>,
    settings: Settings,
    /// Each is made when it is first looked at.
    outlines: BTreeMap<Shape, Outline>,
    /// There is one selection. In another shape, the row that stands for it is selected.
    selection: (Shape, RowId),
    /// For the current search and metric, once it is known. An empty search finds `None`.
    found: Option<Option<panes::matches::search::Found>>,
    /// What was typed last, if it is no pattern.
    search_fault: Option<(String, Fault)>,
    /// For the current metric.
    graph: Option<Arc<Graph>>,
    /// For the current search, view and metric.
    matches: Option<Matches>,
    /// For the current metric, once the flame graph has needed them.
    own_costs: Option<Column>,
    /// For the current metric: how much cost only one of two runs has.
    unmatched: Option<String>,
    /// What the rows of [`Shape::Lines`] are of.
    listed: Option<panes::code::listing::Listed>,
    measuring: Measuring,
    timeline: panes::trace::Timeline,
    /// A report needs no plots and sketches.
    is_reporting: bool,
    /// Whether it has the columns that are shown, instead of every metric.
    pub reports_table: bool,
    /// Why the last action did less than was asked.
    remarks: Vec<String>,
}

impl Explorer {
    /// With the hot path open.
    pub fn new(merged: Arc<MergedProfile>) -> Self {
        let mut explorer = Self::closed(merged, &[]);
        explorer.open_hot_path();
        explorer
    }

    fn open_hot_path(&mut self) {
        for row in self.hot_path_from(RowId::ROOT).into_iter().take(LEVELS_OPEN_AT_FIRST) {
            self.table().set_open(row, true);
        }
    }

    fn closed(merged: Arc<MergedProfile>, formulas: &[Definition]) -> Self {
        let registry = Arc::new(MetricRegistry::new(merged.clone(), formulas));
        Self {
            settings: defaults::first_settings(&merged, &registry),
            registry,
            listed: None,
            profile: merged.profile.clone(),
            merged,
            outlines: BTreeMap::new(),
            selection: (Shape::TopDown, RowId::ROOT),
            matches: None,
            found: None,
            search_fault: None,
            graph: None,
            reports_table: false,
            own_costs: None,
            unmatched: None,
            measuring: Measuring::default(),
            timeline: Default::default(),
            is_reporting: false,
            remarks: Vec::new(),
        }
    }

    /// For when this takes the place of `earlier`: the trace needn't be read again.
    pub fn inherit(&mut self, earlier: Self) {
        self.timeline.samplers = earlier.timeline.samplers;
    }

    pub fn merged(&self) -> Arc<MergedProfile> {
        self.merged.clone()
    }

    /// The input whose metric leads.
    pub fn leading_input(&self) -> &Arc<Profile> {
        &self.merged.runs[self.leading().map_or(0, |leading| leading.run)].parts[0].profile
    }

    pub fn metric_name(&self) -> &str {
        &self.settings.metric
    }

    /// Those that have a column.
    pub fn shown_metrics(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.settings.columns.iter().map(|column| &*column.key.metric).collect();
        names.dedup();
        names
    }

    pub fn bare_metric_name(&self) -> &str {
        self.leading().map_or("", MetricDefinition::bare_name)
    }

    /// For other work that reads sources, to show its progress in.
    pub fn done(&self) -> Rc<std::cell::Cell<f64>> {
        self.measuring.done.clone()
    }

    pub fn progress(&self) -> f64 {
        self.measuring.done.get()
    }

    fn evaluator(&self, shape: Shape, key: &ColumnKey) -> Option<ColumnEvaluator<'_>> {
        ColumnEvaluator::new(&self.registry, &self.measuring, shape, key)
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
        let cost_key = self.cost_quantity().map(|cost| ColumnKey {
            metric: cost.name.clone(),
            side: Side::Inclusive,
            measure: Measure::Sum,
        });
        let key = self.sort_key().map(|key| {
            let other_side =
                if key.side == Side::Exclusive { Side::Inclusive } else { Side::Exclusive };
            let side = if key.measure.is_sum() { other_side } else { key.side };
            let tie_break = ColumnKey { side, measure: Measure::Sum, ..key.clone() };
            let keys = [key, tie_break].into_iter().chain(cost_key);
            let evaluators = keys.filter_map(|key| {
                ColumnEvaluator::new(&self.registry, &self.measuring, shape, &key)
            });
            let evaluators: Vec<_> = evaluators.filter(ColumnEvaluator::is_complete).collect();
            Box::new(move |rows: &Rows, siblings: &[RowId]| {
                [0, 1].map(|index| {
                    evaluators
                        .get(index)
                        .map(|evaluator| evaluator.values(rows, siblings))
                        .unwrap_or_default()
                })
            }) as Box<_>
        });
        let order = Order { key, ascending: self.settings.sort.ascending };
        visit(self.outlines.get_mut(&shape).expect("the table was made above"), &order)
    }

    /// What sorts the table.
    fn leading(&self) -> Option<&MetricDefinition> {
        self.registry.get(&self.settings.metric)
    }

    /// What gives the flame graph its widths: the leading quantity, or the cost behind it if that is
    /// a ratio or a scaling loss.
    fn cost_quantity(&self) -> Option<&MetricDefinition> {
        let behind = self.registry.cost_behind(self.leading()?)?;
        self.merged
            .scaled
            .as_ref()
            .filter(|_| behind.name == LOSS)
            .map_or(Some(behind), |name| self.registry.get(name))
    }

    fn cost_metric(&self) -> Option<&Metric> {
        Some(self.registry.columns(self.cost_quantity()?))
    }

    fn hot_path_from(&mut self, start: RowId) -> Vec<RowId> {
        let registry = self.registry.clone();
        let metric = guide(&registry, &self.settings.metric);
        hot_path(&mut self.table().rows, start, |rows, row| {
            metric.map_or(0.0, |metric| cost(metric, rows, row, Side::Inclusive))
        })
    }

    /// The costliest context of a row.
    fn representative(&mut self, shape: Shape, row: RowId) -> NodeId {
        let registry = self.registry.clone();
        let metric = guide(&registry, &self.settings.metric);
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

    /// For when the leading metric, or a formula, has changed.
    fn forget_costs(&mut self) {
        (self.found, self.matches, self.own_costs, self.unmatched, self.graph) =
            (None, None, None, None, None);
    }
}

/// What leads the hot path and ranks matches while `leading` sorts. Unlike a width, it can be a scaling loss.
fn guide<'a>(registry: &'a MetricRegistry, leading: &str) -> Option<&'a Metric> {
    Some(registry.columns(registry.cost_behind(registry.get(leading)?)?))
}

fn cost(metric: &Metric, rows: &Rows, row: RowId, side: Side) -> f64 {
    metric.over(rows.tree(), &rows.members_on(row, side), side)
}
