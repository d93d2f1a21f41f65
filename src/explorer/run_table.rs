//! The runs with their inputs, ranks and labels, and the ranks and threads that can be ticked.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;

use crate::analysis::{
    Choice, Grouping, Labels, MergedProfile, Part, RankOrigin, RunPlan, listed_numbers,
    telling_labels,
};
use crate::profile::Sorting;

/// The user narrows a longer list by typing.
const MOST_LISTED_SOURCES: usize = 200;
/// The pane Info has all labels.
const MOST_METADATA_COLUMNS: usize = 2;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    id: String,
    name: String,
    #[cfg_attr(target_arch = "wasm32", tsify(type = "[string, string][]"))]
    labels: Labels,
    ranks: u32,
    /// The count before the user's correction, and what it rests on.
    inferred_ranks: u32,
    origin: RankOrigin,
    /// The ranks that have no input, such as `2, 5-7`.
    missing: String,
    is_removed: bool,
    inputs: Vec<InputSummary>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
struct InputSummary {
    id: String,
    name: String,
    /// The name of its file or folder.
    file: String,
    /// The ranks that it holds, such as `0-3`.
    ranks: String,
    thread_count: usize,
    is_removed: bool,
}

pub fn run_table(merged: &MergedProfile) -> Vec<RunSummary> {
    let mut plans: Vec<_> = merged.arrangement.runs.iter().collect();
    if merged.setup.scaling.is_some() {
        let place = |id: &str| merged.runs.iter().position(|run| run.id == id);
        plans.order_by_key(|plan| place(&plan.id).unwrap_or(usize::MAX));
    }
    let [mut telling, _] = telling_labels(&Vec::from_iter(plans.iter().map(|plan| &plan.metadata)));
    telling.truncate(MOST_METADATA_COLUMNS);
    plans.into_iter().map(|plan| run_summary(plan, &telling)).collect()
}

fn run_summary(plan: &RunPlan, telling: &[&str]) -> RunSummary {
    let metadata =
        telling.iter().filter_map(|name| plan.metadata.iter().find(|own| own.0 == *name));
    let used = plan.parts.iter().map(|part| (part, false));
    let mut inputs: Vec<_> = used.chain(plan.removed.iter().map(|part| (part, true))).collect();
    inputs.order_by_key(|(part, _)| part.place_in_run());
    RunSummary {
        id: plan.id.clone(),
        name: plan.name.clone(),
        labels: plan.labels.iter().chain(metadata).cloned().collect(),
        ranks: plan.ranks(),
        inferred_ranks: plan.inferred_ranks(),
        origin: plan.origin,
        missing: listed_numbers(&plan.missing),
        is_removed: plan.parts.is_empty(),
        inputs: inputs.into_iter().map(input_summary).collect(),
    }
}

fn input_summary(
    (Part { naming, file_name, profile, .. }, is_removed): (&Part, bool),
) -> InputSummary {
    let mut ranks: Vec<_> =
        profile.sources.list.iter().filter_map(|own| naming.rank(own)).collect();
    ranks.sort_unstable();
    let ranges =
        ranks.chunk_by(|&a, &b| b - a <= 1).map(|own| own[0]..own[own.len() - 1].saturating_add(1));
    InputSummary {
        id: naming.input_id.clone(),
        name: naming.input_name.clone(),
        file: file_name.clone(),
        ranks: listed_numbers(&Vec::from_iter(ranges)),
        thread_count: profile.sources.list.len(),
        is_removed,
    }
}

/// A rank with its threads, or a source that stands alone.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Tick {
    id: String,
    label: String,
    /// Of a rank, whether any of its threads counts.
    is_chosen: bool,
    threads: Vec<Tick>,
}

/// The first of the sources that the typed choice admits.
pub struct ListedSources {
    pub ticks: Vec<Tick>,
    pub labels: Vec<String>,
    /// How many there are in all. The like sources of several runs count once.
    pub count: usize,
}

pub fn listed_sources(merged: &MergedProfile) -> ListedSources {
    let choice = Choice::new("", &merged.setup.excluded);
    let mut seen = FxHashSet::with_capacity_and_hasher(merged.source_count(), FxBuildHasher);
    let mut labels = Vec::new();
    let mut ranks = IndexMap::<_, (String, bool, Vec<_>), FxBuildHasher>::default();
    let runs = merged.distinct_runs().iter();
    let all = runs.flat_map(|run| run.listed.iter().map(move |&at| (run, run.source(at))));
    for (run, (naming, source)) in all {
        let id = naming.id(source);
        if labels.len() == MOST_LISTED_SOURCES {
            seen.insert(id);
            continue;
        } else if !seen.insert(id.clone()) {
            continue;
        }
        let (label, is_chosen) = (naming.label(source), !choice.excludes(naming, source));
        labels.push(label.clone());
        let rank = naming.group(source, Grouping::Rank).map(|rank| (rank.id, rank.label));
        let (rank_id, rank_label) = rank.unwrap_or_else(|| (id.clone(), label.clone()));
        let rank = ranks.entry(rank_id).or_insert((rank_label, naming.is_inferred(), Vec::new()));
        // A thread that only one run has says which that is.
        let is_of_one_run = naming.is_one_of_several && !run.name.is_empty() && label != rank.0;
        let label = if is_of_one_run { format!("{}: {label}", run.name) } else { label };
        rank.2.push(Tick { id, label, is_chosen, threads: Vec::new() });
    }
    let ticks = ranks.into_iter().map(|(id, (label, is_inferred, mut threads))| {
        let is_chosen = threads.iter().any(|thread| thread.is_chosen);
        match threads.len() {
            1 if !is_inferred => threads.remove(0),
            // The files of several runs have one source each for this rank.
            _ if threads.len() == 1 || threads.iter().all(|own| own.label == label) => {
                Tick { id, label, is_chosen, threads: Vec::new() }
            }
            _ => Tick { id, label, is_chosen, threads },
        }
    });
    ListedSources { ticks: ticks.collect(), labels, count: seen.len() }
}
