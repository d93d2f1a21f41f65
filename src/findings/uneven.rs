//! Finds the functions that take longer on some ranks or threads than on the others.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::peers::{Peers, Spread};
use super::rule_context::{RuleContext, costliest};
use super::waits::Waits;
use crate::analysis::{Category, RankOrigin, main_sources};
use crate::profile::statistics::{Accumulator, descending};
use crate::profile::{NodeId, Side, Sorting, Tree};

/// The least max − mean that is reported, as a share of the busiest source's total cost.
const LEAST_SHARE: f64 = 0.05;
/// The least max / mean that is reported.
const LEAST_RATIO: f64 = 1.1;
/// Waiting hides a function's imbalance, or gives it that of another. So one that waits for more than
/// this share of its time is judged by its exclusive cost.
const MOST_WAITING: f64 = 0.05;
/// Only this many of the most uneven functions are searched for the deepest, and so many are kept.
const MOST_CANDIDATES: usize = 200;
const MOST_KEPT: usize = 6;
/// The largest of equal sample counts seldom lies more standard errors above where it is expected.
const ERRORS_BEYOND_CHANCE: f64 = 2.0;
/// Work is serial if one rank has this share of it, or the main threads do.
const SERIAL_FROM: f64 = 0.97;

struct Candidate {
    contexts: Vec<NodeId>,
    side: Side,
    cost: f64,
    is_leaf: bool,
}

struct UnevenFunction {
    contexts: Vec<NodeId>,
    side: Side,
    node: NodeId,
    excess: f64,
}

pub struct Uneven {
    /// The function's contexts, and the costliest. For the inclusive side, they are the outermost.
    pub contexts: Vec<NodeId>,
    pub node: NodeId,
    pub side: Side,
    pub spread: Spread,
    pub is_serial: bool,
}

impl Uneven {
    /// Whether the cost of `node` is a part of what is uneven.
    pub fn has(&self, tree: &Tree, node: NodeId) -> bool {
        match self.side {
            Side::Inclusive => tree.is_within(node, &self.contexts),
            Side::Exclusive => self.contexts.binary_search(&tree.frame(node)).is_ok(),
        }
    }
}

/// How the cost is divided over one kind of peers.
pub struct Balance {
    pub peers: Peers,
    /// The deepest functions that explain an imbalance, the largest first.
    pub uneven: Vec<Uneven>,
    waits: Rc<Waits>,
}

impl Balance {
    /// One for each kind of peers, in their order.
    pub async fn all(
        context: &RuleContext<'_>,
        all_peers: Vec<Peers>,
        is_partial: &mut bool,
    ) -> Vec<Self> {
        if all_peers.is_empty() {
            return Vec::new();
        }
        let (mut all, waits) = (Vec::new(), Rc::new(Waits::new(context)));
        for peers in all_peers {
            let uneven = find(context, &peers, &waits, is_partial).await;
            all.push(Self { peers, uneven, waits: Rc::clone(&waits) });
        }
        all
    }

    /// The work of a function, if that is uneven. It may be spread over callees that are each too small to
    /// be found, while the function's waiting evens out its inclusive cost.
    pub async fn work_of(&self, context: &RuleContext<'_>, node: NodeId) -> Option<Uneven> {
        let contexts = Vec::from_iter(context.tree().outermost(&context.contexts_of(node)));
        let [spread, _] = self.waits.split(context, &self.peers, &contexts).await?;
        is_uneven(context, &self.peers, spread.all).then_some(Uneven {
            contexts,
            node,
            side: Side::Inclusive,
            spread,
            is_serial: false,
        })
    }
}

