//! The lines of the selected row's source file, with their costs.

use serde::Serialize;

use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::panes::table::headings::{Heading, headings};
use crate::explorer::view_model::ViewModel;
use crate::profile::{Kind, NameId, NodeId, Scope};
use crate::query::{Cell, ColumnKey, Need, Row, View, Wanted};
use crate::storage::copy_path;
use crate::views::{RowId, Rows, Shape, SharedRows, costs_by_line};

const MOST_WITH_BOTH_SIDES: usize = 3;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    /// The file's path, as the profile spells it.
    path: String,
    /// Where a database would keep its copy, relative to its folder.
    copy_path: Option<String>,
    /// The line of the selected row, or 0.
    focus: u32,
    is_call_site: bool,
    has_definition: bool,
    has_call_site: bool,
    columns: Vec<ColumnKey>,
    headings: Vec<Heading>,
    /// For each column, the few letters that tell it from the others.
    titles: Vec<String>,
    /// The lines that have cost, ascending. Line 0 has what belongs to no known line.
    lines: Vec<ListedLine>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct ListedLine {
    number: u32,
    cells: Vec<Cell>,
    /// Each cell as a share of the file's highest value in its column.
    heat: Vec<f32>,
}

/// A file, and the frames at or below which its costs count. With `None`, all do.
type Subject = (NameId, Option<Vec<NodeId>>);

#[derive(Default)]
pub struct CodePane {
    /// What was listed last, with a row for each of its lines that has cost.
    listed: Option<(Subject, SharedRows)>,
    /// The path of the file that the user sees, which may have been listed for an earlier view.
    shown_path: Option<String>,
}

impl PaneState for CodePane {
    fn reset(&mut self) {
        self.listed = None;
    }

    fn needs(&self, view: &ViewModel) -> Vec<Need> {
        let Some((_, rows)) = self.listed.as_ref().filter(|_| view.settings.code.shown) else {
            return Vec::new();
        };
        let evaluators = columns(view).into_iter().filter_map(|key| view.evaluator(rows, &key));
        evaluators.flat_map(|evaluator| evaluator.needs(&Wanted::AllRows)).collect()
    }
}

impl CodePane {
    /// `None` for a row with no known file.
    pub fn listing(&mut self, view: &ViewModel) -> Option<Listing> {
        let (profile, settings) = (view.query.profile(), view.settings.code);
        let [definition, call_site] = locations(view);
        let is_call_site = call_site.is_some() && (settings.at_call_site || definition.is_none());
        let location = if is_call_site { call_site } else { definition }?;
        let subject = (location.file, (!settings.all_paths).then(|| frames(view, is_call_site)));
        self.listed.take_if(|listed| listed.0 != subject);
        let (_, rows) = self.listed.get_or_insert_with(|| {
            let costs = costs_by_line(profile, subject.0, subject.1.as_deref());
            (subject, SharedRows::new(Rows::of_lines(profile, location.file, &costs)))
        });
        let (path, columns) = (profile.tree.scopes().name(location.file), columns(view));
        let headings = headings(&view.query, columns.iter());
        self.shown_path = Some(path.to_owned());
        // Many formats know a function's statements, but not where it is defined.
        let first_line = || {
            let tree = &profile.tree;
            let body =
                frames(view, is_call_site).into_iter().flat_map(|frame| tree.children(frame));
            let places = body.filter_map(|node| match tree.kind(node).is_lexical() {
                true => Some(tree.scope(node)),
                false => tree.call_site(node).map(|site| tree.scopes().get(site)),
            });
            let own = places.filter(|place| place.file == location.file && place.line > 0);
            own.map(|place| place.line).min().filter(|_| location.kind.is_function())
        };
        Some(Listing {
            path: path.to_owned(),
            copy_path: copy_path(path),
            focus: Some(location.line).filter(|&line| line > 0).or_else(first_line).unwrap_or(0),
            is_call_site,
            has_definition: definition.is_some(),
            has_call_site: call_site.is_some(),
            titles: headings.iter().map(|heading| heading.brief().to_owned()).collect(),
            headings,
            lines: lines(view, rows, &columns),
            columns,
        })
    }

