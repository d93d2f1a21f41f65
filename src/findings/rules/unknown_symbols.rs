//! Cost in code that has no name.

use crate::analysis::Category;
use crate::findings::finding::{Finding, FindingKind};
use crate::findings::rule_context::RuleContext;
use crate::findings::wording::share_of;
use crate::profile::Side;

const LEAST_UNKNOWN: f64 = 0.05;
const UNKNOWN: &str = r"function /^([<~\[(]unknown|UNKNOWN$|\?\?|0x[0-9a-f]+\b)|@0x[0-9a-f]+$/";

/// Inside a call such as MPI's, names would change nothing.
pub fn find(context: &RuleContext<'_>) -> Option<Finding> {
    let (metric, mut unknown) = (context.metric(), context.matches(UNKNOWN));
    unknown.retain(|&node| {
        !context.is_opaque[node.index()] && context.categories.of(node) != Category::OpenMp
    });
    let own_cost = |contexts: &[_]| metric.over(context.tree(), contexts, Side::Exclusive);
    let sum = Some(own_cost(&unknown)).filter(|&sum| sum >= LEAST_UNKNOWN * metric.total())?;
    let &(node, _) =
        context.ranked(&unknown, &|node| node, &|node| metric.exclusive.get(node)).first()?;
    let in_row = own_cost(&context.contexts_of(node));
    let (name, share) = (context.name(node), share_of(metric, in_row));
    let message = format!("Some code has no name. The costliest, {name}, has {share}.");
    let evidence = format!("All such code has {}.", share_of(metric, sum));
    let mut finding = context.warning(FindingKind::UnknownSymbols, node, message, evidence);
    finding.target.side = Side::Exclusive;
    finding.states(metric, "sum", in_row);
    Some(finding)
}
