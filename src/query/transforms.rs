//! Says in words what the transforms and the time range have done to a profile.

use std::iter::once;

use serde::Serialize;

use super::{LeadingMetric, chosen_share};
use crate::analysis::{Category, MergedProfile, Operation, Outcome, Transform};
use crate::profile::Side;
use crate::views::{percent, readable};

/// A step's change of the total is told for this many runs besides the leading one.
const MOST_OTHER_RUNS: usize = 3;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct StepSummary {
    pub title: String,
    /// How many contexts it applied to, or why it does nothing.
    detail: String,
    /// How it has changed the total, if it has.
    change: Option<String>,
    /// The same for the other runs, the baseline first.
    others: Vec<String>,
    idle: bool,
}

impl StepSummary {
    /// How it has changed the totals of all runs, if it has.
    pub fn changes(&self) -> Option<String> {
        Some([&[self.change.clone()?], &self.others[..]].concat().join("; "))
    }
}

pub fn step_summaries(leading: LeadingMetric<'_>) -> Vec<StepSummary> {
    let (merged, metric) = (leading.query.merged(), leading.measured_position());
    // Every screen asks, and a study may have a thousand runs to look through.
    if merged.outcomes.is_empty() {
        return Vec::new();
    }
    let others = metric.map(|own| in_other_runs(leading, own)).unwrap_or_default();
    let steps = merged.setup.transforms.iter().zip(&merged.outcomes).enumerate();
    let summaries = steps.map(|(position, (step, outcome))| StepSummary {
        title: match &merged.stand_ins(step)[..] {
            [] => title(step),
            metrics => format!("{}, here by {}", title(step), metrics.join(" and ")),
        },
        detail: detail(step.operation, outcome),
        change: metric.and_then(|metric| change_of_total(merged, position, metric)),
        others: changes_of_totals(merged, position, &others),
        idle: outcome.match_count == 0,
    });
    summaries.collect()
}

/// For a report, which has no bars above its table: all that makes its totals differ from the file's.
pub fn step_notices(leading: LeadingMetric<'_>) -> Vec<String> {
    let merged = leading.query.merged();
    let notices = step_summaries(leading).into_iter().filter_map(|step| {
        let what = if step.idle { step.detail } else { step.changes()? };
        Some(format!("{}: {what}", step.title))
    });
    let share = chosen_share(merged).map(|share| format!("The costs are of only {share}."));
    time_range_notice(merged).into_iter().chain(share).chain(notices).collect()
}

/// What the costs are of, if they are computed from the trace.
pub fn time_range_notice(merged: &MergedProfile) -> Option<String> {
    let range = merged.setup.excerpt.as_ref()?;
    let traced = merged.parts().filter(|part| !part.profile.metrics.is_empty());
    let count: usize = traced.map(|part| part.profile.sources.list.len()).sum();
    let [from, length] = [range.from, range.to - range.from].map(|time| readable(time, Some("s")));
    let lines = if count == 1 { "line" } else { "lines" };
    let has_cost =
        merged.parts().flat_map(|part| &part.profile.metrics).any(|own| own.total() > 0.0);
    let counted = if range.while_gpus_idle && !has_cost {
        "There is nothing to show, since the CPUs were not sampled while their GPUs were idle. To \
         sample them, give hpcrun -e CPUTIME too"
    } else if !has_cost {
        "There is nothing to show, since these lines are idle or have no samples in that time"
    } else if range.while_gpus_idle {
        "Only what the CPUs did while their rank's GPUs were idle counts"
    } else {
        "Idle time is left out"
    };
    Some(format!(
        "Computed from the trace: {count} {lines} for {length}, starting at {from}. {counted}."
    ))
}

/// The positions of a measured metric's counterparts, the baseline's first.
fn in_other_runs(leading: LeadingMetric<'_>, metric: usize) -> Vec<usize> {
    let (merged, registry) = (leading.query.merged(), leading.query.registry());
    let (own, baseline) = (&registry.all[metric], merged.baseline);
    let runs = once(baseline).chain((0..merged.runs.len()).filter(|&run| run != baseline));
    let position = |run| Some(registry.counterpart(own, run)?.0.on(Side::Inclusive).as_cost()?.0);
    runs.filter(|&run| run != own.run).filter_map(position).collect()
}

fn changes_of_totals(merged: &MergedProfile, step: usize, metrics: &[usize]) -> Vec<String> {
    let mut all = metrics.iter().filter_map(|&metric| change_of_total(merged, step, metric));
    let mut told = Vec::from_iter(all.by_ref().take(MOST_OTHER_RUNS));
    told.extend(match all.count() {
        0 => None,
        1 => Some("1 more run is not listed".to_owned()),
        count => Some(format!("{count} more runs are not listed")),
    });
    told
}

/// `step` and `metric` are positions. `None` for a step that only moves cost about.
fn change_of_total(merged: &MergedProfile, step: usize, metric: usize) -> Option<String> {
    let operation = merged.setup.transforms[step].operation;
    if !matches!(operation, Operation::Drop | Operation::Focus | Operation::Filter) {
        return None;
    }
    let own = &merged.profile.metrics[metric];
    let total_before = |step: usize| merged.outcomes.get(step)?.totals.get(metric).copied();
    let (before, after) = (total_before(step)?, total_before(step + 1).unwrap_or(own.total()));
    let [lost, from, to] =
        [after - before, before, after].map(|value| readable(value, own.unit.as_deref()));
    Some(match percent((after - before) / before) {
        share if share.is_empty() => format!("{} stays {to}", own.name),
        share => format!("{} {lost} ({share}), from {from} to {to}", own.name),
    })
}

fn detail(operation: Operation, outcome: &Outcome) -> String {
    match (&outcome.fault, outcome.match_count) {
        (Some(fault), _) => format!("It does nothing here: {fault}"),
        (None, 0) if operation == Operation::Prune => "Nothing is that small.".to_owned(),
        (None, 0) => {
            let reasons = outcome.reasons.iter().take(5);
            let reasons = reasons.map(|(reason, count)| format!("\n{count} × {reason}"));
            format!("Nothing matches.{}", String::from_iter(reasons))
        }
        (None, 1) => "1 context".to_owned(),
        (None, count) => format!("{count} contexts"),
    }
}

fn title(Transform { operation, pattern, percent, .. }: &Transform) -> String {
    let is_it =
        |own: &Category| *operation == Operation::CollapseModule && *pattern == own.pattern();
    if let Some(category) = Category::ALL.into_iter().find(is_it) {
        return format!("Collapse {}", category.title());
    }
    let verb = match operation {
        Operation::Prune => return format!("Prune below {percent}%"),
        Operation::Hide => "Hide",
        Operation::Collapse => "Collapse",
        Operation::HideSubtree => "Hide with subtree",
        Operation::Drop => "Drop",
        Operation::Focus => "Focus on",
        Operation::Filter => "Filter by",
        Operation::CollapseRecursion if pattern == "*" => return "Collapse recursion".to_owned(),
        Operation::CollapseRecursion => "Collapse recursion of",
        Operation::CollapseModule => "Collapse module",
        Operation::FoldInlined if pattern == "inlined" => return "Fold inlined code".to_owned(),
        Operation::FoldInlined => "Fold inlined",
    };
    format!("{verb} {pattern}")
}
