//! The matches of one pattern in one tree.

use std::sync::Arc;

use super::captures::Search;
use super::conditions::Conditions;
use super::shape::Shape;
use crate::analysis::{Definition, MergedProfile};
use crate::language::pattern::{mistyped_kind, parse};
use crate::language::syntax::Fault;
use crate::profile::{NodeId, Sorting};

pub struct Matcher {
    pub(super) shape: Shape,
    /// For each node, whether it matches.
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
        let pattern = parse(text)?;
        let conditions = Conditions::new(&pattern, merged, formulas, leading)?;
        let shape = Shape::new(pattern, merged.profile.tree.clone(), conditions);
        let is_match = Search::new(&shape)?.confirmed()?;
        Ok(Self { shape, is_match })
    }

    /// A step such as `lop` is a sound name. If no function has it, it was meant as a kind.
    pub fn mistyped_kind(&self) -> Option<Fault> {
        let (pattern, scopes) = (&self.shape.pattern, self.shape.tree.scopes());
        pattern.steps.iter().find_map(|step| {
            let (fault, name) = mistyped_kind(&pattern.text, &step.span).zip(step.name.as_ref())?;
            (!scopes.names().any(|own| name.matches_function(own))).then_some(fault)
        })
    }

    /// Each capture's name, and the node that it stands for in one of the ways that `node` matches.
    pub fn captures(&self, nodes: &[NodeId]) -> Vec<Vec<(&str, NodeId)>> {
        let mut search = Search::new(&self.shape).ok();
        let of_node = |&node: &NodeId| {
            let mut captures = Vec::<(&str, NodeId)>::new();
            let found = search
                .as_mut()
                .and_then(|search| search.assignment(node, true).ok())
                .unwrap_or_default();
            let mut steps: Vec<_> = self.shape.pattern.steps.iter().zip(found).collect();
            steps.order_by_key(|(step, _)| step.span.start);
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
