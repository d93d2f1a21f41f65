//! Puts findings in their order, and joins those that are sides of one problem.

use super::finding::{Finding, FindingKind};
use crate::profile::statistics::descending;
use crate::profile::{Sorting, in_sentence};

/// A finding that could save less of the elapsed time, in percent, is left out.
const LEAST_PERCENT: f64 = 2.0;
/// From this percent on, a loss to parallelism comes before a hot spot, whose gain nobody gets in full.
const LARGE_PERCENT: f64 = 5.0;

fn size(finding: &Finding) -> f64 {
    finding.gain.as_ref().map_or(0.0, |gain| gain.size())
}

fn is_trivial(finding: &Finding) -> bool {
    finding
        .gain
        .as_ref()
        .and_then(|gain| gain.elapsed_percent)
        .is_some_and(|own| own < LEAST_PERCENT)
}

fn is_of_gpus(finding: &Finding) -> bool {
    matches!(finding.kind, FindingKind::GpuCopies | FindingKind::GpuSync | FindingKind::GpuStalls)
}

/// Broken stacks come first, since all else rests on them. Other doubts come last, as they have no gain.
fn class(finding: &Finding) -> u8 {
    use FindingKind::*;
    match finding.kind {
        FailedUnwinds => 0,
        Prediction => 1,
        Regression | ScalingLoss | Change => 2,
        Improvement => 3,
        SlowRanks | Waiting | Serial | Imbalance | GpuIdle if size(finding) >= LARGE_PERCENT => 4,
        _ => 5,
    }
}

/// Whether `part` says more about the problem that `head` names.
fn explains(head: &Finding, part: &Finding) -> bool {
    use FindingKind::*;
    let is_same = |name: &Option<String>| name.is_some() && *name == part.function;
    match (head.kind, part.kind) {
        (GpuIdle, _) => is_of_gpus(part) && is_trivial(part),
        (ScalingLoss, Waiting) => is_same(&head.function),
        (SlowRanks, Imbalance) => true,
        (Waiting, Waiting) => head.cause.is_some() && head.cause == part.cause,
        (Waiting, Imbalance | Serial) => is_same(&head.cause),
        (Waiting, HotSpot) => is_same(&head.cause) && size(head) >= LARGE_PERCENT,
        (Imbalance | Serial, HotSpot) => is_same(&head.function) && size(head) >= LARGE_PERCENT,
        (HotSpot, Imbalance | Serial) => is_same(&head.function),
        _ => false,
    }
}

/// Each finding is followed by its parts.
pub fn ranked(mut all: Vec<Finding>) -> Vec<Finding> {
    use FindingKind::*;
    // What idle GPUs do when they work matters once they have more to do.
    let has_idle_gpus = all.iter().any(|own| own.kind == GpuIdle);
    all.retain(|own| !is_trivial(own) || (has_idle_gpus && is_of_gpus(own)));
    name_causes_of_losses(&mut all);
    take_gains_of_causes(&mut all);
    let leads = |own: &Finding| {
        [GpuIdle, ScalingLoss, SlowRanks, Waiting, Serial, Imbalance]
            .iter()
            .position(|&kind| kind == own.kind)
    };
    all.order_by_key(|own| (leads(own).is_none(), leads(own), descending(size(own))));
    let mut problems = Vec::<Vec<Finding>>::new();
    while !all.is_empty() {
        let mut problem = vec![all.remove(0)];
        let is_outweighed = |other: &Finding| {
            explains(other, &problem[0]) && !explains(&problem[0], other) && other.kind == HotSpot
        };
        if let Some(position) = all.iter().position(is_outweighed) {
            problem.insert(0, all.remove(position));
        }
        let mut next = 0;
        while let Some(known) = problem.get(next).cloned() {
            // What waits for an imbalance that slow ranks explain is their doing too.
            let is_part = |own: &mut Finding| {
                explains(&known, own)
                    || (problem[0].kind == SlowRanks
                        && own.kind == Waiting
                        && explains(own, &known))
            };
            let parts = Vec::from_iter(all.extract_if(.., is_part));
            problem.extend(parts);
            next += 1;
        }
        problems.push(problem);
    }
    problems.order_by_key(|own| (class(&own[0]), descending(size(&own[0]))));
    let mut list = Vec::new();
    for mut problem in problems {
        problem[1..].iter_mut().for_each(|part| part.part_of = Some(list.len()));
        list.append(&mut problem);
    }
    list
}

/// A call that waits longer than it did has the cause that the later run shows.
fn name_causes_of_losses(all: &mut [Finding]) {
    let waits = Vec::from_iter(all.iter().filter(|own| own.cause.is_some()).cloned());
    for loss in all
        .iter_mut()
        .filter(|own| matches!(own.kind, FindingKind::ScalingLoss | FindingKind::Regression))
    {
        let is_it = |own: &&Finding| {
            own.function == loss.function && own.target.metric == loss.target.metric
        };
        let Some(waiting) = waits.iter().find(is_it) else { continue };
        loss.message += &format!(
            " It waits for {}.",
            waiting.cause.as_deref().map(in_sentence).unwrap_or_default()
        );
        (loss.cause, loss.advice) = (waiting.cause.clone(), waiting.advice);
    }
}

/// A thread that sleeps while it waits has no samples, so mending the cause may gain more than the waiting takes.
fn take_gains_of_causes(all: &mut [Finding]) {
    let is_uneven =
        |own: &&Finding| matches!(own.kind, FindingKind::Imbalance | FindingKind::Serial);
    for cause in Vec::from_iter(all.iter().filter(is_uneven).cloned()) {
        let waits =
            all.iter_mut().filter(|own| own.kind == FindingKind::Waiting && explains(own, &cause));
        if let Some(head) =
            waits.min_by_key(|own| descending(size(own))).filter(|own| size(own) < size(&cause))
        {
            head.gain = cause.gain;
        }
    }
}
