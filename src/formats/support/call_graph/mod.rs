//! Makes a tree from a call graph, which knows the cost of each function and call but of no longer
//! path.
//!
//! Every call in the tree is one of the graph's, and every call of the graph is in the tree. Each
//! function's and line's own cost is exact. `flow` takes the cycles out, and `unfolding` shares what
//! a function spends among its contexts.

mod flow;
mod unfolding;

use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::samples::{Position, Samples};
use crate::profile::{NodeId, ScopeId, Sorting};
pub use flow::CostSite;
use flow::Flow;
use unfolding::Step;

#[derive(Default)]
pub struct CallGraph {
    /// The scope of each function. Several functions may have the same scope.
    pub functions: Vec<ScopeId>,
    /// Each site's value for each metric. The value of a call is inclusive.
    pub costs: IndexMap<CostSite, Vec<f64>, FxBuildHasher>,
    /// How often each call was made. A site without a callee counts the calls of its function that
    /// have no known caller.
    counts: IndexMap<CostSite, f64, FxBuildHasher>,
}

/// The nodes that a graph's functions and calls have got so far.
struct Placed {
    /// For each function, a node of it.
    homes: Vec<Option<NodeId>>,
    /// For each call, its nodes, each with the cost of the first metric that goes through the call.
    calls: FxHashMap<CostSite, Vec<(NodeId, f64)>>,
}

impl CallGraph {
    pub fn add(&mut self, site: CostSite, values: &[f64]) {
        let sums = self.costs.entry(site).or_default();
        sums.resize(sums.len().max(values.len()), 0.0);
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
    }

    pub fn count(&mut self, site: CostSite, count: f64) {
        if count > 0.0 {
            *self.counts.entry(site).or_default() += count;
        }
    }

    /// Each site that has a value for the metric at `position`.
    pub fn values(&self, position: usize) -> impl Iterator<Item = (CostSite, f64)> + Clone {
        let all =
            self.costs.iter().filter_map(move |(&site, own)| Some((site, *own.get(position)?)));
        all.filter(|own| own.1 != 0.0)
    }

    /// For each function, a number that it shares with those that it calls in a cycle.
    pub fn components(&self) -> Vec<usize> {
        let calls = self.costs.keys().filter_map(|&(from, _, to)| Some((from as u32, to? as u32)));
        let each = (0..self.functions.len() as u32).map(|function| (function, function));
        let graph = petgraph::Graph::<(), ()>::from_edges(each.chain(calls));
        let mut component_of = vec![0; self.functions.len()];
        for (component, members) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            members.into_iter().for_each(|member| component_of[member.index()] = component);
        }
        component_of
    }

    /// Adds the graph's tree to `samples`. Returns whether some metric could not be shared out,
    /// because it has negative values or too many paths. All that a function spends of it then stands
    /// below one of its calls.
    pub fn unfold(&self, samples: &mut Samples, metrics: &[usize], source: usize) -> bool {
        let components = self.components();
        let mut placed =
            Placed { homes: vec![None; self.functions.len()], calls: FxHashMap::default() };
        let mut unshared = Vec::new();
        for (position, &metric) in metrics.iter().enumerate() {
            let values = self.values(position);
            let is_positive = values.clone().all(|own| own.1 > 0.0);
            match is_positive.then(|| unfolding::steps(&Flow::new(values, &components))).flatten() {
                Some(steps) => self.place(&steps, samples, (metric, source), &mut placed),
                None => unshared.push((position, metric)),
            }
        }
        self.connect(samples, &mut placed);
        for &(position, metric) in &unshared {
            for ((function, line, _), value) in
                self.values(position).filter(|own| own.0.2.is_none())
            {
                let node = samples
                    .statement(Position(placed.homes[function].unwrap_or(NodeId::ROOT), line));
                samples.add(metric, source, node, value);
            }
        }
        self.share_counts(samples, source, &placed);
        !unshared.is_empty()
    }

    /// Shares each count among the contexts of its call as the cost is shared, in whole numbers.
    fn share_counts(&self, samples: &mut Samples, source: usize, placed: &Placed) {
        for (site, &count) in &self.counts {
            let metric = samples.calls_metric("calls");
            let home = [(placed.homes[site.0].unwrap_or(NodeId::ROOT), 1.0)];
            let contexts = placed.calls.get(site).map_or(&home[..], Vec::as_slice);
            let whole: f64 = contexts.iter().map(|own| own.1).sum();
            let (mut passed, mut given) = (0.0, 0.0);
            for &(node, weight) in contexts {
                passed += weight;
                let until = (count * (passed / whole)).round();
                samples.add(metric, source, node, until - given);
                given = until;
            }
        }
    }

    fn place(
        &self,
        steps: &[Step],
        samples: &mut Samples,
        (metric, source): (usize, usize),
        placed: &mut Placed,
    ) {
        let mut nodes = Vec::<(NodeId, usize)>::with_capacity(steps.len());
        let mut calls = FxHashMap::<_, Vec<_>>::default();
        for &Step { caller, line, callee, weight } in steps {
            let caller = caller.map(|step| nodes[step]);
            let position = Position(caller.map_or(NodeId::ROOT, |own| own.0), line);
            let Some(function) = callee else {
                let node = samples.statement(position);
                samples.add(metric, source, node, weight);
                nodes.push((node, 0));
                continue;
            };
            let node = samples.call(position, self.functions[function]);
            placed.homes[function].get_or_insert(node);
            if let Some((_, caller)) = caller {
                calls.entry((caller, line, callee)).or_default().push((node, weight));
            }
            nodes.push((node, function));
        }
        calls.into_iter().for_each(|(site, own)| _ = placed.calls.entry(site).or_insert(own));
    }

    /// Gives a node to each function and call that has a value and no node yet. A function gets its
    /// first one below its costliest call.
    fn connect(&self, samples: &mut Samples, Placed { homes, calls }: &mut Placed) {
        let count = self.functions.len();
        let (mut calls_of, mut has_values, mut is_called) =
            (vec![Vec::new(); count], vec![false; count], vec![false; count]);
        let cost = |site| self.costs.get(site)?.iter().copied().find(|&value| value != 0.0);
        let costly = self.costs.keys().filter_map(|site| Some((*site, cost(site)?)));
        let only_counted = self.counts.keys().filter(|site| cost(site).is_none());
        for (site, value) in costly.chain(only_counted.map(|&site| (site, 0.0))) {
            has_values[site.0] = true;
            if let Some(callee) = site.2.filter(|_| !calls.contains_key(&site)) {
                // The bits of a positive number are in the order of its size.
                calls_of[site.0].push((value.abs().to_bits(), site));
                is_called[callee] = true;
            }
        }
        let mut tops = Vec::from_iter((0..count).filter(|&function| has_values[function]));
        tops.order_by_key(|&function| (homes[function].is_none(), is_called[function]));
        for top in tops {
            homes[top].get_or_insert_with(|| samples.call(Position::TOP, self.functions[top]));
            let mut pending = BinaryHeap::from(std::mem::take(&mut calls_of[top]));
            while let Some((_, (caller, line, Some(callee)))) = pending.pop() {
                let position = Position(homes[caller].unwrap_or(NodeId::ROOT), line);
                let node = samples.call(position, self.functions[callee]);
                homes[callee].get_or_insert(node);
                calls.insert((caller, line, Some(callee)), vec![(node, 1.0)]);
                pending.extend(std::mem::take(&mut calls_of[callee]));
            }
        }
    }
}
