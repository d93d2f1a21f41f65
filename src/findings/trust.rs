//! How far the data can be trusted.

use super::rule_context::{RuleContext, amount, costliest, share_of};
use super::{Aspect, Case, Finding, FindingKind, FindingTarget};
use crate::profile::{DataWarning, Mark, NodeId, Side, base_name, seconds_in};
use crate::views::percent;

/// Of the total, for failed unwinds and for cost that is in no row.
const LEAST_LOST: f64 = 0.01;
const LEAST_UNKNOWN: f64 = 0.05;
const UNKNOWN: &str = r"function /^([<~\[(]unknown|UNKNOWN$|\?\?|0x[0-9a-f]+\b)|@0x[0-9a-f]+$/";
const FEWEST_SAMPLES: f64 = 100.0;
/// HPCToolkit stores the time, and not how many samples it took. It takes about 200 a second.
const TIMERS: [&str; 3] = ["CPUTIME", "REALTIME", "WALLCLOCK"];
const USUAL_PERIOD_SECONDS: f64 = 0.005;
/// Of each kind. The others are counted.
const MOST_NAMED: usize = 5;

/// What the readers have said.
pub fn of_files(case: &Case) -> Vec<Finding> {
    let of_kind = |(kind, warning, message): (FindingKind, DataWarning, &str)| {
        let warnings = case.merged.parts().flat_map(|part| &part.profile.warnings);
        let skipped = case.skipped.iter().filter(|_| warning == DataWarning::MissingFiles);
        let mut evidence: Vec<_> = skipped
            .chain(warnings.filter(|own| own.0 == warning).map(|own| &own.1))
            .cloned()
            .collect();
        let others = evidence.drain(evidence.len().min(MOST_NAMED)..).count();
        evidence.extend((others > 0).then(|| format!("And {others} more.")));
        let (merged, setup) = (case.merged.clone(), case.setup.clone());
        let (node, metric) = (NodeId::ROOT, String::new());
        let lead = FindingTarget {
            merged,
            setup,
            node,
            is_function: false,
            metric,
            side: Side::Inclusive,
            aspect: Aspect::Cost,
        };
        (!evidence.is_empty()).then(|| Finding {
            kind,
            function: None,
            message: message.to_owned(),
            evidence,
            gain: None,
            lead,
        })
    };
    let kinds = [
        (
            FindingKind::MissingFiles,
            DataWarning::MissingFiles,
            "Some files are missing, or could not be read.",
        ),
        (
            FindingKind::SkippedLines,
            DataWarning::SkippedLines,
            "Damaged lines were skipped, and their cost is missing.",
        ),
        (
            FindingKind::Totals,
            DataWarning::Totals,
            "The costs don't add up to the total that the file states.",
        ),
    ];
    kinds.into_iter().filter_map(of_kind).collect()
}

pub fn of_costs(context: &RuleContext<'_>) -> Vec<Finding> {
    [failed_unwinds, unknown_symbols, few_samples, lost_cost]
        .iter()
        .filter_map(|rule| rule(context))
        .collect()
}

fn warning(
    context: &RuleContext<'_>,
    kind: FindingKind,
    node: NodeId,
    message: String,
    evidence: String,
) -> Finding {
    Finding { evidence: vec![evidence], ..context.finding(kind, node, Side::Inclusive, message) }
}

fn failed_unwinds(context: &RuleContext<'_>) -> Option<Finding> {
    let (metric, tree) = (context.metric(), context.tree());
    // A row whose children were pruned has the same mark.
    let has_failed = |&node: &NodeId| {
        let name = context.full_name(node).to_ascii_lowercase();
        tree.has(node, Mark::Incomplete) && (name.contains("partial") || name.contains("unknown"))
    };
    let failed: Vec<_> = tree.children(NodeId::ROOT).filter(has_failed).collect();
    let (sum, node) = (
        metric.inclusive.sum(failed.iter().copied()),
        costliest(&failed, &|node| metric.inclusive.get(node)),
    );
    let message = format!("{} has call paths whose unwinding failed.", share_of(metric, sum));
    let evidence = format!(
        "It lies below {}, and is missing from the inclusive cost of its true callers.",
        context.name(node)
    );
    let mut finding = warning(context, FindingKind::FailedUnwinds, node, message, evidence);
    finding.lead.is_function = false;
    (sum >= LEAST_LOST * metric.total()).then_some(finding)
}

