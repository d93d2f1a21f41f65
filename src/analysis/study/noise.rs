//! Whether a cost differs between two runs or configurations by more than noise.

use super::inference::{ALPHA, Difference, Sample};
use super::repeats::Series;
use crate::analysis::Run;
use crate::profile::{Metric, seconds_in};

/// For these timers, HPCToolkit stores the time and not the number of samples. It takes about 200
/// samples a second.
const TIMERS: [&str; 3] = ["CPUTIME", "REALTIME", "WALLCLOCK"];
const USUAL_PERIOD_SECONDS: f64 = 0.005;

/// The cost that one sample stands for, where that is known or can be estimated.
pub fn sample_size(run: &Run, metric: &Metric) -> Option<f64> {
    let is_timer = |name: &str| TIMERS.iter().any(|timer| name.starts_with(timer));
    let mut sizes = run.parts.iter().map(|part| {
        let (own, factor) = part.counterpart(metric)?;
        let counter = part.profile.metrics.iter().find(|other| other.name == "samples");
        let are_whole =
            |counter: &&Metric| counter.exclusive.entries().all(|entry| entry.1.fract() == 0.0);
        let size = match part
            .profile
            .sample_count
            .or(counter.filter(are_whole).map(|counter| counter.total()))
        {
            Some(count) => own.total() / count,
            None if is_timer(&own.name) => {
                let costs = own.exclusive.entries().map(|entry| entry.1);
                costs.fold(USUAL_PERIOD_SECONDS / seconds_in(own.unit.as_deref()?)?, f64::min)
            }
            None => return None,
        };
        Some(size * factor)
    });
    sizes
        .try_fold(f64::INFINITY, |least, size| Some(least.min(size?)))
        .filter(|size| size.is_finite() && *size > 0.0)
}

/// The two sides of a comparison, in one unit.
#[derive(Clone)]
pub struct Noise<'a> {
    pub sides: [Series<'a>; 2],
    /// On each side, the cost of one sample of one run, or zero.
    pub steps: [f64; 2],
    /// The chance of any false claim about these two sides.
    pub chance: f64,
}

impl<'a> Noise<'a> {
    /// The two sides are one of `comparisons` that are judged together.
    pub fn new(sides: [Series<'a>; 2], steps: [f64; 2], comparisons: usize) -> Self {
        Self { sides, steps, chance: ALPHA / comparisons.max(1) as f64 }
    }

    pub fn has_repeats(&self) -> bool {
        self.sides.iter().any(|side| side.0.len() > 1)
    }

    pub fn samples(&self, cost: &dyn Fn(&Metric) -> f64) -> [Sample; 2] {
        [0, 1].map(|side| {
            Sample::of(&self.sides[side].values(cost)).with_resolution(self.steps[side])
        })
    }

    /// With one run a side, only the noise of sampling is known: a row's count of samples is binomial.
    pub fn difference(&self, cost: &dyn Fn(&Metric) -> f64) -> Difference {
        let [before, after] = self.samples(cost);
        Difference::between(before, after).unwrap_or_else(|| {
            let totals = self.samples(&Metric::total);
            let variances = [before, after].into_iter().zip(totals).zip(self.steps);
            let variances = variances.map(|((own, total), step)| {
                (own.mean * step * (1.0 - own.mean / total.mean)).max(step * step / 4.0)
            });
            let error = variances.sum::<f64>().sqrt();
            Difference { value: after.mean - before.mean, error, freedom: f64::INFINITY }
        })
    }

    /// A weighted Bonferroni correction: each row may use its share of the total cost of `chance`. So
    /// the answer is the same in any list of rows.
    pub fn chance_for(&self, cost: &dyn Fn(&Metric) -> f64) -> f64 {
        let size = |cost| self.samples(cost).iter().map(|own| own.mean.abs()).sum::<f64>();
        self.chance * (size(cost) / size(&Metric::total)).min(1.0)
    }

    pub fn is_exceeded(&self, cost: &dyn Fn(&Metric) -> f64) -> bool {
        self.difference(cost).probability() <= self.chance_for(cost)
    }
}
