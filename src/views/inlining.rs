//! The code of a real function: its own, and what the compiler has inlined into it.

use crate::profile::{Kind, NodeId, Tree};

/// A real function, or inlined code whose host a transform has taken away.
pub fn starts_code(tree: &Tree, node: NodeId) -> bool {
    match tree.kind(node) {
        Kind::Inlined => !tree.kind(tree.frame(tree.parent(node))).is_function(),
        kind => kind == Kind::Function,
    }
}

/// What was inlined directly, whatever loops lie between.
pub fn inlined_into(tree: &Tree, host: NodeId) -> impl Iterator<Item = NodeId> {
    let within = move |node: NodeId| Some(node).filter(|&node| node < tree.subtree_end(host));
    let next = move |&node: &NodeId| {
        within(if tree.kind(node).is_lexical() {
            NodeId(node.0 + 1)
        } else {
            tree.subtree_end(node)
        })
    };
    std::iter::successors(within(NodeId(host.0 + 1)), next)
        .filter(|&node| tree.kind(node) == Kind::Inlined)
}

/// For each node: how many nodes it and its loops and lines are, without and with inlined code.
pub fn code_sizes(tree: &Tree) -> Vec<[u32; 2]> {
    let (kinds, mut sizes) = (tree.by_node(&|scope| scope.kind), vec![[1; 2]; tree.len()]);
    for node in tree.descendants().rev() {
        let (kind, [without, with]) = (kinds[node.index()], sizes[node.index()]);
        let parent = &mut sizes[tree.parent(node).index()];
        parent[0] += if kind.is_lexical() { without } else { 0 };
        parent[1] += if kind.is_lexical() || kind == Kind::Inlined { with } else { 0 };
    }
    sizes
}
