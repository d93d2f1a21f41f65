//! Computes the scaling loss of the largest run against the baseline.

use super::run::Run;
use crate::analysis::setup::Scaling;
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

/// The run that the loss is of: the last, unless that is the baseline.
pub fn scaled_run(runs: &[Run], baseline: usize) -> usize {
    (0..runs.len()).rfind(|&run| run != baseline).unwrap_or(baseline)
}

/// Adds the scaling loss, if it is wanted, and returns the metric that it is of.
pub fn compare(
    metrics: &mut Vec<Metric>,
    runs: &[Run],
    baseline: usize,
    scaling: Option<Scaling>,
    leading: &str,
    node_count: usize,
    notices: &mut Vec<String>,
) -> Option<String> {
    let scaled = scaled_run(runs, baseline);
    // A notice already says that nothing of such a run is chosen.
    if [baseline, scaled].iter().any(|&run| runs[run].members.is_empty()) {
        return None;
    }
    let of_last = metrics.iter().filter(|metric| metric.run == scaled && metric.total() != 0.0);
    let common: Vec<_> = of_last
        .filter_map(|metric| {
            Some((
                metric,
                counterpart(metrics, metric, baseline).filter(|first| first.0.total() != 0.0)?,
            ))
        })
        .collect();
    let is_leading = |metric: &Metric| metric.is_meant_by(leading);
    let Some(&(last, (first, factor))) = common
        .iter()
        .find(|(last, first)| is_leading(last) || is_leading(first.0))
        .or(common.first())
    else {
        notices.push(format!(
            "{} and {} have no metric in common, in units that can be converted. They are shown \
             side by side, with no differences.",
            runs[baseline].name, runs[scaled].name
        ));
        return None;
    };
    notices.extend(caveat([&runs[baseline], &runs[scaled]], scaling?));
    // Weak: 100 (Sq/q - Sp/p) / (Tq/q). Strong is the same with p = q.
    let [p, q] = [baseline, scaled].map(|run| f64::from(runs[run].scale().0.chosen));
    let growth = if scaling? == Scaling::Weak { q / p } else { 1.0 };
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
    let name = last.name.clone();
    metrics.push(Metric { unit: Some("%".to_owned()), run: scaled, is_computed: true, ..loss });
    Some(name)
}

fn caveat([baseline, scaled]: [&Run; 2], scaling: Scaling) -> Option<String> {
    let [(p, noun), (q, _)] = [baseline, scaled].map(Run::scale);
    if p.all >= q.all {
        return Some(format!(
            "Scaling needs a baseline with fewer {noun}, but {} has {} and {} has {}. The page \
             lets you correct the counts under Inputs.",
            baseline.name, p.all, scaled.name, q.all
        ));
    }
    (scaling == Scaling::Strong && (p.chosen < p.all || q.chosen < q.all)).then(|| {
        format!(
            "Strong scaling compares the sums over the chosen {noun}, which do another share of \
             the work in each run."
        )
    })
}
