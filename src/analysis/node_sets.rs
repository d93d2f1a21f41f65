//! Sets of nodes whose values are to be added up.

use super::Calculation;
use crate::profile::{NodeId, Side};

#[derive(Default)]
pub struct NodeSets {
    /// For each side, the nodes, each with the number of its set. The inclusive side has only the
    /// outermost nodes of a set.
    pub(super) nodes: [Vec<(NodeId, u32)>; 2],
    count: u32,
}

impl NodeSets {
    /// `nodes_on` is asked only for the sides that `calculation` reads.
    pub fn push(&mut self, calculation: &Calculation, nodes_on: &dyn Fn(Side) -> Vec<NodeId>) {
        let is_read = |side| calculation.costs().any(|cost| cost.1 == Some(side));
        self.push_both_sides(&|side| if is_read(side) { nodes_on(side) } else { Vec::new() });
    }

    pub fn push_both_sides(&mut self, nodes_on: &dyn Fn(Side) -> Vec<NodeId>) {
        for (nodes, side) in self.nodes.iter_mut().zip(Side::BOTH) {
            nodes.extend(nodes_on(side).into_iter().map(|node| (node, self.count)));
        }
        self.count += 1;
    }

    pub fn len(&self) -> usize {
        self.count as usize
    }

    pub fn node_count(&self) -> usize {
        self.nodes[0].len().max(self.nodes[1].len())
    }

    pub fn sort(&mut self) {
        self.nodes.iter_mut().for_each(|nodes| nodes.sort_unstable());
    }

    /// The nodes must have been sorted.
    pub(super) fn by_node(&self) -> SetsByNode<'_> {
        let starts = self.nodes.each_ref().map(|nodes| {
            let mut starts = vec![0u32; nodes.last().map_or(0, |last| last.0.index() + 2)];
            nodes.iter().for_each(|(node, _)| starts[node.index() + 1] += 1);
            (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
            starts
        });
        SetsByNode { sets: self, starts }
    }
}

pub struct SetsByNode<'a> {
    sets: &'a NodeSets,
    /// For each side, where the sets of each node start in the sorted list.
    starts: [Vec<u32>; 2],
}

impl SetsByNode<'_> {
    #[inline]
    pub fn sets_with(&self, node: NodeId, side: Side) -> impl Iterator<Item = u32> {
        let range = match self.starts[side as usize].get(node.index()..node.index() + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        };
        self.sets.nodes[side as usize][range].iter().map(|pair| pair.1)
    }
}
