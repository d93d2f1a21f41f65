//! Tells the time that functions wait from the time that they work.

use super::peers::{Peers, Spread};
use super::rule_context::RuleContext;
use crate::analysis::Category;
use crate::profile::statistics::Accumulator;
use crate::profile::{NodeId, Side};

/// Words in the names of a program's own functions that wait.
const WAITS: [&str; 4] = ["wait", "barrier", "idle", "yield"];
/// Words in the names of OpenMP's parallel regions.
const REGIONS: [&str; 5] = ["_omp_fn", "omp_outlined", "gomp_parallel", "kmpc_fork", "!$omp"];

pub struct Waits {
    /// For each node, its inclusive cost that is spent waiting.
    pub cost: Vec<f64>,
    /// For each node, whether OpenMP is at or below it.
    pub has_region: Vec<bool>,
    /// The nodes that do nothing but wait, ascending.
    calls: Vec<NodeId>,
}

impl Waits {
    pub fn new(context: &RuleContext<'_>) -> Self {
        let (metric, tree) = (context.metric(), context.tree());
        let words = tree.by_node(&|scope| {
            let name = tree.scopes().name(scope.name).to_ascii_lowercase();
            let stem = name.split('(').next().unwrap_or_default();
            (
                WAITS.iter().any(|word| stem.contains(word)),
                REGIONS.iter().any(|word| name.contains(word)),
            )
        });
        let (mut cost, mut has_region) = (vec![0.0; tree.len()], vec![false; tree.len()]);
        let mut calls = Vec::new();
        for node in tree.descendants().rev() {
            let (own, parent, category) =
                (node.index(), tree.parent(node).index(), context.categories.of(node));
            let is_in_runtime =
                context.is_opaque[own] && matches!(category, Category::Mpi | Category::Idle);
            let waits = context.is_waiting[own]
                || is_in_runtime
                || (words[own].0 && !context.is_opaque[own]);
            if waits {
                cost[own] = metric.inclusive.get(node);
            }
            // An opaque call is judged as a whole, whatever it waits for inside.
            if !context.is_hidden(node) {
                cost[parent] += cost[own];
                calls.extend(waits.then_some(node));
            }
            has_region[own] |= words[own].1 || category == Category::OpenMp;
            has_region[parent] |= has_region[own];
        }
        calls.reverse();
        Self { cost, has_region, calls }
    }

    /// For each peer, the inclusive cost of `contexts` that is spent working, and waiting. None of them
    /// may lie below another. It is `None` where the peers' values can't be read.
    pub async fn split(
        &self,
        context: &RuleContext<'_>,
        peers: &Peers,
        contexts: &[NodeId],
    ) -> Option<[Spread; 2]> {
        let is_inside = |&call: &NodeId| context.tree().is_within(call, contexts);
        let calls = Vec::from_iter(self.calls.iter().copied().filter(is_inside));
        let sets = [(contexts, Side::Inclusive), (&calls, Side::Inclusive)];
        let mut both = peers.spreads(context, &sets).await.into_iter();
        let (mut work, waiting) = (both.next()??, both.next()??);
        work.all = Accumulator::EMPTY;
        for (own, waited) in work.values.iter_mut().zip(&waiting.values) {
            own.1 -= waited.1;
            work.all.combine(Accumulator::repeating(own.1, 1.0));
        }
        (work.all.count > 0.0).then_some([work, waiting])
    }
}
