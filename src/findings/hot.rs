//! The functions and the loops that have much of the cost in their own statements.

use super::rule_context::{RuleContext, costliest, share_of};
use super::{Finding, FindingKind, Gain};
use crate::profile::statistics::descending;
use crate::profile::{Kind, NodeId, Side};

const LEAST_SHARE: f64 = 0.1;
/// Below half of the total, a hot spot must have this many times the median cost of the others.
const STANDS_OUT: f64 = 2.0;
/// An inner loop stands for the one around it from this share of that one's cost.
const EXPLAINS: f64 = 0.75;
const MOST_SPOTS: usize = 3;
const MOST_LOOPS: usize = 2;

/// Of `ranked`, which has the largest first. Where all are alike, none is hot.
fn outstanding<T>(ranked: &[(T, f64)], total: f64) -> impl Iterator<Item = &(T, f64)> {
    let median = ranked.get(ranked.len().div_ceil(2)).map_or(0.0, |pair| pair.1);
    ranked.iter().take_while(move |&&(_, cost)| {
        cost >= LEAST_SHARE * total && (cost >= STANDS_OUT * median || cost > total / 2.0)
    })
}

pub fn spots(context: &RuleContext<'_>) -> Vec<Finding> {
    let (metric, tree) = (context.metric(), context.tree());
    let own = |node| metric.exclusive.get(node);
    let is_work = |node: NodeId| {
        own(node) > 0.0
            && tree.kind(node).is_function()
            && !context.is_waiting[node.index()]
            && !tree.scopes().name(tree.scope(node).name).starts_with("<gpu ")
    };
    let with_cost = |contexts: Vec<NodeId>| {
        let cost = metric.over(tree, &contexts, Side::Exclusive);
        (contexts, cost)
    };
    let mut ranked: Vec<_> = context.functions(&is_work).into_iter().map(with_cost).collect();
    ranked.sort_by_key(|pair| descending(pair.1));
    let finding = |(contexts, cost): &(Vec<NodeId>, f64)| {
        let node = costliest(contexts, &own);
        let message =
            format!("{} has {} in its own code.", context.name(node), share_of(metric, *cost));
        Finding {
            evidence: context.callers(contexts, &own).into_iter().collect(),
            gain: Gain::of_total(metric, *cost),
            ..context.finding(FindingKind::HotSpot, node, Side::Exclusive, message)
        }
    };
    outstanding(&ranked, metric.total()).take(MOST_SPOTS).map(finding).collect()
}

/// A loop's cost is that of its body with inner loops and inlined code, but without real calls. With
/// those, the loop over the time steps would always be the hottest.
pub fn loops(context: &RuleContext<'_>) -> Vec<Finding> {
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
