//! All that is known of one row, for its tooltip and the bar below the table.

use serde::Serialize;

use super::view_model::ViewModel;
use crate::profile::{Column, Kind, Mark, Scope, Scopes};
use crate::query::{Cell, Row};
use crate::views::{RowId, Shape};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Details {
    kind: Kind,
    name: String,
    /// The definition's whole path, with its line.
    definition: Option<String>,
    call_site: Option<String>,
    module: Option<String>,
    context_count: usize,
    incomplete: bool,
    apart: bool,
    allocator: Option<String>,
    address: Option<String>,
    /// The costs are those that give the flame graph its widths.
    inclusive: Option<Cell>,
    exclusive: Option<Cell>,
    /// The title and the value of the column that colours the flame graph.
    coloured: Option<(String, String)>,
}

impl Details {
    /// `own_costs` are for the rows of [`Shape::Origins`].
    pub fn new(view: &ViewModel, shape: Shape, row: RowId, own_costs: Option<&Column>) -> Self {
        let (shared, tree, leading) = (view.query.rows(shape), view.query.tree(), view.leading());
        let (rows, scopes) = (shared.get(), tree.scopes());
        let own = Row::new(&rows, row);
        let access = view.query.profile().access(leading.costliest_context(&rows, row));
        let [inclusive, exclusive] =
            leading.cost_cells(&rows, row, own_costs).map_or([None, None], |cells| cells.map(Some));
        Self {
            kind: own.scope.kind,
            name: own.full_name(),
            definition: full_location(scopes, own.scope).filter(|_| own.scope.kind != Kind::File),
            call_site: own.call_site.and_then(|site| full_location(scopes, site)),
            module: own.module().filter(|name| !name.is_empty()).map(str::to_owned),
            context_count: rows.members(row).len(),
            incomplete: own.has(Mark::Incomplete),
            apart: own.has(Mark::Apart),
            allocator: access.and_then(|a| a.allocator).map(|node| scopes.label(tree.scope(node))),
            address: access.and_then(|a| a.address).map(|address| format!("{address:#x}")),
            inclusive,
            exclusive,
            coloured: view.settings.flame.colour_column().and_then(|key| {
                let title = if key.measure.is_sum() { &key.metric } else { key.measure.title() };
                Some((title.to_owned(), view.evaluator(&shared, &key)?.cell(&rows, row).text))
            }),
        }
    }
}

fn full_location(scopes: &Scopes, scope: Scope) -> Option<String> {
    match (scopes.name(scope.file), scope.line) {
        ("", _) => None,
        (file, 0) => Some(file.to_owned()),
        (file, line) => Some(format!("{file}:{line}")),
    }
}
