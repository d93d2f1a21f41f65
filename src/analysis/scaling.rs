//! Computes the scaling loss of the last run against the first.

use super::{Run, Scaling};
use crate::profile::{Column, Metric};

pub const LOSS: &str = "scaling loss";

fn counterpart<'a>(
    metrics: &'a [Metric],
    metric: &Metric,
    run: usize,
) -> Option<(&'a Metric, f64)> {
    let of_run = metrics.iter().filter(|other| other.run == run && other.name != LOSS);
    of_run.into_iter().find_map(|other| Some((other, other.factor_to(metric)?)))
}

/// Adds the scaling loss, if it is wanted, and returns the metric that it is of.
pub fn compare(
    metrics: &mut Vec<Metric>,
    runs: &[Run],
    scaling: Option<Scaling>,
    leading: &str,
    node_count: usize,
    notices: &mut Vec<String>,
) -> Option<String> {
    let of_last =
        metrics.iter().filter(|metric| metric.run == runs.len() - 1 && metric.total() != 0.0);
    let common: Vec<_> = of_last
        .filter_map(|metric| {
            Some((metric, counterpart(metrics, metric, 0).filter(|first| first.0.total() != 0.0)?))
        })
        .collect();
    let is_leading = |metric: &Metric| {
        leading == metric.bare_name() || leading.ends_with(&format!(": {}", metric.bare_name()))
    };
    let Some(&(last, (first, factor))) = common
        .iter()
        .find(|(last, first)| is_leading(last) || is_leading(first.0))
        .or(common.first())
    else {
        notices.push("The first and the last run have no metric in common. They are shown side by side, with no differences.".to_owned());
        return None;
    };
    if scaling == Some(Scaling::Weak) && runs[0].ranks >= runs[runs.len() - 1].ranks {
        let [first, last] = [&runs[0], &runs[runs.len() - 1]].map(|run| run.ranks);
        notices.push(format!(
            "The first run has {first} ranks and the last {last}. For weak scaling, put the runs in \
             order of size. The page lets you correct the counts under Inputs."
        ));
    }
    // Weak: 100 (Sq/q - Sp/p) / (Tq/q). Strong is the same with p = q.
    let growth = match scaling? {
        Scaling::Weak => f64::from(runs[runs.len() - 1].ranks) / f64::from(runs[0].ranks),
        Scaling::Strong => 1.0,
    };
    let loss = |last_column: &Column, first_column: &Column| {
        let mut loss = last_column.to_dense(node_count);
        first_column
            .entries()
            .for_each(|(node, value)| loss[node.index()] -= value * factor * growth);
        Column::from_dense(loss.into_iter().map(|excess| 100.0 * excess / last.total()).collect())
    };
    let loss = Metric::new(
        LOSS,
        loss(&last.inclusive, &first.inclusive),
        loss(&last.exclusive, &first.exclusive),
    );
    let scaled = last.name.clone();
    metrics.push(Metric { unit: Some("%".to_owned()), run: runs.len() - 1, ..loss });
    Some(scaled)
}
