//! Merges inputs of one build, whose lines match only if they are equal.
//!
//! There may be thousands, so each is read once, from its first node to its last, into a draft of
//! the merged tree. Going through all of them side by side would miss the cache at every node.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;

use super::merger::{Merger, NodeAttributes, UNPLACED};
use crate::profile::{Mark, NodeId};

/// The nodes of the merged tree before they are put in order, keyed by parent, identity and line. A
/// draft's id is one more than its position, and the root's is 0.
type Drafts = IndexMap<(u32, u32, u32), NodeAttributes, FxBuildHasher>;

impl Merger<'_> {
    pub(super) fn merge_exactly(&mut self) {
        let (mut drafts, mut incomplete) = (Drafts::default(), Vec::new());
        for input in 0..self.trees.len() {
            self.add_to_drafts(input, &mut drafts, &mut incomplete);
        }
        let new_id = self.push_in_order(&drafts);
        incomplete
            .into_iter()
            .for_each(|draft| self.merged.mark(new_id[draft as usize], Mark::Incomplete));
        for node in self.maps.iter_mut().flatten().filter(|node| **node != UNPLACED) {
            *node = new_id[node.index()];
        }
    }

    fn add_to_drafts(&mut self, input: usize, drafts: &mut Drafts, incomplete: &mut Vec<u32>) {
        let tree = self.trees[input];
        // For each node, the draft that its children go to.
        let (mut hosts, mut skipped_until) = (vec![0; tree.len()], NodeId::ROOT);
        self.maps[input][0] = NodeId::ROOT;
        for node in tree.descendants() {
            let host = hosts[tree.parent(node).index()];
            hosts[node.index()] = host;
            let Some(attributes) = self.attributes(input, node).filter(|_| node >= skipped_until)
            else {
                continue;
            };
            let entry = drafts.entry((host, attributes.identity, attributes.line));
            let draft = entry.index() as u32 + 1;
            match entry {
                Entry::Occupied(mut known) => *known.get_mut() = known.get().joined(attributes),
                Entry::Vacant(_) if self.onto_first && input > 0 => {
                    self.unplaced[input].push(node);
                    incomplete.push(host);
                    skipped_until = tree.subtree_end(node);
                    continue;
                }
                Entry::Vacant(unknown) => drop(unknown.insert(attributes)),
            }
            (hosts[node.index()], self.maps[input][node.index()]) = (draft, NodeId(draft));
        }
    }

    /// Returns each draft's node.
    fn push_in_order(&mut self, drafts: &Drafts) -> Vec<NodeId> {
        let mut sorted: Vec<_> = drafts.keys().copied().zip(1u32..).collect();
        sorted.sort_unstable();
        let children = |parent: u32| {
            let before = |limit: u32| sorted.partition_point(|(key, _)| key.0 < limit);
            sorted[before(parent)..before(parent + 1)].iter().rev()
        };
        let (mut new_id, mut pending) =
            (vec![NodeId::ROOT; drafts.len() + 1], Vec::from_iter(children(0)));
        while let Some(&((parent, ..), draft)) = pending.pop() {
            new_id[draft as usize] = self.push(new_id[parent as usize], drafts[draft as usize - 1]);
            pending.extend(children(draft));
        }
        new_id
    }
}
