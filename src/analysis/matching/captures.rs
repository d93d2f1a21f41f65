//! Checks that the steps with one capture's name can be the same function.
//!
//! With any number of such names this is NP-complete. With a few, and with each answer remembered,
//! it is polynomial; and past a fixed amount of work, the pattern is refused.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::shape::Shape;
use super::verdict::FITS;
use crate::language::syntax::{Fault, Span};
use crate::profile::{NodeId, ScopeId};

const MOST_REPEATED: usize = 4;
const MOST_WORK: u64 = 150_000_000;
/// A remembered answer counts as this much work, which also bounds the memory.
const WORK_TO_REMEMBER: u64 = 60;

/// The function that each repeated name stands for so far. The root's scope means none yet.
type Binding = [ScopeId; MOST_REPEATED];
const UNBOUND: Binding = [ScopeId::ROOT; MOST_REPEATED];

pub struct Search<'a> {
    shape: &'a Shape,
    /// For each step, the number of its capture, if that capture is repeated.
    variable: Vec<Option<usize>>,
    /// For each step, a bit for each repeated capture in it or in any step that hangs on it.
    variables_below: Vec<u8>,
    /// For each step, the steps that hang on it and have a repeated capture in or below them.
    hanging: Vec<Arc<[usize]>>,
    /// For each node, the nearest one above it with the same scope, or else the root.
    same_above: Vec<NodeId>,
    /// For each scope, its nodes in preorder.
    occurrences: Vec<Vec<NodeId>>,
    known: FxHashMap<(usize, NodeId, Binding), Vec<Binding>>,
    work: u64,
}

impl<'a> Search<'a> {
    pub fn new(shape: &'a Shape) -> Result<Self, Fault> {
        let (steps, tree, mut repeated) = (&shape.pattern.steps, &shape.tree, Vec::new());
        let mut variable = Vec::new();
        for step in steps {
            let name = step
                .capture
                .as_ref()
                .filter(|_| steps.iter().filter(|other| other.capture == step.capture).count() > 1);
            repeated.extend(name.filter(|name| !repeated.contains(name)));
            if repeated.len() > MOST_REPEATED {
                let message = format!("At most {MOST_REPEATED} captures may be used twice.");
                return Err(Fault::at(&shape.pattern.text, &Span(step.span.clone()), message));
            }
            variable.push(repeated.iter().position(|&known| Some(known) == name));
        }
        let mut variables_below: Vec<_> =
            variable.iter().map(|own| own.map_or(0u8, |own| 1 << own)).collect();
        (1..steps.len())
            .rev()
            .for_each(|step| variables_below[shape.link(step).from] |= variables_below[step]);
        let (mut same_above, mut occurrences) = (Vec::new(), Vec::new());
        if !repeated.is_empty() {
            (same_above, occurrences) =
                (vec![NodeId::ROOT; tree.len()], vec![Vec::<NodeId>::new(); tree.scopes().len()]);
            for node in tree.descendants() {
                let earlier = &mut occurrences[tree.scope_id(node).index()];
                let mut above = earlier.last().copied().unwrap_or(NodeId::ROOT);
                while tree.subtree_end(above) <= node {
                    above = same_above[above.index()];
                }
                same_above[node.index()] = above;
                earlier.push(node);
            }
        }
        let hanging = (0..steps.len())
            .map(|step| shape.hanging_on(step).filter(|&next| variables_below[next] != 0).collect())
            .collect();
        Ok(Self {
            shape,
            variable,
            variables_below,
            hanging,
            same_above,
            occurrences,
            known: FxHashMap::default(),
            work: 0,
        })
    }

    /// For each node: whether it fits the shape, and the captures too.
    pub fn confirmed(mut self) -> Result<Vec<bool>, Fault> {
        let mut is_match: Vec<_> =
            self.shape.verdicts[0].iter().map(|&verdict| verdict == FITS).collect();
        let mut found = Vec::new();
        let has_repeats = self.variables_below[0] != 0;
        for (node, is_match) in
            (0..).zip(&mut is_match).filter(|(_, is_match)| **is_match && has_repeats)
        {
            self.solve(0, NodeId(node), UNBOUND, &mut found)?;
            *is_match = found.drain(..).count() > 0;
        }
        Ok(is_match)
    }

    fn spend(&mut self, work: u64) -> Result<(), Fault> {
        self.work += work;
        let refusal = || {
            Fault::whole(
                "Comparing these captures takes too long. Narrow the steps down by names or conditions.",
            )
        };
        if self.work < MOST_WORK { Ok(()) } else { Err(refusal()) }
    }

