//! Functions that take longer on some ranks or threads than on the others.

use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::peers::{Peers, Spread};
use crate::findings::rule_context::{RuleContext, costliest};
use crate::findings::wording::amount;
use crate::profile::statistics::{Accumulator, Statistic, descending};
use crate::profile::{NodeId, Side};

/// The least max − mean that is reported, as a share of the busiest source's total cost.
const LEAST_SHARE: f64 = 0.05;
/// The least max / mean that is reported.
const LEAST_RATIO: f64 = 1.1;
/// A function that waits for more than this share of its time is uneven only because something else
/// is.
const MOST_WAITING: f64 = 0.05;
/// Words in the names of a program's own functions that wait.
const WAITS: [&str; 4] = ["wait", "barrier", "idle", "yield"];
/// Only this many of the most uneven functions are searched for the deepest.
const MOST_CANDIDATES: usize = 200;
const MOST_LISTED: usize = 3;

struct UnevenFunction {
    contexts: Vec<NodeId>,
    /// The costliest of the contexts.
    node: NodeId,
    excess: f64,
}

pub async fn find(
    context: &RuleContext<'_>,
    all_peers: &[Peers],
    is_partial: &mut bool,
) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    for peers in all_peers {
        let mut causes = deepest(context, uneven_functions(context, peers, is_partial).await);
        // A function that is uneven over the ranks is uneven over their threads too, and is
        // reported once.
        causes.retain(|function| findings.iter().all(|known| known.target.node != function.node));
        causes.truncate(MOST_LISTED - findings.len());
        if causes.is_empty() {
            continue;
        }
        let sets = Vec::from_iter(causes.iter().map(|function| &function.contexts[..]));
        let spreads = peers.spreads(context, &sets).await;
        let first = findings.len();
        findings.extend(
            causes
                .iter()
                .zip(spreads)
                .map(|(function, spread)| describe(context, peers, function, &spread)),
        );
        let Some(baseline) = peers.in_baseline(context).await else { continue };
        for (finding, before) in
            findings[first..].iter_mut().zip(baseline.spreads(context, &sets).await)
        {
            let ratio =
                Some(before.all.get(Statistic::Imbalance)).filter(|ratio| ratio.is_finite());
            finding.evidence.extend(ratio.map(|ratio| {
                format!("In {}, it is {ratio:.2} times the mean.", baseline.run_name())
            }));
        }
    }
    findings
}

/// For each node, its inclusive cost that is spent waiting.
fn waiting_costs(context: &RuleContext<'_>) -> Vec<f64> {
    let (metric, tree) = (context.metric(), context.tree());
    let is_named_so = tree.by_node(&|scope| {
        let name = tree
            .scopes()
            .name(scope.name)
            .split('(')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        WAITS.iter().any(|word| name.contains(word))
    });
    let mut waiting = vec![0.0; tree.len()];
    for node in tree.descendants().rev() {
        if context.is_waiting[node.index()] || is_named_so[node.index()] {
            waiting[node.index()] = metric.inclusive.get(node);
        }
        waiting[tree.parent(node).index()] += waiting[node.index()];
    }
    waiting
}

