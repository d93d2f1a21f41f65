//! Adds up the chosen sources of a run.

use std::cell::Cell;

use super::Run;
use crate::error::Result;
use crate::profile::{ColumnBuilder, Metric, NOISE, NodeId, Side, Tree};

/// The run's columns on the merged tree.
pub async fn sums(
    run: &Run,
    tree: &Tree,
    counts_idle: bool,
    notices: &mut Vec<String>,
    done: &Cell<f64>,
) -> Result<Vec<Metric>> {
    let mut metrics: Vec<&Metric> = Vec::new();
    for metric in run.parts.iter().flat_map(|part| &part.profile.metrics) {
        match metrics.iter_mut().find(|known| known.factor_to(metric).is_some()) {
            // The choice of the unit must not depend on the inputs' order.
            Some(known) => *known = std::cmp::min_by_key(*known, metric, |m| (&m.name, &m.unit)),
            None => metrics.push(metric),
        }
    }
    let mut columns = vec![[(); 2].map(|()| ColumnBuilder::for_nodes(tree.len())); metrics.len()];
    let mut active = vec![Vec::new(); metrics.len()];
    if run.is_whole {
        for (metric, [inclusive, exclusive]) in metrics.iter().zip(&mut columns) {
            for (part, (own, factor)) in
                run.parts.iter().filter_map(|part| Some((part, part.counterpart(metric)?)))
            {
                for (from, to) in
                    [(&own.inclusive, &mut *inclusive), (&own.exclusive, &mut *exclusive)]
                {
                    from.entries()
                        .filter_map(|(node, value)| Some((part.place(node)?, value)))
                        .for_each(|(node, value)| to.add(node, value * factor));
                }
            }
        }
    } else {
        run.scan(&metrics, done, |member, metric, costs| {
            for cost in costs {
                for (side, column) in
                    [Side::Inclusive, Side::Exclusive].into_iter().zip(&mut columns[metric])
                {
                    if cost.side(side) != 0.0 {
                        column.add(cost.node, cost.side(side));
                    }
                }
                if cost.node == NodeId::ROOT
                    && cost.inclusive != 0.0
                    && active[metric].last() != Some(&member)
                {
                    active[metric].push(member);
                }
            }
        })
        .await?;
    }
    let finished =
        metrics.into_iter().zip(columns).zip(active).map(|((metric, columns), active)| {
            let [mut inclusive, mut exclusive] = columns.map(|column| column.finish(tree.len()));
            if !run.is_whole {
                // Subtracting inner loops from outer ones leaves rounding residue.
                let (noise, count) = (
                    inclusive.get(NodeId::ROOT).abs() * NOISE,
                    match run.is_mean {
                        true if counts_idle => run.members.len(),
                        true => active.len().max(1),
                        false => 1,
                    },
                );
                for column in [&mut inclusive, &mut exclusive] {
                    column.update(
                        |value| if value.abs() > noise { value / count as f64 } else { 0.0 },
                    );
                }
            }
            Metric {
                unit: metric.unit.clone(),
                shown: metric.shown,
                ..Metric::new(&metric.name, inclusive, exclusive)
            }
        });
    let mut finished: Vec<_> = finished.collect();
    notices.extend(set_apart(&mut finished));
    Ok(finished)
}

/// Adds their units to the names of metrics that are called alike, and returns a notice on each name.
fn set_apart(metrics: &mut [Metric]) -> Vec<String> {
    let mut namesakes = indexmap::IndexMap::<_, Vec<_>, rustc_hash::FxBuildHasher>::default();
    metrics
        .iter_mut()
        .for_each(|metric| namesakes.entry(metric.name.clone()).or_default().push(metric));
    let several = namesakes.into_iter().filter(|(_, metrics)| metrics.len() > 1);
    let renamed = several.map(|(name, mut metrics)| {
        for Metric { name, unit, .. } in metrics.iter_mut() {
            *name += &unit.as_ref().map(|unit| format!(" ({unit})")).unwrap_or_default();
        }
        let names = Vec::from_iter(metrics.iter().map(|metric| &*metric.name)).join(" and ");
        format!("The inputs give {name} in units that can't be converted. It is kept as {names}.")
    });
    renamed.collect()
}
