//! Over the steps of a history: what changed, when, and whether all changed together.

use crate::analysis::{Change, History, Noise, Series};
use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::judgement::{Judgement, Verdict};
use crate::findings::rule_context::{RuleContext, costliest};
use crate::findings::wording::amount;
use crate::profile::statistics::descending;
use crate::profile::{NodeId, Side, Sorting};
use crate::views::percent;

const MOST_LISTED: usize = 10;

pub fn find(context: &RuleContext<'_>, history: &History) -> Vec<Finding> {
    let tree = context.tree();
    let of_functions = history.of_functions.iter().map(|&(scope, change)| (Some(scope), change));
    let mut all =
        Vec::from_iter(of_functions.chain(history.of_rest.iter().map(|&own| (None, own))));
    // What still costs more comes first, so that a gate misses none of the worst.
    all.order_by_key(|(_, own)| {
        (descending(lasting(own)), descending((own.after - own.before).abs()))
    });
    let findings = all.iter().take(MOST_LISTED).map(|&(scope, change)| {
        let contexts =
            Vec::from_iter(tree.counted().filter(|&node| Some(tree.scope_id(node)) == scope));
        describe(context, history, &contexts, change)
    });
    let mut findings = Vec::from_iter(findings);
    let unlisted = all.len() - findings.len();
    let more = (unlisted > 0).then(|| format!("{unlisted} smaller changes are not listed."));
    findings.last_mut().into_iter().for_each(|last| last.evidence.extend(more.clone()));
    findings
}

/// How much of a rise has not been taken back since.
fn lasting(change: &Change) -> f64 {
    (change.after.min(change.latest) - change.before).max(0.0)
}

/// Without `contexts`, the change is of the total less the functions that have changes of their own.
fn describe(
    context: &RuleContext<'_>,
    history: &History,
    contexts: &[NodeId],
    change: Change,
) -> Finding {
    let (merged, metric, Change { step, before, after, others, .. }) =
        (&context.merged, context.metric(), change);
    let (run, whole) = (history.runs[step], history.totals[step - 1]);
    let (name, own) =
        (&merged.runs[run].name, merged.counterpart(run, metric).map_or(metric, |own| own.0));
    let node = costliest(contexts, &|node| own.exclusive.get(node));
    let way = if after > before { "more" } else { "less" };
    let size = Some(percent((after / before - 1.0).abs())).filter(|text| !text.is_empty());
    let size = size.unwrap_or_else(|| amount(metric, after));
    let are_together = others.is_some_and(|ratio| (ratio - 1.0) / (after / before - 1.0) >= 0.5);
    let (side, message) = match node {
        NodeId::ROOT if are_together => (
            Side::Inclusive,
            format!(
                "From {name} on, all functions together cost {size} {way}. That points to the machine or the build."
            ),
        ),
        NodeId::ROOT => (
            Side::Inclusive,
            format!(
                "From {name} on, the program costs {size} {way}, and no one function explains that."
            ),
        ),
        _ => {
            (Side::Exclusive, format!("From {name} on, {} costs {size} {way}.", context.name(node)))
        }
    };
    let mut finding = context.finding(FindingKind::Change, node, side, message);
    let [from, to] = [before, after].map(|value| amount(metric, value));
    let what = if node == NodeId::ROOT {
        "The mean without the functions that are listed"
    } else {
        "Its mean own cost"
    };
    let evidence = [
        Some(format!("{what} went from {from} to {to} of {}.", metric.bare_name())),
        others.map(|ratio| {
            format!("The typical function changed by {:+.1}% there.", 100.0 * (ratio - 1.0))
        }),
        (step + 1 == history.runs.len())
            .then(|| "It is the latest step, so it may be an outlier.".to_owned()),
        (after > before && lasting(&change) < (after - before) / 2.0)
            .then(|| "A later step has taken it back.".to_owned()),
    ];
    finding.evidence.extend(evidence.into_iter().flatten());
    finding.gain = Gain::new(metric, lasting(&change), whole, "the total before")
        .filter(|gain| gain.value > 0.0);
    (finding.run, finding.target.columns) = (Some(name.clone()), FindingColumns::OverRuns);
    finding.target.metric.clone_from(&own.name);
    finding
}

/// Holds the steps since the last change against those before the first, as if they were repeats.
pub fn judgement(context: &RuleContext<'_>, history: &History) -> Judgement {
    let (merged, steps, count) = (&context.merged, history.steps_of_changes(), history.runs.len());
    let [first, last] =
        [steps.first(), steps.last()].map(|step| step.copied().unwrap_or(count / 2));
    let sides = [&history.runs[..first], &history.runs[last..]];
    let series = sides.map(|runs| {
        Series(runs.iter().filter_map(|&run| merged.counterpart(run, context.metric())).collect())
    });
    let names =
        sides.map(|runs| match [runs[0], runs[runs.len() - 1]].map(|run| &merged.runs[run].name) {
            [only, same] if only == same => only.clone(),
            [from, to] => format!("{from} to {to}"),
        });
    let (noise, limit) = (Noise::new(series, [0.0; 2], 1), context.input.request.least_growth);
    let whole = noise.samples(&|metric| metric.total())[0].mean;
    let mut judgement = Judgement::new(&noise, whole, limit, [&names[0], &names[1]], None);
    if steps.is_empty() {
        (judgement.verdict, judgement.is_significant, judgement.repeats_needed) =
            (Verdict::Same, false, None);
        judgement.text =
            format!("The same: none of the {count} steps changes a cost beyond the noise.");
    }
    judgement
}
