//! The part of the call graph that is shown, and the selected function's neighbours.

use serde::Serialize;

use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::view_model::{CostKey, ViewModel};
use crate::output::{Dot, graph_of, with_percent};
use crate::profile::{Kind, NodeId, shortened};
use crate::query::{Cell, Memo};
use crate::views::{Graph, RowId, Shape, Weight};

const MOST_NEIGHBOURS: usize = 200;
const LONGEST_LABEL: usize = 36;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CallGraph {
    /// The generation of the tree that the contexts are ids in.
    generation: u32,
    /// Each vertex has the id `nN`, where N is a context of it, and the label `labelN`, for
    /// a caller to replace by a name that fits.
    dot: String,
    /// As `dot`, but with shortened names for labels.
    labelled_dot: String,
    /// Each vertex's N, whole name and costs.
    vertices: Vec<(u32, String, String)>,
    /// The N of each vertex whose function, or a loop or a line in it, the search matches.
    matched: Vec<u32>,
    function_count: usize,
    selected: Option<(u32, String)>,
    /// The selected function's name, shortened.
    selected_label: Option<String>,
    callers: Vec<Neighbour>,
    callees: Vec<Neighbour>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct Neighbour {
    /// The costliest context of this call, on the neighbour's side of it.
    node: u32,
    kind: Kind,
    name: String,
    /// The name, shortened.
    label: String,
    cost: Cell,
}

/// The graph follows the table's zoom. Without a zoom, all views have the same graph.
type GraphKey = (CostKey, Option<(Shape, RowId)>);

#[derive(Default)]
pub struct GraphPane {
    graph: Memo<GraphKey, Option<Graph>>,
}

impl PaneState for GraphPane {
    fn reset(&mut self) {
        *self = Self::default();
    }
}

impl GraphPane {
    /// `None` without a metric.
    pub fn call_graph(&mut self, view: &mut ViewModel) -> Option<CallGraph> {
        let (zoom, rows, search) =
            (graph_zoom(view, view.table_shape()), view.table_rows(), view.pictured_search());
        let (tree, leading) = (view.query.tree(), view.leading());
        let zoomed = (zoom != RowId::ROOT).then(|| (view.table_shape(), zoom));
        let (key, metric) = ((view.cost_key(), zoomed), leading.cost_definition()?);
        let graph = self.graph.get(key, || graph_of(leading, &rows.get(), zoom)).as_ref()?;
        let selected = selected_function(view).and_then(|node| graph.vertex(tree, node));
        let dot = Dot::new(graph, tree, metric, view.settings.graph, selected);
        let name = |node| tree.scopes().caption(tree.scope(node));
        let label = |node| shortened(&name(node), LONGEST_LABEL);
        let neighbours = |edges: &[usize], node_of: &dyn Fn(NodeId) -> NodeId| {
            let neighbour = |&edge: &usize| {
                let Weight { node, cost, .. } = graph.edges[edge].weight;
                let (node, cost) = (node_of(node), Cell::new(metric, cost));
                Neighbour {
                    node: node.0,
                    kind: tree.kind(node),
                    name: name(node),
                    label: label(node),
                    cost,
                }
            };
            Vec::from_iter(edges.iter().take(MOST_NEIGHBOURS).map(neighbour))
        };
        let vertices = dot.vertices.iter().map(|&vertex| &graph.vertices[vertex]).map(|own| {
            let [inclusive, exclusive] =
                [own.inclusive.cost, own.exclusive].map(|cost| with_percent(metric, cost));
            let node = own.inclusive.node;
            (node.0, name(node), format!("inclusive {inclusive}, exclusive {exclusive}"))
        });
        let selected = selected.map(|vertex| &graph.vertices[vertex]);
        let matched = dot.matched(search.as_deref()).iter().map(|node| node.0).collect();
        let caller = |node| tree.frame(tree.parent(node));
        Some(CallGraph {
            generation: view.query.generation(),
            dot: dot.text(&Vec::from_iter(dot.nodes().map(|node| format!("label{}", node.0))), ""),
            labelled_dot: dot.text(&dot.labels(), ""),
            matched,
            vertices: vertices.collect(),
            function_count: graph.vertices.len(),
            selected: selected.map(|own| (own.inclusive.node.0, name(own.inclusive.node))),
            selected_label: selected.map(|own| label(own.inclusive.node)),
            callers: selected.map_or_else(Vec::new, |own| neighbours(&own.callers, &caller)),
            callees: selected.map_or_else(Vec::new, |own| neighbours(&own.callees, &|node| node)),
        })
    }
}

/// The row that the graph starts from. A bottom-up row is about its callers, which are not below it.
pub fn graph_zoom(view: &mut ViewModel, shape: Shape) -> RowId {
    if shape == Shape::BottomUp { RowId::ROOT } else { view.outline(shape).zoom() }
}

/// A context of the function that is selected, or that the selected loop or line is in.
pub fn selected_function(view: &ViewModel) -> Option<NodeId> {
    let (rows, row) = (view.query.rows(view.selection.0), view.selection.1);
    let rows = rows.get();
    let is_container = matches!(rows.label(row).scope.kind, Kind::File | Kind::Module);
    (!is_container).then(|| rows.tree().frame(rows.cursors(row)[0]))
}