    /// Adds to `found` each extension of `binding` with which `step` can stand at `node`.
    fn solve(
        &mut self,
        step: usize,
        node: NodeId,
        mut binding: Binding,
        found: &mut Vec<Binding>,
    ) -> Result<(), Fault> {
        self.spend(1)?;
        if self.shape.verdicts[step][node.index()] != FITS {
            return Ok(());
        }
        if let Some(variable) = self.variable[step] {
            let own = self.shape.tree.scope_id(node);
            if ![ScopeId::ROOT, own].contains(&std::mem::replace(&mut binding[variable], own)) {
                return Ok(());
            }
        }
        let hanging = self.hanging[step].clone();
        // Only below a step that has further choices to make can work pile up.
        let is_remembered = step > 0 && hanging.iter().any(|&next| !self.hanging[next].is_empty());
        if hanging.is_empty() {
            found.push(binding);
            return Ok(());
        } else if let ([only], false) = (&hanging[..], is_remembered) {
            return self.extend(*only, node, binding, found).map(drop);
        } else if let Some(known) =
            is_remembered.then(|| self.known.get(&(step, node, binding))).flatten()
        {
            found.extend(known);
            return self.spend(known.len() as u64);
        }
        let mut bindings = vec![binding];
        for &next in hanging.iter() {
            for binding in std::mem::take(&mut bindings) {
                self.extend(next, node, binding, &mut bindings)?;
            }
            bindings.sort_unstable();
            bindings.dedup();
        }
        found.extend(&bindings);
        if is_remembered {
            self.spend(WORK_TO_REMEMBER + 8 * bindings.len() as u64)?;
            self.known.insert((step, node, binding), bindings);
        }
        Ok(())
    }

    /// As `solve`, for any neighbour of `from`. Returns the first neighbour where `step` can stand.
    fn extend(
        &mut self,
        step: usize,
        from: NodeId,
        binding: Binding,
        found: &mut Vec<Binding>,
    ) -> Result<Option<NodeId>, Fault> {
        let (shape, link, known_count) = (self.shape, self.shape.link(step), found.len());
        let tree = &shape.tree;
        let is_settled = (0..MOST_REPEATED).all(|variable| {
            self.variables_below[step] >> variable & 1 == 0 || binding[variable] != ScopeId::ROOT
        });
        let wanted = self.variable[step]
            .map(|variable| binding[variable])
            .filter(|&scope| scope != ScopeId::ROOT && link.at_any_depth);
        // Where the function is known, only its own nodes are tried.
        let mut position = wanted.map_or(0, |scope| {
            self.occurrences[scope.index()]
                .partition_point(|&node| node.0 < from.0 + u32::from(!link.is_above))
        });
        let (mut neighbours, mut last, mut first) =
            (shape.neighbours(step, from), None::<NodeId>, None);
        loop {
            let next = match wanted.map(|scope| &self.occurrences[scope.index()]) {
                None => neighbours.next(),
                Some(own) if link.is_above => last
                    .map_or(own[..position].last().copied(), |last| {
                        Some(self.same_above[last.index()])
                    })
                    .filter(|&node| node != NodeId::ROOT),
                Some(own) => {
                    position += 1;
                    own.get(position - 1).copied().filter(|&node| node < tree.subtree_end(from))
                }
            };
            let Some(next) = next else { return Ok(first) };
            match link.is_above && tree.subtree_end(next) <= from {
                true => self.spend(1)?,
                false => self.solve(step, next, binding, found)?,
            }
            (last, first) = (Some(next), first.or((found.len() > known_count).then_some(next)));
            if is_settled && first.is_some() {
                return Ok(first);
            }
        }
    }

    /// A node for each step, in one of the ways that `node` matches. Without `with_captures`, only
    /// the shape has to fit.
    pub fn assignment(&mut self, node: NodeId, with_captures: bool) -> Result<Vec<NodeId>, Fault> {
        if !with_captures {
            self.variable.fill(None);
            self.variables_below.fill(0);
            self.hanging.fill(Arc::default());
        }
        let (mut nodes, mut found) = (vec![node], Vec::new());
        self.solve(0, node, UNBOUND, &mut found)?;
        let binding = found.first().copied().unwrap_or(UNBOUND);
        for step in 1..self.variable.len() {
            let from = nodes[self.shape.link(step).from];
            nodes.push(self.extend(step, from, binding, &mut found)?.unwrap_or(from));
        }
        Ok(nodes)
    }
}
