//! A profile with too few samples for its small shares to mean much.

use crate::findings::finding::{Finding, FindingKind};
use crate::findings::rule_context::RuleContext;
use crate::profile::NodeId;
use crate::views::percent;

const FEWEST_SAMPLES: f64 = 100.0;

pub fn find(context: &RuleContext<'_>) -> Option<Finding> {
    let count = (context.metric().total() / context.sample_size()?).round().max(1.0);
    let message =
        format!("There are only about {count} samples, so small shares are mostly chance.");
    let error = percent((0.1 * 0.9 / count).sqrt());
    let evidence =
        format!("A row with 10% of the total has a standard error of {error} of the total.");
    (count < FEWEST_SAMPLES)
        .then(|| context.warning(FindingKind::FewSamples, NodeId::ROOT, message, evidence))
}
