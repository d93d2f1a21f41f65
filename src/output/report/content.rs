//! What a report prints, in whichever format.

use crate::analysis::{MetricDefinition, Run};
use crate::output::escaping::{inert_cell, printable};
use crate::output::style::Style;
use crate::profile::statistics::Statistic;
use crate::profile::{Profile, Side};
use crate::query::{ColumnEvaluator, ColumnKey, Measure};
use crate::views::{RowId, Rows};

pub struct Content<'a> {
    pub profile: &'a Profile,
    pub rows: &'a Rows,
    /// Each printed row, with its depth.
    pub lines: Vec<(RowId, u32)>,
    pub metrics: Vec<ReportedMetric<'a>>,
    pub source_count: usize,
    pub runs: &'a [Run],
    pub notices: Vec<&'a String>,
    pub style: Style,
}

pub struct ReportedMetric<'a> {
    pub definition: &'a MetricDefinition,
    /// One for each of [`columns_of`] the metric, or else one for a single column of the table.
    pub evaluators: Vec<ColumnEvaluator<'a>>,
}

const STATISTICS: [(&str, Statistic); 5] = [
    ("n", Statistic::N),
    ("mean", Statistic::Mean),
    ("min", Statistic::Min),
    ("max", Statistic::Max),
    ("stddev", Statistic::Stddev),
];

impl ReportedMetric<'_> {
    /// NaN where it is undefined.
    pub fn value(&self, rows: &Rows, row: RowId, side: Side) -> f64 {
        self.evaluators[side as usize].value(rows, row).unwrap_or(f64::NAN)
    }

    pub fn statistics(&self, rows: &Rows, row: RowId) -> impl Iterator<Item = (&'static str, f64)> {
        let evaluators = STATISTICS.iter().zip(self.evaluators.iter().skip(Side::BOTH.len()));
        evaluators.map(move |((name, _), evaluator)| {
            (*name, evaluator.value(rows, row).unwrap_or(f64::NAN))
        })
    }
}

/// Inclusive, exclusive, and then the statistics of the inclusive cost, if they are wanted.
pub fn columns_of(metric: &MetricDefinition, has_statistics: bool) -> Vec<ColumnKey> {
    let statistics = STATISTICS.iter().filter(|_| has_statistics).map(|&(_, statistic)| {
        ColumnKey::new(&metric.name, Side::Inclusive, Measure::Of(statistic))
    });
    ColumnKey::both_sides(&metric.name, Measure::Sum).into_iter().chain(statistics).collect()
}

pub fn plain_title(ColumnEvaluator { metric, side, measure, .. }: &ColumnEvaluator<'_>) -> String {
    format!("{} {} {}", metric.name, side.name(), measure.title()).trim_end().to_owned()
}

/// The title for a spreadsheet.
pub fn column_title(evaluator: &ColumnEvaluator<'_>) -> String {
    inert_cell(&printable(&plain_title(evaluator)))
}

/// The two sides of every metric, and then the statistics.
pub fn in_column_order<'a>(metrics: &'a [ReportedMetric<'a>]) -> Vec<&'a ColumnEvaluator<'a>> {
    let sides = metrics.iter().flat_map(|metric| metric.evaluators.iter().take(Side::BOTH.len()));
    sides
        .chain(metrics.iter().flat_map(|own| own.evaluators.iter().skip(Side::BOTH.len())))
        .collect()
}
