//! Functions that have much of the cost in their own statements, and calls of libraries that take long.

use super::hot_loops;
use crate::analysis::Category;
use crate::findings::finding::{Finding, FindingKind, Gain};
use crate::findings::hotness::outstanding;
use crate::findings::rule_context::{RuleContext, costliest};
use crate::findings::wording::share_of;
use crate::profile::statistics::descending;
use crate::profile::{NodeId, Side, Sorting};

const MOST_SPOTS: usize = 3;

/// A hot loop in a function that is a hot spot is the same problem, and goes into that finding.
pub fn find(context: &RuleContext<'_>) -> Vec<Finding> {
    let (metric, tree) = (context.metric(), context.tree());
    let side = |node: NodeId| Side::BOTH[usize::from(!context.is_opaque[node.index()])];
    let own = |node| metric.column(side(node)).get(node);
    let is_work = |node: NodeId| {
        own(node) > 0.0
            && tree.kind(node).is_function()
            && !context.is_waiting[node.index()]
            && !context.is_hidden(node)
            && context.categories.of(node) != Category::OpenMp
            && !tree.scopes().name(tree.scope(node).name).starts_with("<gpu ")
    };
    let with_cost = |contexts: Vec<NodeId>| {
        let cost: f64 = contexts.iter().map(|&node| own(node)).sum();
        (contexts, cost)
    };
    let mut ranked: Vec<_> = context.functions(&is_work).into_iter().map(with_cost).collect();
    ranked.order_by_key(|pair| descending(pair.1));
    let mut loops = hot_loops::find(context);
    let finding = |(contexts, cost): &(Vec<NodeId>, f64)| {
        let node = costliest(contexts, &own);
        let in_row = metric.over(tree, &context.contexts_of(node), side(node));
        let (name, share, category) =
            (context.name(node), share_of(metric, in_row), context.categories.of(node));
        let is_inside =
            |own: &mut Finding| tree.scope_id(tree.frame(own.target.node)) == tree.scope_id(node);
        let inside = Vec::from_iter(loops.extract_if(.., is_inside));
        let is_most =
            |own: &&Finding| own.gain.as_ref().is_some_and(|gain| gain.value > cost / 2.0);
        let place = inside.first().filter(is_most).map(|own| context.name(own.target.node));
        let message = match (side(node), &place) {
            (Side::Inclusive, _) => format!("{name} takes {share}, as {}.", category.title()),
            (_, Some(place)) => {
                format!("{name} has {share} in its own code, mostly in the {place}.")
            }
            (_, None) => format!("{name} has {share} in its own code."),
        };
        let mut finding = context.finding(FindingKind::HotSpot, node, side(node), message);
        finding.states(metric, "sum", in_row);
        finding.evidence.extend(context.callers(contexts, &own));
        finding
            .evidence
            .extend(inside.into_iter().skip(place.iter().count()).map(|own| own.message));
        finding.gain =
            context.timed(Gain::of_total(metric, *cost), metric, context.sharers(metric));
        finding.advice =
            advice(category).filter(|_| side(node) == Side::Inclusive).unwrap_or(finding.advice);
        finding
    };
    let spots = Vec::from_iter(outstanding(&ranked, metric.total()).take(MOST_SPOTS).map(finding));
    [spots, loops].concat()
}

pub fn advice(category: Category) -> Option<&'static str> {
    Some(match category {
        Category::Mpi => {
            "Make the call less often. If it only starts or ends the program, measure a longer run."
        }
        Category::Gpu => {
            "Speed up the kernels that it waits for, or give the host work to do meanwhile."
        }
        Category::Io => "Read or write less, in larger pieces, in parallel, or in the background.",
        Category::Memory => "Allocate once and reuse the memory, or try another allocator.",
        Category::Idle => {
            "Find what the thread waits for. If it is a helper, leave it out under Ranks."
        }
        Category::Compute | Category::OpenMp => return None,
    })
}
