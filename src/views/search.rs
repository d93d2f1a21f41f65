//! Ranks what a search or a pattern has found.

use super::{RowId, Rows, Shape};
use crate::profile::statistics::descending;
use crate::profile::{Kind, Metric, NodeId, Side, Tree};

pub fn is_marked(rows: &Rows, row: RowId, is_match: &[bool]) -> bool {
    !matches!(rows.label(row).scope.kind, Kind::File | Kind::Module)
        && rows.cursors(row).iter().any(|node| is_match[node.index()])
}

pub struct Matches {
    /// A context of each matching row, costliest row first, and the cost of the row's matches.
    pub nodes: Vec<(NodeId, f64)>,
    /// The inclusive cost of all matches, with those below another counted once.
    pub cost: f64,
}

impl Matches {
    pub fn rank(tree: &Tree, is_match: &[bool], shape: Shape, metric: Option<&Metric>) -> Self {
        let has_row = tree.by_node(&|scope| match shape {
            Shape::BottomUp | Shape::Inlining => scope.kind.is_function(),
            Shape::Flat => scope.kind != Kind::Entry,
            _ => true,
        });
        let nodes: Vec<_> =
            tree.counted().filter(|node| is_match[node.index()] && has_row[node.index()]).collect();
        let cost_of = |set: &[NodeId]| metric.map_or(0.0, |m| m.over(tree, set, Side::Inclusive));
        let keyed = |set: &[NodeId]| {
            let cost = cost_of(set);
            let is_signed = metric.is_some_and(|metric| metric.is_signed);
            (descending(if is_signed { cost.abs() } else { cost }), set[0], cost.to_bits())
        };
        let mut rows: Vec<_> = if shape == Shape::TopDown {
            nodes.chunks(1).map(keyed).collect()
        } else {
            let mut by_scope = vec![Vec::new(); tree.scopes().len()];
            nodes.iter().for_each(|&node| by_scope[tree.scope_id(node).index()].push(node));
            by_scope.iter().filter(|set| !set.is_empty()).map(|set| keyed(set)).collect()
        };
        rows.sort_unstable_by_key(|row| (row.0, row.1));
        Self {
            nodes: rows.into_iter().map(|(_, node, cost)| (node, f64::from_bits(cost))).collect(),
            cost: cost_of(&nodes),
        }
    }
}
