//! The value of many rows for each single source, one source after the other.

use std::cell::Cell;
use std::sync::Arc;

use indexmap::IndexSet;

use super::{Calculation, NodeSets, Reading, Run};
use crate::error::Result;
use crate::profile::{Metric, NOISE, NodeId, Side, Sorting};

/// What one member of a run has.
pub struct MemberValues {
    /// Its position in the run.
    pub member: usize,
    /// The numbers of the sets that have values, ascending.
    pub sets: Vec<u32>,
    /// For each calculation, its value at each of `sets`.
    pub values: Vec<Vec<f64>>,
}

pub struct SourceValuesRequest<'a> {
    pub run: &'a Run,
    /// The metrics of the merged profile.
    pub metrics: &'a [Metric],
    /// They must read only costs of `run`.
    pub calculations: &'a [Arc<Calculation>],
    /// Whether a member has values also at the sets where it has no cost.
    pub keeps_zeros: bool,
}

impl SourceValuesRequest<'_> {
    /// Hands `visit` the members in their order. Returns each metric that was read, by its position,
    /// with its total over all members.
    pub async fn read(
        self,
        sets: &NodeSets,
        done: &Cell<f64>,
        mut visit: impl FnMut(MemberValues),
    ) -> Result<Vec<(usize, f64)>> {
        let read = self.calculations.iter().flat_map(|own| own.costs()).map(|cost| cost.0);
        let read: IndexSet<_, rustc_hash::FxBuildHasher> = read.collect();
        let metrics = Vec::from_iter(read.iter().map(|&metric| &self.metrics[metric]));
        let (index, mut totals) = (sets.by_node(), vec![0.0; read.len()]);
        let (mut sums, mut current) = (MemberSums::new(sets.len(), read.len()), 0);
        let mut advance_to = |next: usize, sums: &mut MemberSums| {
            for member in std::mem::replace(&mut current, next)..next {
                totals.iter_mut().zip(&sums.totals).for_each(|(all, own)| *all += own);
                let sets = sums.sets(self.keeps_zeros);
                let values = self.calculations.iter().map(|calculation| {
                    calculation.program.run(sets.len(), &mut |term, first, target| {
                        let term = &calculation.terms[term];
                        let Reading::Cost(metric, side) = term.reading else { return };
                        let input = read.get_index_of(&metric).unwrap_or_default();
                        for (value, &set) in target.iter_mut().zip(&sets[first..]) {
                            *value = if term.at_root {
                                sums.totals[input]
                            } else {
                                sums.at(set, input, side)
                            };
                        }
                    })
                });
                let values = values.collect();
                visit(MemberValues { member, sets, values });
                sums.clear();
            }
        };
        let scan = self.run.scan(&metrics, done, |member, input, costs| {
            advance_to(member, &mut sums);
            for cost in costs {
                if cost.node == NodeId::ROOT {
                    sums.totals[input] += cost.inclusive;
                }
                for side in Side::BOTH.into_iter().filter(|&side| cost.side(side) != 0.0) {
                    for set in index.sets_with(cost.node, side) {
                        sums.add(set, input, side, cost.side(side));
                    }
                }
            }
        });
        scan.await?;
        advance_to(self.run.members.len(), &mut sums);
        Ok(read.into_iter().zip(totals).collect())
    }
}

/// One member's costs. It has none in most sets, so only those that it touches get a slot.
struct MemberSums {
    /// For each set, where its slot starts in `slots`.
    starts: Vec<Option<usize>>,
    touched: Vec<u32>,
    /// A slot has a sum for each metric, and within it for each side.
    slots: Vec<f64>,
    totals: Vec<f64>,
}

impl MemberSums {
    fn new(set_count: usize, metric_count: usize) -> Self {
        let (touched, slots) = Default::default();
        Self { starts: vec![None; set_count], touched, slots, totals: vec![0.0; metric_count] }
    }

    fn add(&mut self, set: u32, input: usize, side: Side, value: f64) {
        let start = *self.starts[set as usize].get_or_insert_with(|| {
            let start = self.slots.len();
            self.slots.resize(start + 2 * self.totals.len(), 0.0);
            self.touched.push(set);
            start
        });
        self.slots[start + 2 * input + side as usize] += value;
    }

    /// What rounding has left of costs that cancel counts as zero.
    fn at(&self, set: u32, input: usize, side: Side) -> f64 {
        let sum =
            self.starts[set as usize].map(|start| self.slots[start + 2 * input + side as usize]);
        sum.filter(|sum| sum.abs() > self.totals[input].abs() * NOISE).unwrap_or(0.0)
    }

    fn sets(&self, keeps_zeros: bool) -> Vec<u32> {
        if keeps_zeros {
            return (0..self.starts.len() as u32).collect();
        }
        let has_cost = |&set: &u32| {
            (0..self.totals.len())
                .any(|input| Side::BOTH.iter().any(|&side| self.at(set, input, side) != 0.0))
        };
        let mut sets = Vec::from_iter(self.touched.iter().copied().filter(has_cost));
        sets.order();
        sets
    }

    fn clear(&mut self) {
        self.touched.drain(..).for_each(|set| self.starts[set as usize] = None);
        self.slots.clear();
        self.totals.fill(0.0);
    }
}
