//! The leading reason for which the GPU's instructions stall.

use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::gpu::{KERNELS, frames, named};
use crate::findings::rule_context::RuleContext;
use crate::profile::statistics::descending;
use crate::profile::{Kind, NodeId, Side};
use crate::views::percent;

/// The leading reason is reported from this share of all sampled instructions.
const LEAST_STALLED: f64 = 0.2;
const STALL: &str = "GINS:STL_";
/// The code of each reason for a stall, and what the instruction waits for.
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

pub fn find(context: &RuleContext<'_>) -> Vec<Finding> {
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
    finding.target.columns =
        FindingColumns::Beside(beside.map(|metric| metric.name.clone()).collect());
    finding.target.metric.clone_from(&leading.name);
    vec![finding]
}
