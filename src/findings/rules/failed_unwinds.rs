//! Cost whose call paths could not be unwound.

use crate::findings::finding::{Finding, FindingKind};
use crate::findings::rule_context::{LEAST_LOST, RuleContext, costliest};
use crate::findings::wording::share_of;
use crate::profile::{Mark, NodeId, Side};

/// Some short stacks are usual, such as the dynamic loader's.
const LEAST_BROKEN: f64 = 0.1;
/// Only a native program's stacks have one of these, and they say where whole ones start.
const STARTS_OF_LIBC: [&str; 3] = ["_start", "__libc_start_main", "__libc_start_call_main"];
const MAINS: [&str; 2] = ["main", "MAIN__"];
const OTHER_STARTS: [&str; 7] = [
    "start_thread",
    "clone",
    "clone3",
    "_dl_start",
    "ret_from_fork",
    "cpu_startup_entry",
    "do_idle",
];

pub fn find(context: &RuleContext<'_>) -> Option<Finding> {
    marked(context).or_else(|| cut_short(context))
}

/// HPCToolkit collects them below a root of their own.
fn marked(context: &RuleContext<'_>) -> Option<Finding> {
    let (metric, tree) = (context.metric(), context.tree());
    // A row whose children were pruned has the same mark, so the name has to tell them apart.
    let has_failed = |&node: &NodeId| {
        let name = context.full_name(node).to_ascii_lowercase();
        tree.has(node, Mark::Incomplete) && (name.contains("partial") || name.contains("unknown"))
    };
    let failed: Vec<_> = tree.children(NodeId::ROOT).filter(has_failed).collect();
    let node = costliest(&failed, &|node| metric.inclusive.get(node));
    let cost = metric.inclusive.get(node);
    let message = format!("{} has call paths whose unwinding failed.", share_of(metric, cost));
    let evidence = format!(
        "It lies below {}, and is missing from the inclusive cost of its true callers.",
        context.name(node)
    );
    let mut finding = context.warning(FindingKind::FailedUnwinds, node, message, evidence);
    finding.target.is_function = false;
    finding.states(metric, "sum", cost);
    (node != NodeId::ROOT && cost >= LEAST_LOST * metric.total()).then_some(finding)
}

/// perf says nothing of a failure: the stack just ends.
fn cut_short(context: &RuleContext<'_>) -> Option<Finding> {
    let (metric, tree) = (context.metric(), context.tree());
    let named = |names: &[&str]| {
        let is_named = tree.by_node(&|scope| {
            let name = tree.scopes().name(scope.name).split('@').next().unwrap_or_default();
            names.iter().any(|&own| {
                name == own || name.trim_start_matches("__GI_").strip_prefix("__") == Some(own)
            })
        });
        Vec::from_iter(tree.counted().filter(|node| is_named[node.index()]))
    };
    let is_as_recorded = context.merged.setup.transforms.is_empty();
    if !is_as_recorded || named(&STARTS_OF_LIBC).is_empty() {
        return None;
    }
    let (mains, cost) = (named(&MAINS), |set: &[_]| metric.over(tree, set, Side::Inclusive));
    let node = Some(costliest(&mains, &|node| metric.inclusive.get(node)))
        .filter(|_| !mains.is_empty())?;
    let broken =
        metric.total() - cost(&named(&[&STARTS_OF_LIBC[..], &MAINS, &OTHER_STARTS].concat()));
    let in_row = cost(&context.contexts_of(node));
    let message =
        format!("Most stacks are broken: only {} reaches main.", share_of(metric, in_row));
    let message =
        if broken > metric.total() / 2.0 { message } else { message.replacen("Most", "Many", 1) };
    let evidence = format!(
        "The stacks of {} end before the start of a thread. Callers, categories and efficiencies miss that part.",
        share_of(metric, broken)
    );
    let mut finding = context.warning(FindingKind::FailedUnwinds, node, message, evidence);
    finding.states(metric, "sum", in_row);
    (broken >= LEAST_BROKEN * metric.total()).then_some(finding)
}
