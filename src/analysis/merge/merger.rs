//! The state of a merge, and what the exact and the aligned merge share.

use super::identities::Identities;
use crate::profile::{Kind, Mark, NodeId, Scope, Tree, TreeBuilder};

/// In a map of node ids, marks a node that has no counterpart. Its parent's values cover it.
pub const UNPLACED: NodeId = NodeId(u32::MAX);

/// What a merged node takes from the nodes that it joins. Where they differ, the least value
/// counts.
#[derive(Clone, Copy)]
pub struct NodeAttributes {
    pub identity: u32,
    pub kind: Kind,
    /// The line of the call, loop or statement, or 0 if there is none.
    pub line: u32,
    /// The identity of the file that makes the call.
    pub site: Option<u32>,
    pub marks: [bool; 2],
}

impl NodeAttributes {
    pub fn joined(self, other: Self) -> Self {
        Self {
            identity: self.identity,
            kind: self.kind.min(other.kind),
            line: [self.line, other.line].into_iter().filter(|&line| line > 0).min().unwrap_or(0),
            site: self.site.into_iter().chain(other.site).min(),
            marks: [0, 1].map(|mark| self.marks[mark] || other.marks[mark]),
        }
    }
}

pub struct Merger<'a> {
    pub trees: &'a [&'a Tree],
    pub onto_first: bool,
    pub identities: Identities,
    /// Whether loops and lines, and entry points, are left out because only some inputs have them.
    /// The children of such a node move up.
    pub dissolves_lexical: bool,
    pub dissolves_entries: bool,
    pub merged: TreeBuilder,
    pub maps: Vec<Vec<NodeId>>,
    pub unplaced: Vec<Vec<NodeId>>,
}

impl Merger<'_> {
    /// The attributes of an input's node, or `None` if its kind is left out.
    #[inline]
    pub fn attributes(&self, input: usize, node: NodeId) -> Option<NodeAttributes> {
        let (tree, identities) = (self.trees[input], &self.identities.of_scope[input]);
        let (scope, site) = (tree.scope(node), tree.call_site(node));
        let is_lexical = scope.kind.is_lexical();
        if (self.dissolves_lexical && is_lexical)
            || (self.dissolves_entries && scope.kind == Kind::Entry)
        {
            return None;
        }
        let line = match site {
            _ if self.dissolves_lexical => 0,
            Some(site) => tree.scopes().get(site).line,
            None if is_lexical => scope.line,
            None => 0,
        };
        Some(NodeAttributes {
            identity: identities[tree.scope_id(node).index()],
            kind: scope.kind,
            line,
            site: site.map(|site| identities[site.index()]),
            marks: Mark::ALL.map(|mark| tree.has(node, mark)),
        })
    }

    pub fn push(
        &mut self,
        parent: NodeId,
        NodeAttributes { identity, kind, line, site, marks }: NodeAttributes,
    ) -> NodeId {
        let (known, merged) = (&self.identities.scopes, &mut self.merged);
        let mut scope = Scope { kind, ..known[identity as usize] };
        if kind.is_lexical() {
            (scope.line, scope.module) = (line, merged.scope(parent).module);
        }
        let site = site.filter(|_| line > 0 && !kind.is_lexical());
        let site = site.map(|file| merged.scopes.intern(Scope { line, ..known[file as usize] }));
        let scope = merged.scopes.intern(scope);
        let node = merged.push(parent, scope, site);
        Mark::ALL
            .into_iter()
            .zip(marks)
            .filter(|mark| mark.1)
            .for_each(|(mark, _)| merged.mark(node, mark));
        node
    }
}
