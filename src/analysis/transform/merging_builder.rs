//! A tree in the making, in which equal nodes that come from different parents are merged.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::profile::{NodeId, ScopeId, Scopes, TreeBuilder};

/// Where the children of a new node have come from so far.
#[derive(Clone, Copy)]
enum Children {
    None,
    /// All had this old parent, so none were merged. Most nodes stay so, and need no hashing.
    Of {
        old_parent: NodeId,
        last: NodeId,
    },
    Indexed,
}

pub struct MergingBuilder {
    pub tree: TreeBuilder,
    children: Vec<Children>,
    /// Until its parent's children are indexed, each node's sibling before it, or else the root.
    previous: Vec<NodeId>,
    /// Each indexed node by its parent, scope and call site, with the old parent of the node that it
    /// was first made for.
    index: FxHashMap<(NodeId, ScopeId, Option<ScopeId>), (NodeId, NodeId)>,
}

impl MergingBuilder {
    /// It has room for `count` nodes.
    pub fn new(scopes: Scopes, count: usize) -> Self {
        let mut tree = TreeBuilder::default();
        tree.scopes = scopes;
        let (mut children, mut previous) = (vec![Children::None], vec![NodeId::ROOT]);
        tree.reserve(count);
        children.reserve(count);
        previous.reserve(count);
        Self { tree, children, previous, index: FxHashMap::default() }
    }

    /// Siblings that were alike before, such as two calls on one line, stay two.
    pub fn child(
        &mut self,
        host: NodeId,
        scope: ScopeId,
        site: Option<ScopeId>,
        old_parent: NodeId,
    ) -> NodeId {
        let node = NodeId(self.tree.len() as u32);
        let previous = match self.children[host.index()] {
            Children::None => Some(NodeId::ROOT),
            Children::Of { old_parent: first, last } if first == old_parent => Some(last),
            Children::Of { old_parent, last } => {
                self.index_children(host, old_parent, last);
                None
            }
            Children::Indexed => None,
        };
        if previous.is_some() {
            self.children[host.index()] = Children::Of { old_parent, last: node };
        } else {
            match self.index.entry((host, scope, site)) {
                Entry::Occupied(known) if known.get().1 != old_parent => return known.get().0,
                entry => entry.or_insert((node, old_parent)),
            };
        }
        self.children.push(Children::None);
        self.previous.push(previous.unwrap_or(NodeId::ROOT));
        self.tree.push(host, scope, site)
    }

    /// It goes backwards, so the first of equal siblings is the one that stays in the index.
    fn index_children(&mut self, host: NodeId, old_parent: NodeId, mut node: NodeId) {
        while node != NodeId::ROOT {
            let (scope, site) = self.tree.call(node);
            self.index.insert((host, scope, site), (node, old_parent));
            node = self.previous[node.index()];
        }
        self.children[host.index()] = Children::Indexed;
    }
}
