//! The cost of the costliest functions on each rank, and the groups of ranks that behave alike.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::categories::{Categories, Category};
use super::efficiency::{mean, most};
use super::groups::groups;
use crate::analysis::{
    Calculation, DistributionRequest, Grouping, HELPER_BELOW, MergedProfile, NodeSets, Run, Setup,
    sample_size,
};
use crate::error::Result;
use crate::profile::statistics::descending;
use crate::profile::{Metric, NodeId, Side, Sorting};

const MOST_FUNCTIONS: usize = 20;
/// A function with less of the total is not mapped.
const LEAST_SHARE: f64 = 0.002;
/// A group is slow if it works this many times as long as the others.
const SLOW_FROM: f64 = 1.1;

/// A function's own cost, or all of a call such as MPI's.
pub struct MappedFunction {
    /// Its costliest context.
    pub node: NodeId,
    pub category: Category,
    /// One for each of the map's ranks.
    pub costs: Vec<f64>,
}

/// The groups that work clearly longer than the others.
pub struct SlowRanks {
    pub members: Vec<usize>,
    pub others: Vec<usize>,
    /// Their mean work over that of the others, and less that of all.
    pub ratio: f64,
    pub excess: f64,
    /// The nodes that they have to themselves, if they run on no others.
    pub nodes: Vec<String>,
}

pub struct RankMap {
    /// `rank`, or `thread` where there is one rank.
    pub kind: &'static str,
    /// The number of each rank.
    pub numbers: Vec<u64>,
    pub functions: Vec<MappedFunction>,
    /// Each rank's cost in none of those.
    pub rest: Vec<f64>,
    /// Positions among the map's ranks, ascending.
    pub groups: Vec<Vec<usize>>,
    pub slow: Option<SlowRanks>,
    pub longest: f64,
}

/// For each of the costliest functions, the contexts that count on each side.
type Contexts = Vec<[Vec<NodeId>; 2]>;

fn costliest(
    merged: &MergedProfile,
    metric: &Metric,
    categories: &Categories,
) -> (Vec<NodeId>, Contexts) {
    // While some ranks are compared with the rest, there are only the means of the two.
    let means = merged.runs.iter().enumerate().filter(|_| merged.setup.singled_out.is_some());
    let means = means.filter_map(|(run, own)| {
        Some((merged.counterpart(run, metric)?.0, own.members.len() as f64))
    });
    let terms =
        Some(Vec::from_iter(means)).filter(|own| !own.is_empty()).unwrap_or(vec![(metric, 1.0)]);
    let cost =
        |side, node| terms.iter().map(|own| own.0.column(side).get(node) * own.1).sum::<f64>();
    let tree = &*merged.profile.tree;
    let is_opaque = categories.in_opaque_calls(tree);
    let counted = || {
        let frames = tree.counted().filter(|&node| !tree.kind(node).is_lexical());
        let outside = frames.filter(|&node| !is_opaque[tree.parent(node).index()]);
        outside.map(|node| (node, Side::BOTH[usize::from(!is_opaque[node.index()])]))
    };
    let mut sums = vec![(0.0, 0.0, NodeId::ROOT); tree.scopes().len()];
    for (node, side) in counted() {
        let (cost, (sum, largest, best)) =
            (cost(side, node), &mut sums[tree.scope_id(node).index()]);
        *sum += cost;
        if cost > *largest {
            (*largest, *best) = (cost, node);
        }
    }
    sums.retain(|own| own.0 >= LEAST_SHARE * cost(Side::Inclusive, NodeId::ROOT));
    sums.order_by_key(|own| descending(own.0));
    let nodes = Vec::from_iter(sums.iter().take(MOST_FUNCTIONS).map(|own| own.2));
    let positions: FxHashMap<_, usize> =
        nodes.iter().map(|&own| tree.scope_id(own)).zip(0..).collect();
    let mut contexts: Contexts = vec![Default::default(); nodes.len()];
    for (node, side) in counted().filter(|&(node, side)| cost(side, node) != 0.0) {
        if let Some(&position) = positions.get(&tree.scope_id(node)) {
            contexts[position][side as usize].push(node);
        }
    }
    (nodes, contexts)
}