async fn find(
    context: &RuleContext<'_>,
    peers: &Peers,
    waits: &Waits,
    is_partial: &mut bool,
) -> Vec<Uneven> {
    let mut found = deepest(context, uneven_functions(context, peers, waits, is_partial).await);
    found.truncate(MOST_KEPT);
    let sets = Vec::from_iter(found.iter().map(|own| (&*own.contexts, own.side)));
    let spreads = peers.spreads(context, &sets).await;
    let (is_of_threads, mains) =
        (peers.noun == "threads", FxHashSet::from_iter(main_sources(&peers.run)));
    let judged = found.into_iter().zip(spreads).filter_map(
        |(UnevenFunction { contexts, node, side, .. }, spread)| {
            // Statistics alone tell neither polling from work, nor helper threads from idle workers.
            let spread = spread.filter(|own| side == Side::Inclusive || !own.values.is_empty())?;
            let Accumulator { count, mean, max, .. } = spread.all;
            let is_main = |member: &&usize| mains.contains(&peers.run.members[**member].sources[0]);
            let values = spread.members.iter().zip(&spread.values);
            let on_mains: f64 = values.filter(|own| is_main(&own.0)).map(|own| own.1.1).sum();
            let [is_on_one, is_on_mains] =
                [max, on_mains].map(|own| own >= SERIAL_FROM * mean * count);
            let is_serial = is_on_one || (is_of_threads && is_on_mains);
            // Those with different jobs are meant to run different functions.
            let is_meant = is_on_one && !are_related(context, peers);
            (!is_meant).then_some(Uneven { contexts, node, side, spread, is_serial })
        },
    );
    let mut judged = without_mirrors(context, judged.collect());
    if judged.iter().any(|own| own.side == Side::Exclusive)
        && let Some(whole) = waits.split(context, peers, &[NodeId::ROOT]).await
    {
        judged.retain(|own| own.side == Side::Inclusive || !polls(&own.spread, &whole));
    }
    judged
}

/// A function that polls costs most on a peer that waits longer than others, and in place of other work.
fn polls(own: &Spread, [work, waiting]: &[Spread; 2]) -> bool {
    let Some(peer) = own.values.iter().position(|value| value.1 == own.all.max) else {
        return false;
    };
    let excess = |spread: &Spread| spread.values[peer].1 - spread.all.mean;
    excess(waiting) > 0.0 && excess(work) < excess(own) / 2.0
}

/// Whether the largest cost lies far enough above the mean to matter, and further than sampling explains.
fn is_uneven(context: &RuleContext<'_>, peers: &Peers, costs: Accumulator) -> bool {
    let Accumulator { count, mean, max, .. } = costs;
    let sample = context.sample_size().unwrap_or(0.0);
    let errors = (2.0 * count.ln()).sqrt() + ERRORS_BEYOND_CHANCE;
    let chance = errors * (mean * sample * (1.0 - count.recip())).sqrt() + sample;
    max - mean >= chance.max(LEAST_SHARE * peers.totals.max) && max >= LEAST_RATIO * mean
}

/// Where a metric has the time of both host and GPU, the host's wait repeats the imbalance of its kernel.
fn without_mirrors(context: &RuleContext<'_>, mut all: Vec<Uneven>) -> Vec<Uneven> {
    const ALIKE_WITHIN: f64 = 0.1;
    let waits = |own: &Uneven| context.categories.of(own.node) == Category::Gpu;
    let excess = |own: &Uneven| own.spread.all.max - own.spread.all.mean;
    let works = Vec::from_iter(all.iter().filter(|own| !waits(own)).map(excess));
    all.retain(|own| {
        !waits(own) || works.iter().all(|other| (excess(own) / other - 1.0).abs() > ALIKE_WITHIN)
    });
    all
}

/// Whether the peers work on one problem, or nothing speaks against it.
fn are_related(context: &RuleContext<'_>, peers: &Peers) -> bool {
    let are_processes = peers.run.plan.origin == RankOrigin::Processes;
    context.summary.is_team || (context.summary.threads.is_none() && !are_processes)
}

