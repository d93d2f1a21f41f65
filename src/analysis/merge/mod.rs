//! Merges the trees of any number of inputs into one. Their order plays no role.
//!
//! Children match if their identity and line agree, and are ordered by those.

mod aligned;
mod alignment;
mod exact;
mod identities;

use crate::profile::{Kind, Mark, NodeId, Scope, Tree, TreeBuilder};
use identities::Identities;

/// In an id map: the node has no counterpart, and its parent's values cover it.
pub const UNPLACED: NodeId = NodeId(u32::MAX);

#[derive(Clone, Copy)]
pub struct Rules {
    /// Lines may have shifted, and functions may be inlined in one input only.
    pub across_builds: bool,
    pub onto_first: bool,
}

pub struct Merged {
    pub tree: Tree,
    /// For each input, from its nodes to the merged ones.
    pub maps: Vec<Vec<NodeId>>,
    /// For each input, the tops of the subtrees that the first input has no place for.
    pub unplaced: Vec<Vec<NodeId>>,
    /// Whether loops and lines were left out, because some input has none.
    pub has_functions_only: bool,
}

/// What one or more matching nodes say of the merged one. Where they differ, the least counts.
#[derive(Clone, Copy)]
struct Traits {
    identity: u32,
    kind: Kind,
    /// Of the call, loop or statement, or 0.
    line: u32,
    /// The identity of the file that makes the call.
    site: Option<u32>,
    marks: [bool; 2],
}

impl Traits {
    fn joined(self, other: Self) -> Self {
        Self {
            identity: self.identity,
            kind: self.kind.min(other.kind),
            line: [self.line, other.line].into_iter().filter(|&line| line > 0).min().unwrap_or(0),
            site: self.site.into_iter().chain(other.site).min(),
            marks: [0, 1].map(|mark| self.marks[mark] || other.marks[mark]),
        }
    }
}

struct Merger<'a> {
    trees: &'a [&'a Tree],
    onto_first: bool,
    identities: Identities,
    /// Kinds that only some inputs have. Their children move up.
    dissolves_lexical: bool,
    dissolves_entries: bool,
    merged: TreeBuilder,
    maps: Vec<Vec<NodeId>>,
    unplaced: Vec<Vec<NodeId>>,
}

#[inline(never)]
pub fn merge(trees: &[&Tree], rules: Rules) -> Merged {
    let some_lack = |is: fn(Kind) -> bool| {
        let has = |tree: &&&Tree| tree.scopes().iter().any(|scope| is(scope.kind));
        let others = trees.iter().filter(|tree| tree.len() > 1);
        (1..others.clone().count()).contains(&others.filter(has).count())
    };
    let mut merged = TreeBuilder::default();
    let mut merger = Merger {
        trees,
        onto_first: rules.onto_first,
        identities: Identities::find(trees, rules.across_builds, &mut merged.scopes),
        dissolves_lexical: some_lack(Kind::is_lexical),
        dissolves_entries: some_lack(|kind| kind == Kind::Entry),
        merged,
        maps: trees.iter().map(|tree| vec![UNPLACED; tree.len()]).collect(),
        unplaced: vec![Vec::new(); trees.len()],
    };
    match rules.across_builds {
        true => merger.merge_aligned(),
        false => merger.merge_exactly(),
    }
    let Merger { merged, maps, unplaced, dissolves_lexical, .. } = merger;
    Merged { tree: merged.finish_preorder(), maps, unplaced, has_functions_only: dissolves_lexical }
}

impl Merger<'_> {
    /// `None` for a node that dissolves.
    #[inline]
    fn traits(&self, input: usize, node: NodeId) -> Option<Traits> {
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
        Some(Traits {
            identity: identities[tree.scope_id(node).index()],
            kind: scope.kind,
            line,
            site: site.map(|site| identities[site.index()]),
            marks: Mark::ALL.map(|mark| tree.has(node, mark)),
        })
    }

    fn push(
        &mut self,
        parent: NodeId,
        Traits { identity, kind, line, site, marks }: Traits,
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
