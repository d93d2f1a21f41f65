//! Says in words how many runs, ranks and threads there are, and how many of them count.

use crate::analysis::{MergedProfile, Run};

pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{} {noun}", Vec::from_iter(groups).join(","))
}

fn source_count(run: &Run) -> usize {
    run.plan.parts.iter().map(|part| part.profile.sources.list.len()).sum()
}

fn threads(runs: &[Run]) -> &'static str {
    if runs.iter().any(Run::has_label_sets) {
        return "label sets";
    }
    let parts = runs.iter().flat_map(|run| &run.parts);
    let mut ids = parts.flat_map(|part| &part.profile.sources.list).flat_map(|source| &source.0);
    if ids.any(|id| id.0.starts_with("GPU")) { "threads and streams" } else { "threads" }
}

/// The counts that are above one: `4 ranks` and `7 threads`, or `3 runs`.
pub fn population(merged: &MergedProfile) -> Vec<String> {
    let runs = merged.distinct_runs();
    if merged.repeats.is_some() {
        let executions = runs.iter().flat_map(Run::executions).count();
        let nouns = [(runs.len(), "configuration"), (executions, "run")];
        return nouns
            .map(|(count, noun)| counted(count, noun) + if count > 1 { "s" } else { "" })
            .into();
    }
    let [run] = runs else { return vec![counted(runs.len(), "runs")] };
    let (ranks, sources) = (run.ranks.all as usize, source_count(run));
    // A preview knows only how many sources there are.
    let noun = if merged.profile.unread.is_some() { "ranks and threads" } else { threads(runs) };
    let of_ranks = (ranks > 1).then(|| counted(ranks, "ranks"));
    of_ranks.into_iter().chain((sources > ranks).then(|| counted(sources, noun))).collect()
}

/// `1 of 4 ranks`, if the user has chosen only some ranks or threads.
pub fn chosen_share(merged: &MergedProfile) -> Option<String> {
    let setup = &merged.setup;
    if setup.sources.trim().is_empty() && setup.excluded.is_empty() {
        return None;
    }
    let runs: Vec<_> = merged
        .distinct_runs()
        .iter()
        .flat_map(Run::executions)
        .map(|run| run.regrouped(setup))
        .collect();
    let sum = |count: fn(&Run) -> usize| runs.iter().map(count).sum::<usize>();
    let ranks = [sum(|run| run.ranks.chosen as usize), sum(|run| run.ranks.all as usize)];
    let sources =
        [sum(|run| run.members.iter().map(|own| own.sources.len()).sum()), sum(source_count)];
    let share = |[chosen, all]: [usize; 2], noun| {
        (chosen < all).then(|| format!("{}{}", counted(chosen, "of "), counted(all, noun)))
    };
    let of_threads = share(sources, threads(&runs)).filter(|_| sources[1] > ranks[1]);
    match (share(ranks, "ranks"), of_threads) {
        (Some(ranks), Some(threads)) => Some(format!("{ranks} ({threads})")),
        (ranks, threads) => ranks.or(threads),
    }
}
