//! Turns the summary profile into metric columns.

use super::contexts::Contexts;
use super::metrics::MetricDescription;
use super::sources::ContextMap;
use super::sums::Sums;
use crate::profile::{Column, ColumnBuilder, Kind, Metric, NodeId, Tree, without_residue};
use crate::storage::side_by_side;

/// The relative error that sums of doubles, added up in different orders, may have.
const SUMMATION_NOISE: f64 = 1e-12;

/// A context that has values.
#[derive(Clone, Copy)]
enum Target {
    Line(NodeId),
    Other(NodeId),
    /// An instruction that is not in the tree. Its parent has its values too.
    Elided,
}

/// Puts the sums on the tree. It also finishes that: only the values tell which lines have no cost
/// left and can go.
pub fn place(
    sums: Sums,
    Contexts { tree, mut ids, mut nested, mut elided }: Contexts,
    descriptions: &[MetricDescription],
) -> (Tree, Vec<Metric>, ContextMap) {
    let mut rest = ids.iter().peekable();
    let mut targets = Vec::from_iter(sums.contexts.into_iter().map(|context| {
        while rest.next_if(|own| own.0 < context).is_some() {}
        match rest.next_if(|own| own.0 == context) {
            Some(&(_, node)) if tree.kind(node) == Kind::Line => Target::Line(node),
            Some(&(_, node)) => Target::Other(node),
            None => Target::Elided,
        }
    }));
    let nodes = (0..tree.len() as u32).map(NodeId);
    let mut keep = Vec::from_iter(nodes.map(|node| tree.kind(node) != Kind::Line));
    for (position, _) in sums.columns.iter().flat_map(|[_, function]| function.entries()) {
        if let Target::Line(node) | Target::Other(node) = targets[position.index()] {
            keep[node.index()] = true;
        }
    }

    let (tree, new_id) = tree.finish(|node| keep[node.index()]);
    elided.extend(ids.extract_if(.., |(_, node)| !keep[node.index()]));
    nested.retain(|(outer, inner)| keep[outer.index()] && keep[inner.index()]);
    let renumber = |node: &mut NodeId| *node = new_id[node.index()];
    ids.iter_mut().chain(&mut elided).for_each(|(_, node)| renumber(node));
    nested.iter_mut().flat_map(|(outer, inner)| [outer, inner]).for_each(renumber);
    for target in &mut targets {
        if let Target::Line(node) | Target::Other(node) = target {
            renumber(node);
        }
    }

    nested.sort_unstable();
    let metric = |(MetricDescription { name, .. }, scopes): (&MetricDescription, _)| {
        let [mut inclusive, mut exclusive] = on_nodes(scopes, &targets, tree.len());
        for (outer, value) in without_nested(&exclusive, &nested) {
            exclusive.replace(outer, value);
            if tree.kind(outer) == Kind::Line {
                inclusive.replace(outer, value);
            }
        }
        // The `_ACUMU` metrics are only inputs to ratios.
        let shown = !name.contains("_ACUMU");
        Metric { shown, ..Metric::new(name, inclusive, exclusive) }
    };
    let summed = descriptions.iter().filter(|metric| metric.sums.is_some());
    let mut earlier = Vec::from_iter(summed.zip(sums.columns));
    let later = earlier.split_off(earlier.len() / 2);
    let all_of = |half: Vec<_>| Vec::from_iter(half.into_iter().map(metric));
    let (mut metrics, later) = side_by_side(|| all_of(earlier), || all_of(later));
    metrics.extend(later);
    nested.sort_by_key(|&(_, inner)| inner);
    (tree, metrics, ContextMap { ids: ids.into(), elided: elided.into(), nested })
}

/// A line's `execution` includes the calls that were lifted off it, so `function` stands for both.
fn on_nodes(scopes: [Column; 2], targets: &[Target], node_count: usize) -> [Column; 2] {
    let [mut inclusive, mut exclusive] =
        scopes.each_ref().map(|column| ColumnBuilder::like(column, node_count));
    let [execution, function] = scopes;
    for (position, value) in execution.entries() {
        if let Target::Other(node) = targets[position.index()] {
            inclusive.add(node, value);
        }
    }
    for (position, value) in function.entries() {
        match targets[position.index()] {
            Target::Line(node) => {
                inclusive.add(node, value);
                exclusive.add(node, value);
            }
            Target::Other(node) => exclusive.add(node, value),
            Target::Elided => {}
        }
    }
    [inclusive, exclusive].map(|column| column.finish(node_count))
}

/// The exclusive cost of each outer node. This equals the scope `lex_aware`, which older files
/// lack.
fn without_nested(function: &Column, nested: &[(NodeId, NodeId)]) -> Vec<(NodeId, f64)> {
    if function.is_empty() {
        return Vec::new();
    }
    let by_outer = nested.chunk_by(|a, b| a.0 == b.0).map(|pairs| {
        let (outer, whole) = (pairs[0].0, function.get(pairs[0].0));
        let inner = function.sum(pairs.iter().map(|&(_, inner)| inner));
        (outer, without_residue(whole - inner, whole * SUMMATION_NOISE))
    });
    by_outer.collect()
}
