//! The lines of the selected row's source file, with their costs.

use serde::Serialize;

use crate::explorer::Explorer;
use crate::explorer::panes::table::headings::Heading;
use crate::profile::{Kind, NameId, NodeId, Scope};
use crate::query::Cell;
use crate::query::ColumnKey;
use crate::query::View;
use crate::storage::copy_path;
use crate::views::{Outline, RowId, Rows, Shape, costs_by_line};

const MOST_WITH_BOTH_SIDES: usize = 3;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    /// As the profile spells it.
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
    /// Those with cost, ascending. Line 0 has what belongs to no known line.
    lines: Vec<ListedLine>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct ListedLine {
    number: u32,
    cells: Vec<Cell>,
    /// From 0 to 1, against the file's highest value in that column.
    heat: Vec<f32>,
}

/// A file, and the frames at or below which its costs count. With none, all do.
pub type Listed = (NameId, Option<Vec<NodeId>>);

impl Explorer {
    /// The selected row's definition and its call site, where their files are known.
    fn places(&mut self) -> [Option<Scope>; 2] {
        let row = self.selected_row(self.table_shape());
        let rows = &self.table().rows;
        let (label, scopes) = (rows.label(row), rows.tree().scopes());
        let is_known = |scope: &Scope| {
            scope.file != NameId::NONE && !scopes.name(scope.file).starts_with(['<', '~'])
        };
        [Some(label.scope), label.call_site.map(|site| scopes.get(site))]
            .map(|scope| scope.filter(is_known))
    }

    /// The frames whose code is listed, ascending.
    fn listed_frames(&mut self, is_call_site: bool) -> Vec<NodeId> {
        let row = self.selected_row(self.table_shape());
        let rows = &self.table().rows;
        let tree = rows.tree();
        // A bottom-up row is the caller already.
        let goes_up = is_call_site && rows.shape() != Shape::BottomUp;
        let frame = |&node: &NodeId| tree.frame(if goes_up { tree.parent(node) } else { node });
        let mut frames: Vec<_> = rows.cursors(row).iter().map(frame).collect();
        frames.sort_unstable();
        frames
    }

    /// Those of the table. If they are many, one for each metric: on the side that sorts, if that is shown.
    pub fn listed_columns(&self) -> Vec<ColumnKey> {
        let mut keys = Vec::<ColumnKey>::new();
        for key in self.settings.columns.iter().map(|column| &column.key) {
            let known = keys
                .iter_mut()
                .find(|known| (&known.metric, known.measure) == (&key.metric, key.measure));
            match known.filter(|_| self.settings.columns.len() > MOST_WITH_BOTH_SIDES) {
                Some(known) => known.side = self.settings.sort.side.unwrap_or(known.side),
                None => keys.push(key.clone()),
            }
        }
        keys
    }

    /// `None` for a row with no known file.
    pub fn listing(&mut self) -> Option<Listing> {
        let [definition, call_site] = self.places();
        let is_call_site =
            call_site.is_some() && (self.settings.code.at_call_site || definition.is_none());
        let place = if is_call_site { call_site } else { definition }?;
        let listed =
            (place.file, (!self.settings.code.all_paths).then(|| self.listed_frames(is_call_site)));
        if self.listed.as_ref() != Some(&listed) {
            let entries = costs_by_line(&self.profile, listed.0, listed.1.as_deref());
            self.outlines.insert(
                Shape::Lines,
                Outline::new(Rows::of_lines(&self.profile, listed.0, &entries)),
            );
            self.measuring.forget(Shape::Lines);
            self.listed = Some(listed);
        }
        let (rows, columns) = (&self.outlines[&Shape::Lines].rows, self.listed_columns());
        let all: Vec<_> = (1..rows.len() as u32).map(RowId).collect();
        let mut lines: Vec<_> = all
            .iter()
            .map(|&row| ListedLine {
                number: rows.label(row).scope.line,
                cells: Vec::new(),
                heat: Vec::new(),
            })
            .collect();
        for evaluator in columns.iter().filter_map(|key| self.evaluator(Shape::Lines, key)) {
            let values = evaluator.values(rows, &all);
            let highest =
                values.iter().fold(f64::MIN_POSITIVE, |highest, value| highest.max(value.abs()));
            for ((line, &row), value) in lines.iter_mut().zip(&all).zip(values) {
                line.cells.push(evaluator.cell(rows, row));
                line.heat.push((value.abs() / highest).max(0.0) as f32);
            }
        }
        let path = self.profile.tree.scopes().name(place.file);
        let headings = self.headings(&mut columns.iter());
        Some(Listing {
            path: path.to_owned(),
            copy_path: copy_path(path),
            focus: place.line,
            is_call_site,
            has_definition: definition.is_some(),
            has_call_site: call_site.is_some(),
            titles: headings.iter().map(|heading| heading.brief().to_owned()).collect(),
            headings,
            columns,
            lines,
        })
    }

    /// Selects the costliest statement or call on a listed line.
    pub fn select_line(&mut self, number: u32) {
        let rows = &self.outline(Shape::Lines).rows;
        let Some(row) =
            (1..rows.len() as u32).map(RowId).find(|&row| rows.label(row).scope.line == number)
        else {
            return;
        };
        let node = self.representative(Shape::Lines, row);
        let tree = &self.profile.tree;
        let (is_statement, site) = (
            tree.kind(node) == Kind::Line,
            tree.call_site(node).map(|site| tree.scopes().get(site)),
        );
        if !is_statement {
            // The pane stays on this line, instead of jumping into the function that it calls.
            self.settings.code.at_call_site = site.is_some_and(|site| site.line == number);
        }
        if !is_statement || self.settings.view != View::Flat {
            self.set_view(View::TopDown);
        }
        self.select_node(node);
    }
}
