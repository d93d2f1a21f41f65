//! The identifier tuples of a run's sources. A database knows only some kinds of ids, and only numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::stage::Stage;
use crate::analysis::{Part, RankOrigin, Run};
use crate::formats::writers::database::{Id, IdKind};
use crate::profile::Source;

pub struct Identifiers {
    pub tuples: Vec<Vec<Id>>,
    pub are_ranks_guessed: bool,
    /// Whether a tuple lacks a name or an id of its source.
    pub are_simplified: bool,
}

fn kind_of(name: &str) -> Option<IdKind> {
    Some(match name {
        "process" => IdKind::Process,
        "core" => IdKind::Core,
        "GPU device" => IdKind::GpuDevice,
        "GPU context" => IdKind::GpuContext,
        "GPU stream" => IdKind::GpuStream,
        _ if name.rsplit(' ').next() == Some("thread") => IdKind::Thread,
        _ => return None,
    })
}

fn logical(kind: IdKind, logical: u32) -> Id {
    Id { kind, logical, physical: None }
}

/// The ids below the rank. Sources of one rank that would have the same are counted off as threads.
fn inner_ids(run: &Run, sources: &[(usize, &Source)], are_simplified: &mut bool) -> Vec<Vec<Id>> {
    let of_source = |&(part, source): &(usize, &Source)| {
        let (naming, mut ids) = (&run.parts[part].naming, Vec::new());
        for (name, value) in
            naming.ranked(source).0.iter().filter(|id| !matches!(&*id.0, "node" | "rank"))
        {
            let id = kind_of(name).zip(u32::try_from(*value).ok());
            *are_simplified |= id.is_none() || name.ends_with(" thread");
            ids.extend(id.map(|(kind, value)| logical(kind, value)));
        }
        (part, naming.rank(source), ids)
    };
    let all = Vec::from_iter(sources.iter().map(of_source));
    let (mut seen, mut counts) = (FxHashSet::default(), FxHashMap::default());
    counts.extend(all.iter().filter(|&own| !seen.insert(own)).map(|own| ((own.0, own.1), 0..)));
    let distinct = |(part, rank, mut ids): (_, _, Vec<Id>)| {
        if let Some(thread) = counts.get_mut(&(part, rank)).and_then(Iterator::next) {
            ids.retain(|id| id.kind != IdKind::Thread);
            ids.push(logical(IdKind::Thread, thread));
        }
        ids
    };
    all.into_iter().map(distinct).collect()
}

/// Each source's rank, and whether the ranks had to be counted off because their own numbers repeat.
fn ranks(
    run: &Run,
    sources: &[(usize, &Source)],
    inner: &[Vec<Id>],
    stage: &Stage,
) -> (Vec<Option<u32>>, bool) {
    let is_unranked =
        |part: &Part| part.profile.sources.list.iter().all(|own| part.naming.rank(own).is_none());
    let lone = Vec::from_iter(
        run.parts.iter().map(|part| (is_unranked(part) && stage.has_several_inputs).then_some(0)),
    );
    let own = Vec::from_iter(
        sources.iter().map(|&(part, source)| run.parts[part].naming.rank(source).or(lone[part])),
    );
    // The threads of one rank may lie in several partial databases.
    let mut seen = FxHashSet::default();
    let joins = stage.joins_parts
        && run.plan.origin != RankOrigin::Files
        && own.iter().zip(inner).all(|own| seen.insert(own));
    let key = |(&(part, _), rank): (&(usize, _), &Option<u64>)| {
        Some((if joins { 0 } else { run.parts[part].naming.namespace_number() }, (*rank)?))
    };
    let keys = Vec::from_iter(sources.iter().zip(&own).map(key));
    let (distinct, mut numbers) =
        (BTreeSet::from_iter(keys.iter().flatten()), FxHashSet::default());
    let are_kept = distinct.iter().all(|own| u32::try_from(own.1).is_ok() && numbers.insert(own.1));
    let distinct = Vec::from_iter(distinct);
    let number = |key: &(usize, u64)| {
        if are_kept { key.1 as u32 } else { distinct.partition_point(|&own| own < key) as u32 }
    };
    (
        keys.iter().map(|key| key.as_ref().map(number)).collect(),
        !are_kept || lone.iter().any(Option::is_some),
    )
}

/// Inputs number their nodes on their own, so those are numbered anew, by their lowest ranks.
fn nodes(
    run: &Run,
    sources: &[(usize, &Source)],
    ranks: &[Option<u32>],
    stage: &Stage,
) -> Vec<Option<Id>> {
    let host_of = |&(part, source): &(usize, &Source)| {
        let part = &run.parts[part];
        match source.id("node") {
            Some(node) => Some(part.profile.sources.hosts.get(&node).copied().unwrap_or(node)),
            None => part.host_name().map(|name| u64::from(FxBuildHasher.hash_one(name) as u32)),
        }
    };
    let (hosts, mut lowest) = (Vec::from_iter(sources.iter().map(host_of)), BTreeMap::new());
    for (&host, &rank) in
        hosts.iter().zip(ranks).filter_map(|(host, rank)| Some((host.as_ref()?, rank)))
    {
        lowest
            .entry(host)
            .and_modify(|own: &mut Option<u32>| *own = rank.min(*own))
            .or_insert(rank);
    }
    let in_order = BTreeSet::from_iter(lowest.into_iter().map(|(host, rank)| (rank, host)));
    let numbers: FxHashMap<_, u32> = in_order.into_iter().map(|own| own.1).zip(0..).collect();
    let is_alone = run.parts.len() == 1 && !stage.joins_parts;
    let id = |(host, (_, source)): (Option<u64>, &(usize, &Source))| {
        let own = source.id("node").filter(|_| is_alone).and_then(|own| u32::try_from(own).ok());
        Some(Id { kind: IdKind::Node, logical: own.unwrap_or(numbers[&host?]), physical: host })
    };
    hosts.into_iter().zip(sources).map(id).collect()
}

impl Identifiers {
    /// Each of `sources` comes with the position of its input in `run`.
    pub fn new(run: &Run, sources: &[(usize, &Source)], stage: &Stage) -> Self {
        let mut are_simplified = false;
        let inner = inner_ids(run, sources, &mut are_simplified);
        let (ranks, are_counted) = ranks(run, sources, &inner, stage);
        let nodes = nodes(run, sources, &ranks, stage);
        let tuples = nodes.into_iter().zip(&ranks).zip(inner).map(|((node, rank), inner)| {
            let ids = Vec::from_iter(
                node.into_iter().chain(rank.map(|own| logical(IdKind::Rank, own))).chain(inner),
            );
            if ids.is_empty() { vec![logical(IdKind::Thread, 0)] } else { ids }
        });
        let is_inferred = matches!(run.plan.origin, RankOrigin::Processes | RankOrigin::Files);
        let are_ranks_guessed = ranks.iter().any(Option::is_some) && (are_counted || is_inferred);
        Self { tuples: tuples.collect(), are_ranks_guessed, are_simplified }
    }

    pub fn rank(&self, source: usize) -> Option<u32> {
        self.tuples[source].iter().find(|id| id.kind == IdKind::Rank).map(|id| id.logical)
    }
}
