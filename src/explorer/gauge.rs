//! Reads one column at any row, whatever the column measures.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::cell::Cell;
use super::cost;
use super::measuring::{Measured, Measuring};
use super::state::ColumnKey;
use crate::analysis::{Combination, LOSS, Statistic};
use crate::profile::{Metric, Side};
use crate::views::{RowId, Rows, Shape};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Tsify,
)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    #[default]
    Sum,
    /// Over the sources.
    Of(Statistic),
    /// This run less the baseline.
    Difference,
    /// The difference, in percent of the baseline's total.
    Percent,
    Ratio,
}

impl Measure {
    pub fn is_sum(&self) -> bool {
        *self == Self::Sum
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Sum => "",
            Self::Difference => "difference",
            Self::Percent => "change",
            Self::Ratio => "ratio",
            Self::Of(Statistic::Mean) => "mean",
            Self::Of(Statistic::Min) => "min",
            Self::Of(Statistic::MinNonzero) => "min ≠ 0",
            Self::Of(Statistic::Max) => "max",
            Self::Of(Statistic::Stddev) => "stddev",
            Self::Of(Statistic::Cv) => "cv",
            Self::Of(Statistic::Rstddev) => "rstddev",
            Self::Of(Statistic::N) => "n",
            Self::Of(Statistic::Imbalance) => "max / mean",
            Self::Of(Statistic::Excess) => "max − mean",
        }
    }
}

pub struct Gauge<'a> {
    pub metric: &'a Metric,
    side: Side,
    measure: Measure,
    /// With the factor to `metric`'s unit.
    baseline: Option<(&'a Metric, f64)>,
    measured: Option<&'a Measured>,
}

impl<'a> Gauge<'a> {
    pub fn new(
        combination: &'a Combination,
        measuring: &'a Measuring,
        shape: Shape,
        key: &ColumnKey,
    ) -> Option<Self> {
        let metric = combination.profile.metric(&key.metric)?;
        let is_compared =
            matches!(key.measure, Measure::Difference | Measure::Percent | Measure::Ratio);
        Some(Self {
            metric,
            side: key.side,
            measure: key.measure,
            baseline: combination.counterpart(metric, combination.baseline).filter(|_| is_compared),
            measured: measuring.table(shape, &key.metric, key.side),
        })
    }

    /// NaN where it is undefined, and `None` while the sources are being read.
    pub fn value(&self, rows: &Rows, row: RowId) -> Option<f64> {
        let own = || cost(self.metric, rows, row, self.side);
        let baseline = |of: &dyn Fn(&Metric) -> f64| {
            self.baseline.map_or(f64::NAN, |(metric, factor)| of(metric) * factor)
        };
        let base = || baseline(&|metric| cost(metric, rows, row, self.side));
        // Converting a unit leaves an error in the last digit.
        let difference = || {
            Some(own() - base())
                .filter(|d| d.is_nan() || d.abs() > own().abs() * 1e-14)
                .unwrap_or(0.0)
        };
        Some(match self.measure {
            Measure::Sum => own(),
            Measure::Difference => difference(),
            Measure::Percent => 100.0 * difference() / baseline(&Metric::total),
            Measure::Ratio => own() / base(),
            Measure::Of(statistic) => self.measured?.statistics(row)?.get(statistic),
        })
    }

    pub fn unit(&self) -> Option<&str> {
        match self.measure {
            Measure::Percent | Measure::Of(Statistic::Rstddev) => Some("%"),
            Measure::Ratio | Measure::Of(Statistic::Imbalance) => Some("×"),
            Measure::Of(Statistic::Cv | Statistic::N) => None,
            _ => self.metric.unit.as_deref(),
        }
    }

    /// Whether values lie on either side of "no change".
    pub fn is_signed(&self) -> bool {
        self.metric.name == LOSS || !matches!(self.measure, Measure::Sum | Measure::Of(_))
    }

    /// A statistic sorts and colours only once every row has it: half of that would mislead.
    pub fn is_complete(&self) -> bool {
        !matches!(self.measure, Measure::Of(_))
            || self.measured.is_some_and(Measured::has_had_a_pass)
    }

    /// Whether 1, not 0, means that there is nothing to see.
    pub fn is_ratio(&self) -> bool {
        matches!(self.measure, Measure::Ratio | Measure::Of(Statistic::Imbalance))
    }

    pub fn cell(&self, rows: &Rows, row: RowId) -> Cell {
        let Some(value) = self.value(rows, row) else { return Cell::pending() };
        let cell = Cell::plain(value, self.unit());
        match self.measure {
            Measure::Sum if self.metric.name == LOSS => cell.signed(value, value / 100.0),
            Measure::Sum => Cell::new(self.metric, value),
            Measure::Percent => cell.signed(value, value / 100.0),
            Measure::Difference => {
                let share = value
                    / self.baseline.map_or(f64::NAN, |(metric, factor)| metric.total() * factor);
                cell.with_share(share).signed(value, share)
            }
            _ => cell,
        }
    }
}
