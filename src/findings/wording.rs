//! Amounts as they stand in the sentences of a finding.

use crate::profile::Metric;
use crate::views::{percent, readable};

pub fn amount(metric: &Metric, value: f64) -> String {
    readable(value, metric.unit.as_deref())
}

/// A text such as `29.0% of CPUTIME (sec)`.
pub fn share_of(metric: &Metric, value: f64) -> String {
    let share = if value == 0.0 { "none".to_owned() } else { percent(value / metric.total()) };
    format!("{share} of {}", metric.bare_name())
}

/// `whole` is what the share is of.
pub fn gain_text(amount: &str, share: f64, whole: &str) -> String {
    format!("At most {amount} to gain, {} of {whole}.", percent(share))
}
