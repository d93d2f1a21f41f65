//! Cost in code that has no name.

use crate::findings::finding::{Finding, FindingKind};
use crate::findings::rule_context::RuleContext;
use crate::findings::wording::share_of;
use crate::profile::{Side, base_name};

const LEAST_UNKNOWN: f64 = 0.05;
const UNKNOWN: &str = r"function /^([<~\[(]unknown|UNKNOWN$|\?\?|0x[0-9a-f]+\b)|@0x[0-9a-f]+$/";

pub fn find(context: &RuleContext<'_>) -> Option<Finding> {
    let (metric, unknown) = (context.metric(), context.matches(UNKNOWN));
    let sum = metric.over(context.tree(), &unknown, Side::Exclusive);
    let &(node, _) =
        context.ranked(&unknown, &|node| node, &|node| metric.exclusive.get(node)).first()?;
    let place = match base_name(context.tree().scopes().name(context.tree().scope(node).module)) {
        "" => String::new(),
        module => format!("The costliest of it is in {module}. "),
    };
    let message = format!("{} is in code that has no name.", share_of(metric, sum));
    let advice =
        format!("{place}Keep the symbols in the binaries, and with HPCToolkit, run hpcstruct.");
    let mut finding = context.warning(FindingKind::UnknownSymbols, node, message, advice);
    finding.target.side = Side::Exclusive;
    (sum >= LEAST_UNKNOWN * metric.total()).then_some(finding)
}
