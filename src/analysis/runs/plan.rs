//! A run as it is planned, before its inputs are merged and its sources are chosen.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::labels::{Labels, RANKS, value_of};
use super::source_naming::{Ranks, SourceNaming};
use crate::analysis::merge::UNPLACED;
use crate::profile::{Metric, NodeId, Profile, Source};

/// One input of a run.
#[derive(Clone)]
pub struct Part {
    pub naming: SourceNaming,
    /// The name of the file, or of a database's folder.
    pub file_name: String,
    pub profile: Arc<Profile>,
    /// The merged node of each of this input's nodes. `None` if the merged tree is this input's
    /// own.
    pub map: Option<Arc<[NodeId]>>,
    /// Its share of the run's values, which is below 1 in the mean of repeats.
    pub weight: f64,
    pub has_lost_peers: bool,
}

impl Part {
    pub fn name(&self) -> &str {
        &self.naming.input_name
    }

    pub fn has_inferred_ranks(&self) -> bool {
        self.naming.is_inferred() || self.profile.sources.were_ranks_inferred
    }

    pub fn host_name(&self) -> Option<&str> {
        ["hostname", "host_name"].iter().find_map(|name| value_of(&self.profile.labels, name))
    }

    /// What the inputs of a run are ordered by.
    pub fn place_in_run(&self) -> (usize, Option<u64>) {
        let rank = self.profile.sources.list.first().and_then(|source| self.naming.rank(source));
        (self.naming.namespace_number(), rank)
    }

    pub fn place(&self, node: NodeId) -> Option<NodeId> {
        Some(self.map.as_ref().map_or(node, |map| map[node.index()]))
            .filter(|&node| node != UNPLACED)
    }

    /// This input's form of `metric`, and the factor that converts its values to `metric`'s unit.
    pub fn counterpart(&self, metric: &Metric) -> Option<(&Metric, f64)> {
        self.profile
            .metrics
            .iter()
            .find_map(|own| Some((own, own.factor_to(metric)? * self.weight)))
    }
}

/// How many ranks `sources` belong to. Each comes with its input.
pub fn count_ranks<'a>(sources: impl Iterator<Item = (&'a Part, &'a Source)>) -> u32 {
    let (mut ranks, mut unranked) = (FxHashSet::default(), rustc_hash::FxHashMap::default());
    let mut with_ranks = FxHashSet::default();
    for (Part { naming, profile, .. }, source) in sources {
        if let Some(key) = naming.rank_key(source) {
            ranks.insert(key);
            with_ranks.insert(&naming.input_id);
        } else if !naming.is_helper(source) {
            unranked.insert(&naming.input_id, profile.sources.least_rank_count);
        }
    }
    unranked.retain(|input, _| !with_ranks.contains(input));
    (ranks.len() + unranked.values().sum::<usize>()) as u32
}

/// What a run's number of ranks rests on. The least certain comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum RankOrigin {
    Stated,
    Names,
    Processes,
    Label,
    /// Each file is taken for a rank.
    Files,
    /// The only input says nothing of ranks.
    Unknown,
}

#[derive(Clone)]
pub struct RunPlan {
    pub id: String,
    pub name: String,
    /// The file, folder or archive that the user gave, and that it was found in.
    pub argument: String,
    /// The labels from its paths.
    pub labels: Labels,
    /// The labels from its files, under other names than those.
    pub metadata: Labels,
    /// The inputs that take part, by their ranks. There are none if the run is left out.
    pub parts: Vec<Part>,
    /// The inputs that the user has removed.
    pub removed: Vec<Part>,
    pub origin: RankOrigin,
    /// The number of ranks that the inputs show.
    pub counted: u32,
    /// The number that the user has typed.
    pub corrected: Option<u32>,
    /// The ranks that have no input, though higher ones do or the run's label counts them.
    pub missing: Vec<std::ops::Range<u64>>,
}

impl RunPlan {
    /// Whether the files or their names say that there are several ranks.
    pub fn states_ranks(&self) -> bool {
        self.counted > 1 && matches!(self.origin, RankOrigin::Stated | RankOrigin::Names)
    }

    pub fn all_labels(&self) -> impl Iterator<Item = &(String, String)> {
        self.labels.iter().chain(&self.metadata)
    }

    /// All labels, and the number of ranks as one.
    pub fn labels_with_ranks(&self) -> Labels {
        let counted = value_of(&self.labels, RANKS).is_none().then(|| self.ranks().to_string());
        let counted = counted.map(|count| (RANKS.to_owned(), count));
        counted.into_iter().chain(self.all_labels().cloned()).collect()
    }

    pub fn labelled_ranks(&self) -> Option<u32> {
        value_of(&self.labels, RANKS)?.parse().ok().filter(|&count| count > 0)
    }

    /// The number of ranks before the user's correction.
    pub fn inferred_ranks(&self) -> u32 {
        self.labelled_ranks().filter(|_| self.origin == RankOrigin::Label).unwrap_or(self.counted)
    }

    pub fn ranks(&self) -> u32 {
        self.corrected.unwrap_or(self.inferred_ranks())
    }

    pub fn has_count(&self) -> bool {
        self.corrected.is_some() || self.origin != RankOrigin::Unknown
    }

    /// Whether two files hold the same thread of the same rank, as `rank0.perf` and its `.gz` do.
    pub fn has_copies(&self) -> bool {
        let mut seen = FxHashSet::default();
        self.parts.iter().any(|Part { naming, .. }| match naming.ranks {
            Ranks::Named(rank, thread) => !seen.insert((naming.namespace_number(), rank, thread)),
            _ => false,
        })
    }

    pub fn missing_notice(&self) -> Option<String> {
        let count: u64 = self.missing.iter().map(|range| range.end - range.start).sum();
        let noun = if count == 1 { "rank" } else { "ranks" };
        let ranks = listed_numbers(&self.missing);
        (count > 0).then(|| format!("{} lacks {noun} {ranks}.", self.name))
    }
}

/// The ranks that are missing below the highest of `ranks`, which must ascend.
pub fn gaps_in(ranks: &[u64]) -> Vec<std::ops::Range<u64>> {
    let starts = [0].into_iter().chain(ranks.iter().map(|rank| rank.saturating_add(1)));
    starts.zip(ranks).map(|(start, &end)| start..end).filter(|gap| !gap.is_empty()).collect()
}

/// `0-3, 7`. Of many ranges, only the first are given.
pub fn listed_numbers(ranges: &[std::ops::Range<u64>]) -> String {
    const MOST_LISTED: usize = 8;
    let text = |range: &std::ops::Range<u64>| match range.end - range.start {
        1 => range.start.to_string(),
        _ => format!("{}-{}", range.start, range.end - 1),
    };
    let more = (ranges.len() > MOST_LISTED).then(|| "…".to_owned());
    Vec::from_iter(ranges.iter().take(MOST_LISTED).map(text).chain(more)).join(", ")
}
