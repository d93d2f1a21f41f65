//! Each rank's and thread's time in each category.

use std::cell::Cell;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::categories::{Categories, Category};
use crate::analysis::runs::SourceIndex;
use crate::analysis::{Calculation, DistributionRequest, HELPER_BELOW, NodeSets, Run};
use crate::error::Result;
use crate::profile::{Metric, NodeId, Profile, Side, Sorting, Tree};

pub type ByCategory = [f64; Category::ALL.len()];

pub fn total(times: &ByCategory) -> f64 {
    times.iter().sum()
}

/// The nodes at which the category changes. A category's cost is the inclusive cost of the nodes that
/// enter it, less that of those that leave it, so few nodes need to be read.
pub struct Borders([Vec<NodeId>; 2 * Category::ALL.len()]);

impl Borders {
    /// Of the subtrees of `tops`, none of which lies in another.
    pub fn new(tree: &Tree, categories: &Categories, tops: &[NodeId]) -> Self {
        let mut sets: [Vec<_>; _] = Default::default();
        let mut later = tree.counted().peekable();
        for &top in tops {
            sets[2 * categories.of(top) as usize].push(top);
            while let Some(node) = later.next_if(|&node| node < tree.subtree_end(top)) {
                let [own, above] = [node, tree.parent(node)].map(|own| categories.of(own) as usize);
                if node > top && own != above {
                    sets[2 * own].push(node);
                    sets[2 * above + 1].push(node);
                }
            }
        }
        Self(sets)
    }

    pub fn has(&self, category: Category) -> bool {
        !self.0[2 * category as usize].is_empty()
    }

    fn times(cost: &dyn Fn(usize) -> f64) -> ByCategory {
        std::array::from_fn(|category| (cost(2 * category) - cost(2 * category + 1)).max(0.0))
    }

    pub fn summed(&self, metric: &Metric) -> ByCategory {
        Self::times(&|set| metric.inclusive.sum(self.0[set].iter().copied()))
    }
}

pub struct RankTimes {
    /// The main thread, and then the others that work.
    pub threads: Vec<ByCategory>,
    /// Whether those have one name, as the threads of a team do.
    pub are_alike: bool,
    /// The time of its helper threads.
    pub of_helpers: ByCategory,
    /// The time of its GPU streams, if they have the same metric.
    pub of_streams: f64,
}

/// The positions of the members of each rank, the main thread's first. GPU streams come last.
fn by_rank(run: &Run) -> Vec<Vec<usize>> {
    let mut ranks = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    let names_ranks =
        |own: &Profile| own.sources.list.iter().any(|source| source.id("rank").is_some());
    let with_ranks = Vec::from_iter(run.parts.iter().map(|part| names_ranks(&part.profile)));
    for (position, member) in run.members.iter().enumerate() {
        let (part, (naming, source)) = (member.sources[0].0, run.source(member.sources[0]));
        // Beside ranks, a process without one is a helper, such as `mpirun`.
        let is_helper =
            naming.is_helper(source) || (naming.rank(source).is_none() && with_ranks[part]);
        if !is_helper {
            ranks.entry(naming.rank_key(source).ok_or(part)).or_default().push(position);
        }
    }
    // A process's first thread has its id. Other tools count threads from 0.
    let order = |&member: &usize| {
        let source = run.source(run.members[member].sources[0]).1;
        (source.is_gpu(), source.thread() != source.id("process"), source.thread())
    };
    ranks.values_mut().for_each(|members| members.order_by_key(order));
    ranks.into_values().collect()
}

/// The main thread of each rank of a run whose members are threads.
pub fn main_sources(run: &Run) -> impl Iterator<Item = SourceIndex> {
    by_rank(run).into_iter().map(|members| run.members[members[0]].sources[0])
}

/// Reads a metric of one execution, whose members are threads.
pub struct TimesRequest<'a> {
    pub run: &'a Run,
    pub metrics: &'a [Metric],
    pub metric: usize,
}

impl TimesRequest<'_> {
    fn request<'a>(&'a self, calculation: &'a Calculation) -> DistributionRequest<'a> {
        let (run, metrics) = (self.run, self.metrics);
        DistributionRequest { run, metrics, calculation, counts_idle: true, keeps_values: true }
    }

    pub fn is_cheap(&self, borders: &Borders) -> bool {
        let count = borders.0.iter().map(Vec::len).sum();
        self.request(&Calculation::of_cost(self.metric, Side::Inclusive)).is_cheap(count)
    }

    /// `None` if the files lack the values of some ranks.
    pub async fn read(
        &self,
        borders: &Borders,
        done: &Cell<f64>,
    ) -> Result<Option<Vec<RankTimes>>> {
        let (run, ranks) = (self.run, by_rank(self.run));
        let lacks_some = run
            .parts
            .iter()
            .any(|part| part.profile.sources.missing > 0 || part.profile.sources.are_only_summed);
        if lacks_some || ranks.len() < run.ranks.chosen as usize {
            return Ok(None);
        }
        let (calculation, mut sets) =
            (Calculation::of_cost(self.metric, Side::Inclusive), NodeSets::default());
        // A thread is a helper by its whole time, also where only a row is asked about.
        for set in borders.0.iter().chain([&vec![NodeId::ROOT]]) {
            sets.push(&calculation, &|_| set.clone());
        }
        let values = self.request(&calculation).measure(sets, done).await?.values;
        let Some(totals) = values.last().filter(|own| own.len() == run.members.len()) else {
            return Ok(None);
        };
        let times = |member: usize| Borders::times(&|set| values[set][member]);
        let is_stream = |member: &usize| run.source(run.members[*member].sources[0]).1.is_gpu();
        let of_rank = |members: Vec<usize>| {
            let (streams, threads): (Vec<_>, Vec<_>) = members.into_iter().partition(is_stream);
            let most = threads.iter().map(|&own| totals[own]).fold(0.0, f64::max);
            let (workers, helpers): (Vec<_>, Vec<_>) =
                threads.into_iter().partition(|&own| totals[own] >= HELPER_BELOW * most);
            let kinds = |member: usize| {
                run.source(run.members[member].sources[0]).1.0.iter().map(|id| &id.0)
            };
            let are_alike = workers.iter().all(|&own| kinds(own).eq(kinds(workers[0])));
            let mut threads = Vec::from_iter(workers.into_iter().map(times));
            threads.resize(threads.len().max(1), ByCategory::default());
            RankTimes {
                threads,
                are_alike,
                of_helpers: std::array::from_fn(|at| {
                    helpers.iter().map(|&own| times(own)[at]).sum()
                }),
                of_streams: streams.into_iter().map(|own| total(&times(own))).sum(),
            }
        };
        Ok(Some(ranks.into_iter().map(of_rank).collect()))
    }
}
