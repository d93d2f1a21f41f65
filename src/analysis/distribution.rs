//! How the cost of some rows is spread over the sources of a run.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::formula::stored_at;
use super::{Accumulator, Run};
use crate::error::Result;
use crate::profile::{Metric, NodeId, Side};

/// Up to this many nodes are looked up one by one. For more, reading every source is quicker.
const MOST_LOOK_UPS: usize = 400;
/// More would keep the host from answering the user in between.
const LOOK_UPS_AT_ONCE: usize = 12;
/// A scan of no more than this happens unasked.
const CHEAP_SCAN_BYTES: u64 = 32 << 20;
/// Differences of sums leave this much of a source's total where there should be nothing.
const NOISE: f64 = 1e-13;

/// Sets of nodes whose values are to be added up. For inclusive cost, they hold the outermost only.
#[derive(Default)]
pub struct Sets {
    /// Each with the number of its set.
    nodes: Vec<(NodeId, u32)>,
    count: u32,
}

impl Sets {
    pub fn push(&mut self, nodes: impl Iterator<Item = NodeId>) {
        self.nodes.extend(nodes.map(|node| (node, self.count)));
        self.count += 1;
    }
}

fn can_look_up(run: &Run, metric: &Metric, node_count: usize) -> bool {
    let has_look_up = |part: &super::run::Part| {
        let values = part.profile.sources.values.as_ref().zip(part.counterpart(metric));
        values.is_some_and(|(values, (own, _))| {
            values.look_up(&own.name, Side::Inclusive, &[]).is_some()
        })
    };
    node_count <= MOST_LOOK_UPS && run.parts.iter().all(|part| has_look_up(part))
}

/// Whether sets with this many nodes in all can be measured in a moment.
pub fn is_cheap(run: &Run, metric: &Metric, node_count: usize) -> bool {
    run.size() <= CHEAP_SCAN_BYTES || can_look_up(run, metric, node_count)
}

pub struct Distributions {
    /// One for each set.
    pub statistics: Vec<Accumulator>,
    /// The members that count, as positions in the run. Empty for statistics that a file stores.
    pub population: Vec<usize>,
    /// If they were asked for: for each set, the value of each member of the population.
    pub values: Vec<Vec<f64>>,
    /// Of all members together.
    pub total: f64,
}

pub struct Request<'a> {
    pub run: &'a Run,
    pub metric: &'a Metric,
    pub side: Side,
    pub counts_idle: bool,
    pub keeps_values: bool,
}

/// Takes in one member after the other.
struct Tally<'a> {
    request: &'a Request<'a>,
    result: Distributions,
    /// Of the member at hand.
    member: usize,
    total: f64,
    sums: Vec<f64>,
    touched: Vec<u32>,
}

impl Tally<'_> {
    #[inline]
    fn add(&mut self, set: u32, value: f64) {
        if self.sums[set as usize] == 0.0 {
            self.touched.push(set);
        }
        self.sums[set as usize] += value;
    }

    /// Closes the members before `next`.
    fn advance_to(&mut self, next: usize) {
        let Distributions { statistics, population, values, total } = &mut self.result;
        while self.member < next {
            let counts = self.total != 0.0 || self.request.counts_idle;
            if counts {
                population.push(self.member);
                values.iter_mut().for_each(|values| values.push(0.0));
            }
            for set in self.touched.drain(..).map(|set| set as usize) {
                let value = std::mem::take(&mut self.sums[set]);
                if counts && value.abs() > self.total.abs() * NOISE {
                    statistics[set].combine(Accumulator::repeating(value, 1.0));
                    if let Some(values) = values.get_mut(set) {
                        values[population.len() - 1] = value;
                    }
                }
            }
            *total += std::mem::take(&mut self.total);
            self.member += 1;
        }
    }
}

