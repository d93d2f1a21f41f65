//! Ranks that take longer in every function, as on a slow node.

use crate::analysis::{Category, RankMap, mean_at};
use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::peers::Peers;
use crate::findings::rule_context::RuleContext;
use crate::profile::{NodeId, Side};
use crate::views::summary::slow_groups;

/// Smaller functions, as a share of the mapped work, are too noisy to count.
const LEAST_SHARE: f64 = 0.05;
/// The functions that are slower must have this share of the mapped work.
const MOST_OF_THE_WORK: f64 = 0.85;
const FEWEST_FUNCTIONS: usize = 2;

pub async fn find(context: &RuleContext<'_>, peers: &Peers) -> Option<Finding> {
    if peers.noun != "ranks" || !context.summary.is_team || !peers.affords(context, usize::MAX) {
        return None;
    }
    let map =
        RankMap::new(&context.merged, &context.categories, context.metric, &context.input.done);
    let map = context.input.tolerate(map.await)??;
    let slow = map.slow.as_ref()?;
    let working = map.functions.iter().filter(|own| own.category == Category::Compute);
    let means = Vec::from_iter(working.map(|function| {
        [&slow.members, &slow.others].map(|ranks| mean_at(&function.costs, ranks))
    }));
    let work: f64 = means.iter().map(|own| own[1]).sum();
    let large = Vec::from_iter(means.iter().filter(|own| own[1] >= LEAST_SHARE * work));
    let slower = Vec::from_iter(
        large.iter().filter(|own| own[0] / own[1] - 1.0 >= (slow.ratio - 1.0) / 2.0),
    );
    let [of_slower, of_large] =
        [slower.iter().map(|own| own[1]).sum::<f64>(), large.iter().map(|own| own[1]).sum()];
    if slower.len() < FEWEST_FUNCTIONS || of_slower < MOST_OF_THE_WORK * of_large {
        return None;
    }
    let message = format!("{} All large functions are slower there.", slow_groups(&map)?);
    let mut finding =
        context.finding(FindingKind::SlowRanks, NodeId::ROOT, Side::Inclusive, message);
    let gain = Gain::new(context.metric(), slow.excess, map.longest, "the busiest one's total");
    finding.gain = context.timed(gain, context.metric(), peers.threads_each(context));
    finding.target.columns = FindingColumns::Summary;
    Some(finding)
}
