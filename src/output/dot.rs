//! A part of the call graph, in Graphviz's language.

use std::io::Write;

use super::escaping::dot_text;
use super::job::{Output, SourceOutcome, no_metric};
use crate::analysis::MetricDefinition;
use crate::error::{Defect, Result};
use crate::profile::{Kind, NodeId, Tree};
use crate::query::{Cell, GraphSettings, LeadingMetric, Query};
use crate::views::Graph;

const MOST_VERTICES: u32 = 200;

const HEADER: &str = r#"digraph calls {
  graph [fontname=Helvetica, fontsize=10, nodesep=0.18, ranksep=0.28];
  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=10, height=0.3, margin="0.1,0.04"];
  edge [fontname=Helvetica, fontsize=9, arrowsize=0.6];
"#;

pub struct Dot<'a> {
    graph: &'a Graph,
    tree: &'a Tree,
    metric: &'a MetricDefinition,
    pub vertices: Vec<usize>,
    edges: Vec<usize>,
}

impl<'a> Dot<'a> {
    /// `graph` must be of `tree` and `metric`. `selected` is a vertex.
    pub fn new(
        graph: &'a Graph,
        tree: &'a Tree,
        metric: &'a MetricDefinition,
        settings: GraphSettings,
        selected: Option<usize>,
    ) -> Self {
        let centre = selected.filter(|_| settings.around_selection);
        let (vertices, edges) = graph.part(centre, settings.size.clamp(1, MOST_VERTICES) as usize);
        Self { graph, tree, metric, vertices, edges }
    }

    /// A vertex has the id `nN`, where N is its costliest context. `name_of` gets that context.
    pub fn text(&self, name_of: impl Fn(NodeId) -> String) -> String {
        let vertices = self.vertices.iter().map(|&vertex| self.vertex(vertex, &name_of));
        let edges = self.edges.iter().map(|&edge| self.edge(edge));
        format!("{HEADER}{}}}\n", String::from_iter(vertices.chain(edges)))
    }

    /// It is 0 if the total is.
    fn share(&self, cost: f64) -> f64 {
        (cost / self.metric.whole).abs().clamp(0.0, 1.0).max(0.0)
    }

    fn vertex(&self, vertex: usize, name_of: impl Fn(NodeId) -> String) -> String {
        let own = &self.graph.vertices[vertex];
        let node = own.inclusive.node;
        let cost = |cost| dot_text(&with_percent(self.metric, cost));
        let inlined = if self.tree.kind(node) == Kind::Inlined { "[I] " } else { "" };
        let mut label =
            format!("{inlined}{}\\n{}", dot_text(&name_of(node)), cost(own.inclusive.cost));
        if own.exclusive != 0.0 {
            label += &format!("\\nown {}", cost(own.exclusive));
        }
        let (mark, style) = match own.is_incomplete {
            true => ("\\nincomplete", ", style=\"rounded,filled,dashed\""),
            false => ("", ""),
        };
        // The fill goes towards orange with the exclusive cost, and stays light enough for black text.
        let fill = format!("0.07 {:.3} 1", 0.6 * self.share(own.exclusive).sqrt());
        let text = format!(
            "n{0} [id=n{0}, label=\"{label}{mark}\", fillcolor=\"{fill}\"{style}];",
            node.0
        );
        match own.cycle {
            Some(cycle) => format!(
                "  subgraph cluster_{cycle} {{ label=\"cycle {cycle}\"; style=\"rounded,dashed\"; {text} }}\n"
            ),
            None => format!("  {text}\n"),
        }
    }

    fn edge(&self, edge: usize) -> String {
        let edge = &self.graph.edges[edge];
        let [from, to] =
            [edge.caller, edge.callee].map(|own| self.graph.vertices[own].inclusive.node.0);
        let text = dot_text(&Cell::new(self.metric, edge.weight.cost).text);
        let share = self.share(edge.weight.cost);
        let (width, weight) = (0.6 + 4.0 * share, 1.0 + 100.0 * share);
        format!(
            "  n{from} -> n{to} [label=\"  {text}\", penwidth={width:.2}, weight={weight:.0}];\n"
        )
    }
}

/// Such as `3.2 s (41.0%)`.
pub fn with_percent(metric: &MetricDefinition, value: f64) -> String {
    let Cell { text, percent, .. } = Cell::new(metric, value);
    if percent.is_empty() { text } else { format!("{text} ({percent})") }
}

pub struct GraphExport {
    pub query: Query,
    /// The name of the leading metric.
    pub metric: String,
    pub settings: GraphSettings,
    /// A context in the selected function.
    pub selected: Option<NodeId>,
}

impl Output for GraphExport {
    fn query(&self) -> &Query {
        &self.query
    }

    fn write(&mut self, _: &SourceOutcome<'_>, out: &mut dyn Write) -> Result<Vec<String>> {
        let (tree, leading) = (self.query.tree(), LeadingMetric::new(&self.query, &self.metric));
        let (definition, cost) =
            leading.cost_definition().zip(leading.cost()).ok_or_else(no_metric)?;
        let graph = Graph::new(tree, cost, self.query.registry().magnitudes(definition));
        let selected = self.selected.and_then(|node| graph.vertex(tree, node));
        let dot = Dot::new(&graph, tree, definition, self.settings, selected);
        let text = dot.text(|node| tree.scopes().caption(tree.scope(node)));
        out.write_all(text.as_bytes()).map_err(Defect::Io)?;
        Ok(Vec::new())
    }
}
