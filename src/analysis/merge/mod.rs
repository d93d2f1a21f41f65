//! Merges the trees of any number of inputs into one. Their order plays no role.
//!
//! Children match if their identity and line agree, and are ordered by those.

mod aligned;
mod alignment;
mod exact;
mod identities;
mod merger;

pub use merger::UNPLACED;

use crate::profile::{Kind, NodeId, Tree, TreeBuilder};
use identities::Identities;
use merger::Merger;

#[derive(Clone, Copy)]
pub struct Rules {
    /// Whether the inputs may be of different builds: lines may have shifted, and a function may be
    /// inlined in only one input.
    pub across_builds: bool,
    pub onto_first: bool,
}

pub struct Merged {
    pub tree: Tree,
    /// For each input, the merged node of each of its nodes.
    pub maps: Vec<Vec<NodeId>>,
    /// For each input, the tops of the subtrees that the first input has no place for.
    pub unplaced: Vec<Vec<NodeId>>,
    /// Whether loops and lines were left out, because some input has none.
    pub has_functions_only: bool,
}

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
