//! The sources' own values don't add up to the total.

use crate::findings::finding::{Finding, FindingKind};
use crate::findings::rule_context::{LEAST_LOST, RuleContext};
use crate::findings::wording::share_of;
use crate::profile::NodeId;

/// `sum` is the total of all sources' own values.
pub fn find(context: &RuleContext<'_>, sum: f64) -> Option<Finding> {
    let metric = context.metric();
    let message =
        format!("The values of the single ranks and threads add up to {}.", share_of(metric, sum));
    let evidence =
        "Sums cover the whole run, but statistics only the ranks and threads at hand.".to_owned();
    ((sum / metric.total() - 1.0).abs() >= LEAST_LOST)
        .then(|| context.warning(FindingKind::Totals, NodeId::ROOT, message, evidence))
}
