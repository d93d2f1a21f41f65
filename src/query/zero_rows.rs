//! Finds the contexts that have nothing to show in a table's columns.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{ColumnKey, Query};
use crate::profile::{NodeId, Side};
use crate::views::Shape;

/// For each node, whether a row of `shape` that holds it has a value in one of `columns`, or leads to
/// one that has. `None` if there is nothing to hide, or if hiding would leave only the total.
pub fn with_values(query: &Query, shape: Shape, columns: &[ColumnKey]) -> Option<Rc<[bool]>> {
    let (tree, registry) = (query.tree(), query.registry());
    let calculations =
        columns.iter().filter_map(|key| Some((registry.get(&key.metric)?, key.side)));
    // A comparison has a value where only the baseline has one.
    let calculations = calculations.flat_map(|(own, side)| {
        [Some(own), registry.in_baseline(own).map(|own| own.0)].map(|own| Some(own?.on(side)))
    });
    let calculations = Vec::from_iter(calculations.flatten());
    // Below a bottom-up row are parts of its own cost, so there an exclusive column counts by itself.
    let is_of_callers = shape == Shape::BottomUp;
    let costs = calculations.iter().flat_map(|own| match own.as_cost().filter(|_| is_of_callers) {
        Some(cost) => vec![cost],
        None => own
            .metrics()
            .into_iter()
            .flat_map(|metric| Side::BOTH.map(|side| (metric, side)))
            .collect(),
    });

    let mut has_value = vec![false; tree.len()];
    for (metric, side) in FxHashSet::from_iter(costs) {
        let entries = registry.metrics()[metric].column(side).entries();
        entries.for_each(|(node, value)| has_value[node.index()] |= value != 0.0);
    }
    for node in tree.descendants().rev().filter(|_| !is_of_callers) {
        has_value[tree.parent(node).index()] |= has_value[node.index()];
    }
    has_value[0] = has_value.contains(&true);
    // Loops and lines have no bottom-up row, and so hide none.
    for node in tree.descendants().filter(|&node| is_of_callers && tree.kind(node).is_lexical()) {
        has_value[node.index()] = true;
    }
    // A formula such as `1 - x` has a value even where its metrics have none.
    let empty = [NodeId(has_value.iter().position(|&own| !own)? as u32)];
    let is_constant = |value: f64| value != 0.0 && !value.is_nan();
    let has_constant =
        calculations.iter().any(|own| is_constant(own.at_nodes(registry.metrics(), &empty)[0]));
    // The tree of a profile without values is all that there is to see of it.
    let is_bare = !has_value[0] && query.merged().setup.excerpt.is_none();
    (!has_constant && !is_bare).then(|| has_value.into())
}
