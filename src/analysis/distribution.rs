//! How the value of some rows is spread over the sources of a run.

use std::cell::Cell;

use super::runs::Part;
use super::source_reducer::{Distributions, SourceReducer};
use super::stored::StoredEvaluator;
use super::{Calculation, NodeSets, Run};
use crate::error::Result;
use crate::profile::statistics::Accumulator;
use crate::profile::{Metric, NodeId, Side};

/// Up to this many nodes are looked up one by one. For more, reading every source is quicker.
const MOST_LOOK_UPS: usize = 400;
/// A larger batch of look-ups would keep the host from answering the user in between.
const LOOK_UPS_AT_ONCE: usize = 12;
/// A scan of at most this many bytes starts without the user asking for it.
const CHEAP_SCAN_BYTES: u64 = 32 << 20;
/// A look-up is a few small reads, which take as long as this much of a scan.
const BYTES_A_LOOK_UP: u64 = CHEAP_SCAN_BYTES / MOST_LOOK_UPS as u64;
/// Up to this many nodes, about one screen of rows, are looked up even where a scan would be
/// quicker: that downloads far less.
const FEW_LOOK_UPS: usize = 48;

#[derive(Clone, Copy)]
pub struct DistributionRequest<'a> {
    pub run: &'a Run,
    /// The metrics of the merged profile.
    pub metrics: &'a [Metric],
    /// The value to compute for each source. It must read only costs of `run`.
    pub calculation: &'a Calculation,
    pub counts_idle: bool,
    pub keeps_values: bool,
}

impl DistributionRequest<'_> {
    /// Whether sets with this many nodes in all can be measured in a moment.
    pub fn is_cheap(&self, node_count: usize) -> bool {
        self.run.size <= CHEAP_SCAN_BYTES || self.can_look_up(node_count)
    }

    fn can_look_up(&self, node_count: usize) -> bool {
        let has_look_up = |part: &Part| {
            self.calculation.costs().all(|(metric, _)| {
                let values = part
                    .profile
                    .sources
                    .values
                    .as_ref()
                    .zip(part.counterpart(&self.metrics[metric]));
                values.is_some_and(|(values, (own, _))| {
                    values.look_up(&own.name, Side::Inclusive, &[]).is_some()
                })
            })
        };
        self.run.node_map.is_none()
            && node_count.saturating_mul(self.calculation.terms.len()) <= MOST_LOOK_UPS
            && self.run.parts.iter().all(|part| has_look_up(part))
    }

    fn is_scan_quicker(&self, node_count: usize) -> bool {
        node_count > FEW_LOOK_UPS && node_count as u64 * BYTES_A_LOOK_UP > self.run.size
    }

    pub async fn measure(self, mut sets: NodeSets, done: &Cell<f64>) -> Result<Distributions> {
        if let Some(stored) = self.stored(&sets) {
            return Ok(stored);
        }
        if let Some(indexed) = self.indexed(&sets).await {
            return Ok(indexed);
        }
        let mut reducer =
            SourceReducer::new(self.calculation, sets.len(), self.counts_idle, self.keeps_values)
                .without_members_from(self.run.peers().len());
        if matches!(&self.run.parts[..], [part] if part.profile.sources.are_only_summed) {
            return Ok(reducer.finish(0));
        }
        sets.sort();
        if self.can_look_up(sets.node_count()) && !self.is_scan_quicker(sets.node_count()) {
            self.look_up(&mut reducer, &sets).await?;
        } else {
            self.scan(&mut reducer, &sets, done).await?;
        }
        Ok(reducer.finish(self.run.members.len()))
    }

    async fn scan(
        &self,
        reducer: &mut SourceReducer<'_>,
        sets: &NodeSets,
        done: &Cell<f64>,
    ) -> Result<()> {
        let index = sets.by_node();
        let metrics: Vec<_> =
            reducer.inputs.iter().map(|input| &self.metrics[input.metric]).collect();
        let scan = self.run.scan(&metrics, done, |member, input, costs| {
            reducer.advance_to(member);
            let terms = reducer.inputs[input].terms;
            for cost in costs {
                if cost.node == NodeId::ROOT {
                    reducer.inputs[input].total += cost.inclusive;
                }
                for (side, term) in Side::BOTH.into_iter().zip(terms) {
                    if let Some(term) = term.filter(|_| cost.side(side) != 0.0) {
                        let sets = index.sets_with(cost.node, side);
                        sets.for_each(|set| reducer.add(set, term, cost.side(side)));
                    }
                }
            }
        });
        scan.await
    }

    async fn look_up(&self, reducer: &mut SourceReducer<'_>, sets: &NodeSets) -> Result<()> {
        // For each member, the values that were read. Each has its input of the reducer, and the
        // set and term to add it to, or `None` if it is part of the input's total.
        let mut found = vec![Vec::new(); self.run.members.len()];
        let counts = self.run.parts.iter().map(|part| part.profile.sources.list.len());
        let mut member_of = Vec::from_iter(counts.map(|count| vec![None; count]));
        for (position, member) in self.run.members.iter().enumerate() {
            member
                .sources
                .iter()
                .for_each(|&(part, source)| member_of[part][source] = Some(position));
        }
        for (index, part) in self.run.parts.iter().enumerate() {
            let placed = sets.nodes.each_ref().map(|sets| in_own_tree(part, sets));
            for (position, input) in reducer.inputs.iter().enumerate() {
                let counterpart = part.counterpart(&self.metrics[input.metric]);
                let Some((values, (own, factor))) =
                    part.profile.sources.values.as_ref().zip(counterpart)
                else {
                    continue;
                };
                let mut batches = vec![(Side::Inclusive, None, &[(NodeId::ROOT, 0)][..])];
                for (side, term) in
                    Side::BOTH.into_iter().zip(input.terms).filter(|(_, term)| term.is_some())
                {
                    batches.extend(
                        placed[side as usize]
                            .chunks(LOOK_UPS_AT_ONCE)
                            .map(|batch| (side, term, batch)),
                    );
                }
                for (side, term, batch) in batches {
                    let nodes: Vec<_> = batch.iter().map(|pair| pair.0).collect();
                    let Some(reading) = values.look_up(&own.name, side, &nodes) else { continue };
                    for (&(_, set), values) in batch.iter().zip(reading.await?) {
                        for (source, value) in values {
                            if let Some(member) = member_of[index][source] {
                                found[member].push((
                                    position,
                                    term.map(|term| (set, term)),
                                    value * factor,
                                ));
                            }
                        }
                    }
                }
            }
        }
        for (member, found) in found.into_iter().enumerate() {
            reducer.advance_to(member);
            for (input, target, value) in found {
                match target {
                    Some((set, term)) => reducer.add(set, term, value),
                    None => reducer.inputs[input].total += value,
                }
            }
        }
        Ok(())
    }

    /// Takes the statistics from an index. That applies only if each set is a single node, and
    /// reading the sources would take long.
    async fn indexed(&self, sets: &NodeSets) -> Option<Distributions> {
        let ([part], Some((metric, side))) = (&self.run.parts[..], self.calculation.as_cost())
        else {
            return None;
        };
        let (metric, sources, nodes) =
            (&self.metrics[metric], &part.profile.sources, &sets.nodes[side as usize]);
        let are_single =
            nodes.len() == sets.len() && nodes.iter().zip(0..).all(|(node, set)| node.1 == set);
        if !self.is_as_loaded()
            || part.map.is_some()
            || self.counts_idle
            || self.keeps_values
            || !are_single
            || self.can_look_up(nodes.len())
        {
            return None;
        }
        let of_node = sources
            .values
            .as_ref()?
            .statistics(&part.counterpart(metric)?.0.name, side)?
            .await
            .ok()?;
        let statistics = nodes.iter().map(|&(node, _)| of_node(node)).collect();
        Some(Distributions { statistics, total: metric.total(), ..Distributions::default() })
    }

    /// Whether the members are the first input's sources, and no transform has moved their costs.
    fn is_as_loaded(&self) -> bool {
        let Run { is_whole, node_map, members, parts, .. } = self.run;
        *is_whole && node_map.is_none() && members.len() == parts[0].profile.sources.list.len()
    }

    /// Takes the statistics that the file stores, for a run whose sources are not all at hand.
    fn stored(&self, sets: &NodeSets) -> Option<Distributions> {
        let ([part], Some((metric, side))) = (&self.run.parts[..], self.calculation.as_cost())
        else {
            return None;
        };
        let (metric, sources) = (&self.metrics[metric], &part.profile.sources);
        let (own, _) = part
            .counterpart(metric)
            .filter(|_| self.is_as_loaded() && (sources.values.is_none() || sources.missing > 0))?;
        let count = StoredEvaluator::new(&sources.stored, &own.name, Side::Inclusive)?.count();
        let evaluator = StoredEvaluator::new(&sources.stored, &own.name, side)?;
        let mut nodes = sets.nodes[side as usize].clone();
        nodes.sort_unstable();
        let mut by_set = vec![Vec::new(); sets.len()];
        in_own_tree(part, &nodes)
            .into_iter()
            .for_each(|(node, set)| by_set[set as usize].push(node));
        let statistics = by_set.iter().map(|nodes| evaluator.over(nodes, count)).collect();
        Some(Distributions { statistics, total: metric.total(), ..Distributions::default() })
    }
}

