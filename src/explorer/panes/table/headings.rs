//! The words above a column.

use serde::Serialize;

use crate::profile::is_gpu_metric;
use crate::query::{ColumnEvaluator, ColumnKey, Measure, Query, run_labels};
use crate::views::{RowId, Shape};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Heading {
    /// Empty where there is one run.
    run: String,
    metric: String,
    /// Empty for the sum.
    measure: &'static str,
    has_percent: bool,
    has_interval: bool,
    /// The names of the members, if the metric is a group that is drawn as a stack.
    parts: Vec<String>,
}

impl Heading {
    /// The title of a narrow column. GPU metrics of one family differ only after its name.
    pub fn brief(&self) -> &str {
        match self.metric.split_once(':') {
            _ if !self.run.is_empty() => &self.run,
            Some((_, own)) if is_gpu_metric(&self.metric) => own,
            _ => &self.metric,
        }
    }
}

pub fn headings<'a>(query: &Query, keys: impl Iterator<Item = &'a ColumnKey>) -> Vec<Heading> {
    let (labels, rows) = (run_labels(query.merged()), query.rows(Shape::TopDown));
    let headings = keys.filter_map(|key| {
        let evaluator = ColumnEvaluator::new(query, &rows, key)?;
        let metric = evaluator.metric;
        let has_run = metric.name != metric.bare_name();
        let is_predicted = evaluator.model(&rows.get(), RowId::ROOT).is_some();
        Some(Heading {
            run: if has_run { labels[metric.run].clone() } else { String::new() },
            metric: metric.title() + if is_predicted { " per rank" } else { "" },
            measure: key.measure.title(),
            has_percent: metric.has_share()
                && matches!(key.measure, Measure::Sum | Measure::Difference),
            has_interval: key.measure.is_sum()
                && evaluator.interval(&rows.get(), RowId::ROOT).is_some_and(|own| own[0] <= own[1]),
            parts: evaluator.parts().map(|part| part.bare_name().to_owned()).collect(),
        })
    });
    headings.collect()
}
