//! Gives the inputs of one run their ranks.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::grouping::Evidence;
use super::labels::{Labels, value_of};
use super::names::names_apart;
use super::plan::{Part, RankOrigin, RunPlan, count_ranks, gaps_in};
use super::source_naming::{Namespace, Ranks, SourceNaming};
use crate::profile::{Sorting, make_unique};

/// The plan of a run, yet without an id and a name. Unless it `infers`, only stated ranks count.
pub fn plan(inputs: &[&Evidence<'_>], infers: bool) -> RunPlan {
    let (mut parts, mut origin) = (parts_of(inputs, infers), RankOrigin::Stated);
    let is_used = |position: usize| !inputs[position].setup.removed;
    let used_count = (0..inputs.len()).filter(|&position| is_used(position)).count();
    for part in &mut parts {
        part.naming.is_one_of_several = used_count > 1;
        origin = origin.max(origin_of(part));
    }
    if used_count > 1 {
        set_namespaces(inputs, &mut parts, infers);
    }
    let mut all: Vec<_> = parts.into_iter().enumerate().collect();
    all.order_by_key(|(_, part)| part.place_in_run());
    let (parts, removed): (Vec<_>, Vec<_>) = all.into_iter().partition(|own| is_used(own.0));
    let [parts, removed] =
        [parts, removed].map(|all| Vec::from_iter(all.into_iter().map(|own| own.1)));
    let counted_parts = if parts.is_empty() { &removed } else { &parts };
    let counted = count_ranks(
        counted_parts
            .iter()
            .flat_map(|part| part.profile.sources.list.iter().map(move |source| (part, source))),
    );
    let ((id, name, argument), labels) = (Default::default(), common_labels(inputs));
    let (metadata, missing, corrected) =
        (common_metadata(counted_parts, &labels), Vec::new(), None);
    let mut plan = RunPlan {
        id,
        name,
        argument,
        labels,
        metadata,
        parts,
        removed,
        origin,
        counted,
        corrected,
        missing,
    };
    if origin == RankOrigin::Unknown && inputs.len() > 1 {
        plan.origin = RankOrigin::Files;
    } else if origin == RankOrigin::Unknown && plan.labelled_ranks().is_some() {
        plan.origin = RankOrigin::Label;
    }
    plan.missing = missing_ranks(&plan);
    plan
}

fn parts_of(inputs: &[&Evidence<'_>], infers: bool) -> Vec<Part> {
    let apart = names_apart(&Vec::from_iter(inputs.iter().map(|own| &*own.input.path)));
    let named =
        inputs.iter().zip(apart).map(|(own, apart)| own.setup.name.clone().unwrap_or(apart));
    let (mut names, mut next_rank) = (Vec::from_iter(named), 0);
    make_unique(&mut names);
    let mut take = |count: usize| {
        next_rank += count as u64;
        next_rank - count as u64
    };
    let states_ranks = inputs.iter().any(|own| own.stated.iter().any(|&rank| rank > 0));
    let part = |(own, input_name): (&&Evidence<'_>, String)| {
        let (profile, processes) =
            (own.input.profile.clone(), &own.input.profile.sources.processes);
        let ranks = match &own.named {
            _ if !infers || own.stated.len() > 1 => Ranks::Own,
            _ if own.input.is_whole_run() && processes.is_empty() => Ranks::Own,
            Some(_) if states_ranks && !own.stated.is_empty() => Ranks::Own,
            // A program that was run without MPI calls itself rank 0 in every file.
            Some(named) if own.stated.iter().all(|&rank| rank == 0) => {
                Ranks::Named(named.rank, named.thread)
            }
            _ if !own.stated.is_empty() => Ranks::Own,
            _ if !processes.is_empty() => {
                Ranks::Processes(processes.clone(), take(processes.len()))
            }
            _ if inputs.len() > 1 => Ranks::File(take(1)),
            _ => Ranks::Own,
        };
        let (input_id, namespace) = (own.input.id.clone(), None);
        let naming =
            SourceNaming { input_id, input_name, ranks, namespace, is_one_of_several: false };
        let (file_name, has_lost_peers) = (own.input.name.clone(), own.input.has_lost_peers);
        Part { naming, file_name, profile, map: None, weight: 1.0, has_lost_peers }
    };
    inputs.iter().zip(names).map(part).collect()
}

fn origin_of(Part { naming, profile, .. }: &Part) -> RankOrigin {
    match naming.ranks {
        Ranks::Own if profile.sources.are_ranks_guessed => RankOrigin::Files,
        Ranks::Own if profile.has_ranks() => RankOrigin::Stated,
        Ranks::Own => RankOrigin::Unknown,
        Ranks::Named(..) => RankOrigin::Names,
        Ranks::Processes(..) => RankOrigin::Processes,
        Ranks::File(_) => RankOrigin::Files,
    }
}

/// Ranks go by their numbers alone, unless two inputs that are not the threads of one rank claim the
/// same number.
fn set_namespaces(inputs: &[&Evidence<'_>], parts: &mut [Part], infers: bool) {
    let stem_of = |position: usize| match (&parts[position].naming.ranks, &inputs[position].named) {
        (Ranks::Named(..), Some(named)) => Some(&*named.stem),
        _ => None,
    };
    let stems: Vec<_> = (0..parts.len()).map(stem_of).collect();
    let (mut owners, mut collide) = (FxHashMap::default(), !infers);
    for (position, Part { naming, profile, .. }) in parts.iter().enumerate() {
        let owner = stems[position].ok_or(position);
        let ranks = profile.sources.list.iter().filter_map(|source| naming.rank(source));
        if !matches!(naming.ranks, Ranks::File(_)) {
            ranks.for_each(|rank| collide |= *owners.entry(rank).or_insert(owner) != owner);
        }
    }
    let mut firsts = IndexMap::<_, _, FxBuildHasher>::default();
    for (position, stem) in stems.iter().enumerate() {
        stem.iter().for_each(|&stem| _ = firsts.entry(stem).or_insert(position));
    }
    let stem_names = names_apart(&Vec::from_iter(firsts.keys().copied()));
    for (position, part) in parts.iter_mut().enumerate() {
        let is_numbered =
            origin_of(part) < RankOrigin::Files && !inputs[position].input.is_whole_run();
        let (first, name) = match stems[position].and_then(|stem| firsts.get_full(stem)) {
            Some((index, _, &first)) => (first, stem_names[index].clone()),
            None => (position, part.naming.input_name.clone()),
        };
        part.naming.namespace = (collide || !is_numbered).then(|| Namespace {
            number: first + 1,
            id: inputs[first].input.id.clone(),
            name,
        });
    }
}

fn common_labels(inputs: &[&Evidence<'_>]) -> Labels {
    let mut all = inputs.iter().map(|own| own.labelled.as_ref().map_or(&[][..], |own| &own.labels));
    let mut common = all.next().unwrap_or_default().to_vec();
    all.for_each(|labels| common.retain(|label| labels.contains(label)));
    common
}

/// What all files of a run agree on. A label from the path goes before one of the same name.
fn common_metadata(parts: &[Part], of_path: &Labels) -> Labels {
    let mut all = parts.iter().map(|part| &part.profile.labels);
    let mut common = all.next().cloned().unwrap_or_default();
    all.for_each(|labels| common.retain(|label| labels.contains(label)));
    common.retain(|label| value_of(of_path, &label.0).is_none());
    common
}

fn missing_ranks(plan: &RunPlan) -> Vec<Range<u64>> {
    let parts = || plan.parts.iter().chain(&plan.removed);
    // Such a database's sums cover the ranks that have no files of their own.
    let is_summed =
        |part: &Part| part.profile.sources.missing > 0 || part.naming.namespace.is_some();
    if plan.origin > RankOrigin::Processes || parts().any(is_summed) {
        return Vec::new();
    }
    let ranks = parts().flat_map(|Part { naming, profile, .. }| {
        profile.sources.list.iter().filter_map(|source| naming.rank(source))
    });
    let mut ranks: Vec<_> = ranks.collect();
    ranks.extend(plan.labelled_ranks().filter(|_| !ranks.is_empty()).map(u64::from));
    ranks.sort_unstable();
    gaps_in(&ranks)
}
