//! Where a pattern fits a tree if its captures are ignored.

use std::sync::Arc;

use super::conditions::Conditions;
use super::verdict::{CONDITION, FITS, MISSING, NAME, Verdict};
use crate::language::pattern::{Link, Pattern};
use crate::profile::{NodeId, Tree};

pub struct Shape {
    pub pattern: Pattern,
    pub tree: Arc<Tree>,
    pub conditions: Conditions,
    /// For each node, whether it is a loop, a line or a scope.
    is_lexical: Vec<bool>,
    /// For each step and node, the verdict on that step together with all steps that hang on it.
    pub verdicts: Vec<Vec<Verdict>>,
}

impl Shape {
    pub fn new(pattern: Pattern, tree: Arc<Tree>, conditions: Conditions) -> Self {
        let is_lexical = tree.by_node(&|scope| scope.kind.is_lexical());
        let verdicts =
            (0..pattern.steps.len()).map(|step| conditions.verdicts(&pattern, step)).collect();
        let mut shape = Self { pattern, tree, conditions, is_lexical, verdicts };
        for step in (1..shape.verdicts.len()).rev() {
            shape.join(step);
        }
        shape
    }

    pub fn link(&self, step: usize) -> Link {
        self.pattern.steps[step].link.expect("only the first step has no link")
    }

    pub fn hanging_on(&self, from: usize) -> impl Iterator<Item = usize> {
        (from + 1..self.verdicts.len()).filter(move |&step| self.link(step).from == from)
    }

    /// Passes the best verdict among each node's neighbours on to the step that `step` hangs on.
    fn join(&mut self, step: usize) {
        let (link, tree, own) = (self.link(step), &self.tree, &self.verdicts[step]);
        let missing = Verdict { step: step as u8, reason: MISSING };
        // Among many candidates, one with the wrong name is not worth reporting. A direct caller
        // with the wrong name is, since there is only one.
        let counted = |node: NodeId| match own[node.index()] {
            verdict if verdict.step as usize != step || verdict.reason >= CONDITION => verdict,
            verdict if verdict.reason == NAME && link.is_above && !link.at_any_depth => verdict,
            _ => missing,
        };
        let mut best = vec![missing; tree.len()];
        let mut pass_on = |from: NodeId, to: NodeId| {
            let beyond = if link.at_any_depth || self.is_lexical[from.index()] {
                best[from.index()]
            } else {
                missing
            };
            best[to.index()] = best[to.index()].max(counted(from)).max(beyond);
        };
        match link.is_above {
            true => tree.descendants().for_each(|node| pass_on(tree.parent(node), node)),
            false => tree.descendants().rev().for_each(|node| pass_on(node, tree.parent(node))),
        }
        for (verdict, best) in self.verdicts[link.from].iter_mut().zip(best) {
            *verdict = if *verdict == FITS { best } else { *verdict };
        }
    }

    /// The nodes where `step` may stand if the step that it hangs on stands at `node`.
    pub fn neighbours(&self, step: usize, node: NodeId) -> impl Iterator<Item = NodeId> {
        let (link, tree) = (self.link(step), &*self.tree);
        let goes_on = move |node: NodeId| link.at_any_depth || self.is_lexical[node.index()];
        let next = move |from: NodeId| match link.is_above {
            true => {
                (from != NodeId::ROOT && (from == node || goes_on(from))).then(|| tree.parent(from))
            }
            false => Some(if from == node || goes_on(from) {
                NodeId(from.0 + 1)
            } else {
                tree.subtree_end(from)
            })
            .filter(|&next| next < tree.subtree_end(node)),
        };
        std::iter::successors(next(node), move |&from| next(from))
    }
}
