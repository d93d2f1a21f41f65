//! What a database says of where it came from, and what the user hears of all that it lacks.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::identifiers::Identifiers;
use super::stage::Stage;
use crate::analysis::{Origin, Part, RankOrigin, Run, gaps_in, listed_numbers, sample_size};
use crate::formats::writers::database::{ADDED_ENTRY, Contexts};
use crate::formats::{OriginalMetric, Provenance, SourceNames};
use crate::profile::{DataWarning, Metric, Source, unit_in};
use crate::query::{LeadingMetric, Query, step_notices};

/// Ten thousand files may each have a notice.
const MOST_KEPT: usize = 20;
const MORE: &str = "Other files had notices too, when the database was written.";

fn first_of(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut distinct = IndexSet::<_, FxBuildHasher>::from_iter(texts);
    if distinct.len() > MOST_KEPT {
        distinct.truncate(MOST_KEPT);
        distinct.insert(MORE.to_owned());
    }
    distinct.into_iter().collect()
}

fn original(query: &Query, metric: &Metric) -> OriginalMetric {
    let name = metric.bare_name();
    let unit =
        metric.unit.as_deref().filter(|&unit| unit != "count" && unit_in(name) != Some(unit));
    OriginalMetric {
        stored: unit.map_or(name.to_owned(), |unit| format!("{name} ({unit})")),
        name: name.to_owned(),
        unit: metric.unit.clone(),
        shown: query.registry().get(&metric.name).is_none_or(|own| own.shown != [false; 2]),
        counts_calls: metric.counts_calls,
    }
}

fn missing_ranks(ids: &Identifiers) -> Option<String> {
    let ranks = (0..ids.tuples.len()).filter_map(|source| ids.rank(source).map(u64::from));
    let mut ranks = Vec::from_iter(ranks);
    ranks.sort_unstable();
    let gaps = gaps_in(&ranks);
    (!gaps.is_empty()).then(|| {
        format!("These ranks had no file when the database was written: {}.", listed_numbers(&gaps))
    })
}

pub fn provenance(
    query: &Query,
    run: &Run,
    metrics: &[&Metric],
    sources: &[(usize, &Source)],
    ids: &Identifiers,
    stage: &Stage,
) -> Provenance {
    let profiles = || run.parts.iter().map(|part| &*part.profile);
    let warned =
        profiles().flat_map(|own| &own.warnings).filter(|own| own.0 != DataWarning::MissingValues);
    let lost = run
        .parts
        .iter()
        .any(|part| part.has_lost_peers)
        .then(|| "Some files could not be read when the database was written.".to_owned());
    let expects_all = stage.has_several_inputs && !stage.is_partial && run.is_whole;
    let gaps = missing_ranks(ids).filter(|_| expects_all);
    let warned = Vec::from_iter(warned.map(|own| &own.1));
    let is_warning = rustc_hash::FxHashSet::from_iter(&warned);
    let notices = profiles().flat_map(|own| &own.notices).filter(|own| !is_warning.contains(own));
    let steps =
        step_notices(LeadingMetric::new(query, metrics.first().map_or("", |own| &own.name)));
    // A lone input's ids are kept as they are, so that its ranks are inferred again in the same way.
    let is_alone =
        !stage.has_several_inputs && !stage.joins_parts && run.plan.origin != RankOrigin::Names;
    let keeps_ids = is_alone && ids.are_simplified;
    let named = sources.iter().map(|&(part, source)| match is_alone {
        true => source.clone(),
        false => run.parts[part].naming.ranked(source).into_owned(),
    });
    let processes = profiles().flat_map(|own| own.sources.processes.iter().copied());
    Provenance {
        metrics: metrics.iter().map(|own| original(query, own)).collect(),
        labels: run.plan.all_labels().cloned().collect(),
        notices: first_of(steps.into_iter().chain(notices.cloned())),
        warnings: first_of(gaps.into_iter().chain(lost).chain(warned.iter().copied().cloned())),
        sample_size: metrics
            .first()
            .filter(|_| metrics.len() == 1)
            .and_then(|own| Some(sample_size(run, own)? as f32)),
        has_paradigms: query.profile().has_paradigms(),
        source_names: ids.are_simplified.then(|| SourceNames::new(named, is_alone)),
        processes: processes.filter(|_| keeps_ids).collect(),
        are_label_sets: run.has_label_sets(),
        mixes_threads: profiles().any(|own| own.sources.mixes_threads),
        have_roles: profiles().any(|own| own.sources.have_roles),
        are_ranks_guessed: ids.are_ranks_guessed && !keeps_ids,
        were_ranks_inferred: !keeps_ids
            && (ids.are_ranks_guessed || run.parts.iter().any(|part| part.has_inferred_ranks())),
        summed_ranks: matches!(&run.parts[..], [only] if only.profile.sources.are_only_summed)
            .then_some(run.ranks.all),
        missing_sources: profiles()
            .map(|own| own.sources.missing as u32 + u32::from(own.sources.are_only_summed))
            .sum(),
    }
}

pub fn losses(
    query: &Query,
    run: &Run,
    ids: &Identifiers,
    contexts: &Contexts,
    stage: &Stage,
) -> Vec<String> {
    let (metrics, registry) = (&query.profile().metrics, query.registry());
    let formulas = registry
        .all
        .iter()
        .filter(|own| own.has_values && matches!(own.origin, Origin::File | Origin::User));
    let unsummed = metrics.iter().filter(|own| !own.is_summed()).map(|own| &*own.name);
    let names = Vec::from_iter(unsummed.chain(formulas.map(|own| &*own.name)));
    let left_out =
        format!("A database has only measured sums, so these are left out: {}.", names.join(", "));
    let added_entry =
        format!("A database needs an entry point, so it has the added row \"{ADDED_ENTRY}\".");
    let lacks_sources =
        |part: &Part| part.profile.sources.missing > 0 || part.profile.sources.are_only_summed;
    let all = [
        (!names.is_empty(), &*left_out),
        (
            ids.are_ranks_guessed && stage.has_several_inputs,
            "The files' names give no distinct ranks, so these are counted off in the files' order. If they are of several runs, those are now one.",
        ),
        (
            run.parts.iter().any(|part| !part.profile.sources.stored.formulas.is_empty()),
            "The statistics that the input stores, such as its min and max, are left out.",
        ),
        (
            !query.merged().setup.categories.is_empty(),
            "The rules for categories are left out. Give them again with the database.",
        ),
        (Contexts::lacks_some_of(query.tree()), "The artificial roots are left out."),
        (
            metrics.iter().any(|own| own.corrections.is_some()),
            "The database has the estimated tree, without the totals that the call graph states.",
        ),
        (
            run.parts.iter().any(|part| lacks_sources(part)),
            "The input lacks the values of some ranks or threads. The database has only the sums of those.",
        ),
        (contexts.adds_entry(), &*added_entry),
    ];
    all.into_iter().filter(|own| own.0).map(|own| own.1.to_owned()).collect()
}
