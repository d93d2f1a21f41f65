//! Statistics, from running accumulators that can be combined.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    Mean,
    Min,
    MinNonzero,
    Max,
    Stddev,
    Cv,
    Rstddev,
    N,
    /// max / mean
    Imbalance,
    /// max - mean
    Excess,
    Sum,
}

/// Keeps the mean and the squared deviations from it. Sums of squares would cancel.
#[derive(Clone, Copy, Debug)]
pub struct Accumulator {
    pub count: f64,
    /// The sum is kept too, since the mean times the count would be off in the last digit.
    pub sum: f64,
    pub mean: f64,
    pub deviations: f64,
    pub min: f64,
    pub min_nonzero: f64,
    pub max: f64,
}

impl Accumulator {
    /// The accumulator of no values. `f64::min` and `f64::max` pass over its NaNs.
    pub const EMPTY: Self = Self {
        count: 0.0,
        sum: 0.0,
        mean: 0.0,
        deviations: 0.0,
        min: f64::NAN,
        min_nonzero: f64::NAN,
        max: f64::NAN,
    };

    /// The accumulator of `count` equal values.
    pub fn repeating(value: f64, count: f64) -> Self {
        let min_nonzero = if value == 0.0 { f64::NAN } else { value };
        Self {
            count,
            sum: value * count,
            mean: value,
            deviations: 0.0,
            min: value,
            min_nonzero,
            max: value,
        }
    }

    /// Chan, Golub and LeVeque's update. With one value in `other`, it is Welford's.
    #[inline]
    pub fn combine(&mut self, other: Self) {
        if other.count <= 0.0 {
            return;
        }
        let (step, share) = (other.mean - self.mean, other.count / (self.count + other.count));
        self.deviations += other.deviations + step * step * self.count * share;
        self.mean += step * share;
        self.count += other.count;
        self.sum += other.sum;
        self.min = self.min.min(other.min);
        self.min_nonzero = self.min_nonzero.min(other.min_nonzero);
        self.max = self.max.max(other.max);
    }

    /// A statistic's value, or NaN where it is undefined.
    pub fn get(&self, statistic: Statistic) -> f64 {
        let stddev = (self.deviations / self.count).sqrt();
        match statistic {
            Statistic::N => self.count,
            _ if self.count == 0.0 => f64::NAN,
            Statistic::Sum => self.sum,
            Statistic::Mean => self.mean,
            Statistic::Min => self.min,
            Statistic::MinNonzero => self.min_nonzero,
            Statistic::Max => self.max,
            Statistic::Stddev => stddev,
            Statistic::Cv => stddev / self.mean,
            Statistic::Rstddev => 100.0 * stddev / self.mean,
            Statistic::Imbalance => self.max / self.mean,
            // A stored maximum has six digits, and can lie just below the mean.
            Statistic::Excess if self.max < self.mean => 0.0,
            Statistic::Excess => self.max - self.mean,
        }
    }
}

/// A key that sorts costs, which are never NaN, from the highest down.
pub fn descending(value: f64) -> std::cmp::Reverse<i64> {
    let bits = value.to_bits() as i64;
    std::cmp::Reverse(if bits < 0 { bits ^ i64::MAX } else { bits })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(values: &[f64]) -> Accumulator {
        let mut all = Accumulator::EMPTY;
        values.iter().for_each(|&value| all.combine(Accumulator::repeating(value, 1.0)));
        all
    }

    #[test]
    fn halves_combine_to_the_whole_however_large_the_values() {
        let values = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].map(|value| value + 1e12);
        let mut all = of(&values[..3]);
        all.combine(of(&values[3..]));
        assert!((all.get(Statistic::Stddev) - 2.0).abs() < 1e-3);
        assert!((all.get(Statistic::Excess) - 4.0).abs() < 1e-3);
    }

    #[test]
    fn descending_puts_the_highest_first_whatever_the_sign() {
        let mut values = [-4.5, 0.0, 2.0, -0.5, 1e300];
        values.sort_by_key(|&value| descending(value));
        assert_eq!(values, [1e300, 2.0, 0.0, -0.5, -4.5]);
    }

    #[test]
    fn zeros_count_except_in_min_nonzero() {
        use Statistic::*;
        let all = of(&[0.0, 6.0, 0.0, 2.0]);
        assert_eq!(
            [N, Mean, Min, MinNonzero, Imbalance].map(|s| all.get(s)),
            [4.0, 2.0, 0.0, 2.0, 3.0]
        );
        assert!(of(&[0.0]).get(Cv).is_nan() && of(&[]).get(Mean).is_nan());
    }
}
