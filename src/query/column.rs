//! What a column shows: a metric, a side, and what is made of the values.

use serde::{Deserialize, Serialize};

use crate::profile::Side;
use crate::profile::statistics::Statistic;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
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
    /// The ends of the 95% interval of a mean over repeats, or of a prediction.
    Low,
    High,
}

impl Measure {
    pub fn is_sum(&self) -> bool {
        *self == Self::Sum
    }

    pub fn is_against_baseline(self) -> bool {
        matches!(self, Self::Difference | Self::Percent | Self::Ratio)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Sum => "",
            Self::Of(Statistic::Sum) => "sum of threads",
            Self::Difference => "difference",
            Self::Percent => "change",
            Self::Ratio => "ratio",
            Self::Low => "low",
            Self::High => "high",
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ColumnKey {
    pub metric: String,
    pub side: Side,
    #[serde(default, skip_serializing_if = "Measure::is_sum")]
    pub measure: Measure,
}

impl ColumnKey {
    pub fn new(metric: &str, side: Side, measure: Measure) -> Self {
        Self { metric: metric.to_owned(), side, measure }
    }

    pub fn sum(metric: &str, side: Side) -> Self {
        Self::new(metric, side, Measure::Sum)
    }

    pub fn both_sides(metric: &str, measure: Measure) -> [Self; 2] {
        Side::BOTH.map(|side| Self::new(metric, side, measure))
    }
}
