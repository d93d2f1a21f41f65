//! What the rules about GPUs share.

use super::rule_context::RuleContext;
use crate::profile::gpu_metrics::GpuMetric;
use crate::profile::{Metric, NodeId};

pub fn measured<'a>(context: &'a RuleContext<'_>, wanted: GpuMetric) -> Option<&'a Metric> {
    let metrics = Vec::from_iter(context.metrics().filter(|metric| metric.total() > 0.0));
    wanted.find(&metrics, |metric| metric.bare_name())
}

/// The frames that have an exclusive cost in `metric`.
pub fn frames(context: &RuleContext<'_>, metric: &Metric) -> Vec<NodeId> {
    let nodes = metric.exclusive.entries().map(|entry| entry.0);
    nodes.filter(|&node| !context.tree().kind(node).is_lexical()).collect()
}
