//! The state that all panes share: the query, the settings, the open rows and the selection.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::defaults::first_settings;
use super::state::{ColumnSetting, Pane, Settings};
use crate::analysis::Origin;
use crate::language::syntax::Fault;
use crate::profile::{NodeId, Side, Sorting};
use crate::query::{
    ColumnEvaluator, ColumnKey, LeadingMetric, Memo, PlotQuery, Query, ReadFailures, Search, Table,
    View, with_values,
};
use crate::views::{HotPath, Order, Outline, RowId, Shape, SharedRows};

/// The first view opens the hot path this far.
const LEVELS_OPEN_AT_FIRST: usize = 40;

/// The query's revision and the name of the leading metric: all that costs and matches depend on.
pub type CostKey = (u32, String);

/// The query's revision, whether the table is bottom-up, and its columns.
type ColumnsKey = (u32, bool, Vec<ColumnKey>);

type SearchResult = Result<Option<Rc<Search>>, Fault>;

pub struct ViewModel {
    /// Its formulas are those of the settings.
    pub query: Query,
    pub settings: Settings,
    /// Each is made when it is first looked at.
    pub tables: BTreeMap<Shape, Table>,
    /// There is one selection. In another shape, the row that stands for it is selected.
    pub selection: (Shape, RowId),
    /// Why the last action did less than was asked.
    pub remarks: Vec<String>,
    /// Reads that failed since the last action. The next action tries them again.
    pub failures: ReadFailures,
    search: Memo<(CostKey, String), SearchResult>,
    with_values: Memo<ColumnsKey, Option<Rc<[bool]>>>,
}

impl ViewModel {
    /// The first view, with the hot path open.
    pub fn new(query: &Query) -> Self {
        let mut view = Self::closed(query.with_formulas(&[]));
        view.open_hot_path();
        view
    }

    /// The first view's settings, with the query's formulas, and only the root open.
    pub fn closed(query: Query) -> Self {
        Self {
            settings: Settings { formulas: query.formulas().to_vec(), ..first_settings(&query) },
            query,
            tables: BTreeMap::new(),
            selection: (Shape::TopDown, RowId::ROOT),
            remarks: Vec::new(),
            failures: ReadFailures::default(),
            search: Memo::default(),
            with_values: Memo::default(),
        }
    }

