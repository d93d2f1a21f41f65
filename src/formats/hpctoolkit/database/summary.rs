//! Turns the summary profile into metric columns.

use super::contexts::Contexts;
use super::metrics::MetricDescription;
use super::profiles::ValueBlock;
use super::sources::ContextMap;
use crate::error::Result;
use crate::profile::{Column, ColumnBuilder, Kind, Metric, NodeId, Side, Tree, without_residue};
use crate::storage::{InputFile, fetch};

/// The relative error that sums of doubles, added up in different orders, may have.
const SUMMATION_NOISE: f64 = 1e-12;

/// Where the summary's values come from.
pub enum Summary<'a> {
    Block(&'a InputFile, &'a ValueBlock),
    /// Context ids, metric ids and values, by ascending context.
    Listed(Vec<(u32, u16, f64)>),
}

/// Reads the summed metrics. It also finishes the tree: only the values tell which lines have no
/// cost left and can go.
pub async fn read(
    summary: Summary<'_>,
    Contexts { tree, mut ids, mut nested, mut elided }: Contexts,
    descriptions: &[MetricDescription],
) -> Result<(Tree, Vec<Metric>, ContextMap)> {
    let summed: Vec<_> = descriptions.iter().filter_map(|m| Some((&m.name, m.sums?))).collect();
    let mut targets = vec![None; usize::from(u16::MAX) + 1];
    for (metric, (_, ids)) in summed.iter().enumerate() {
        targets[usize::from(ids.execution)] = Some((metric, Side::Inclusive));
        targets[usize::from(ids.function)] = Some((metric, Side::Exclusive));
    }
    let node_count = tree.len();
    let is_line: Vec<_> =
        (0..node_count as u32).map(|node| tree.kind(NodeId(node)) == Kind::Line).collect();
    let mut keep: Vec<_> = is_line.iter().map(|is_line| !is_line).collect();
    let mut columns = vec![[(); 2].map(|()| ColumnBuilder::for_nodes(node_count)); summed.len()];

    let mut rest = ids.iter().copied().peekable();
    let mut add = |context, id: u16, value: f64| {
        while rest.next_if(|&(id, _)| id < context).is_some() {}
        // Instructions that were dropped from the tree still have values. Their parents have them
        // too.
        let Some(&(_, node)) = rest.peek().filter(|&&(id, _)| id == context) else { return };
        let Some((metric, side)) = targets[usize::from(id)] else { return };
        let [inclusive, exclusive] = &mut columns[metric];
        match (side, is_line[node.index()]) {
            (Side::Inclusive, false) => inclusive.add(node, value),
            (Side::Exclusive, false) => exclusive.add(node, value),
            // A line's `execution` includes the calls that were lifted off it.
            (Side::Inclusive, true) => {}
            (Side::Exclusive, true) => {
                inclusive.add(node, value);
                exclusive.add(node, value);
                keep[node.index()] |= value != 0.0;
            }
        }
    };
    match summary {
        Summary::Block(file, block) => {
            fetch(block.ranges(file)).await;
            block.for_each_in_steps(file, add).await?;
        }
        Summary::Listed(all) => all.into_iter().for_each(|own| add(own.0, own.1, own.2)),
    }

    nested.sort_unstable();
    let (tree, new_id) = tree.finish(|node| keep[node.index()]);
    let metrics = summed.iter().zip(columns).map(|((name, _), columns)| {
        let [mut inclusive, mut exclusive] = columns.map(|column| column.finish(node_count));
        for (outer, value) in without_nested(&exclusive, &nested) {
            exclusive.replace(outer, value);
            if is_line[outer.index()] {
                inclusive.replace(outer, value);
            }
        }
        let renumber = |column: Column| column.renumbered(&new_id, tree.len());
        // The `_ACUMU` metrics are only inputs to ratios.
        let shown = !name.contains("_ACUMU");
        Metric { shown, ..Metric::new(name, renumber(inclusive), renumber(exclusive)) }
    });
    let metrics = metrics.collect();
    elided.extend(ids.iter().filter(|(_, node)| !keep[node.index()]));
    ids.retain(|(_, node)| keep[node.index()]);
    ids.iter_mut().chain(&mut elided).for_each(|(_, node)| *node = new_id[node.index()]);
    nested.retain(|(outer, inner)| keep[outer.index()] && keep[inner.index()]);
    nested.iter_mut().for_each(|pair| *pair = (new_id[pair.0.index()], new_id[pair.1.index()]));
    nested.sort_by_key(|&(_, inner)| inner);
    Ok((tree, metrics, ContextMap { ids: ids.into(), elided: elided.into(), nested }))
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
