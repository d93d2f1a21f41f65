//! Functions that take longer on some ranks or threads than on the others, or run on only one.

use super::hot_spots::advice;
use crate::analysis::Category;
use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::peers::Peers;
use crate::findings::rule_context::RuleContext;
use crate::findings::uneven::{Balance, Uneven};
use crate::findings::wording::amount;
use crate::profile::statistics::{Accumulator, Statistic};
use crate::profile::{NodeId, Side};

const MOST_LISTED: usize = 3;

pub async fn find(context: &RuleContext<'_>, all: &[Balance]) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    for Balance { peers, uneven, .. } in all {
        // A function that is uneven over the ranks is uneven over their threads too, and is
        // reported once.
        let is_new = |own: &&Uneven| findings.iter().all(|known| known.target.node != own.node);
        let new = Vec::from_iter(uneven.iter().filter(is_new).take(MOST_LISTED - findings.len()));
        let first = findings.len();
        findings.extend(new.iter().map(|own| describe(context, peers, own)));
        if new.is_empty() {
            continue;
        }
        let Some(baseline) = peers.in_baseline(context).await else { continue };
        let sets = Vec::from_iter(new.iter().map(|own| (&*own.contexts, own.side)));
        for (finding, before) in
            findings[first..].iter_mut().zip(baseline.spreads(context, &sets).await)
        {
            let ratio = before
                .map(|own| own.all.get(Statistic::Imbalance))
                .filter(|ratio| ratio.is_finite());
            finding.evidence.extend(ratio.map(|ratio| {
                format!("In {}, it is {ratio:.2} times the mean.", baseline.run.name)
            }));
        }
    }
    findings
}

/// Who does the function's work, or most of it.
pub fn place_of(Uneven { spread, is_serial, .. }: &Uneven) -> Option<String> {
    match spread.active_count() {
        Some(2..) if *is_serial && spread.all.max < 0.9 * spread.all.get(Statistic::Sum) => {
            Some("the main threads".to_owned())
        }
        _ => spread.near(spread.all.max, true),
    }
}

fn describe(context: &RuleContext<'_>, peers: &Peers, function: &Uneven) -> Finding {
    let &Uneven { ref contexts, node, side, ref spread, is_serial } = function;
    let (metric, Accumulator { count, min, mean, max, .. }) = (context.metric(), spread.all);
    let (name, noun, place) = (context.placed_name(node), peers.noun, place_of(function));
    let it = if side == Side::Exclusive { "its own code" } else { "it" };
    let mut finding = if is_serial {
        let (place, most) = (place.unwrap_or_else(|| "one".to_owned()), amount(metric, max));
        let message = format!(
            "{name} is serial: of {count} {noun}, {it} runs only on {place}, for up to {most} of {}.",
            metric.bare_name()
        );
        let mut finding = context.finding(FindingKind::Serial, node, side, message);
        finding.states(metric, "max", max);
        finding
    } else {
        let (late, ratio) =
            (place.map(|own| format!(", on {own}")).unwrap_or_default(), max / mean);
        let message = format!(
            "{name} is uneven over {count} {noun}: {it} costs up to {ratio:.2} times the mean{late}."
        );
        let mut finding = context.finding(FindingKind::Imbalance, node, side, message);
        finding.states(metric, "imbalance", ratio);
        let least = min.is_finite().then(|| format!("min {}, ", amount(metric, min)));
        let [mean, most] = [mean, max].map(|value| amount(metric, value));
        let (title, least) = (metric.bare_name(), least.unwrap_or_default());
        finding.evidence.push(format!("{title}: {least}mean {mean}, max {most}."));
        finding
            .evidence
            .extend(spread.active_count().map(|count| format!("It runs on only {count} of them.")));
        finding
    };
    if side == Side::Exclusive {
        finding
            .evidence
            .push("It also waits, so these numbers leave out all that it calls.".to_owned());
    }
    if spread.values.is_empty() {
        finding.evidence.push(
            "The file has only statistics, which count any helper threads too. So this may be overstated."
                .to_owned(),
        );
    }
    finding.evidence.extend(context.callers(contexts, &|node| metric.column(side).get(node)));
    let category = context.categories.of(node);
    if context.is_opaque[node.index()] && matches!(category, Category::Io | Category::Memory) {
        let tree = context.tree();
        let inside =
            contexts.iter().flat_map(|&top| (top.0 + 1..tree.subtree_end(top).0).map(NodeId));
        let frames = Vec::from_iter(inside.filter(|&own| tree.kind(own).is_function()));
        let ranked = context.ranked(&frames, &|own| own, &|own| metric.exclusive.get(own));
        finding.evidence.extend(context.listed("Below it, the time is in", &ranked));
        finding.advice = advice(category).unwrap_or(finding.advice);
    }
    let gain = Gain::new(metric, max - mean, peers.totals.max, "the busiest one's total");
    finding.gain = context.timed(gain, metric, peers.threads_each(context));
    // The view's statistics must be over these very peers.
    let target = &mut finding.target;
    (target.columns, target.setup.grouping) = (FindingColumns::OverSources, peers.grouping);
    target.setup.excluded.extend(peers.others.iter().cloned());
    finding
}