impl RankMap {
    /// `None` unless the metric has values for several ranks, or for several threads of one.
    pub async fn new(
        merged: &MergedProfile,
        categories: &Categories,
        metric: usize,
        done: &Cell<f64>,
    ) -> Result<Option<Self>> {
        let (calculation, metrics) =
            (&Calculation::of_both_sides(metric), &merged.profile.metrics[..]);
        let metric = &metrics[metric];
        let own = &merged.runs[metric.run];
        let (grouping, kind) = match own.plan.counted {
            2.. => (Grouping::Rank, "rank"),
            _ => (Grouping::Thread, "thread"),
        };
        let group_label = String::new();
        let run =
            own.regrouped(&Setup { grouping: Some(grouping), group_label, ..merged.setup.clone() });
        let count = run.peers().len();
        if count < 2 || run.parts.iter().any(|part| part.profile.sources.missing > 0) {
            return Ok(None);
        }
        let ((nodes, contexts), mut sets) =
            (costliest(merged, metric, categories), NodeSets::default());
        for own in contexts.into_iter().chain([[vec![NodeId::ROOT], Vec::new()]]) {
            sets.push_both_sides(&|side| own[side as usize].clone());
        }
        let request = DistributionRequest {
            run: &run,
            metrics,
            calculation,
            counts_idle: true,
            keeps_values: true,
        };
        let mut costs = request.measure(sets, done).await?.values;
        let Some(totals) = costs.pop().filter(|own| own.len() >= count) else { return Ok(None) };
        let longest = most(totals[..count].iter().copied());
        let numbered = (0..count).filter_map(|member| {
            let (naming, source) = run.source(run.members[member].sources[0]);
            let number = match grouping {
                Grouping::Rank => naming.rank(source),
                _ => naming
                    .ranked(source)
                    .thread()
                    .filter(|_| totals[member] >= HELPER_BELOW * longest),
            };
            Some((number?, member))
        });
        let mut numbered = Vec::from_iter(numbered);
        numbered.order();
        let (numbers, members): (Vec<_>, Vec<_>) = numbered.into_iter().unzip();
        // Pooled runs may have the same numbers, which then name no one rank.
        if members.len() < 2 || numbers.windows(2).any(|pair| pair[0] == pair[1]) {
            return Ok(None);
        }
        let of_members = |all: &Vec<f64>| Vec::from_iter(members.iter().map(|&own| all[own]));
        let rest =
            |&own: &usize| (totals[own] - costs.iter().map(|all| all[own]).sum::<f64>()).max(0.0);
        let rest = Vec::from_iter(members.iter().map(rest));
        let mut columns = Vec::from_iter(costs.iter().map(of_members).chain([rest.clone()]));
        let sample = sample_size(&run, metric).unwrap_or(0.0);
        let groups = groups(&columns, longest, sample);
        let functions = nodes.into_iter().zip(columns.drain(..));
        let functions = functions.map(|(node, costs)| MappedFunction {
            node,
            category: categories.of(node),
            costs,
        });
        let mut map = Self {
            kind,
            numbers,
            functions: functions.collect(),
            rest,
            groups,
            slow: None,
            longest,
        };
        map.slow = map.slowest(&|position| node_of(&run, members[position]));
        Ok(Some(map))
    }

    fn slowest(&self, node_of: &dyn Fn(usize) -> Option<String>) -> Option<SlowRanks> {
        let waits = [Category::Mpi, Category::OpenMp, Category::Idle];
        let working =
            Vec::from_iter(self.functions.iter().filter(|own| !waits.contains(&own.category)));
        let work = |&rank: &usize| {
            self.rest[rank] + working.iter().map(|own| own.costs[rank]).sum::<f64>()
        };
        let means = Vec::from_iter(self.groups.iter().map(|own| mean(own.iter().map(work))));
        let slowest = most(means.iter().copied());
        // The ranks of a slow node may be in several groups, if one of them has other work besides.
        let is_slow = |group: usize| means[group] * SLOW_FROM > slowest;
        let ranks = |slow: bool| {
            let groups = self.groups.iter().enumerate().filter(|own| is_slow(own.0) == slow);
            let mut ranks = Vec::from_iter(groups.flat_map(|own| own.1.iter().copied()));
            ranks.sort_unstable();
            ranks
        };
        let (slow, others) = (ranks(true), ranks(false));
        let [most, usual] = [&slow, &others].map(|ranks| mean(ranks.iter().map(work)));
        // One rank with little work doesn't make all the others slow.
        if slow.len() > others.len() || usual <= 0.0 {
            return None;
        }
        let [own, elsewhere] = [&slow, &others]
            .map(|ranks| ranks.iter().map(|&rank| node_of(rank)).collect::<Option<FxHashSet<_>>>());
        let nodes = own.zip(elsewhere).filter(|(own, elsewhere)| {
            own.is_disjoint(elsewhere) && own.len() < slow.len() && self.kind == "rank"
        });
        let mut nodes = Vec::from_iter(nodes.into_iter().flat_map(|own| own.0));
        nodes.order_by_key(|own| (own.len(), own.clone()));
        let everyone = mean(Vec::from_iter(0..self.numbers.len()).iter().map(work));
        Some(SlowRanks {
            members: slow,
            others,
            ratio: most / usual,
            excess: most - everyone,
            nodes,
        })
    }

    /// The numbers of some ranks, as ranges from the first to the last.
    pub fn ranges(&self, members: &[usize]) -> Vec<[u64; 2]> {
        let runs = members.chunk_by(|&a, &b| self.numbers[a] + 1 == self.numbers[b]);
        runs.map(|own| [own[0], own[own.len() - 1]].map(|rank| self.numbers[rank])).collect()
    }
}

fn node_of(run: &Run, member: usize) -> Option<String> {
    let index = run.members[member].sources[0];
    let of_file = || Some(run.parts[index.0].host_name()?.to_owned());
    run.source(index).1.id("node").map(|id| id.to_string()).or_else(of_file)
}

/// The mean of the costs of some of a map's ranks.
pub fn mean_at(costs: &[f64], ranks: &[usize]) -> f64 {
    mean(ranks.iter().map(|&rank| costs[rank]))
}
