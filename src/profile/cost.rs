//! Inclusive and exclusive cost, and how both follow from what each node costs by itself.

use serde::{Deserialize, Serialize};

use super::{Column, Kind, Mark, NodeId, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Inclusive,
    Exclusive,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Inclusive, Self::Exclusive];

    pub fn name(self) -> &'static str {
        if self == Self::Inclusive { "inclusive" } else { "exclusive" }
    }
}

/// A cost at one node. A node may have several for one source, some negative, and they add up.
#[derive(Clone, Copy)]
pub struct Cost {
    pub node: NodeId,
    pub inclusive: f64,
    pub exclusive: f64,
}

impl Cost {
    pub fn on(side: Side, node: NodeId, value: f64) -> Self {
        match side {
            Side::Inclusive => Self { node, inclusive: value, exclusive: 0.0 },
            Side::Exclusive => Self { node, inclusive: 0.0, exclusive: value },
        }
    }

    pub fn side(&self, side: Side) -> f64 {
        if side == Side::Inclusive { self.inclusive } else { self.exclusive }
    }
}

/// The inclusive and the exclusive column for the nodes' own costs, in one pass over the whole
/// tree.
pub fn columns_from_own(tree: &Tree, own: &Column) -> [Column; 2] {
    let mut inclusive = own.to_dense(tree.len());
    let mut exclusive = inclusive.clone();
    // The cost in loops below a node, which a function counts as exclusive and a loop doesn't.
    let mut in_loops = vec![0.0; tree.len()];
    for node in tree.descendants().rev() {
        let (kind, parent, i) = (tree.kind(node), tree.parent(node).index(), node.index());
        if !tree.has(node, Mark::Apart) {
            inclusive[parent] += inclusive[i];
        }
        if kind == Kind::Loop {
            in_loops[parent] += exclusive[i] + in_loops[i];
            continue;
        }
        if kind.is_lexical() {
            exclusive[parent] += exclusive[i];
            in_loops[parent] += in_loops[i];
        }
        exclusive[i] += in_loops[i];
    }
    [inclusive, exclusive].map(Column::from_dense)
}

/// As [`columns_from_own`], but the time depends on the number of values and not on the tree's
/// size: a thread has few of a tree's nodes.
pub fn costs_from_own(tree: &Tree, own: &Column) -> Vec<Cost> {
    if let Column::Dense(_) = own {
        let [inclusive, exclusive] = columns_from_own(tree, own);
        return costs_of(&inclusive, &exclusive);
    }
    // Nodes are visited from the last to the first. `above` holds the ancestors of the current node
    // that wait for more children. Each has its inclusive cost, and its exclusive cost outside and
    // inside the loops below it.
    let (mut entries, mut above) =
        (Vec::from_iter(own.entries()), Vec::<(NodeId, [f64; 3])>::new());
    let mut costs = Vec::new();
    while let Some(node) =
        entries.last().map(|entry| entry.0).max(above.last().map(|entry| entry.0))
    {
        let value = entries.pop_if(|entry| entry.0 == node).map_or(0.0, |entry| entry.1);
        let [inclusive, outside, within] =
            above.pop_if(|entry| entry.0 == node).unwrap_or((node, [0.0; 3])).1;
        let (inclusive, outside) = (inclusive + value, outside + value);
        let kind = tree.kind(node);
        costs.push(Cost {
            node,
            inclusive,
            exclusive: if kind == Kind::Loop { outside } else { outside + within },
        });
        if node != NodeId::ROOT {
            let id = tree.parent(node);
            let mut parent = above.pop_if(|entry| entry.0 == id).unwrap_or((id, [0.0; 3])).1;
            parent[0] += if tree.has(node, Mark::Apart) { 0.0 } else { inclusive };
            match kind {
                Kind::Loop => parent[2] += outside + within,
                _ if kind.is_lexical() => {
                    (parent[1], parent[2]) = (parent[1] + outside, parent[2] + within)
                }
                _ => {}
            }
            above.push((id, parent));
        }
    }
    costs
}

pub fn costs_of(inclusive: &Column, exclusive: &Column) -> Vec<Cost> {
    let sides = [(Side::Inclusive, inclusive), (Side::Exclusive, exclusive)].into_iter();
    sides
        .flat_map(|(side, column)| {
            column.entries().map(move |(node, value)| Cost::on(side, node, value))
        })
        .collect()
}
