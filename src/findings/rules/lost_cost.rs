//! The functions' exclusive costs don't add up to the total.

use crate::findings::finding::{Finding, FindingKind};
use crate::findings::rule_context::{LEAST_LOST, RuleContext};
use crate::findings::wording::{amount, share_of};
use crate::profile::NodeId;

pub fn find(context: &RuleContext<'_>) -> Option<Finding> {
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
        .then(|| context.warning(FindingKind::Totals, NodeId::ROOT, message, evidence))
}
