//! The leading reason for which the GPU's instructions stall.

use crate::findings::finding::{Finding, FindingColumns, FindingKind, Gain};
use crate::findings::gpu::{frames, measured};
use crate::findings::rule_context::RuleContext;
use crate::findings::wording::amount;
use crate::profile::gpu_metrics::{GpuMetric, sampled_noun, stall_reason};
use crate::profile::statistics::descending;
use crate::profile::{Kind, NodeId, Side, Sorting};
use crate::views::percent;

/// The leading reason is reported if all stalls together have this share of what was sampled.
const LEAST_STALLED: f64 = 0.2;

pub fn find(context: &RuleContext<'_>) -> Vec<Finding> {
    let metrics = context.metrics().filter(|metric| metric.total() > 0.0);
    let mut reasons =
        Vec::from_iter(metrics.filter_map(|own| Some((own, stall_reason(own.bare_name())?.1))));
    reasons.order_by_key(|reason| descending(reason.0.total()));
    let (Some(all), Some(&(leading, words))) =
        (measured(context, GpuMetric::Sampled), reasons.first())
    else {
        return Vec::new();
    };
    let (share, own) = (leading.total() / all.total(), |node| leading.exclusive.get(node));
    let stalled = reasons.iter().map(|reason| reason.0.total()).sum::<f64>() / all.total();
    if stalled < LEAST_STALLED {
        return Vec::new();
    }
    let functions = context.ranked(&frames(context, leading), &|node| node, &own);
    let node = functions.first().map_or(NodeId::ROOT, |pair| pair.0);
    let message = format!(
        "{} of the GPU's {} {} stall on {words}, most of all in {}.",
        amount(leading, leading.total()),
        amount(all, all.total()),
        sampled_noun(all.bare_name()),
        context.name(node)
    );
    let mut finding = context.finding(FindingKind::GpuStalls, node, Side::Exclusive, message);
    [leading, all].into_iter().for_each(|own| finding.states_total(own));
    finding.evidence.push(format!("That is {}.", percent(share)));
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
        .map(|&(own, words)| format!("{words} ({})", percent(own.total() / all.total())));
    finding.evidence.extend((reasons.len() > 1).then(|| {
        let others = Vec::from_iter(others).join(" and ");
        format!("Next come {others}. All stalls together are {}.", percent(stalled))
    }));
    let time = measured(context, GpuMetric::Kernels).unwrap_or(all);
    let gain = Gain::new(time, share * time.total(), time.total(), "the kernels' total");
    finding.gain = context.timed(gain, time, context.sharers(time));
    let beside = reasons[1..].iter().take(2).map(|reason| reason.0).chain([all]);
    finding.target.columns =
        FindingColumns::Beside(beside.map(|metric| metric.name.clone()).collect());
    finding.target.metric.clone_from(&leading.name);
    vec![finding]
}
