//! What the shell draws around the table and the panes. Nothing here is larger than a screenful.

use serde::Serialize;

use super::agreement::{Difference, differences};
use super::details::Details;
use super::panes::Panes;
use super::panes::code::settings::CodeSettings;
use super::panes::flame::flame_key;
use super::panes::matches::MatchSummary;
use super::panes::notes::{NoteSummary, summaries};
use super::panes::table::headings::{Heading, headings};
use super::panes::table::navigation::can_flatten;
use super::panes::trace::settings::TraceSettings;
use super::state::{ColumnSetting, Pane, PlotKind};
use super::view_model::ViewModel;
use crate::language::syntax::Fault;
use crate::profile::shortened;
use crate::query::{
    FlameSettings, GraphSettings, Row, Sort, StepSummary, StudySettings, View, step_summaries,
};
use crate::views::{Outline, RowId, Shape};

/// A deep zoom shows the root and this many of the nearest rows.
const MOST_CRUMBS: usize = 40;
const LONGEST_CRUMB: usize = 36;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Screen {
    /// Changes with the tree. An id of a row or a node holds only within its generation.
    generation: u32,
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
    /// The search, if it has a fault, and what that is. It then matches nothing.
    search_fault: Option<(String, Fault)>,
    matches: Option<MatchSummary>,
    steps: Vec<StepSummary>,
    pane: Pane,
    graph: GraphSettings,
    trace: TraceSettings,
    study: StudySettings,
    /// A sentence, while the costs are those of a run that nobody made.
    prediction: Option<String>,
    flame: FlameSettings,
    flame_shape: Shape,
    /// While this stays the same, so does the flame graph.
    flame_key: String,
    sources_pane: bool,
    /// Whether the leading metric has several ranks or threads to plot.
    has_plot: bool,
    plot_kind: PlotKind,
    hides_findings: bool,
    hides_zero_rows: bool,
    /// Whether some contexts have nothing to show in the columns.
    has_zero_rows: bool,
    differences: Vec<Difference>,
    code: CodeSettings,
    notes: Vec<NoteSummary>,
    notes_pane: bool,
    unmatched: Option<String>,
    /// What is wrong with the values of the sources.
    pub source_notices: Vec<String>,
    pub remarks: Vec<String>,
    /// The sentence of the finding that this view shows.
    finding: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct Crumb {
    row: RowId,
    name: String,
    /// The name, shortened to fit a crumb.
    label: String,
}

impl Screen {
    pub fn new(view: &mut ViewModel, panes: &mut Panes, source_notices: Vec<String>) -> Self {
        let (selected, settings) = (view.selected_table_row(), view.settings.clone());
        let (last_visible, search) = (view.selected_path().pop(), view.search_result());
        Self {
            generation: view.query.generation(),
            headings: headings(&view.query, view.columns()),
            line_count: view.sorted(|table, order| table.line_count(order)),
            selected_line: last_visible.filter(|&(row, _)| row == selected).map(|(_, line)| line),
            selection: Details::new(view, view.table_shape(), selected, None),
            crumbs: crumbs(view.table()),
            flattened: view.table().flattened(),
            can_flatten: can_flatten(view),
            is_pattern: search
                .as_ref()
                .map_or(true, |own| own.iter().any(|own| own.pattern().is_some())),
            search_fault: search.err().map(|fault| (settings.search.clone(), fault)),
            differences: differences(view, &mut panes.flame),
            hides_zero_rows: settings.hides_zero_rows,
            has_zero_rows: view.with_values().is_some(),
            plot_kind: settings.plot_kind,
            hides_findings: settings.hides_findings,
            matches: panes.matches.summary(view),
            steps: step_summaries(view.leading()),
            flame_shape: settings.flame.shape(),
            flame_key: flame_key(view),
            unmatched: panes.table.unmatched_cost(view),
            notes: summaries(view),
            notes_pane: settings.notes_pane,
            source_notices,
            remarks: view.remarks.clone(),
            view: settings.view,
            metric: settings.metric,
            sort: settings.sort,
            columns: settings.columns,
            name_width: settings.name_width,
            search: settings.search,
            pane: settings.pane,
            graph: settings.graph,
            trace: settings.trace,
            study: settings.study,
            prediction: view.leading().prediction_notice(),
            flame: settings.flame,
            has_plot: view.plot_query().is_some(),
            sources_pane: settings.sources_pane,
            code: settings.code,
            finding: settings.finding,
        }
    }
}

fn crumbs(table: &Outline) -> Vec<Crumb> {
    let rows = table.rows.get();
    let mut path: Vec<_> = rows.ancestry(table.zoom()).take(MOST_CRUMBS).collect();
    path.extend((path.last() != Some(&RowId::ROOT)).then_some(RowId::ROOT));
    let crumb = |row| {
        let name = Row::new(&rows, row).name();
        Crumb { row, label: shortened(&name, LONGEST_CRUMB), name }
    };
    path.into_iter().rev().map(crumb).collect()
}
