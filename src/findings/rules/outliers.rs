//! A repeat whose total lies far from the others'.

use crate::findings::finding::{Finding, FindingColumns, FindingKind};
use crate::findings::rule_context::RuleContext;
use crate::profile::NodeId;
use crate::views::percent;

pub fn find(context: &RuleContext<'_>) -> Vec<Finding> {
    let finding = |(run, ratio): (usize, f64)| {
        let (name, way) =
            (&context.merged.all_runs()[run].name, if ratio > 1.0 { "above" } else { "below" });
        let message = format!(
            "The total of {name} is {} {way} that of the other repeats.",
            percent((ratio - 1.0).abs())
        );
        let advice = "It counts, and widens the intervals.";
        let mut finding =
            context.warning(FindingKind::Outlier, NodeId::ROOT, message, advice.to_owned());
        (finding.run, finding.target.columns) = (Some(name.clone()), FindingColumns::OverRuns);
        finding
    };
    context.merged.outliers(context.metric()).into_iter().map(finding).collect()
}