impl Distributions {
    pub async fn measure(request: Request<'_>, mut sets: Sets, done: &Cell<f64>) -> Result<Self> {
        let Request { run, metric, side, .. } = request;
        if let Some(stored) = Self::stored(&request, &sets) {
            return Ok(stored);
        }
        let count = sets.count as usize;
        let values = vec![Vec::new(); if request.keeps_values { count } else { 0 }];
        let result = Self {
            statistics: vec![Accumulator::EMPTY; count],
            population: Vec::new(),
            values,
            total: 0.0,
        };
        if matches!(&run.parts[..], [part] if part.profile.sources.are_only_summed) {
            return Ok(result);
        }
        let mut tally = Tally {
            request: &request,
            result,
            member: 0,
            total: 0.0,
            sums: vec![0.0; count],
            touched: Vec::new(),
        };
        sets.nodes.sort_unstable();
        if can_look_up(run, metric, sets.nodes.len()) {
            look_up(&mut tally, &sets.nodes).await?;
        } else {
            // Where the sets of each node start in the sorted list.
            let mut starts = vec![0u32; sets.nodes.last().map_or(0, |last| last.0.index()) + 2];
            sets.nodes.iter().for_each(|(node, _)| starts[node.index() + 1] += 1);
            (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
            run.scan(&[metric], done, |member, _, costs| {
                tally.advance_to(member);
                for cost in costs {
                    tally.total += if cost.node == NodeId::ROOT { cost.inclusive } else { 0.0 };
                    if let Some(&[start, end]) = starts
                        .get(cost.node.index()..cost.node.index() + 2)
                        .filter(|_| cost.side(side) != 0.0)
                    {
                        sets.nodes[start as usize..end as usize]
                            .iter()
                            .for_each(|&(_, set)| tally.add(set, cost.side(side)));
                    }
                }
            })
            .await?;
        }
        tally.advance_to(run.members.len());
        let mut result = tally.result;
        // A member with no cost at a row counts as zero there.
        for statistics in &mut result.statistics {
            statistics.combine(Accumulator::repeating(
                0.0,
                result.population.len() as f64 - statistics.count,
            ));
        }
        Ok(result)
    }

    /// For a run of which a file has statistics, but not all sources. Only means add up over nodes.
    fn stored(&Request { run, metric, side, .. }: &Request<'_>, sets: &Sets) -> Option<Self> {
        let [part] = &run.parts[..] else { return None };
        let (sources, (own, _)) = (&part.profile.sources, part.counterpart(metric)?);
        let is_ungrouped = run.is_whole && run.members.len() == sources.list.len();
        let whole = stored_at(&sources.stored, &own.name, Side::Inclusive, NodeId::ROOT);
        let count = whole
            .filter(|_| is_ungrouped && (sources.values.is_none() || sources.missing > 0))?
            .count;

        let mut own_nodes = FxHashMap::<NodeId, Vec<NodeId>>::default();
        for node in (0..part.profile.tree.len() as u32).map(NodeId) {
            own_nodes.entry(part.place(node).unwrap_or(NodeId(u32::MAX))).or_default().push(node);
        }
        let mut statistics = vec![None; sets.count as usize];
        for (node, set) in &sets.nodes {
            for &node in own_nodes.get(node).into_iter().flatten() {
                let at_node =
                    stored_at(&sources.stored, &own.name, side, node).filter(|at| at.mean > 0.0);
                let slot = &mut statistics[*set as usize];
                *slot = match (*slot, at_node) {
                    (Some(Accumulator { mean, .. }), Some(more)) => Some(Accumulator {
                        count,
                        mean: mean + more.mean,
                        deviations: f64::NAN,
                        ..Accumulator::EMPTY
                    }),
                    (earlier, at_node) => earlier.or(at_node),
                };
            }
        }
        let statistics = statistics
            .into_iter()
            .map(|set| set.unwrap_or(Accumulator::repeating(0.0, count)))
            .collect();
        Some(Self { statistics, population: Vec::new(), values: Vec::new(), total: metric.total() })
    }
}

async fn look_up(tally: &mut Tally<'_>, sets: &[(NodeId, u32)]) -> Result<()> {
    let Request { run, metric, side, .. } = *tally.request;
    // For each member: a set and a value for it, or with no set a part of its total.
    let mut found = vec![Vec::new(); run.members.len()];
    for (index, part) in run.parts.iter().enumerate() {
        let Some((values, (own, factor))) =
            part.profile.sources.values.as_ref().zip(part.counterpart(metric))
        else {
            continue;
        };
        let sets_of = |node| {
            sets[sets.partition_point(|pair| pair.0 < node)..]
                .iter()
                .take_while(move |pair| pair.0 == node)
        };
        let (nodes, owners): (Vec<_>, Vec<_>) = match &part.map {
            None => sets.iter().map(|&(node, set)| (node, Some(set))).unzip(),
            Some(map) => (0..)
                .zip(map)
                .flat_map(|(own, &node)| sets_of(node).map(move |pair| (NodeId(own), Some(pair.1))))
                .unzip(),
        };
        let members = run.members.iter().enumerate().filter(|(_, member)| member.part == index);
        let member_of: FxHashMap<_, _> = members
            .flat_map(|(i, member)| member.sources.iter().map(move |&source| (source, i)))
            .collect();
        let batches = nodes
            .chunks(LOOK_UPS_AT_ONCE)
            .zip(owners.chunks(LOOK_UPS_AT_ONCE))
            .map(|(nodes, owners)| (side, nodes, owners));
        for (side, nodes, owners) in
            [(Side::Inclusive, &[NodeId::ROOT][..], &[None][..])].into_iter().chain(batches)
        {
            let Some(reading) = values.look_up(&own.name, side, nodes) else { continue };
            for (&set, values) in owners.iter().zip(reading.await?) {
                for (member, value) in values
                    .into_iter()
                    .filter_map(|(source, value)| Some((*member_of.get(&source)?, value)))
                {
                    found[member].push((set, value * factor));
                }
            }
        }
    }
    for (member, found) in found.into_iter().enumerate() {
        tally.advance_to(member);
        for (set, value) in found {
            match set {
                Some(set) => tally.add(set, value),
                None => tally.total += value,
            }
        }
    }
    Ok(())
}
