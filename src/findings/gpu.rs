//! What keeps a GPU from computing: copies, synchronisation and stalls.

use super::rule_context::{RuleContext, amount};
use super::{Aspect, Finding, FindingKind, Gain};
use crate::profile::statistics::descending;
use crate::profile::{Kind, Metric, NodeId, Side};
use crate::views::percent;

const KERNELS: &str = "GKER (sec)";
/// The metric, what the sentence calls it, and from what share of the kernels' time it is reported.
/// To wait as long as the kernels run is what most programs do.
const OPERATIONS: [(FindingKind, &str, &str, f64); 3] = [
    (FindingKind::GpuCopies, "GXCOPY (sec)", "Copies to and from the GPU take", 0.25),
    (FindingKind::GpuCopies, "GICOPY (sec)", "The GPU's implicit copies take", 0.25),
    (FindingKind::GpuSync, "GSYNC (sec)", "Synchronising with the GPU takes", 1.25),
];
/// Of all sampled instructions, for the leading reason.
const LEAST_STALLED: f64 = 0.2;
const STALL: &str = "GINS:STL_";
/// What an instruction is stalled on.
const REASONS: [(&str, &str); 10] = [
    ("GMEM", "global memory"),
    ("MTHR", "a full queue for global memory"),
    ("TMEM", "a full queue for texture memory"),
    ("CMEM", "constant memory"),
    ("IFET", "fetching instructions"),
    ("IDEP", "results of earlier instructions"),
    ("SYNC", "synchronisation"),
    ("PIPE", "busy compute units"),
    ("NSEL", "the scheduler"),
    ("SLP", "sleep"),
];

fn named<'a>(context: &'a RuleContext<'_>, name: &str) -> Option<&'a Metric> {
    context.metrics().find(|metric| metric.bare_name() == name && metric.total() > 0.0)
}

/// The frames that have some of `metric` as their own.
fn frames(context: &RuleContext<'_>, metric: &Metric) -> Vec<NodeId> {
    let nodes = metric.exclusive.entries().map(|entry| entry.0);
    nodes.filter(|&node| !context.tree().kind(node).is_lexical()).collect()
}

pub fn operations(context: &RuleContext<'_>) -> Vec<Finding> {
    let kernels = named(context, KERNELS);
    let kernel_time = kernels.map_or(0.0, Metric::total);
    let measured = || {
        OPERATIONS.iter().filter_map(|operation| Some((operation, named(context, operation.1)?)))
    };
    let whole = measured().fold(kernel_time, |sum, (_, metric)| sum + metric.total());
    let finding =
        |(&(kind, _, title, least), metric): (&(FindingKind, &str, &str, f64), &Metric)| {
            let (time, own, frames) =
                (metric.total(), |node| metric.exclusive.get(node), frames(context, metric));
            let callers = context.ranked(&frames, &|node| context.caller(node), &own);
            let &(node, _) = callers.first().filter(|_| time >= least * kernel_time)?;
            let message = match kernels {
                Some(kernels) => format!(
                    "{title} {}, against {} in kernels.",
                    amount(metric, time),
                    amount(kernels, kernel_time)
                ),
                None => format!("{title} {}, and no kernel ran.", amount(metric, time)),
            };
            let mut finding = context.finding(kind, node, Side::Inclusive, message);
            finding.evidence.extend(
                context.listed("It is spent in", &context.ranked(&frames, &|node| node, &own)),
            );
            finding.evidence.extend(context.listed("Called from", &callers));
            finding.gain = Gain::new(metric, time, whole, "all GPU operations");
            let beside =
                Aspect::Beside(kernels.iter().map(|kernels| kernels.name.clone()).collect());
            (finding.lead.metric, finding.lead.is_function, finding.lead.aspect) =
                (metric.name.clone(), false, beside);
            Some(finding)
        };
    measured().filter_map(finding).collect()
}

pub fn stalls(context: &RuleContext<'_>) -> Vec<Finding> {
    let reasons = context
        .metrics()
        .filter_map(|metric| Some((metric, metric.bare_name().strip_prefix(STALL)?)));
    let mut reasons: Vec<_> = reasons
        .filter(|(own, code)| own.total() > 0.0 && !["ANY", "NONE"].contains(code))
        .collect();
    reasons.sort_by_key(|reason| descending(reason.0.total()));
    let (Some(all), Some(&(leading, code))) = (named(context, "GINS"), reasons.first()) else {
        return Vec::new();
    };
    let (share, own) = (leading.total() / all.total(), |node| leading.exclusive.get(node));
    if share < LEAST_STALLED {
        return Vec::new();
    }
    let words = |code| {
        REASONS.iter().find(|reason| reason.0 == code).map_or("other causes", |reason| reason.1)
    };
    let functions = context.ranked(&frames(context, leading), &|node| node, &own);
    let node = functions.first().map_or(NodeId::ROOT, |pair| pair.0);
    let message = format!(
        "{} of the GPU's instructions stall on {}, most of all in {}.",
        percent(share),
        words(code),
        context.name(node)
    );
    let mut finding = context.finding(FindingKind::GpuStalls, node, Side::Exclusive, message);
    let lines: Vec<_> = leading
        .exclusive
        .entries()
        .map(|entry| entry.0)
        .filter(|&node| context.tree().kind(node) == Kind::Line)
        .collect();
    finding
        .evidence
        .extend(context.listed("They are at", &context.ranked(&lines, &|node| node, &own)));
    let others = reasons[1..]
        .iter()
        .take(2)
        .map(|&(own, code)| format!("{} ({})", words(code), percent(own.total() / all.total())));
    finding.evidence.extend(
        (reasons.len() > 1).then(|| format!("Next come {}.", Vec::from_iter(others).join(" and "))),
    );
    let time = named(context, KERNELS).unwrap_or(all);
    finding.gain = Gain::new(time, share * time.total(), time.total(), "the kernels' total");
    let beside = reasons[1..].iter().take(2).map(|reason| reason.0).chain([all]);
    finding.lead.aspect = Aspect::Beside(beside.map(|metric| metric.name.clone()).collect());
    finding.lead.metric.clone_from(&leading.name);
    vec![finding]
}
