//! What the rules about GPUs share.

use super::rule_context::RuleContext;
use crate::profile::{Metric, NodeId};

pub const KERNELS: &str = "GKER (sec)";

pub fn named<'a>(context: &'a RuleContext<'_>, name: &str) -> Option<&'a Metric> {
    context.metrics().find(|metric| metric.bare_name() == name && metric.total() > 0.0)
}

/// The frames that have an exclusive cost in `metric`.
pub fn frames(context: &RuleContext<'_>, metric: &Metric) -> Vec<NodeId> {
    let nodes = metric.exclusive.entries().map(|entry| entry.0);
    nodes.filter(|&node| !context.tree().kind(node).is_lexical()).collect()
}
