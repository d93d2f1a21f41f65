//! What a step asks of a node by itself: its kind, its name, and the conditions in brackets.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::verdict::{CONDITION, FITS, KIND, NAME, Verdict};
use crate::analysis::{
    Categories, Category, Definition, MergedProfile, MetricDefinition, MetricRegistry,
};
use crate::language::formula::spelled;
use crate::language::pattern::{
    Comparison, Condition, Name, Pattern, Step, StepKind, Subject, mistyped_condition,
};
use crate::language::syntax::{Fault, Span};
use crate::profile::{Kind, NodeId, Scope, Scopes, Side, Tree, base_name};

pub struct Conditions {
    tree: Arc<Tree>,
    /// A registry that has the formula of each condition, under the name that `label` gives.
    registry: Option<MetricRegistry>,
    /// The run whose metric a bare name means, where runs are compared.
    run: usize,
    /// For each scope, how many functions call it. It is empty unless a condition asks for callers.
    caller_counts: Vec<u32>,
    /// Only if a condition asks for them.
    pub categories: Option<Categories>,
}

fn label(condition: &Condition) -> String {
    format!("\0{}", condition.span.start)
}

impl Conditions {
    pub fn new(
        pattern: &Pattern,
        merged: &Arc<MergedProfile>,
        formulas: &[Definition],
        leading: &str,
    ) -> Result<Self, Fault> {
        let (all, tree) = (
            || pattern.steps.iter().flat_map(|step| &step.conditions),
            merged.profile.tree.clone(),
        );
        let valued = all().filter_map(|condition| match &condition.subject {
            Subject::Value { formula, .. } => Some((condition, formula.clone())),
            _ => None,
        });
        let valued: Vec<_> = valued.collect();
        let added = valued.iter().map(|(condition, place)| {
            let formula = match &pattern.text[place.clone()] {
                side @ ("inclusive" | "exclusive") => format!("{side}({})", spelled(leading)),
                formula => formula.to_owned(),
            };
            Definition { name: label(condition), formula, ..Definition::default() }
        });
        let definitions: Vec<_> = formulas.iter().cloned().chain(added).collect();
        let registry =
            (!valued.is_empty()).then(|| MetricRegistry::new(merged.clone(), &definitions));
        let run = registry
            .as_ref()
            .and_then(|registry| registry.get(leading))
            .map_or(merged.runs.len() - 1, |leading| leading.run);
        let counts_callers =
            all().any(|condition| matches!(condition.subject, Subject::Callers(_)));
        let caller_counts = if counts_callers { caller_counts(&tree) } else { Vec::new() };
        let has_categories = all().any(|own| matches!(own.subject, Subject::Category(_)));
        let categories = has_categories.then(|| merged.categories());
        let conditions = Self { tree, registry, run, caller_counts, categories };
        let faults =
            conditions.registry.iter().flat_map(|registry| &registry.faults[formulas.len()..]);
        for ((condition, place), fault) in valued.into_iter().zip(faults) {
            let whole = |message: &str| Fault::at(&pattern.text, &Span(place.clone()), message);
            if let Some(fault) = fault.as_ref().and(mistyped_condition(&pattern.text, &place)) {
                return Err(fault);
            } else if let Some(fault) = fault.clone() {
                let is_placed = fault.column > 0
                    && !matches!(&pattern.text[place.clone()], "inclusive" | "exclusive");
                return Err(if is_placed {
                    Fault { column: whole("").column + fault.column - 1, ..fault }
                } else {
                    whole(&fault.message)
                });
            } else if conditions
                .metric(condition)
                .is_some_and(|own| own.on(Side::Inclusive).inner().count() > 0)
            {
                return Err(whole("A condition can't use a statistic over the ranks or threads."));
            }
        }
        Ok(conditions)
    }

    pub fn metric(&self, condition: &Condition) -> Option<&MetricDefinition> {
        let registry = self.registry.as_ref()?;
        registry.namesakes(&label(condition)).min_by_key(|metric| metric.run != self.run)
    }

