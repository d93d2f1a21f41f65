//! What stays the same until the inputs are put together in another way, or the formulas change.

use std::collections::BTreeSet;

use serde::Serialize;

use super::run_table::{RunSummary, Tick, listed_sources, run_table};
use crate::analysis::{Listed, MergedProfile, Origin, Setup, deferred_metrics};
use crate::profile::{Kind, NameId, Profile, Side, Source, in_run};
use crate::query::{Query, chosen_share, population, run_labels, time_range_notice};
use crate::views::formatted;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    title: String,
    format: &'static str,
    context_count: usize,
    /// Whether a preview leaves out contexts that are not in that count.
    is_count_partial: bool,
    /// Whether only the costliest contexts have been read so far.
    is_preview: bool,
    source_count: usize,
    has_loops_or_lines: bool,
    has_modules: bool,
    metrics: Vec<MetricSummary>,
    hierarchy: Vec<Listed>,
    /// The metrics that a large file has, but that are not read yet.
    deferred_metrics: Vec<String>,
    /// Whether a database lacks the file that would describe its metrics.
    lacks_taxonomy: bool,
    has_files: bool,
    has_inlining: bool,
    /// What the costs are of, if they are computed from the trace.
    excerpt: Option<String>,
    notices: Vec<String>,
    /// The setup, with its mode decided and all inputs listed.
    #[cfg_attr(
        target_arch = "wasm32",
        tsify(
            type = "Setup & { inputs: InputSetup[]; excluded: string[]; transforms: Transform[] }"
        )
    )]
    setup: Setup,
    /// For each of the setup's inputs, the number of ranks in its data.
    measured_ranks: Vec<u32>,
    run_count: usize,
    runs: Vec<RunSummary>,
    /// The id and the name of each run or configuration that can be the baseline.
    compared: Vec<[String; 2]>,
    /// The names of the runs that lack the wanted labels.
    filtered_out: Vec<String>,
    /// The id of the baseline.
    baseline: String,
    /// The label of the source or rank that is compared with the others.
    singled_out: Option<String>,
    /// What statistics are taken over: `ranks`, `threads` or `nodes`.
    noun: &'static str,
    /// How many runs, ranks and threads there are, such as `4 ranks` and `7 threads`.
    population: Vec<String>,
    /// Where not all of them count, how many do: `1 of 4 ranks`.
    chosen_share: Option<String>,
    /// Whether there are sources to choose from, and statistics to take.
    has_sources: bool,
    /// The keys of the samples' labels, by which they can be grouped.
    label_keys: Vec<String>,
    /// The first labels that the typed choice admits, and how many there are.
    listed_sources: Vec<String>,
    listed_count: usize,
    /// The same sources, under their ranks.
    ticks: Vec<Tick>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
struct MetricSummary {
    name: String,
    /// The name, with its run's short one.
    label: String,
    run: usize,
    total: String,
    has_values: bool,
    has_statistics: bool,
    /// Whether it is of another run than the baseline, which has it too.
    is_comparable: bool,
    is_additive: bool,
    is_stack: bool,
    origin: Origin,
}

impl Overview {
    pub fn new(query: &Query) -> Self {
        let (profile, merged) = (query.profile(), query.merged());
        let mut parts =
            merged.runs.iter().flat_map(|run| &run.parts).map(|part| &part.profile.sources);
        let has_sources = merged.runs.iter().any(|run| run.plan.parts.len() > 1)
            || parts.any(|sources| sources.list.len() > 1 || !sources.stored.formulas.is_empty());
        let (registry, labels) = (query.registry(), run_labels(merged));
        let metrics = registry.all.iter().map(|metric| MetricSummary {
            name: metric.name.clone(),
            label: match metric.bare_name() {
                bare if bare == metric.name => metric.name.clone(),
                bare => in_run(&labels[metric.run], bare).0,
            },
            run: metric.run,
            total: formatted(metric.total, metric.unit.as_deref(), &metric.format),
            has_values: metric.has_values,
            has_statistics: has_sources && registry.sole_run(metric.on(Side::Inclusive)).is_some(),
            is_comparable: metric.run != merged.baseline && registry.in_baseline(metric).is_some(),
            is_additive: metric.is_additive,
            is_stack: !metric.parts.is_empty(),
            origin: metric.origin,
        });
        let listed = listed_sources(merged);
        let is_count_partial = profile.unread == Some(Profile::UNCOUNTED);
        let scopes = || profile.tree.scopes().iter();
        Self {
            title: profile.title.clone(),
            format: profile.format,
            context_count: (profile.tree.len() - 1)
                .saturating_add(profile.unread.filter(|_| !is_count_partial).unwrap_or(0) as usize),
            is_count_partial,
            is_preview: profile.unread.is_some(),
            source_count: merged.source_count(),
            has_loops_or_lines: scopes().any(|scope| scope.kind.is_lexical()),
            has_modules: scopes().any(|scope| scope.module != NameId::NONE),
            metrics: metrics.collect(),
            hierarchy: registry.hierarchy(),
            deferred_metrics: deferred_metrics(merged.parts().map(|part| &*part.profile)),
            lacks_taxonomy: merged
                .runs
                .iter()
                .flat_map(|run| &run.parts)
                .any(|part| part.profile.taxonomy.is_missing),
            excerpt: time_range_notice(merged),
            has_inlining: scopes().any(|scope| scope.kind == Kind::Inlined),
            has_files: scopes().any(|scope| scope.file != NameId::NONE),
            notices: profile.notices.iter().chain(&registry.notices).cloned().collect(),
            setup: merged.setup.clone(),
            measured_ranks: merged.arrangement.input_ranks.clone(),
            run_count: merged.runs.len(),
            runs: run_table(merged),
            compared: merged.runs.iter().map(|run| [run.id.clone(), run.name.clone()]).collect(),
            filtered_out: merged.arrangement.filtered_out.clone(),
            baseline: merged.runs[merged.baseline].id.clone(),
            singled_out: merged.setup.singled_out.as_ref().map(|_| merged.runs[1].name.clone()),
            noun: merged.noun(),
            population: population(merged),
            chosen_share: chosen_share(merged),
            has_sources,
            label_keys: label_keys(merged),
            listed_sources: listed.labels,
            listed_count: listed.count,
            ticks: listed.ticks,
        }
    }
}

fn label_keys(merged: &MergedProfile) -> Vec<String> {
    let all = merged.parts().map(|part| &part.profile.sources).filter(|own| own.are_label_sets);
    let keys = BTreeSet::from_iter(all.flat_map(|own| &own.list).flat_map(Source::kinds));
    keys.into_iter().map(str::to_owned).collect()
}