    /// Selects the costliest statement or call on a line of the file that the user sees.
    pub fn select_line(&mut self, view: &mut ViewModel, number: u32) {
        let Some(node) = self.costliest_on_line(view, number) else { return };
        let tree = view.query.tree();
        let is_statement = tree.kind(node) == Kind::Line;
        if !is_statement {
            // The pane stays on this line, instead of jumping into the function that it calls.
            let site = tree.call_site(node).map(|site| tree.scopes().get(site));
            view.settings.code.at_call_site = site.is_some_and(|site| site.line == number);
        }
        if !is_statement || view.settings.view != View::Flat {
            view.set_view(View::TopDown);
        }
        view.select_node(node);
    }

    fn costliest_on_line(&mut self, view: &ViewModel, number: u32) -> Option<NodeId> {
        let shown_path = self.shown_path.clone()?;
        // The click may have come while a transform was under way.
        if self.listed.is_none() && self.listing(view)?.path != shown_path {
            return None;
        }
        let rows = self.listed.as_ref()?.1.get();
        let row =
            (1..rows.len() as u32).map(RowId).find(|&row| rows.label(row).scope.line == number)?;
        Some(view.leading().costliest_context(&rows, row))
    }
}

/// The selected row's definition and its call site, where their files are known.
fn locations(view: &ViewModel) -> [Option<Scope>; 2] {
    let (row, rows, scopes) =
        (view.selected_table_row(), view.table_rows(), view.query.tree().scopes());
    let rows = rows.get();
    let Row { scope, call_site, .. } = Row::new(&rows, row);
    let is_known = |scope: &Scope| {
        scope.file != NameId::NONE && !scopes.name(scope.file).starts_with(['<', '~'])
    };
    [Some(scope), call_site].map(|scope| scope.filter(is_known))
}

/// The frames whose code is listed, ascending.
fn frames(view: &ViewModel, is_call_site: bool) -> Vec<NodeId> {
    let (row, rows, tree) = (view.selected_table_row(), view.table_rows(), view.query.tree());
    // A bottom-up row is the caller already.
    let goes_up = is_call_site && rows.shape() != Shape::BottomUp;
    let frame = |&node: &NodeId| tree.frame(if goes_up { tree.parent(node) } else { node });
    let mut frames: Vec<_> = rows.get().cursors(row).iter().map(frame).collect();
    frames.sort_unstable();
    frames
}

/// The table's columns. If they are many, each metric gets one: on the side that sorts, if that is shown.
fn columns(view: &ViewModel) -> Vec<ColumnKey> {
    let mut keys = Vec::<ColumnKey>::new();
    for key in view.columns() {
        let known = keys
            .iter_mut()
            .find(|known| (&known.metric, known.measure) == (&key.metric, key.measure));
        match known.filter(|_| view.settings.columns.len() > MOST_WITH_BOTH_SIDES) {
            Some(known) => known.side = view.settings.sort.side.unwrap_or(known.side),
            None => keys.push(key.clone()),
        }
    }
    keys
}

fn lines(view: &ViewModel, shared: &SharedRows, columns: &[ColumnKey]) -> Vec<ListedLine> {
    let rows = shared.get();
    let all: Vec<_> = (1..rows.len() as u32).map(RowId).collect();
    let blank = |&row: &RowId| ListedLine {
        number: rows.label(row).scope.line,
        cells: Vec::new(),
        heat: Vec::new(),
    };
    let mut lines: Vec<_> = all.iter().map(blank).collect();
    for evaluator in columns.iter().filter_map(|key| view.evaluator(shared, key)) {
        let values = evaluator.values(&rows, &all);
        let highest =
            values.iter().fold(f64::MIN_POSITIVE, |highest, value| highest.max(value.abs()));
        for ((line, &row), value) in lines.iter_mut().zip(&all).zip(values) {
            line.cells.push(evaluator.cell(&rows, row));
            line.heat.push((value.abs() / highest).max(0.0) as f32);
        }
    }
    lines
}
