//! Adds up the chosen sources of a run.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::Run;
use crate::error::Result;
use crate::profile::corrections::{Correction, Corrections, contexts_of};
use crate::profile::{ColumnBuilder, Metric, NOISE, NodeId, Profile, Side, Tree};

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
    let (metrics, others): (Vec<_>, Vec<_>) = metrics.into_iter().partition(|own| own.is_summed());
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
                counts_calls: metric.counts_calls,
                is_signed: run
                    .parts
                    .iter()
                    .any(|part| part.counterpart(metric).is_some_and(|own| own.0.is_signed)),
                ..Metric::new(&metric.name, inclusive, exclusive)
            }
        });
    let mut finished: Vec<_> = finished.collect();
    add_corrections(run, tree, &mut finished);
    finished.extend(others.into_iter().map(|metric| joined_values(run, metric)));
    notices.extend(set_apart(&mut finished));
    Ok(finished)
}

/// The columns of a configuration. `single` has those of its repeats. A metric that some of them
/// lack is undefined, and left out.
pub fn mean_of_repeats(run: &Run, single: &Profile, notices: &mut Vec<String>) -> Vec<Metric> {
    let (tree, count) = (&*single.tree, run.repeats.len());
    let mut forms = Vec::<Vec<(&Metric, f64)>>::new();
    for metric in run.repeats.iter().flat_map(|repeat| single.metrics_of_run(repeat.0).1) {
        let like = |own: &Vec<(&Metric, f64)>| metric.factor_to(own[0].0);
        match forms.iter_mut().find_map(|own| Some((like(own)?, own))) {
            Some((factor, known)) => known.push((metric, factor)),
            None => forms.push(vec![(metric, 1.0)]),
        }
    }
    let (whole, partial): (Vec<_>, Vec<_>) = forms.into_iter().partition(|own| own.len() == count);
    notices.extend(partial.iter().map(|own| {
        format!(
            "Only some repeats of {} have {}, so it has no mean.",
            run.name,
            own[0].0.bare_name()
        )
    }));
    let mean = |forms: Vec<(&Metric, f64)>| {
        let first = forms[0].0;
        let [inclusive, exclusive] = Side::BOTH.map(|side| {
            let mut column = ColumnBuilder::for_nodes(tree.len());
            for &(own, factor) in forms.iter().filter(|_| first.is_summed()) {
                own.column(side)
                    .entries()
                    .for_each(|(node, value)| column.add(node, value * factor));
            }
            let mut column = column.finish(tree.len());
            column.update(|sum| sum / count as f64);
            column
        });
        let (name, is_signed) =
            (first.bare_name().to_owned(), forms.iter().any(|own| own.0.is_signed));
        let own =
            Metric { name, prefix_len: 0, is_signed, ..first.with_columns(inclusive, exclusive) };
        if first.is_summed() { own } else { joined_values(run, &own) }
    };
    let mut metrics = Vec::from_iter(whole.into_iter().map(mean));
    add_corrections(run, tree, &mut metrics);
    metrics
}

/// Carries over the corrections of the inputs that count. A call graph is one source, so it counts
/// whole or not at all.
fn add_corrections(run: &Run, tree: &Tree, metrics: &mut [Metric]) {
    let sources = run.members.iter().flat_map(|member| &member.sources);
    let parts = BTreeSet::from_iter(sources.map(|source| source.0));
    let (mut contexts, count) = (None, if run.is_mean { run.members.len() } else { 1 });
    for metric in metrics {
        let mut list = Vec::new();
        for part in parts.iter().map(|&part| &run.parts[part]) {
            let Some((own, factor)) = part.counterpart(metric) else { continue };
            list.extend(own.corrections.iter().flat_map(|all| &all.list).filter_map(|own| {
                let amount = own.amount * factor / count as f64;
                Some(Correction { node: part.place(own.node)?, amount, ..*own })
            }));
        }
        if !list.is_empty() {
            let contexts = contexts.get_or_insert_with(|| contexts_of(tree));
            metric.corrections = Some(Arc::new(Corrections::new(list, tree, contexts)));
        }
    }
}

/// A metric that is not summed. It has no values for single sources, so none for a choice of them.
fn joined_values(run: &Run, metric: &Metric) -> Metric {
    let parts = run.parts.iter().filter(|_| run.is_whole);
    let values = parts.filter_map(|part| Some((part, part.counterpart(metric)?))).flat_map(
        |(part, (own, factor))| {
            own.inclusive.stated().filter_map(move |(node, value)| {
                Some((part.place(node)?, value * factor / part.weight))
            })
        },
    );
    let joined = Metric::of_values(&metric.name, metric.aggregation, values);
    Metric { unit: metric.unit.clone(), shown: metric.shown, ..joined }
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
