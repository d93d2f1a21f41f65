//! A part of the call graph, in Graphviz's language.

use std::io::Write;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::circumstances::{cost_circumstances, title, wrapped};
use super::colours::MATCHED;
use super::escaping::dot_text;
use super::job::{Output, SourceOutcome, no_metric};
use super::labels::distinct_labels;
use crate::analysis::MetricDefinition;
use crate::error::{Defect, Result};
use crate::profile::{Kind, NodeId, Tree};
use crate::query::{Cell, GraphSettings, LeadingMetric, Query, Search};
use crate::views::{Graph, RowId, Rows, Shape};

const MOST_VERTICES: u32 = 200;
const LONGEST_LABEL: usize = 36;
const TITLE_LINE_LENGTH: usize = 110;
const KEY: &str = "A box has a function's inclusive cost, and is the more orange the more of that is \
                   its own. An arrow has the cost of the calls. [I] marks inlined code.";

const HEADER: &str = r#"digraph calls {
  graph [fontname=Helvetica, fontsize=10, nodesep=0.3, ranksep=0.36];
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

    /// The costliest context of each vertex.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.vertices.iter().map(|&vertex| self.graph.vertices[vertex].inclusive.node)
    }

    /// Those of the [`Self::nodes`] whose function, or a loop or a line in it, `search` matches.
    pub fn matched(&self, search: Option<&Search>) -> Vec<NodeId> {
        let is_match = search.map(|search| search.matches_by_frame(self.tree)).unwrap_or_default();
        let matches = (0..).map(NodeId).zip(is_match).filter(|pair| pair.1);
        let scopes: FxHashSet<_> = matches.map(|pair| self.tree.scope_id(pair.0)).collect();
        self.nodes().filter(|&node| scopes.contains(&self.tree.scope_id(node))).collect()
    }

    pub fn labels(&self) -> Vec<String> {
        let scopes = Vec::from_iter(self.nodes().map(|node| self.tree.scope(node)));
        let labels = distinct_labels(self.tree.scopes(), &scopes, LONGEST_LABEL);
        labels.into_iter().map(|label| label.replace(char::is_control, " ")).collect()
    }

    /// A vertex has the id `nN`, where N is its costliest context. `more` are further statements.
    pub fn text(&self, labels: &[String], more: &str) -> String {
        let vertices =
            self.vertices.iter().zip(labels).map(|(&vertex, label)| self.vertex(vertex, label));
        let edges = self.edges.iter().map(|&edge| self.edge(edge));
        format!("{HEADER}{}{more}}}\n", String::from_iter(vertices.chain(edges)))
    }

    /// It is 0 if the total is.
    fn share(&self, cost: f64) -> f64 {
        (cost / self.metric.whole).abs().clamp(0.0, 1.0).max(0.0)
    }

    fn vertex(&self, vertex: usize, name: &str) -> String {
        let own = &self.graph.vertices[vertex];
        let node = own.inclusive.node;
        let cost = |cost| dot_text(&with_percent(self.metric, cost));
        let inlined = if self.tree.kind(node) == Kind::Inlined { "[I] " } else { "" };
        let mut label = format!("{inlined}{}\\n{}", dot_text(name), cost(own.inclusive.cost));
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
            "  n{from} -> n{to} [label=\"   {text} \", penwidth={width:.2}, weight={weight:.0}];\n"
        )
    }
}

/// Such as `3.2 s (41.0%)`.
pub fn with_percent(metric: &MetricDefinition, value: f64) -> String {
    let Cell { text, percent, .. } = Cell::new(metric, value);
    if percent.is_empty() { text } else { format!("{text} ({percent})") }
}

/// The graph of what is at or below a row. `None` without a metric.
pub fn graph_of(leading: LeadingMetric<'_>, rows: &Rows, zoom: RowId) -> Option<Graph> {
    let tops = if zoom == RowId::ROOT { vec![NodeId::ROOT] } else { rows.members(zoom).to_vec() };
    Some(Graph::new(rows.tree(), leading.cost()?, leading.magnitudes()?, &tops))
}

pub struct GraphExport {
    pub query: Query,
    /// The name of the leading metric.
    pub metric: String,
    pub settings: GraphSettings,
    /// The row that the table is zoomed to.
    pub zoom: (Shape, RowId),
    /// With its text.
    pub search: Option<(String, Rc<Search>)>,
    /// A context in the selected function.
    pub selected: Option<NodeId>,
}

impl Output for GraphExport {
    fn query(&self) -> &Query {
        &self.query
    }

    fn write(&mut self, _: &SourceOutcome<'_>, out: &mut dyn Write) -> Result<Vec<String>> {
        let (tree, leading) = (self.query.tree(), LeadingMetric::new(&self.query, &self.metric));
        let (rows, zoom) = (self.query.rows(self.zoom.0), self.zoom.1);
        let graph = graph_of(leading, &rows.get(), zoom);
        let (definition, graph) = leading.cost_definition().zip(graph).ok_or_else(no_metric)?;
        let selected = self.selected.and_then(|node| graph.vertex(tree, node));
        let dot = Dot::new(&graph, tree, definition, self.settings, selected);
        let mut notes = cost_circumstances(leading, &rows.get(), zoom, None);
        notes.push(format!(
            "{} of {} functions are drawn. {KEY}",
            dot.vertices.len(),
            graph.vertices.len()
        ));
        notes.extend(self.search.iter().map(|own| format!("Yellow boxes match {}.", own.0.trim())));
        let lines =
            [title(leading)].into_iter().chain(wrapped(&notes.join(" "), TITLE_LINE_LENGTH));
        let label = String::from_iter(lines.map(|line| dot_text(&line) + "\\l"));
        let whole_name = |node: NodeId| {
            let name = dot_text(&tree.scopes().caption(tree.scope(node)));
            format!("  n{} [tooltip=\"{name}\"];\n", node.0)
        };
        let matched = dot.matched(self.search.as_ref().map(|own| &*own.1));
        let marks =
            matched.iter().map(|node| format!("  n{} [fillcolor=\"{MATCHED}\"];\n", node.0));
        let names = String::from_iter(dot.nodes().map(whole_name).chain(marks));
        let more = format!("{names}  graph [label=\"{label}\", labelloc=t, labeljust=l];\n");
        let text = dot.text(&dot.labels(), &more);
        out.write_all(text.as_bytes()).map_err(Defect::Io)?;
        Ok(Vec::new())
    }
}
