//! Cost whose call paths could not be unwound.

use crate::findings::finding::{Finding, FindingKind};
use crate::findings::rule_context::{LEAST_LOST, RuleContext, costliest};
use crate::findings::wording::share_of;
use crate::profile::{Mark, NodeId};

pub fn find(context: &RuleContext<'_>) -> Option<Finding> {
    let (metric, tree) = (context.metric(), context.tree());
    // A row whose children were pruned has the same mark, so the name has to tell them apart.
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
    let mut finding = context.warning(FindingKind::FailedUnwinds, node, message, evidence);
    finding.target.is_function = false;
    (sum >= LEAST_LOST * metric.total()).then_some(finding)
}
