//! Finds the contexts that have nothing to show in a table's columns.

use std::rc::Rc;

use super::Query;
use crate::profile::{NodeId, Side};

/// For each node, whether it or a node below it has a value in one of the metrics that are `shown`.
/// `None` if there is nothing to hide, or if hiding would leave only the total.
pub fn with_values(query: &Query, shown: &[String]) -> Option<Rc<[bool]>> {
    let (tree, registry) = (query.tree(), query.registry());
    let definitions = shown.iter().filter_map(|name| registry.get(name));
    // A comparison has a value where only the baseline has one.
    let definitions =
        definitions.flat_map(|own| [Some(own), registry.in_baseline(own).map(|own| own.0)]);
    let calculations =
        Vec::from_iter(definitions.flatten().flat_map(|own| Side::BOTH.map(|side| own.on(side))));
    let mut metrics = Vec::from_iter(calculations.iter().flat_map(|own| own.metrics()));
    metrics.sort_unstable();
    metrics.dedup();

    let mut has_value = vec![false; tree.len()];
    for (metric, side) in metrics.into_iter().flat_map(|own| Side::BOTH.map(|side| (own, side))) {
        let entries = registry.metrics()[metric].column(side).entries();
        entries.for_each(|(node, value)| has_value[node.index()] |= value != 0.0);
    }
    for node in tree.descendants().rev() {
        has_value[tree.parent(node).index()] |= has_value[node.index()];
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
