//! GPUs that have nothing to do for most of the run.

use crate::findings::finding::{Finding, FindingKind, Gain};
use crate::findings::gpu::measured;
use crate::findings::rule_context::RuleContext;
use crate::findings::wording::gain_text;
use crate::profile::gpu_metrics::GpuMetric;
use crate::profile::{NodeId, Side, seconds_in};
use crate::views::summary::seconds;

const MOST_BUSY: f64 = 0.5;

pub fn find(context: &RuleContext<'_>) -> Option<Finding> {
    let summary = &context.summary;
    let (in_all, elapsed) = summary.gpu_time.zip(summary.elapsed)?;
    let idle = Some(elapsed - in_all / f64::from(summary.ranks.max(1)))
        .filter(|idle| *idle > MOST_BUSY * elapsed)?;
    let least = if summary.is_least_elapsed { "at least " } else { "" };
    let message = format!(
        "The GPUs work for only {} in all, in a run of {least}{}.",
        seconds(in_all),
        seconds(elapsed)
    );
    let mut finding = context.finding(FindingKind::GpuIdle, NodeId::ROOT, Side::Inclusive, message);
    finding
        .evidence
        .push("In a trace, \"While GPUs idle\" shows what the CPUs do meanwhile.".to_owned());
    let operations = measured(context, GpuMetric::AllOperations);
    operations.into_iter().for_each(|own| finding.states_total(own));
    let metric = operations.unwrap_or(context.metric());
    finding.target.metric.clone_from(&metric.name);
    let (percent, text) =
        (100.0 * idle / elapsed, gain_text(&seconds(idle), idle / elapsed, "the elapsed time"));
    finding.gain = Some(Gain {
        metric: metric.name.clone(),
        value: metric.unit.as_deref().and_then(seconds_in).map_or(f64::NAN, |factor| idle / factor),
        percent,
        seconds: Some(idle),
        elapsed_percent: Some(percent),
        text,
    });
    Some(finding)
}