    pub fn leading(&self) -> LeadingMetric<'_> {
        LeadingMetric::new(&self.query, &self.settings.metric)
    }

    pub fn cost_key(&self) -> CostKey {
        (self.query.revision(), self.settings.metric.clone())
    }

    pub fn columns(&self) -> impl Iterator<Item = &ColumnKey> + Clone {
        self.settings.columns.iter().map(|column| &column.key)
    }

    pub fn evaluator(&self, rows: &SharedRows, key: &ColumnKey) -> Option<ColumnEvaluator<'_>> {
        Some(ColumnEvaluator::new(&self.query, rows, key)?.given(&self.failures))
    }

    /// The side that plots and sparklines show.
    pub fn plotted_side(&self) -> Side {
        self.settings.sort.side.unwrap_or(Side::Inclusive)
    }

    pub fn plot_query(&self) -> Option<PlotQuery<'_>> {
        PlotQuery::new(self.leading(), self.table_rows(), self.plotted_side())
    }

    pub fn table_shape(&self) -> Shape {
        self.settings.view.into()
    }

    pub fn table_rows(&self) -> SharedRows {
        self.query.rows(self.table_shape())
    }

    pub fn table_of(&mut self, shape: Shape) -> &mut Table {
        self.tables.entry(shape).or_insert_with(|| Table::new(&self.query, shape))
    }

    pub fn outline(&mut self, shape: Shape) -> &mut Outline {
        &mut self.table_of(shape).outline
    }

    pub fn table(&mut self) -> &mut Outline {
        self.outline(self.table_shape())
    }

    /// For each node, whether the columns have something to show at or below it. `None` if all do.
    pub fn with_values(&mut self) -> Option<Rc<[bool]>> {
        let (shape, columns) = (self.table_shape(), Vec::from_iter(self.columns().cloned()));
        let key = (self.query.revision(), shape == Shape::BottomUp, columns.clone());
        self.with_values.get(key, || with_values(&self.query, shape, &columns)).clone()
    }

    /// The table's outline, without the rows that are hidden.
    pub fn shown_table(&mut self) -> &mut Outline {
        let with_values = self.with_values().filter(|_| self.settings.hides_zero_rows);
        let selected = self.selected_table_row();
        self.table().show_only(with_values, selected);
        self.table()
    }

    /// Calls `visit` with the table's outline and the order of its rows.
    pub fn sorted<T>(&mut self, visit: impl FnOnce(&mut Outline, &Order<'_>) -> T) -> T {
        self.shown_table();
        let (query, metric, sort) =
            (self.query.clone(), self.settings.metric.clone(), self.settings.sort);
        self.table_of(self.table_shape()).sorted(&query, &metric, sort, visit)
    }

    /// Whether a preview, which has only the costliest contexts, shows this view as the whole profile
    /// would. Rows that add up several contexts would lack the small ones, and so would a search.
    pub fn suits_preview(&mut self) -> bool {
        let Settings { view, pane, flame, search, .. } = &self.settings;
        let is_plain =
            (*view, *pane) == (View::TopDown, Pane::Flame) && !flame.inverted && search.is_empty();
        is_plain && self.remarks.is_empty() && self.table().zoom() == RowId::ROOT
    }

    pub fn has_row(&self, shape: Shape, row: RowId) -> bool {
        shape != Shape::Lines && row.index() < self.query.rows(shape).get().len()
    }

    /// It may make rows, so call it before borrowing any.
    pub fn selected_row(&self, shape: Shape) -> RowId {
        if self.selection.0 == shape {
            return self.selection.1;
        }
        let node = self.selected_context();
        self.query.rows(shape).get_mut().locate(node)
    }

    pub fn selected_table_row(&self) -> RowId {
        self.selected_row(self.table_shape())
    }

    /// The costliest context of the selected row.
    pub fn selected_context(&self) -> NodeId {
        let (shape, row) = self.selection;
        self.leading().costliest_context(&self.query.rows(shape).get(), row)
    }

    /// The selected row of the table and its visible ancestors, with their lines.
    pub fn selected_path(&mut self) -> Vec<(RowId, u32)> {
        let row = self.selected_table_row();
        self.sorted(|table, order| table.visible_path(row, order))
    }

    pub fn select(&mut self, shape: Shape, row: RowId) {
        self.selection = (shape, row);
        let row = self.selected_table_row();
        self.table().reveal(row);
    }

    pub fn select_node(&mut self, node: NodeId) {
        let row = self.table_rows().get_mut().locate(node);
        self.select(self.table_shape(), row);
    }

    pub fn hot_path_from(&self, start: RowId) -> HotPath {
        self.leading().hot_path(&mut self.table_rows().get_mut(), start)
    }

    pub fn open_hot_path(&mut self) {
        for row in self.hot_path_from(RowId::ROOT).rows.into_iter().take(LEVELS_OPEN_AT_FIRST) {
            self.table().set_open(row, true);
        }
    }

    pub fn set_view(&mut self, view: View) {
        self.settings.view = view;
        let (row, table) = (self.selected_table_row(), self.table());
        if table.rows.get().is_within(row, table.zoom()) {
            table.reveal(row);
        }
    }

    /// A name that no metric has is ignored.
    pub fn set_metric(&mut self, name: String) {
        if self.query.registry().get(&name).is_some() {
            self.settings.metric = name;
        }
    }

    /// The user's formulas come first, where they are seen.
    pub fn show_columns(&mut self, keys: Vec<ColumnKey>, shown: bool) {
        let (columns, registry) = (&mut self.settings.columns, self.query.registry());
        columns.retain(|column| !keys.contains(&column.key));
        let position = |key: &ColumnKey| {
            let position = registry.position(&key.metric)?;
            Some((registry.all[position].origin != Origin::User, position))
        };
        let added = keys.into_iter().filter(|key| shown && position(key).is_some());
        columns.extend(added.map(|key| ColumnSetting { key, width: None }));
        columns.order_by_key(|column| {
            (position(&column.key), column.key.measure, column.key.side == Side::Exclusive)
        });
    }

    /// `None` if the settings have no search, or one with a fault.
    pub fn search(&mut self) -> Option<Rc<Search>> {
        self.search_result().ok()?
    }

    /// The search as a picture shows it, where the functions of a file or a module stand for that.
    pub fn pictured_search(&mut self) -> Option<Rc<Search>> {
        let search = self.search()?;
        Some(search.with_containers(&mut self.table_rows().get_mut()).map_or(search, Rc::new))
    }

    pub fn search_result(&mut self) -> SearchResult {
        let (query, Settings { metric, search, .. }) = (&self.query, &self.settings);
        let key = (self.cost_key(), search.clone());
        self.search.get(key, || Ok(Search::new(query, metric, search)?.map(Rc::new))).clone()
    }
}