    /// The values that `condition` compares at `nodes`. They are in percent of the total if the
    /// condition asks for that and the values add up.
    pub fn values(&self, condition: &Condition, nodes: &[NodeId]) -> Vec<f64> {
        let scope = |node| self.tree.scope(node);
        match (&condition.subject, self.registry.as_ref().zip(self.metric(condition))) {
            (Subject::Value { is_percent, .. }, Some((registry, metric))) => {
                let calculation = metric.on(Side::Inclusive);
                let mut values = calculation.at_nodes(registry.metrics(), nodes);
                if let Some(total) = calculation.whole(registry.metrics()).filter(|_| *is_percent) {
                    values.iter_mut().for_each(|value| *value = 100.0 * *value / total);
                }
                values
            }
            (Subject::Callers(_), _) => nodes
                .iter()
                .map(|&node| self.caller_counts[self.tree.scope_id(node).index()].into())
                .collect(),
            _ => nodes.iter().map(|&node| scope(node).line.into()).collect(),
        }
    }

    /// The verdict on the step at `index` for each node, without regard to the other steps.
    pub fn verdicts(&self, pattern: &Pattern, index: usize) -> Vec<Verdict> {
        let (step, scopes) = (&pattern.steps[index], self.tree.scopes());
        let fails = |reason| Verdict { step: index as u8, reason };
        let mut verdicts =
            self.tree.by_node(&|scope| first_failure(step, scopes, scope).map_or(FITS, fails));
        for (number, condition) in (CONDITION..).zip(&step.conditions) {
            if let (Subject::Category(name), Some(all)) = (&condition.subject, &self.categories) {
                let is_wanted = condition.comparison == Comparison::Equal;
                let holds = Category::ALL.map(|own| name.matches(own.name()) == is_wanted);
                let others = self.tree.descendants().filter(|&node| !holds[all.of(node) as usize]);
                for node in others.filter(|node| verdicts[node.index()] == FITS).collect::<Vec<_>>()
                {
                    verdicts[node.index()] = fails(number);
                }
            }
            let (Subject::Line(limit) | Subject::Callers(limit) | Subject::Value { limit, .. }) =
                condition.subject
            else {
                continue;
            };
            let nodes: Vec<_> =
                self.tree.descendants().filter(|node| verdicts[node.index()] == FITS).collect();
            for (node, value) in nodes.iter().zip(self.values(condition, &nodes)) {
                if !condition.comparison.holds(value, limit) {
                    verdicts[node.index()] = fails(number);
                }
            }
        }
        verdicts
    }
}

/// The first reason why `step` doesn't fit, among those that depend on the scope alone.
fn first_failure(step: &Step, scopes: &Scopes, scope: Scope) -> Option<u8> {
    let has_kind = match step.kind {
        None if matches!(step.name, Some(Name::Text(_))) => true,
        None => scope.kind.is_function() || scope.kind == Kind::Entry,
        Some(StepKind::Function) => scope.kind == Kind::Function,
        Some(StepKind::Inlined) => scope.kind == Kind::Inlined,
        Some(StepKind::Loop) => scope.kind == Kind::Loop,
        Some(StepKind::Line) => scope.kind == Kind::Line,
    };
    let has_name = |name: &Name| match name {
        Name::Text(search) => search.matches(scopes, scope),
        _ if scope.kind.is_lexical() => {
            name.matches(&scopes.location(scope)) || name.matches(&scopes.label(scope))
        }
        _ => name.matches_function(scopes.name(scope.name)),
    };
    if !has_kind {
        return Some(KIND);
    } else if !step.name.as_ref().is_none_or(has_name) {
        return Some(NAME);
    }
    let failed = step.conditions.iter().position(|condition| {
        let (name, path) = match &condition.subject {
            Subject::File(name) => (name, scopes.name(scope.file)),
            Subject::Module(name) => (name, scopes.name(scope.module)),
            _ => return false,
        };
        (name.matches(path) || name.matches(base_name(path)))
            != (condition.comparison == Comparison::Equal)
    });
    failed.map(|number| CONDITION + number as u8)
}

/// For each function, how many different functions call it anywhere in the tree.
fn caller_counts(tree: &Tree) -> Vec<u32> {
    let (callers, is_function) = (tree.callers(), tree.by_node(&|scope| scope.kind.is_function()));
    let (mut counts, mut seen) = (vec![0; tree.scopes().len()], FxHashSet::default());
    for node in tree
        .descendants()
        .filter(|node| is_function[node.index()] && is_function[callers[node.index()].index()])
    {
        let callee = tree.scope_id(node);
        counts[callee.index()] +=
            u32::from(seen.insert((callee, tree.scope_id(callers[node.index()]))));
    }
    counts
}
