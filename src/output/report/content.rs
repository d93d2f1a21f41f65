//! What a report prints, in whichever format.

use crate::analysis::{MetricDefinition, PREDICTED, Run};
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
    pub modelled_label: Option<&'a str>,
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
        let evaluators = self.evaluators.iter().filter(|own| matches!(own.measure, Measure::Of(_)));
        STATISTICS.iter().zip(evaluators).map(move |((name, _), evaluator)| {
            (*name, evaluator.value(rows, row).unwrap_or(f64::NAN))
        })
    }
}

impl Content<'_> {
    /// The formula of a row's prediction, and why it should not be trusted.
    pub fn model(
        &self,
        evaluator: &ColumnEvaluator<'_>,
        row: RowId,
    ) -> Option<(String, Option<String>)> {
        let model = evaluator.model(self.rows, row)?;
        Some((model.formula(self.modelled_label?), model.caveat()))
    }

    /// The title and the texts of a column for each side of the prediction, if that is printed.
    pub fn model_columns(&self) -> Vec<(String, Vec<String>)> {
        let all = self.metrics.iter().flat_map(|metric| &metric.evaluators);
        let sums = all.filter(|own| own.measure.is_sum() && own.metric.name == PREDICTED);
        let column = |evaluator: &ColumnEvaluator<'_>| {
            let models = self.lines.iter().map(|line| self.model(evaluator, line.0));
            let texts = models.map(|own| {
                own.map(|(formula, caveat)| match caveat {
                    Some(caveat) => format!("{formula} ({caveat})"),
                    None => formula,
                })
            });
            Some((plain_title(evaluator) + " model", texts.collect::<Option<_>>()?))
        };
        sums.filter_map(column).collect()
    }
}

/// The ends of the interval on each side.
pub fn interval_columns(metric: &MetricDefinition) -> impl Iterator<Item = ColumnKey> {
    let ends =
        |side| [Measure::Low, Measure::High].map(|end| ColumnKey::new(&metric.name, side, end));
    Side::BOTH.into_iter().flat_map(ends)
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
