//! Loops that have much of the cost in their bodies.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::findings::finding::{Finding, FindingKind, Gain};
use crate::findings::hotness::outstanding;
use crate::findings::rule_context::{RuleContext, costliest};
use crate::findings::wording::share_of;
use crate::profile::statistics::descending;
use crate::profile::{Kind, NodeId, Side, Sorting};
use crate::views::{Rows, Shape};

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
        // Loops without a line can't be told apart, and nobody could find them in the source.
        tree.kind(*node) == Kind::Loop
            && tree.scope(*node).line > 0
            && !context.is_opaque[node.index()]
            && inner[node.index()] < EXPLAINS * cost(*node)
    };
    // A loop counts once: either it is listed, or a real call lies between it and the one that is.
    let mut is_listed = vec![false; tree.len()];
    let listed = tree.counted().filter(|node| {
        let is_within = tree.kind(*node) != Kind::Function && is_listed[tree.parent(*node).index()];
        is_listed[node.index()] = is_within || is_deepest(node);
        !is_within && is_listed[node.index()]
    });
    let mut loops = IndexMap::<_, (Vec<_>, f64), FxBuildHasher>::default();
    for node in listed {
        let (contexts, sum) =
            loops.entry([tree.frame(node), node].map(|own| tree.scope_id(own))).or_default();
        contexts.push(node);
        *sum += cost(node);
    }
    let mut loops = Vec::from_iter(loops.into_values());
    loops.order_by_key(|own| descending(own.1));
    let mut flat = None;
    let finding = |(contexts, sum): &(Vec<NodeId>, f64)| {
        let node = costliest(contexts, &cost);
        let flat = flat.get_or_insert_with(|| Rows::new(&context.merged.profile, Shape::Flat));
        let row = flat.locate(node);
        let in_row = flat.cost(metric, row, Side::Inclusive);
        let (name, host) = (context.name(node), context.name(tree.frame(node)));
        let has_calls = EXPLAINS * in_row > *sum;
        let with = if has_calls { ", with its calls" } else { "" };
        let message = format!("The {name}, in {host}, has {}{with}.", share_of(metric, in_row));
        let mut finding = context.finding(FindingKind::HotLoop, node, Side::Inclusive, message);
        finding.states(metric, "sum", in_row);
        let callers = context.ranked(contexts, &|node| context.caller(tree.frame(node)), &cost);
        finding.evidence.extend(context.listed("Called from", &callers));
        finding.evidence.extend(has_calls.then(|| "The gain is that of its own body.".to_owned()));
        finding.gain =
            context.timed(Gain::of_total(metric, sum.min(in_row)), metric, context.sharers(metric));
        finding
    };
    outstanding(&loops, metric.total()).take(MOST_LOOPS).map(finding).collect()
}