/// The functions that are costly enough to matter, the costliest first.
fn candidates(context: &RuleContext<'_>, least: f64, waits: &Waits) -> Vec<Candidate> {
    let Waits { cost: waiting, has_region, .. } = waits;
    let (metric, tree) = (context.metric(), context.tree());
    let works = |node: NodeId| {
        tree.kind(node).is_function()
            && metric.inclusive.get(node) > 0.0
            && context.categories.of(node) != Category::OpenMp
    };
    let candidates = context.functions(&works).into_iter().filter_map(|all| {
        let contexts: Vec<_> = tree.outermost(&all).collect();
        let sum =
            Some(metric.inclusive.sum(contexts.iter().copied())).filter(|&sum| sum >= least)?;
        let is_hidden = |node: &NodeId| context.is_hidden(*node);
        let hidden = metric.inclusive.sum(contexts.iter().copied().filter(is_hidden));
        let waited: f64 = contexts.iter().map(|node| waiting[node.index()]).sum();
        let own = metric.over(tree, &all, Side::Exclusive);
        // Only one thread of a team has `main` on its stack, though all work for it.
        let is_leaf = own >= sum / 2.0
            || (has_region[0] && contexts.iter().all(|node| !has_region[node.index()]));
        if hidden > sum / 2.0 {
            None
        } else if waited <= MOST_WAITING * sum {
            Some(Candidate { contexts, side: Side::Inclusive, cost: sum, is_leaf })
        } else {
            // A function that is itself a wait has nothing left.
            (own.min(sum - waited) >= least).then_some(Candidate {
                contexts: all,
                side: Side::Exclusive,
                cost: own,
                is_leaf,
            })
        }
    });
    let mut candidates = Vec::from_iter(candidates);
    candidates.order_by_key(|own| descending(own.cost));
    candidates
}

async fn uneven_functions(
    context: &RuleContext<'_>,
    peers: &Peers,
    waits: &Waits,
    is_partial: &mut bool,
) -> Vec<UnevenFunction> {
    let (mut candidates, mut node_count) =
        (candidates(context, LEAST_SHARE * peers.totals.max, waits), 0);
    candidates.retain(|Candidate { contexts, .. }| {
        let fits = peers.affords(context, node_count + contexts.len());
        node_count += if fits { contexts.len() } else { 0 };
        *is_partial |= !fits;
        fits
    });
    let sets = Vec::from_iter(candidates.iter().map(|own| (&*own.contexts, own.side)));
    let statistics = peers.statistics(context, &sets).await;
    // Processes that needn't work together gain nothing if all are equally busy. Threads that spin while
    // they wait only seem to be.
    let slack = if are_related(context, peers) {
        f64::INFINITY
    } else {
        let spinning =
            if peers.noun == "threads" { waits.cost[0] / peers.totals.count } else { 0.0 };
        peers.totals.max - peers.totals.mean + spinning
    };
    let uneven = candidates.into_iter().zip(statistics).filter_map(
        |(Candidate { contexts, side, is_leaf, .. }, all)| {
            let all = all.filter(|&all| is_uneven(context, peers, all))?;
            let is_comparable = peers.noun != "threads" || all.min > 0.0 || is_leaf;
            let excess = all.max - all.mean;
            (is_comparable && excess <= 2.0 * slack).then(|| UnevenFunction {
                node: costliest(&contexts, &|node| context.metric().column(side).get(node)),
                contexts,
                side,
                excess,
            })
        },
    );
    uneven.collect()
}

/// Drops each function that has half or more of its excess in functions below it. The largest
/// excess comes first.
fn deepest(context: &RuleContext<'_>, mut uneven: Vec<UnevenFunction>) -> Vec<UnevenFunction> {
    uneven.order_by_key(|function| (descending(function.excess), std::cmp::Reverse(function.node)));
    uneven.truncate(MOST_CANDIDATES);
    uneven.order_by_key(|function| context.tree().subtree_end(function.node).0 - function.node.0);
    let mut causes = Vec::<UnevenFunction>::new();
    for function in uneven {
        // A parallel region lies below its caller only on the main thread.
        let is_below = |other: &&UnevenFunction| {
            other.contexts.iter().any(|&own| context.tree().is_within(own, &function.contexts))
        };
        if function.side == Side::Exclusive
            || causes.iter().filter(is_below).map(|other| other.excess).sum::<f64>()
                < function.excess / 2.0
        {
            causes.push(function);
        }
    }
    causes.order_by_key(|function| descending(function.excess));
    causes
}
