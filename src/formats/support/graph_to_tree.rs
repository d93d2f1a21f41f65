//! Makes a tree from a call graph, which knows the cost of each function and call but of no longer
//! path.
//!
//! What a function spends is shared among its contexts in proportion, as gprof does. Doing so for
//! every path would take exponential space, so small amounts are not shared out, but given whole to
//! the first context with room for them. Either way, each function's, line's and call's total stays
//! exact.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::samples::{Position, Samples};
use crate::error::Defect;
use crate::profile::{NodeId, ScopeId};

/// An amount below this share of the total is not shared out in proportion.
const LEAST_SHARE: f64 = 5e-4;
const MOST_NODES: usize = 10_000_000;

/// A function, a line in it, and the function that it calls there, or `None` for its own cost.
pub type CostSite = (usize, Option<ScopeId>, Option<usize>);

#[derive(Default)]
pub struct CallGraph {
    /// The scope of each function. Several functions may have the same scope.
    pub functions: Vec<ScopeId>,
    /// Each site's value for each metric. The value of a call is inclusive.
    costs: IndexMap<CostSite, Vec<f64>, FxBuildHasher>,
}

/// A tree node of a function, and how much cost goes through it.
struct Context {
    node: NodeId,
    function: usize,
    weight: f64,
}

impl CallGraph {
    pub fn add(&mut self, site: CostSite, values: &[f64]) {
        let sums = self.costs.entry(site).or_default();
        sums.resize(sums.len().max(values.len()), 0.0);
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
    }

    /// Adds the graph's tree to `samples`, and returns whether there was a cycle. The functions of
    /// a cycle keep the calls into it, but not those among each other.
    pub fn unfold(
        &self,
        samples: &mut Samples,
        metrics: &[usize],
        source: usize,
    ) -> Result<bool, Defect> {
        let calls = self
            .costs
            .keys()
            .filter_map(|&(caller, _, callee)| Some((caller as u32, callee? as u32)));
        let each = (0..self.functions.len() as u32).map(|function| (function, function));
        // A group is a strongly connected component. Callees come before their callers.
        let groups =
            petgraph::algo::kosaraju_scc(&petgraph::Graph::<(), ()>::from_edges(each.chain(calls)));
        let mut group_of = vec![0; self.functions.len()];
        groups.iter().enumerate().for_each(|(group, members)| {
            members.iter().for_each(|member| group_of[member.index()] = group)
        });
        let mut of_group = vec![Vec::new(); groups.len()];
        for (site, values) in self.costs.iter().filter(|((caller, _, callee), _)| {
            callee.is_none_or(|callee| group_of[callee] != group_of[*caller])
        }) {
            of_group[group_of[site.0]].push((*site, values));
        }
        for (position, &metric) in metrics.iter().enumerate() {
            let value =
                |values: &Vec<f64>| values.get(position).map_or(0.0, |value| value.max(0.0));
            let (mut claimed, mut spent) = (vec![0.0; groups.len()], vec![0.0; groups.len()]);
            for ((.., callee), values) in of_group.iter().flatten() {
                callee.iter().for_each(|&callee| claimed[group_of[callee]] += value(values));
            }
            // Calls can claim more than the callee has spent, as when it was running before
            // measuring began.
            let amount = |(.., callee): CostSite, values, spent: &[f64]| match callee
                .map(|callee| group_of[callee])
            {
                Some(group) if claimed[group] > spent[group] => {
                    value(values) * (spent[group] / claimed[group])
                }
                _ => value(values),
            };
            for (group, costs) in of_group.iter().enumerate() {
                spent[group] =
                    costs.iter().map(|&(site, values)| amount(site, values, &spent)).sum();
            }
            let total: f64 = self
                .costs
                .iter()
                .filter(|(site, _)| site.2.is_none())
                .map(|(_, values)| value(values))
                .sum();
            let mut contexts: Vec<Vec<Context>> = groups.iter().map(|_| Vec::new()).collect();
            for (group, costs) in
                of_group.iter().enumerate().rev().filter(|&(group, _)| spent[group] > 0.0)
            {
                let mut own = std::mem::take(&mut contexts[group]);
                if spent[group] > claimed[group] {
                    let function =
                        groups[group].iter().map(|member| member.index()).min().unwrap_or(0);
                    own.push(Context {
                        node: samples.call(Position::TOP, self.functions[function]),
                        function,
                        weight: spent[group] - claimed[group],
                    });
                }
                let amounts: Vec<_> =
                    costs.iter().map(|&(site, values)| amount(site, values, &spent)).collect();
                share_out(&own, amounts, total * LEAST_SHARE, &mut |context, index, weight| {
                    let (function, line, callee) = costs[index].0;
                    let frame = if function == context.function {
                        context.node
                    } else {
                        samples.call(Position(context.node, None), self.functions[function])
                    };
                    match callee {
                        Some(function) => contexts[group_of[function]].push(Context {
                            node: samples.call(Position(frame, line), self.functions[function]),
                            function,
                            weight,
                        }),
                        None => {
                            let node = samples.statement(Position(frame, line));
                            samples.add(metric, source, node, weight);
                        }
                    }
                });
                if samples.tree.len() > MOST_NODES {
                    return Err(Defect::Unsupported(
                        "its call graph unfolds to more than 10 million contexts, which is the limit.",
                    ));
                }
            }
        }
        Ok(groups.iter().any(|members| members.len() > 1))
    }
}

/// Splits each amount among the contexts, so that each gets its weight. Whole numbers stay whole.
fn share_out(
    contexts: &[Context],
    mut amounts: Vec<f64>,
    least: f64,
    give: &mut dyn FnMut(&Context, usize, f64),
) {
    let whole: f64 = amounts.iter().sum();
    let large: Vec<_> =
        amounts.iter().copied().enumerate().filter(|&(_, amount)| amount >= least).collect();
    let mut shares = Vec::<(usize, usize, f64)>::new();
    let mut room: Vec<_> = contexts.iter().map(|context| context.weight).collect();
    for (position, context) in
        contexts.iter().enumerate().filter(|(_, context)| context.weight >= least)
    {
        for &(index, amount) in &large {
            let share =
                (amount * (context.weight / whole)).floor().min(amounts[index]).min(room[position]);
            if share >= least && share > 0.0 {
                shares.push((position, index, share));
                (room[position], amounts[index]) = (room[position] - share, amounts[index] - share);
            }
        }
    }
    let mut position = 0;
    for (index, mut amount) in amounts.into_iter().enumerate() {
        while amount > 0.0 && position < contexts.len() {
            // The last context takes what rounding has left.
            let share =
                if position + 1 == contexts.len() { amount } else { amount.min(room[position]) };
            shares.extend((share > 0.0).then_some((position, index, share)));
            (room[position], amount) = (room[position] - share, amount - share);
            position += usize::from(amount > 0.0);
        }
    }
    shares.sort_unstable_by_key(|share| (share.0, share.1));
    for same in shares.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        give(&contexts[same[0].0], same[0].1, same.iter().map(|share| share.2).sum());
    }
}
