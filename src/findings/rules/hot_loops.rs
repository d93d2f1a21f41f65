//! Loops that have much of the cost in their bodies.

use crate::findings::finding::{Finding, FindingKind, Gain};
use crate::findings::hotness::outstanding;
use crate::findings::rule_context::RuleContext;
use crate::findings::wording::share_of;
use crate::profile::{Kind, NodeId, Side};

/// An inner loop is reported instead of the loop around it if it has this share of that loop's
/// cost.
const EXPLAINS: f64 = 0.75;
const MOST_LOOPS: usize = 2;

/// A loop's cost is that of its body with inner loops and inlined code, but without real calls.
/// With those, the loop over the time steps would always be the hottest.
pub fn find(context: &RuleContext<'_>) -> Vec<Finding> {
    let (metric, tree) = (context.metric(), context.tree());
    let mut body = metric.own_costs(tree).to_dense(tree.len());
    // The cost of the hottest loop within each node's body.
    let mut inner = vec![0.0; tree.len()];
    for node in tree.descendants().rev().filter(|&node| tree.kind(node) != Kind::Function) {
        let (own, parent) = (node.index(), tree.parent(node).index());
        body[parent] += body[own];
        let hottest = if tree.kind(node) == Kind::Loop { body[own] } else { inner[own] };
        inner[parent] = hottest.max(inner[parent]);
    }
    let cost = |node: NodeId| body[node.index()];
    let is_deepest = |node: &NodeId| {
        tree.kind(*node) == Kind::Loop
            && !context.is_waiting[node.index()]
            && inner[node.index()] < EXPLAINS * cost(*node)
    };
    // A loop counts once: either it is listed, or a real call lies between it and the one that is.
    let mut is_listed = vec![false; tree.len()];
    let listed = tree.counted().filter(|node| {
        let is_within = tree.kind(*node) != Kind::Function && is_listed[tree.parent(*node).index()];
        is_listed[node.index()] = is_within || is_deepest(node);
        !is_within && is_listed[node.index()]
    });
    let listed: Vec<_> = listed.collect();
    let finding = |&(node, sum): &(NodeId, f64)| {
        let (name, host) = (context.name(node), context.name(tree.frame(node)));
        let contexts =
            listed.iter().copied().filter(|&other| tree.scope_id(other) == tree.scope_id(node));
        let callers = context.ranked(
            &Vec::from_iter(contexts),
            &|node| context.caller(tree.frame(node)),
            &cost,
        );
        let evidence =
            ["That is with its inner loops and inlined code, and without its calls.".to_owned()];
        let message = format!("The {name}, in {host}, has {}.", share_of(metric, sum));
        Finding {
            evidence: context.listed("Called from", &callers).into_iter().chain(evidence).collect(),
            gain: Gain::of_total(metric, sum),
            ..context.finding(FindingKind::HotLoop, node, Side::Inclusive, message)
        }
    };
    outstanding(&context.ranked(&listed, &|node| node, &cost), metric.total())
        .take(MOST_LOOPS)
        .map(finding)
        .collect()
}
