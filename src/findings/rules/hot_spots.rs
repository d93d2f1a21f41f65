//! Functions that have much of the cost in their own statements.

use crate::findings::finding::{Finding, FindingKind, Gain};
use crate::findings::hotness::outstanding;
use crate::findings::rule_context::{RuleContext, costliest};
use crate::findings::wording::share_of;
use crate::profile::statistics::descending;
use crate::profile::{NodeId, Side};

const MOST_SPOTS: usize = 3;

pub fn find(context: &RuleContext<'_>) -> Vec<Finding> {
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
