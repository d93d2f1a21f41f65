//! Tells a difference between repeated measurements from their noise.

use statrs::function::beta::{checked_beta_reg, inv_beta_reg};
use statrs::function::erf::erfc;

/// The chance of any false claim in a list of claims.
pub const ALPHA: f64 = 0.05;
/// Beyond so many degrees of freedom, Student's distribution is the normal one for our purposes.
const MOST_FREEDOM: f64 = 1e4;

/// The chance of a t as far from zero as this one, on either side.
pub fn t_probability(t: f64, freedom: f64) -> f64 {
    if freedom > MOST_FREEDOM {
        return erfc(t.abs() / std::f64::consts::SQRT_2);
    }
    checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t * t)).unwrap_or(f64::NAN)
}

/// The t that has this two-sided `chance`.
pub fn t_quantile(chance: f64, freedom: f64) -> f64 {
    if !(freedom > 0.0 && chance > 0.0) {
        return f64::NAN;
    }
    let freedom = freedom.min(MOST_FREEDOM);
    (freedom * (inv_beta_reg(freedom / 2.0, 0.5, chance).recip() - 1.0)).sqrt()
}

/// What some repeats say of a value.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub count: f64,
    pub mean: f64,
    /// With n - 1 in the denominator, so it is NaN for one repeat.
    pub variance: f64,
}

impl Sample {
    pub fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let are_equal = values.iter().all(|&value| value == values[0]);
        let mean = values.iter().sum::<f64>() / count;
        let mean = values.first().copied().filter(|_| are_equal).unwrap_or(mean);
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { count, mean, variance: squares / (count - 1.0) }
    }

    /// Half of the width of the mean's 95% interval.
    pub fn margin(&self) -> f64 {
        t_quantile(ALPHA, self.count - 1.0) * (self.variance / self.count).sqrt()
    }

    /// A sampled cost is never known better than to one sample, even if all repeats agree.
    pub fn with_resolution(self, step: f64) -> Self {
        if self.variance < step * step { Self { variance: step * step, ..self } } else { self }
    }
}

/// One mean less another, with its standard error.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub value: f64,
    pub error: f64,
    pub freedom: f64,
}

impl Difference {
    /// Welch's test. A side with one repeat is taken to be as noisy as the other, as in Student's.
    /// `None` if both have only one.
    pub fn between(before: Sample, after: Sample) -> Option<Self> {
        let value = after.mean - before.mean;
        let [few, many] =
            if before.count < after.count { [before, after] } else { [after, before] };
        if many.count < 2.0 {
            return None;
        } else if few.count < 2.0 {
            let error = (many.variance * (1.0 + many.count.recip())).sqrt();
            return Some(Self { value, error, freedom: many.count - 1.0 });
        }
        let [a, b] = [few, many].map(|own| own.variance / own.count);
        let freedom = (a + b).powi(2) / (a * a / (few.count - 1.0) + b * b / (many.count - 1.0));
        Some(Self { value, error: (a + b).sqrt(), freedom: freedom.max(few.count - 1.0) })
    }

    pub fn probability(&self) -> f64 {
        if self.value == 0.0 { 1.0 } else { t_probability(self.value / self.error, self.freedom) }
    }

    /// The interval that misses the true difference with this `chance`.
    pub fn interval(&self, chance: f64) -> [f64; 2] {
        let margin = t_quantile(chance, self.freedom) * self.error;
        [self.value - margin, self.value + margin]
    }
}

/// How many repeats a side needs, so that a difference of `size` is found four times in five.
/// `variances` is the sum of both sides'.
pub fn repeats_to_find(size: f64, variances: f64, chance: f64) -> f64 {
    const MISSED: f64 = 0.2;
    let needed = |freedom: f64| {
        let reach = t_quantile(chance, freedom) + t_quantile(2.0 * MISSED, freedom);
        variances * (reach / size).powi(2)
    };
    let least = needed(MOST_FREEDOM).ceil().max(2.0);
    let mut counts = (0..20).map(|more| least + f64::from(more));
    counts.find(|&count| needed(2.0 * count - 2.0) <= count).unwrap_or(least)
}

/// The position of the value that Grubbs's test rejects with this `chance`, if there is one.
pub fn outlier(values: &[f64], chance: f64) -> Option<usize> {
    // Of three values, two often lie close together by chance, or by rounding.
    const FEWEST: usize = 4;
    let Sample { count, mean, variance } = Sample::of(values);
    let distance = |position: &usize| (values[*position] - mean).abs();
    let farthest = (0..values.len()).max_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    let t = t_quantile(chance / count, count - 2.0);
    let critical = (count - 1.0) / count.sqrt() * (t * t / (count - 2.0 + t * t)).sqrt();
    (values.len() >= FEWEST && distance(&farthest) > critical * variance.sqrt()).then_some(farthest)
}

#[cfg(test)]
mod tests {
    //! The expected values are SciPy 1.17's.

    use super::*;

    const BEFORE: [f64; 5] = [0.91, 0.95, 0.88, 0.93, 0.92];
    const AFTER: [f64; 3] = [0.99, 0.97, 1.04];

    #[track_caller]
    fn assert_near(got: f64, expected: f64) {
        assert!((got / expected - 1.0).abs() < 1e-7, "{got} is not {expected}");
    }

    #[test]
    fn students_distribution_is_that_of_scipy_stats_t() {
        let cases = [
            (0.9, 38.0, 3.7378862536e-01),
            (2.5, 1.0, 2.4223788318e-01),
            (4.4, 7.3, 2.8530114475e-03),
            (12.0, 4.0, 2.7642854850e-04),
            (5.5, 500.0, 6.0696644628e-08),
        ];
        for (t, freedom, chance) in cases {
            assert_near(t_probability(t, freedom), chance);
            assert_near(t_quantile(chance, freedom), t);
        }
    }

    #[test]
    fn differences_are_those_of_ttest_ind() {
        let welch = Difference::between(Sample::of(&BEFORE), Sample::of(&AFTER)).unwrap();
        assert_near(welch.probability(), 3.5986027198e-02);
        assert_near(welch.interval(ALPHA)[0], 9.6382751456e-03);
        assert_near(welch.interval(ALPHA)[1], 1.5436172485e-01);
        let single = Difference::between(Sample::of(&BEFORE), Sample::of(&AFTER[..1])).unwrap();
        assert_near(single.probability(), 6.4032294794e-02);
        assert_near(Sample::of(&BEFORE).margin(), 3.2139675707e-02);
    }

    #[test]
    fn equal_repeats_have_no_noise() {
        let [before, after] = [[0.1; 3], [0.2; 3]].map(|values| Sample::of(&values));
        assert_eq!((before.margin(), before.mean), (0.0, 0.1));
        assert_eq!(Difference::between(before, after).unwrap().probability(), 0.0);
        assert_eq!(Difference::between(before, before).unwrap().probability(), 1.0);
    }

    #[test]
    fn the_repeats_needed_have_the_power_that_scipy_stats_nct_gives() {
        assert_eq!(
            [0.5, 1.0, 2.0].map(|size| repeats_to_find(size, 2.0, ALPHA)),
            [64.0, 17.0, 6.0]
        );
    }

    #[test]
    fn an_outlier_lies_beyond_grubbss_critical_value() {
        // That is 1.715 for five values. These two lie 1.708 and 1.738 deviations from their means.
        assert_eq!(
            [15.1, 16.5].map(|last| outlier(&[9.0, 10.0, 10.0, 11.0, last], ALPHA)),
            [None, Some(4)]
        );
    }
}