fn unknown_symbols(context: &RuleContext<'_>) -> Option<Finding> {
    let (metric, unknown) = (context.metric(), context.matches(UNKNOWN));
    let sum = metric.over(context.tree(), &unknown, Side::Exclusive);
    let &(node, _) =
        context.ranked(&unknown, &|node| node, &|node| metric.exclusive.get(node)).first()?;
    let place = match base_name(context.tree().scopes().name(context.tree().scope(node).module)) {
        "" => String::new(),
        module => format!("The costliest of it is in {module}. "),
    };
    let message = format!("{} is in code that has no name.", share_of(metric, sum));
    let advice =
        format!("{place}Keep the symbols in the binaries, and with HPCToolkit, run hpcstruct.");
    let mut finding = warning(context, FindingKind::UnknownSymbols, node, message, advice);
    finding.lead.side = Side::Exclusive;
    (sum >= LEAST_UNKNOWN * metric.total()).then_some(finding)
}

/// The cost that one sample stands for, where that is known or can be estimated.
pub fn sample_size(context: &RuleContext<'_>) -> Option<f64> {
    let (metric, run) = (context.metric(), &context.merged.runs[context.metric().run]);
    let is_timer = |name: &str| TIMERS.iter().any(|timer| name.starts_with(timer));
    let mut sizes = run.parts.iter().map(|part| {
        let (own, factor) = part.counterpart(metric)?;
        let counter = part.profile.metrics.iter().find(|other| other.name == "samples");
        let are_whole = |counter: &&crate::profile::Metric| {
            counter.exclusive.entries().all(|entry| entry.1.fract() == 0.0)
        };
        let size = match part
            .profile
            .sample_count
            .or(counter.filter(are_whole).map(|counter| counter.total()))
        {
            Some(count) => own.total() / count,
            None if is_timer(&own.name) => {
                let costs = own.exclusive.entries().map(|entry| entry.1);
                costs.fold(USUAL_PERIOD_SECONDS / seconds_in(own.unit.as_deref()?)?, f64::min)
            }
            None => return None,
        };
        Some(size * factor)
    });
    sizes
        .try_fold(f64::INFINITY, |least, size| Some(least.min(size?)))
        .filter(|size| size.is_finite() && *size > 0.0)
}

fn few_samples(context: &RuleContext<'_>) -> Option<Finding> {
    let count = (context.metric().total() / sample_size(context)?).round().max(1.0);
    let message =
        format!("There are only about {count} samples, so small shares are mostly chance.");
    let error = percent((0.1 * 0.9 / count).sqrt());
    let evidence = format!(
        "A row with 10% of the total has a standard error of {error} of the total. Record for longer, or at a higher rate."
    );
    (count < FEWEST_SAMPLES)
        .then(|| warning(context, FindingKind::FewSamples, NodeId::ROOT, message, evidence))
}

fn lost_cost(context: &RuleContext<'_>) -> Option<Finding> {
    let (metric, tree) = (context.metric(), context.tree());
    let frames = tree.counted().filter(|&node| !tree.kind(node).is_lexical());
    let sum = metric.exclusive.sum(frames.chain([NodeId::ROOT]));
    let message = format!("The functions' own costs add up to {}.", share_of(metric, sum));
    let cause = if sum < metric.total() {
        "Rows were probably pruned from the file."
    } else {
        "Some cost is counted twice."
    };
    let evidence = format!(
        "They have {}, and the total is {}. {cause}",
        amount(metric, sum),
        amount(metric, metric.total())
    );
    ((sum / metric.total() - 1.0).abs() >= LEAST_LOST)
        .then(|| warning(context, FindingKind::Totals, NodeId::ROOT, message, evidence))
}

/// `sum` is what the sources have together.
pub fn of_sources(context: &RuleContext<'_>, sum: f64) -> Option<Finding> {
    let metric = context.metric();
    let message = format!("The sources' own values add up to {}.", share_of(metric, sum));
    let evidence = "Sums cover the whole run, but statistics only the sources at hand.".to_owned();
    ((sum / metric.total() - 1.0).abs() >= LEAST_LOST)
        .then(|| warning(context, FindingKind::Totals, NodeId::ROOT, message, evidence))
}