/// For each metric and within it each side, the statistics of every node. It is one pass over the
/// sources.
pub async fn statistics_of_nodes(
    run: &Run,
    metrics: &[&Metric],
    node_count: usize,
) -> Result<Vec<Vec<Accumulator>>> {
    let calculations = Side::BOTH.map(|side| Calculation::of_cost(0, side));
    let of_metric = |_| {
        calculations
            .each_ref()
            .map(|calculation| SourceReducer::new(calculation, node_count, false, false))
    };
    let mut reducers: Vec<_> = metrics.iter().map(of_metric).collect();
    run.scan(metrics, &Cell::default(), |member, metric, costs| {
        reducers[metric].iter_mut().for_each(|reducer| reducer.advance_to(member));
        for cost in costs {
            for (reducer, side) in reducers[metric].iter_mut().zip(Side::BOTH) {
                if cost.node == NodeId::ROOT {
                    reducer.inputs[0].total += cost.inclusive;
                }
                if cost.side(side) != 0.0 {
                    reducer.add(cost.node.0, 0, cost.side(side));
                }
            }
        }
    })
    .await?;
    Ok(reducers
        .into_iter()
        .flatten()
        .map(|reducer| reducer.finish(run.members.len()).statistics)
        .collect())
}

/// The nodes of `part` that the merged nodes in sorted `sets` stand for, each with its set.
fn in_own_tree(part: &Part, sets: &[(NodeId, u32)]) -> Vec<(NodeId, u32)> {
    let Some(map) = &part.map else { return sets.to_vec() };
    let sets_of = |node| {
        sets[sets.partition_point(|pair| pair.0 < node)..]
            .iter()
            .take_while(move |pair| pair.0 == node)
    };
    (0..)
        .zip(&**map)
        .flat_map(|(own, &node)| sets_of(node).map(move |pair| (NodeId(own), pair.1)))
        .collect()
}
