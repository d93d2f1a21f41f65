//! What the shell draws around and in the table. Nothing here is larger than a screenful.

use serde::Serialize;

use super::comparison::Change;
use super::panes::matches::search::Found;
use super::panes::table::headings::Heading;
use super::state::{ColumnSetting, Pane};
use super::steps::StepSummary;
use super::{Explorer, cost};
use crate::explorer::panes::code::settings::CodeSettings;
use crate::explorer::panes::trace::settings::TraceSettings;
use crate::language::syntax::Fault;
use crate::profile::{Kind, Mark, Scope, Scopes, Side, base_name};
use crate::query::Cell;
use crate::query::FlameSettings;
use crate::query::GraphSettings;
use crate::query::Sort;
use crate::query::View;
use crate::views::{RowId, Rows, Shape, is_marked};

/// A deep zoom shows the root and this many of the nearest rows.
const MOST_CRUMBS: usize = 40;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Screen {
    view: View,
    metric: String,
    sort: Sort,
    columns: Vec<ColumnSetting>,
    /// One for each column.
    headings: Vec<Heading>,
    name_width: Option<u32>,
    line_count: u32,
    selected_line: Option<u32>,
    selection: Details,
    /// From the root to the zoomed row.
    crumbs: Vec<Crumb>,
    flattened: u32,
    can_flatten: bool,
    search: String,
    is_pattern: bool,
    /// What was typed instead of `search`, and what is wrong with it.
    search_fault: Option<(String, Fault)>,
    matches: Option<MatchSummary>,
    steps: Vec<StepSummary>,
    pane: Pane,
    graph: GraphSettings,
    trace: TraceSettings,
    flame: FlameSettings,
    flame_shape: Shape,
    /// While this stays the same, so does the flame graph.
    flame_key: String,
    sources_pane: bool,
    code: CodeSettings,
    unmatched: Option<String>,
    /// What is wrong with the values of the sources.
    source_notices: Vec<String>,
    remarks: Vec<String>,
    /// The sentence of the finding that this view shows.
    finding: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct Crumb {
    row: RowId,
    name: String,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct MatchSummary {
    count: usize,
    position: Option<usize>,
    cost: Cell,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Line {
    row: RowId,
    depth: u32,
    kind: Kind,
    name: String,
    /// `file.c:12`, or else the module.
    place: String,
    call_line: Option<u32>,
    /// Absent for a row without children.
    open: Option<bool>,
    incomplete: bool,
    apart: bool,
    matched: bool,
    change: Option<Change>,
    /// The cost over the sources, in heights from 0 to 1.
    sketch: Vec<f32>,
    /// In the inlining view: without and with the inlined code.
    node_counts: Option<[u32; 2]>,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Details {
    kind: Kind,
    name: String,
    /// The whole path, with the line.
    definition: Option<String>,
    call_site: Option<String>,
    module: Option<String>,
    context_count: usize,
    incomplete: bool,
    apart: bool,
    allocator: Option<String>,
    address: Option<String>,
    /// In the current metric.
    inclusive: Option<Cell>,
    exclusive: Option<Cell>,
    /// In the column that colours the flame graph: its title and its value.
    coloured: Option<(String, String)>,
}

impl Explorer {
    pub fn screen(&mut self) -> Screen {
        let (shape, settings) = (self.table_shape(), self.settings.clone());
        let selected = self.selected_row(shape);
        let last_visible = self.selected_path().pop();
        let (position, registry) = (self.match_position(), self.registry.clone());
        let matches = self.matches().map(|matches| (matches.nodes.len(), matches.cost));
        let guide =
            registry.get(&settings.metric).and_then(|leading| registry.cost_behind(leading));
        if self.unmatched.is_none() {
            self.unmatched = self.unmatched();
        }
        Screen {
            headings: self.headings(&mut settings.columns.iter().map(|column| &column.key)),
            code: settings.code,
            pane: settings.pane,
            graph: settings.graph,
            trace: settings.trace.clone(),
            steps: self.steps(),
            is_pattern: matches!(self.found(), Some(Found::Pattern(_))),
            search_fault: self.search_fault.clone(),
            sources_pane: settings.sources_pane,
            unmatched: self.unmatched.clone(),
            source_notices: self
                .measuring
                .failure
                .iter()
                .chain(&self.measuring.shortfall)
                .cloned()
                .collect(),
            line_count: self.with_table(|table, order| table.line_count(order)),
            selected_line: last_visible.filter(|&(row, _)| row == selected).map(|(_, line)| line),
            selection: self.describe(shape, selected),
            crumbs: self.crumbs(),
            flattened: self.table().flattened(),
            can_flatten: self.can_flatten(),
            matches: matches.map(|(count, cost)| MatchSummary {
                count,
                position,
                cost: guide.map_or(Cell::plain(cost, None, ""), |guide| Cell::new(guide, cost)),
            }),
            flame_shape: self.flame_shape(),
            flame_key: self.flame_key(),
            remarks: self.remarks.clone(),
            view: settings.view,
            metric: settings.metric,
            sort: settings.sort,
            columns: settings.columns,
            name_width: settings.name_width,
            search: settings.search,
            flame: settings.flame,
            finding: settings.finding,
        }
    }

    fn crumbs(&mut self) -> Vec<Crumb> {
        let table = self.table();
        let rows = &table.rows;
        let mut path: Vec<_> = rows.ancestry(table.zoom()).take(MOST_CRUMBS).collect();
        path.extend((path.last() != Some(&RowId::ROOT)).then_some(RowId::ROOT));
        path.into_iter().rev().map(|row| Crumb { row, name: name_of(rows, row) }).collect()
    }

    pub fn lines(&mut self, first: u32, count: usize) -> Vec<Line> {
        self.found();
        let window = self.with_table(|table, order| table.window(first, count, order));
        self.measuring.window =
            Some((self.table_shape(), window.iter().map(|&(row, _)| row).collect()));
        let table = &self.outlines[&self.table_shape()];
        let (rows, scopes) = (&table.rows, self.profile.tree.scopes());
        let evaluators = self
            .settings
            .columns
            .iter()
            .filter_map(|column| self.evaluator(rows.shape(), &column.key));
        let (evaluators, pair) = (Vec::from_iter(evaluators), self.pair());
        let measured =
            self.plotted_subject().and_then(|s| self.measuring.table(s.shape, &s.calculation));
        let line = |(row, depth)| {
            let label = rows.label(row);
            Line {
                row,
                depth,
                kind: label.scope.kind,
                name: name_of(rows, row),
                place: short_place(scopes, label.scope),
                call_line: label
                    .call_site
                    .map(|site| scopes.get(site).line)
                    .filter(|&line| line > 0),
                open: rows.has_children(row).then(|| table.is_open(row)),
                incomplete: has_mark(rows, row, Mark::Incomplete),
                apart: has_mark(rows, row, Mark::Apart),
                matched: self.is_match().is_some_and(|is_match| is_marked(rows, row, is_match)),
                node_counts: self.node_counts(row),
                change: pair.and_then(|pair| pair.change(rows, row)),
                sketch: measured
                    .and_then(|table| table.sketches.get(&row))
                    .cloned()
                    .unwrap_or_default(),
                cells: evaluators.iter().map(|evaluator| evaluator.cell(rows, row)).collect(),
            }
        };
        window.into_iter().map(line).collect()
    }

    pub fn details(&mut self, shape: Shape, row: RowId) -> Option<Details> {
        self.exists(shape, row).then(|| self.describe(shape, row))
    }

    fn describe(&mut self, shape: Shape, row: RowId) -> Details {
        let node = self.representative(shape, row);
        let own_cost = (shape == Shape::Origins).then(|| self.own_cost_of(row));
        let (rows, tree) = (&self.outlines[&shape].rows, &self.profile.tree);
        let (label, scopes) = (rows.label(row), tree.scopes());
        let access = self.profile.access(node);
        let cell = |side, known: Option<f64>| {
            let metric = self.cost_metric()?;
            Some(Cell::new(
                self.cost_quantity()?,
                known.unwrap_or_else(|| cost(metric, rows, row, side)),
            ))
        };
        Details {
            kind: label.scope.kind,
            name: scopes.label(label.scope),
            definition: full_place(scopes, label.scope).filter(|_| label.scope.kind != Kind::File),
            call_site: label.call_site.and_then(|site| full_place(scopes, scopes.get(site))),
            module: Some(scopes.name(label.scope.module).to_owned())
                .filter(|name| !name.is_empty()),
            context_count: rows.members(row).len(),
            incomplete: has_mark(rows, row, Mark::Incomplete),
            apart: has_mark(rows, row, Mark::Apart),
            allocator: access.and_then(|a| a.allocator).map(|node| scopes.label(tree.scope(node))),
            address: access.and_then(|a| a.address).map(|address| format!("{address:#x}")),
            inclusive: cell(Side::Inclusive, None),
            exclusive: cell(Side::Exclusive, own_cost),
            coloured: self.settings.flame.colour_by.as_ref().and_then(|key| {
                let title = if key.measure.is_sum() { &key.metric } else { key.measure.title() };
                Some((
                    title.to_owned(),
                    self.evaluator(shape, &self.as_drawn(key))?.cell(rows, row).text,
                ))
            }),
        }
    }
}

/// Files and modules go without their folders, which the details have.
pub fn name_of(rows: &Rows, row: RowId) -> String {
    let scope = rows.label(row).scope;
    let name = rows.tree().scopes().caption(scope);
    if matches!(scope.kind, Kind::File | Kind::Module) { base_name(&name).to_owned() } else { name }
}

/// Only a top-down row is one node. A set of contexts is not incomplete because one of them is.
pub fn has_mark(rows: &Rows, row: RowId, mark: Mark) -> bool {
    rows.shape() == Shape::TopDown && rows.tree().has(rows.members(row)[0], mark)
}

pub fn short_place(scopes: &Scopes, scope: Scope) -> String {
    match scope.kind {
        Kind::Function | Kind::Inlined | Kind::Scope if scope.line > 0 => scopes.location(scope),
        Kind::Function => {
            let module = base_name(scopes.name(scope.module));
            // HPCToolkit often has the module in the name already.
            let is_told = scopes.name(scope.name).contains(module) || module.starts_with('<');
            if is_told { String::new() } else { module.to_owned() }
        }
        _ => String::new(),
    }
}

fn full_place(scopes: &Scopes, scope: Scope) -> Option<String> {
    match (scopes.name(scope.file), scope.line) {
        ("", _) => None,
        (file, 0) => Some(file.to_owned()),
        (file, line) => Some(format!("{file}:{line}")),
    }
}
