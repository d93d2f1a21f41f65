//! Finds the scale of a study whose runs differ in their threads, and not in their ranks.

use std::cell::Cell;

use super::run::{Count, Run};
use crate::analysis::setup::{Grouping, Setup};
use crate::error::Result;
use crate::profile::NodeId;

/// A thread with less than this share of the busiest one's cost is a helper.
pub const HELPER_BELOW: f64 = 0.02;

/// Gives the runs their numbers of working threads, if only those differ. It returns a notice then.
pub async fn scale_by_threads(
    runs: &mut [Run],
    setup: &Setup,
    done: &Cell<f64>,
) -> Result<Option<String>> {
    let is_alike = |run: &Run| run.ranks.all == runs[0].ranks.all && run.plan.corrected.is_none();
    if !runs.iter().all(is_alike) {
        return Ok(None);
    }
    let by_thread = Setup { grouping: Some(Grouping::Thread), ..setup.clone() };
    let everything = Setup { sources: String::new(), excluded: Vec::new(), ..by_thread.clone() };
    let mut counts = Vec::new();
    for run in &*runs {
        let all = workers(&run.regrouped(&everything), done).await?;
        let chosen =
            if run.is_whole { all } else { workers(&run.regrouped(&by_thread), done).await? };
        counts.push(Count { chosen, all });
    }
    if counts.iter().all(|count| count.all == counts[0].all) {
        return Ok(None);
    }
    runs.iter_mut().zip(counts).for_each(|(run, count)| run.threads = Some(count));
    Ok(Some(
        "The runs have equally many ranks, so scaling goes by their working threads.".to_owned(),
    ))
}

async fn workers(run: &Run, done: &Cell<f64>) -> Result<u32> {
    let metrics = run.parts.iter().flat_map(|part| &part.profile.metrics);
    let first = Vec::from_iter(metrics.filter(|metric| metric.total() > 0.0).take(1));
    let mut totals = vec![0.0; run.members.len()];
    run.scan(&first, done, |member, _, costs| {
        totals[member] +=
            costs.filter(|cost| cost.node == NodeId::ROOT).map(|cost| cost.inclusive).sum::<f64>();
    })
    .await?;
    totals.truncate(run.peers().len());
    let least = HELPER_BELOW * totals.iter().fold(f64::MIN_POSITIVE, |most, &own| most.max(own));
    Ok(totals.iter().filter(|&&total| total >= least).count().max(1) as u32)
}
