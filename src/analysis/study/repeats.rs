//! The single runs behind the configurations, and a metric's values in each of them.

use std::sync::Arc;

use crate::profile::{Metric, Profile};

/// A run's form of a metric, and the factor to that metric's unit.
pub type Form<'a> = Option<(&'a Metric, f64)>;

#[derive(Clone)]
pub struct Repeats {
    /// It has the metrics of every run, also of those that are left out, on the tree that is shown.
    pub profile: Arc<Profile>,
}

/// One metric in several runs.
#[derive(Clone)]
pub struct Series<'a>(pub Vec<(&'a Metric, f64)>);

/// The position of `like` among the metrics of `run`, and the factor to its unit.
pub fn position_in(profile: &Profile, run: usize, like: &Metric) -> Option<(usize, f64)> {
    let (first, own) = profile.metrics_of_run(run);
    (first..).zip(own).find_map(|(position, own)| Some((position, own.factor_to(like)?)))
}

impl Repeats {
    pub fn form(&self, run: usize, like: &Metric) -> Form<'_> {
        let (position, factor) = position_in(&self.profile, run, like)?;
        Some((&self.profile.metrics[position], factor))
    }
}

impl Series<'_> {
    /// `cost` must be linear in the metric.
    pub fn values(&self, cost: &dyn Fn(&Metric) -> f64) -> Vec<f64> {
        self.0.iter().map(|&(metric, factor)| cost(metric) * factor).collect()
    }
}
