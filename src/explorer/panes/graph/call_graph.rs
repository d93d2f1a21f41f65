//! The part of the call graph that is shown, in Graphviz's language, and the selected function's neighbours.

use std::fmt::Write;

use serde::Serialize;

use crate::analysis::MetricDefinition;
use crate::explorer::Explorer;
use crate::explorer::report::printable;
use crate::profile::{Kind, NodeId};
use crate::query::Cell;
use crate::views::{Graph, Weight};

const MOST_VERTICES: u32 = 200;
const MOST_NEIGHBOURS: usize = 200;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CallGraph {
    /// Each vertex has the id `nN`, where N is a context of it, and the label `labelN`.
    dot: String,
    /// Each vertex's N, whole name and costs.
    vertices: Vec<(u32, String, String)>,
    function_count: usize,
    selected: Option<(u32, String)>,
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
    cost: Cell,
}

/// Within quotes, Graphviz reads backslashes and HTML's entities.
fn dot_text(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

fn described(quantity: &MetricDefinition, value: f64) -> String {
    let Cell { text, percent, .. } = Cell::new(quantity, value);
    if percent.is_empty() { text } else { format!("{text} ({percent})") }
}

impl Explorer {
    /// Also returns the selected function's vertex.
    fn graph(&mut self) -> Option<(std::sync::Arc<Graph>, Option<usize>)> {
        if self.graph.is_none() {
            self.graph = Some(Graph::new(&self.profile.tree, self.cost_metric()?).into());
        }
        let (shape, row) = self.selection;
        let rows = &self.outline(shape).rows;
        let node = Some(rows.cursors(row)[0])
            .filter(|_| !matches!(rows.label(row).scope.kind, Kind::File | Kind::Module));
        let graph = self.graph.clone()?;
        let selected = node.and_then(|node| graph.vertex(&self.profile.tree, node));
        Some((graph, selected))
    }

    fn label_of(&self, node: NodeId) -> String {
        self.profile.tree.scopes().caption(self.profile.tree.scope(node))
    }

    /// Without `names`, the shell fills shortened ones in. Also returns the vertices.
    fn dot_of(
        &self,
        graph: &Graph,
        selected: Option<usize>,
        names: bool,
    ) -> Option<(String, Vec<usize>)> {
        let (settings, quantity) = (self.settings.graph, self.cost_quantity()?);
        let (vertices, edges) = graph.part(
            selected.filter(|_| settings.around_selection),
            settings.size.clamp(1, MOST_VERTICES) as usize,
        );
        let share = |cost: f64| (cost / quantity.total).clamp(0.0, 1.0).max(0.0);
        let id = |vertex: usize| graph.vertices[vertex].inclusive.node.0;
        let mut dot = String::from(
            "digraph calls {\n  graph [fontname=Helvetica, fontsize=10, nodesep=0.18, ranksep=0.28];\n",
        );
        dot += "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=10, height=0.3, margin=\"0.1,0.04\"];\n";
        dot += "  edge [fontname=Helvetica, fontsize=9, arrowsize=0.6];\n";
        for &vertex in &vertices {
            let own = &graph.vertices[vertex];
            let name = if names {
                dot_text(&self.label_of(own.inclusive.node))
            } else {
                format!("label{}", id(vertex))
            };
            let [inclusive, exclusive] = [own.inclusive.cost, own.exclusive]
                .map(|cost| dot_text(&described(quantity, cost)));
            let inlined = if self.profile.tree.kind(own.inclusive.node) == Kind::Inlined {
                "[I] "
            } else {
                ""
            };
            let exclusive =
                if own.exclusive == 0.0 { String::new() } else { format!("\\nown {exclusive}") };
            let (mark, style) = if own.is_incomplete {
                ("\\nincomplete", ", style=\"rounded,filled,dashed\"")
            } else {
                ("", "")
            };
            // Towards orange with its own cost. It stays light enough for black text.
            let fill = format!("0.07 {:.3} 1", 0.6 * share(own.exclusive).sqrt());
            let node = format!(
                "n{0} [id=n{0}, label=\"{inlined}{name}\\n{inclusive}{exclusive}{mark}\", fillcolor=\"{fill}\"{style}];",
                id(vertex)
            );
            let _ = match own.cycle {
                Some(cycle) => writeln!(
                    dot,
                    "  subgraph cluster_{cycle} {{ label=\"cycle {cycle}\"; style=\"rounded,dashed\"; {node} }}"
                ),
                None => writeln!(dot, "  {node}"),
            };
        }
        for edge in edges.into_iter().map(|edge| &graph.edges[edge]) {
            let (text, share) =
                (dot_text(&Cell::new(quantity, edge.weight.cost).text), share(edge.weight.cost));
            let (width, weight) = (0.6 + 4.0 * share, 1.0 + 100.0 * share);
            let _ = writeln!(
                dot,
                "  n{} -> n{} [label=\"  {text}\", penwidth={width:.2}, weight={weight:.0}];",
                id(edge.caller),
                id(edge.callee)
            );
        }
        Some((dot + "}\n", vertices))
    }

    pub fn dot(&mut self) -> Option<String> {
        let (graph, selected) = self.graph()?;
        Some(self.dot_of(&graph, selected, true)?.0)
    }

    /// `None` without a metric.
    pub fn call_graph(&mut self) -> Option<CallGraph> {
        let (graph, selected) = self.graph()?;
        let ((dot, vertices), quantity, tree) =
            (self.dot_of(&graph, selected, false)?, self.cost_quantity()?, &self.profile.tree);
        let neighbours = |are_callers: bool| {
            let edges = selected.map_or(&[][..], |own| {
                if are_callers {
                    &graph.vertices[own].callers
                } else {
                    &graph.vertices[own].callees
                }
            });
            let neighbour = |&edge: &usize| {
                let Weight { node, cost, .. } = graph.edges[edge].weight;
                let node = if are_callers { tree.frame(tree.parent(node)) } else { node };
                Neighbour {
                    node: node.0,
                    kind: tree.kind(node),
                    name: self.label_of(node),
                    cost: Cell::new(quantity, cost),
                }
            };
            edges.iter().take(MOST_NEIGHBOURS).map(neighbour).collect()
        };
        let vertices = vertices.into_iter().map(|vertex| &graph.vertices[vertex]).map(|own| {
            let [inclusive, exclusive] =
                [own.inclusive.cost, own.exclusive].map(|cost| described(quantity, cost));
            (
                own.inclusive.node.0,
                self.label_of(own.inclusive.node),
                format!("inclusive {inclusive}, exclusive {exclusive}"),
            )
        });
        Some(CallGraph {
            dot,
            vertices: vertices.collect(),
            function_count: graph.vertices.len(),
            selected: selected
                .map(|own| graph.vertices[own].inclusive.node)
                .map(|node| (node.0, self.label_of(node))),
            callers: neighbours(true),
            callees: neighbours(false),
        })
    }
}
