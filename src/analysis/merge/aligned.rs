//! Merges inputs whose lines may have shifted.
//!
//! Which lines match depends on all siblings in all inputs, so the tree is made from the top. Each
//! of its nodes knows the inputs' nodes that it joins; their children are sorted, and each run of
//! equals becomes a child.

use super::alignment::align;
use super::merger::{Merger, NodeAttributes};
use crate::profile::{Kind, Mark, NodeId};

#[derive(Clone, Copy)]
struct Member {
    input: u32,
    node: NodeId,
    attributes: NodeAttributes,
    /// Members with the same identity match if their classes are equal.
    class: i64,
    /// The first line of the function around the node.
    origin: u32,
}

impl Merger<'_> {
    pub(super) fn merge_aligned(&mut self) {
        let root = |input: usize| {
            let attributes = self.attributes(input, NodeId::ROOT)?;
            Some(Member {
                input: input as u32,
                node: NodeId::ROOT,
                attributes,
                class: 0,
                origin: 0,
            })
        };
        let mut pending = vec![(None, Vec::from_iter((0..self.trees.len()).filter_map(root)))];
        while let Some((parent, members)) = pending.pop() {
            let attributes =
                members.iter().map(|member| member.attributes).reduce(NodeAttributes::joined);
            let node = parent
                .zip(attributes)
                .map_or(NodeId::ROOT, |(parent, attributes)| self.push(parent, attributes));
            members
                .iter()
                .for_each(|member| self.maps[member.input as usize][member.node.index()] = node);
            let key = |member: &Member| (member.attributes.identity, member.class);
            for same in self.children(&members).chunk_by(|a, b| key(a) == key(b)).rev() {
                if self.onto_first && same.iter().all(|member| member.input != 0) {
                    same.iter()
                        .for_each(|member| self.unplaced[member.input as usize].push(member.node));
                    self.merged.mark(node, Mark::Incomplete);
                } else {
                    pending.push((Some(node), same.to_vec()));
                }
            }
        }
    }

    /// The children of all `members`, sorted so that matching ones are adjacent.
    fn children(&self, members: &[Member]) -> Vec<Member> {
        let (mut children, mut unseen) = (Vec::new(), Vec::new());
        for member in members {
            let (tree, input) = (self.trees[member.input as usize], member.input);
            let parent = tree.scope(member.node);
            let origin = if parent.kind.is_function() { parent.line } else { member.origin };
            unseen.extend(tree.children(member.node));
            while let Some(node) = unseen.pop() {
                match self.attributes(input as usize, node) {
                    Some(attributes) => children.push(Member {
                        input,
                        node,
                        attributes,
                        class: attributes.line.into(),
                        origin,
                    }),
                    None => unseen.extend(tree.children(node)),
                }
            }
        }
        children.sort_unstable_by_key(|child| child.attributes.identity);
        children
            .chunk_by_mut(|a, b| a.attributes.identity == b.attributes.identity)
            .for_each(match_lines);
        children
    }
}

fn match_lines(same: &mut [Member]) {
    if same.iter().all(|member| member.class == same[0].class) {
        return;
    }
    // Where a whole function has moved, its lines agree when counted from its first.
    let counted = |from_origin: bool| {
        let input_line =
            |m: &Member| (m.input, m.class - if from_origin { i64::from(m.origin) } else { 0 });
        let input_lines: Vec<_> = same.iter().map(input_line).collect();
        let lines: rustc_hash::FxHashSet<_> =
            input_lines.iter().map(|input_line| input_line.1).collect();
        (lines.len(), input_lines)
    };
    let (absolute, relative) = (counted(false), counted(true));
    let input_lines = if relative.0 < absolute.0 { relative.1 } else { absolute.1 };
    // Which statements were sampled is chance, so their order says nothing.
    let by_order = same[0].attributes.kind != Kind::Line;
    same.iter_mut()
        .zip(align(&input_lines, by_order))
        .for_each(|(member, class)| member.class = class);
    same.sort_by_key(|member| member.class);
}
