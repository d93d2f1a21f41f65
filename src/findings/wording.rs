//! Names and amounts as they stand in the sentences of a finding.

use crate::profile::Metric;
use crate::views::{percent, readable};

/// A longer name is shown without its parts in brackets.
const LONGEST_NAME: usize = 28;

/// A long name without its arguments, template arguments and module.
pub fn shortened(name: &str) -> String {
    if name.len() <= LONGEST_NAME {
        return name.to_owned();
    }
    // GCC names a parallel region after the function around it. Only the clone suffix tells them
    // apart, so it is kept.
    let (name, mut depth) = (name.replace(" [clone .", "."), 0);
    let outside = name.char_indices().filter(|&(at, letter)| {
        depth += i32::from(at > 0 && "(<[".contains(letter) && !name[..at].ends_with('.'));
        let is_outside = depth == 0 && letter != ']';
        depth -= i32::from(depth > 0 && ")>]".contains(letter));
        is_outside
    });
    String::from_iter(outside.map(|pair| pair.1).take(3 * LONGEST_NAME)).trim().to_owned()
}

pub fn amount(metric: &Metric, value: f64) -> String {
    readable(value, metric.unit.as_deref())
}

/// A text such as `29.0% of CPUTIME (sec)`.
pub fn share_of(metric: &Metric, value: f64) -> String {
    format!("{} of {}", percent(value / metric.total()), metric.bare_name())
}
