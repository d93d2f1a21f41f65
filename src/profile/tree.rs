//! The calling-context tree, as columns in preorder: a subtree is a range, and nothing recurses.

use super::{Kind, Scope, ScopeId, Scopes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub enum Mark {
    /// A failed unwind, or a node whose children were pruned.
    Incomplete = 1,
    /// An artificial root, whose cost is no part of its parent's.
    Apart = 2,
}

impl Mark {
    pub const ALL: [Self; 2] = [Self::Incomplete, Self::Apart];
}

/// A tree in the making. Nodes may come in any order that has parents before their children.
pub struct TreeBuilder {
    pub scopes: Scopes,
    parent: Vec<NodeId>,
    scope: Vec<ScopeId>,
    call_site: Vec<ScopeId>,
    /// Each node's kind and marks. The kind is copied from its scope: passes over the tree ask for
    /// that alone, and scopes lie scattered in memory.
    marks: Vec<(Kind, u8)>,
}

/// A node whose scope has yet to be interned.
pub struct NewNode {
    pub parent: NodeId,
    pub scope: Scope,
    /// The node of the line that makes the call.
    pub call_site: Option<NodeId>,
}

pub struct Tree {
    nodes: TreeBuilder,
    subtree_end: Vec<NodeId>,
}

impl Default for TreeBuilder {
    fn default() -> Self {
        Self {
            scopes: Scopes::default(),
            parent: vec![NodeId::ROOT],
            scope: vec![ScopeId::ROOT],
            call_site: vec![ScopeId::ROOT],
            marks: vec![(Kind::Root, 0)],
        }
    }
}

impl TreeBuilder {
    pub fn len(&self) -> usize {
        self.parent.len()
    }

    pub fn reserve(&mut self, count: usize) {
        self.parent.reserve(count);
        self.scope.reserve(count);
        self.call_site.reserve(count);
        self.marks.reserve(count);
    }

    /// `call_site` is the scope of the line that made the call.
    pub fn push(&mut self, parent: NodeId, scope: ScopeId, call_site: Option<ScopeId>) -> NodeId {
        self.parent.push(parent);
        self.scope.push(scope);
        self.call_site.push(call_site.unwrap_or(ScopeId::ROOT));
        self.marks.push((self.scopes.get(scope).kind, 0));
        NodeId(self.len() as u32 - 1)
    }

    /// Interning a scope mostly waits for memory. In a loop that does nothing else, the processor
    /// waits for several at once, so this is faster than pushing one node after the other.
    pub fn push_all(&mut self, nodes: &[NewNode]) {
        self.scope.extend(nodes.iter().map(|own| self.scopes.intern(own.scope)));
        self.parent.extend(nodes.iter().map(|own| own.parent));
        self.marks.extend(nodes.iter().map(|own| (own.scope.kind, 0)));
        let scope_of = |line: NodeId| self.scope[line.index()];
        self.call_site
            .extend(nodes.iter().map(|own| own.call_site.map_or(ScopeId::ROOT, scope_of)));
    }

    pub fn mark(&mut self, node: NodeId, mark: Mark) {
        self.marks[node.index()].1 |= mark as u8;
    }

    pub fn parent(&self, node: NodeId) -> NodeId {
        self.parent[node.index()]
    }

    pub fn scope(&self, node: NodeId) -> Scope {
        self.scopes.get(self.scope[node.index()])
    }

    pub fn kind(&self, node: NodeId) -> Kind {
        self.marks[node.index()].0
    }

    /// The node's scope and its call site.
    pub fn call(&self, node: NodeId) -> (ScopeId, Option<ScopeId>) {
        let site = Some(self.call_site[node.index()]).filter(|&site| site != ScopeId::ROOT);
        (self.scope[node.index()], site)
    }

    pub fn is_call(&self, node: NodeId, scope: ScopeId, call_site: Option<ScopeId>) -> bool {
        self.scope[node.index()] == scope
            && self.call_site[node.index()] == call_site.unwrap_or(ScopeId::ROOT)
    }

    /// Finishes a tree whose nodes were pushed in preorder. They keep their ids.
    pub fn finish_preorder(self) -> Tree {
        let mut subtree_end: Vec<_> = (1..=self.len() as u32).map(NodeId).collect();
        for node in (1..self.len()).rev() {
            let parent = self.parent[node].index();
            subtree_end[parent] = subtree_end[parent].max(subtree_end[node]);
        }
        Tree { nodes: self, subtree_end }
    }

    /// Puts the nodes in preorder, siblings as they were pushed, and returns each one's new id. A
    /// node that `keep` refuses is left out and maps to its parent, which takes over its children.
    pub fn finish(self, keep: impl Fn(NodeId) -> bool) -> (Tree, Vec<NodeId>) {
        let kept = |node: usize| node == 0 || keep(NodeId(node as u32));
        let mut size: Vec<u32> = (0..self.len()).map(|node| kept(node).into()).collect();
        for node in (1..self.len()).rev() {
            size[self.parent[node].index()] += size[node];
        }
        let count = size[0] as usize;
        let mut sorted = Self {
            scopes: self.scopes,
            parent: vec![NodeId::ROOT; count],
            scope: vec![ScopeId::ROOT; count],
            call_site: vec![ScopeId::ROOT; count],
            marks: vec![self.marks[0]; count],
        };
        let mut new_id = vec![NodeId::ROOT; size.len()];
        // Once a node is placed, its slot holds the id for its next child instead of its size.
        let next_id = &mut size;
        next_id[0] = 1;
        for (node, parent) in self.parent.iter().map(|parent| parent.index()).enumerate().skip(1) {
            let id = next_id[parent];
            next_id[parent] += next_id[node];
            next_id[node] = id + u32::from(kept(node));
            new_id[node] = if kept(node) { NodeId(id) } else { new_id[parent] };
            if kept(node) {
                sorted.parent[id as usize] = new_id[parent];
                sorted.scope[id as usize] = self.scope[node];
                sorted.call_site[id as usize] = self.call_site[node];
                sorted.marks[id as usize] = self.marks[node];
            }
        }
        (sorted.finish_preorder(), new_id)
    }
}

impl Tree {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Every node but the root, in preorder.
    pub fn descendants(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (1..self.len() as u32).map(NodeId)
    }

    /// The descendants whose cost is part of the total: those outside artificial roots.
    pub fn counted(&self) -> impl Iterator<Item = NodeId> {
        let mut apart_until = NodeId::ROOT;
        self.descendants().filter(move |&node| {
            if node >= apart_until && self.has(node, Mark::Apart) {
                apart_until = self.subtree_end(node);
            }
            node >= apart_until
        })
    }

    pub fn scopes(&self) -> &Scopes {
        &self.nodes.scopes
    }

    /// The root is its own parent.
    pub fn parent(&self, node: NodeId) -> NodeId {
        self.nodes.parent[node.index()]
    }

    pub fn subtree_end(&self, node: NodeId) -> NodeId {
        self.subtree_end[node.index()]
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let end = self.subtree_end(node);
        let within = move |child: NodeId| (child < end).then_some(child);
        std::iter::successors(within(NodeId(node.0 + 1)), move |&child| {
            within(self.subtree_end(child))
        })
    }

    pub fn scope_id(&self, node: NodeId) -> ScopeId {
        self.nodes.scope[node.index()]
    }

    pub fn scope(&self, node: NodeId) -> Scope {
        self.nodes.scope(node)
    }

    pub fn kind(&self, node: NodeId) -> Kind {
        self.nodes.kind(node)
    }

    pub fn call_site(&self, node: NodeId) -> Option<ScopeId> {
        self.nodes.call(node).1
    }

    pub fn has(&self, node: NodeId, mark: Mark) -> bool {
        self.nodes.marks[node.index()].1 & mark as u8 != 0
    }

    pub fn mark(&mut self, node: NodeId, mark: Mark) {
        self.nodes.mark(node, mark);
    }

    /// For each node, a property of its scope. Each scope is asked once.
    pub fn by_node<T: Copy>(&self, property: &dyn Fn(Scope) -> T) -> Vec<T> {
        let by_scope: Vec<_> = self.scopes().iter().map(property).collect();
        self.nodes.scope.iter().map(|scope| by_scope[scope.index()]).collect()
    }

    /// The node itself, or for a loop, line or scope the function around it.
    pub fn frame(&self, mut node: NodeId) -> NodeId {
        while self.kind(node).is_lexical() {
            node = self.parent(node);
        }
        node
    }

    /// For each node, the nearest node above it that is no loop, line or scope.
    pub fn callers(&self) -> Vec<NodeId> {
        let mut callers = vec![NodeId::ROOT; self.len()];
        for node in self.descendants() {
            let parent = self.parent(node);
            let is_lexical = self.kind(parent).is_lexical();
            callers[node.index()] = if is_lexical { callers[parent.index()] } else { parent };
        }
        callers
    }

    /// Whether `node` is one of `tops` or lies below one. They ascend, and none lies below another.
    pub fn is_within(&self, node: NodeId, tops: &[NodeId]) -> bool {
        let before = tops[..tops.partition_point(|&top| top <= node)].last();
        before.is_some_and(|&top| node < self.subtree_end(top))
    }

    /// The members of `set` that have no ancestor in it. Adding up only these counts a recursive
    /// call once. `set` must be ascending: in preorder, a member's descendants then follow it.
    pub fn outermost(&self, set: &[NodeId]) -> impl Iterator<Item = NodeId> {
        debug_assert!(set.is_sorted());
        let mut covered_until = NodeId::ROOT;
        set.iter().copied().filter(move |&node| {
            let is_outermost = node >= covered_until;
            covered_until = covered_until.max(self.subtree_end(node));
            is_outermost
        })
    }
}