async fn uneven_functions(
    context: &RuleContext<'_>,
    peers: &Peers,
    is_partial: &mut bool,
) -> Vec<UnevenFunction> {
    let (metric, tree, least) = (context.metric(), context.tree(), LEAST_SHARE * peers.totals.max);
    let (waiting, cost) = (waiting_costs(context), |node| metric.inclusive.get(node));
    let works = |node: NodeId| {
        tree.kind(node).is_function() && !context.is_waiting[node.index()] && cost(node) > 0.0
    };
    let candidates = context.functions(&works).into_iter().filter_map(|all| {
        let contexts: Vec<_> = tree.outermost(&all).collect();
        let sum = metric.inclusive.sum(contexts.iter().copied());
        let waited: f64 = contexts.iter().map(|node| waiting[node.index()]).sum();
        let is_leaf = metric.over(tree, &all, Side::Exclusive) >= sum / 2.0;
        (sum >= least && waited <= MOST_WAITING * sum).then_some((contexts, sum, is_leaf))
    });
    let (mut candidates, mut node_count) = (Vec::from_iter(candidates), 0);
    candidates.sort_by_key(|candidate| descending(candidate.1));
    candidates.retain(|(contexts, ..)| {
        let fits = peers.affords(context, node_count + contexts.len());
        node_count += if fits { contexts.len() } else { 0 };
        *is_partial |= !fits;
        fits
    });
    let sets = Vec::from_iter(candidates.iter().map(|candidate| &candidate.0[..]));
    let statistics = peers.measure(context, &sets, false).await.unwrap_or_default().statistics;
    let sample = context.sample_size().unwrap_or(0.0);
    let uneven =
        candidates.into_iter().zip(statistics).filter_map(|((contexts, _, is_leaf), all)| {
            let Accumulator { count, mean, min, max, .. } = all;
            // By chance alone, the largest of `count` equal sample counts lies about this far above
            // their mean.
            let chance = (2.0 * count.ln() * mean * sample).sqrt();
            // Only one thread of a team has `main` on its stack.
            let is_comparable = peers.noun != "threads" || min > 0.0 || is_leaf;
            let is_uneven = max - mean >= least.max(chance) && max >= LEAST_RATIO * mean;
            (is_comparable && is_uneven).then(|| UnevenFunction {
                node: costliest(&contexts, &cost),
                contexts,
                excess: max - mean,
            })
        });
    uneven.collect()
}

/// Drops each function that has half or more of its excess in functions below it. The largest
/// excess comes first.
fn deepest(context: &RuleContext<'_>, mut uneven: Vec<UnevenFunction>) -> Vec<UnevenFunction> {
    uneven.sort_by_key(|function| (descending(function.excess), std::cmp::Reverse(function.node)));
    uneven.truncate(MOST_CANDIDATES);
    uneven.sort_by_key(|function| context.tree().subtree_end(function.node).0 - function.node.0);
    let mut causes = Vec::<UnevenFunction>::new();
    for function in uneven {
        let is_below = |other: &&UnevenFunction| {
            let before = function.contexts
                [..function.contexts.partition_point(|&node| node < other.node)]
                .last();
            before.is_some_and(|&node| other.node < context.tree().subtree_end(node))
        };
        if causes.iter().filter(is_below).map(|other| other.excess).sum::<f64>()
            < function.excess / 2.0
        {
            causes.push(function);
        }
    }
    causes.sort_by_key(|function| descending(function.excess));
    causes
}

fn describe(
    context: &RuleContext<'_>,
    peers: &Peers,
    function: &UnevenFunction,
    spread: &Spread,
) -> Finding {
    let (metric, Accumulator { count, min, mean, max, .. }) = (context.metric(), spread.all);
    let late = spread.near(max).map_or(String::new(), |names| format!(", on {names}"));
    let message = format!(
        "{} is uneven over {count} {}: it costs up to {:.2} times the mean{late}.",
        context.name(function.node),
        peers.noun,
        max / mean
    );
    let mut finding =
        context.finding(FindingKind::Imbalance, function.node, Side::Inclusive, message);
    let least =
        Some(amount(metric, min)).filter(|text| !text.is_empty()).map(|min| format!("min {min}, "));
    let [mean, max] = [mean, max].map(|value| amount(metric, value));
    finding.evidence.push(format!(
        "{}: {}mean {mean}, max {max}.",
        metric.bare_name(),
        least.unwrap_or_default()
    ));
    finding
        .evidence
        .extend(spread.active_count().map(|count| format!("It runs on only {count} of them.")));
    finding
        .evidence
        .extend(context.callers(&function.contexts, &|node| metric.inclusive.get(node)));
    finding.gain = Gain::new(metric, function.excess, peers.totals.max, "the busiest one's total");
    (finding.target.columns, finding.target.setup.grouping) =
        (FindingColumns::OverSources, peers.grouping);
    finding
}
