//! Finds rows by a part of their name.

use super::Shape;
use crate::profile::{Kind, Metric, NodeId, Scope, Scopes, Side, Tree};
use crate::sorting::{CompactSort, descending};

pub struct Query {
    text: String,
    /// Loops and lines are named after their file. Unless a search looks like `file.c:12` or
    /// `loop at`, it leaves them out, or a function's name would match every line of its file.
    finds_places: bool,
}

impl Query {
    /// `None` for an empty search.
    pub fn new(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let names_line = text.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
        let finds_places = names_line || text.starts_with("loop");
        (!text.is_empty()).then_some(Self { text, finds_places })
    }

    pub fn matches(&self, scopes: &Scopes, scope: Scope) -> bool {
        match scope.kind {
            Kind::Root | Kind::File | Kind::Module => false,
            Kind::Loop | Kind::Line if !self.finds_places => false,
            _ => scopes.label(scope).to_lowercase().contains(&self.text),
        }
    }
}

pub struct Matches {
    /// A context of each matching row, costliest row first.
    pub nodes: Vec<NodeId>,
    /// The inclusive cost of all matches, with those below another counted once.
    pub cost: f64,
}

impl Matches {
    pub fn find(tree: &Tree, query: &Query, shape: Shape, metric: Option<&Metric>) -> Self {
        let scopes = tree.scopes();
        let has_row = |kind: Kind| match shape {
            Shape::BottomUp => kind.is_function(),
            Shape::Flat => kind != Kind::Entry,
            _ => true,
        };
        let is_match: Vec<_> = scopes
            .iter()
            .map(|scope| has_row(scope.kind) && query.matches(scopes, scope))
            .collect();
        let mut nodes: Vec<_> =
            tree.counted().filter(|&node| is_match[tree.scope_id(node).index()]).collect();
        let cost_of = |set: &[NodeId]| metric.map_or(0.0, |m| m.over(tree, set, Side::Inclusive));
        let cost = cost_of(&nodes);

        let is_one_row = |a: &NodeId, b: &NodeId| {
            shape != Shape::TopDown && tree.scope_id(*a) == tree.scope_id(*b)
        };
        if shape != Shape::TopDown {
            nodes.order_by(|&node| tree.scope_id(node).index());
        }
        let mut rows: Vec<_> =
            nodes.chunk_by(is_one_row).map(|set| (cost_of(set), set[0])).collect();
        rows.order_by(|&(cost, node)| (descending(cost), node));
        Self { nodes: rows.into_iter().map(|(_, node)| node).collect(), cost }
    }
}
