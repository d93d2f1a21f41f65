//! Turns a Cube file's call nodes into a tree, and its locations into sources.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::anchor::{Anchor, SystemEntry};
use crate::error::Defect;
use crate::formats::support::samples::{Position, Samples};
use crate::profile::{Column, Kind, NameId, NodeId, Sorting, Source, Tree};

/// What is left of a row less its children counts as 0 up to this share of the row.
pub const RESIDUE: f64 = 1e-12;

/// Call nodes are known by their positions in preorder.
pub struct CallTree {
    pub tree: Arc<Tree>,
    pub parents: Vec<Option<usize>>,
    /// The tree's node that has each call node's own cost.
    nodes: Vec<NodeId>,
}

impl CallTree {
    /// A region's paradigm becomes its module. Parameters become a scope within their region.
    pub fn new(anchor: &Anchor) -> Self {
        let (mut samples, mut nodes) = (Samples::default(), Vec::new());
        for own in &anchor.call_nodes {
            let region = &anchor.regions[own.region];
            let names = [&region.name, &region.file, &region.paradigm]
                .map(|own| samples.name(own.as_bytes()));
            let function = samples.scope(Kind::Function, names, region.line);
            let site = own.site.as_ref().map(|(file, line)| {
                let file = samples.name(file.as_bytes());
                samples.scope(Kind::Line, [NameId::NONE, file, NameId::NONE], *line)
            });
            let caller = own.parent.map_or(NodeId::ROOT, |parent| nodes[parent]);
            let mut node = samples.call(Position(caller, site), function);
            if !own.parameters.is_empty() {
                let name = samples.name(own.parameters.join(", ").as_bytes());
                let scope = samples.scope(Kind::Scope, [name, names[1], names[2]], region.line);
                node = samples.call(Position(node, None), scope);
            }
            nodes.push(node);
        }
        let (tree, new_id) = samples.tree.finish(|_| true);
        nodes.iter_mut().for_each(|node| *node = new_id[node.index()]);
        Self {
            tree: tree.into(),
            parents: anchor.call_nodes.iter().map(|own| own.parent).collect(),
            nodes,
        }
    }

    pub fn node(&self, call_node: usize) -> NodeId {
        self.nodes[call_node]
    }

    /// Whether the tree has one node for each call node, after its root and in the same order.
    pub fn is_one_to_one(&self) -> bool {
        self.tree.len() == self.nodes.len() + 1
            && self.nodes.iter().copied().eq(self.tree.descendants())
    }

    /// The call nodes as an index counts them. For an inclusive metric, all children of a node come
    /// together, and then the same follows below each child in turn.
    pub fn walk(&self, is_inclusive: bool) -> Vec<usize> {
        let all = 0..self.parents.len();
        if !is_inclusive {
            return all.collect();
        }
        let mut children = vec![Vec::new(); all.len()];
        all.clone().for_each(|own| {
            self.parents[own].into_iter().for_each(|parent| children[parent].push(own))
        });
        let with_children = |own: usize| {
            self.parents[own]
                .is_none()
                .then_some(own)
                .into_iter()
                .chain(children[own].iter().copied())
        };
        all.flat_map(with_children).collect()
    }

    /// The own cost of each of the tree's nodes, from the stored value of each call node.
    pub fn own_costs(&self, stored: &[f64], is_inclusive: bool) -> Column {
        let mut of_call_nodes = stored.to_vec();
        for (parent, value) in self.parents.iter().zip(stored).filter(|_| is_inclusive) {
            parent.iter().for_each(|&parent| of_call_nodes[parent] -= value);
        }
        let mut own = vec![0.0; self.tree.len()];
        for ((node, value), whole) in self.nodes.iter().zip(of_call_nodes).zip(stored) {
            own[node.index()] += if value.abs() <= RESIDUE * whole.abs() { 0.0 } else { value };
        }
        Column::from_dense(own)
    }
}

/// The sources in the order in which they are scanned, each with its place in a row of values.
pub fn sources(anchor: &Anchor) -> Result<Vec<(Source, usize)>, Defect> {
    let mut ids = Vec::from_iter(anchor.locations.iter().map(|own| own.id));
    ids.sort_unstable();
    if ids.is_empty() || !ids.into_iter().eq(0..anchor.locations.len()) {
        return Err(Defect::Damaged("its locations are not numbered from 0".into()));
    }
    let processes = anchor.groups.iter().filter(|group| !group.is_gpu);
    let by_name = FxHashMap::from_iter(processes.map(|group| (&*group.name, group)));
    let process_of = |group| match group {
        &SystemEntry { is_gpu: true, ref creator, .. } => by_name.get(&**creator).copied(),
        _ => Some(group),
    };
    let mut nodes = IndexSet::<_, FxBuildHasher>::default();
    let [node, rank, context, stream, thread] =
        ["node", "rank", "GPU context", "GPU stream", "thread"].map(Arc::<str>::from);
    let sources = anchor.locations.iter().map(|location| {
        let group = &anchor.groups[location.parent];
        let process = process_of(group);
        let ids = [
            process.map(|own| (node.clone(), nodes.insert_full(own.parent).0 as u64)),
            process.map(|own| (rank.clone(), own.rank)),
            group.is_gpu.then(|| (context.clone(), group.rank)),
            Some((if location.is_gpu { &stream } else { &thread }.clone(), location.rank)),
        ];
        (Source(ids.into_iter().flatten().collect()), location.id)
    });
    let mut sources = Vec::from_iter(sources);
    sources.order_by(|(a, _), (b, _)| (a.id("rank"), a).cmp(&(b.id("rank"), b)));
    Ok(sources)
}
