//! Finds the nodes that a pattern matches.
//!
//! The shape comes first. Each step gets a verdict at every node, from one pass over the tree. Only
//! if a capture is used twice are the nodes that fit the shape then searched for equal functions.

mod captures;
mod conditions;
mod reasons;
mod verdict;

use std::sync::Arc;

use super::{Definition, MergedProfile};
use crate::language::pattern::{Link, Pattern, parse};
use crate::language::syntax::Fault;
use crate::profile::{NodeId, Tree};
use conditions::Conditions;
use verdict::{CONDITION, FITS, MISSING, NAME, Verdict};

pub struct Matcher {
    pattern: Pattern,
    tree: Arc<Tree>,
    conditions: Conditions,
    /// For each node.
    is_lexical: Vec<bool>,
    /// For each step and node, together with all steps that hang on it.
    verdicts: Vec<Vec<Verdict>>,
    /// For each node.
    pub is_match: Vec<bool>,
}

impl Matcher {
    /// `leading` is the metric that `inclusive` and `exclusive` alone stand for.
    pub fn new(
        text: &str,
        merged: &Arc<MergedProfile>,
        formulas: &[Definition],
        leading: &str,
    ) -> Result<Self, Fault> {
        let (pattern, tree) = (parse(text)?, merged.profile.tree.clone());
        let conditions = Conditions::new(&pattern, merged, formulas, leading)?;
        let is_lexical = tree.by_node(&|scope| scope.kind.is_lexical());
        let verdicts =
            (0..pattern.steps.len()).map(|step| conditions.verdicts(&pattern, step)).collect();
        let mut matcher =
            Self { pattern, tree, conditions, is_lexical, verdicts, is_match: Vec::new() };
        for step in (1..matcher.verdicts.len()).rev() {
            matcher.join(step);
        }
        matcher.is_match = matcher.verdicts[0].iter().map(|&verdict| verdict == FITS).collect();
        matcher.is_match = captures::Search::new(&matcher)?.confirmed()?;
        Ok(matcher)
    }

    fn link(&self, step: usize) -> Link {
        self.pattern.steps[step].link.expect("only the first step has no link")
    }

    fn hanging_on(&self, from: usize) -> impl Iterator<Item = usize> {
        (from + 1..self.verdicts.len()).filter(move |&step| self.link(step).from == from)
    }

    /// Passes the best verdict among each node's neighbours on to the step that `step` hangs on.
    fn join(&mut self, step: usize) {
        let (link, tree, own) = (self.link(step), &self.tree, &self.verdicts[step]);
        let missing = Verdict { step: step as u8, reason: MISSING };
        // Of many candidates with the wrong name, none is worth mentioning. The one caller is.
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
    fn neighbours(&self, step: usize, node: NodeId) -> impl Iterator<Item = NodeId> {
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

    /// Each capture's name, and the node that it stands for in one of the ways that `node` matches.
    pub fn captures(&self, nodes: &[NodeId]) -> Vec<Vec<(&str, NodeId)>> {
        let mut search = captures::Search::new(self).ok();
        let of_node = |&node: &NodeId| {
            let mut captures = Vec::<(&str, NodeId)>::new();
            let found = search
                .as_mut()
                .and_then(|search| search.witness(node, true).ok())
                .unwrap_or_default();
            let mut steps: Vec<_> = self.pattern.steps.iter().zip(found).collect();
            steps.sort_by_key(|(step, _)| step.span.start);
            for (name, node) in
                steps.into_iter().filter_map(|(step, node)| Some((step.capture.as_deref()?, node)))
            {
                if captures.iter().all(|known| known.0 != name) {
                    captures.push((name, node));
                }
            }
            captures
        };
        nodes.iter().map(of_node).collect()
    }
}
