//! Names and amounts as they stand in the sentences of a finding.

use crate::profile::Metric;
use crate::views::{percent, readable};

/// A longer name goes without what it has in brackets.
const LONGEST_NAME: usize = 28;

/// Without arguments, template arguments and module.
pub fn shortened(name: &str) -> String {
    if name.len() <= LONGEST_NAME {
        return name.to_owned();
    }
    // What GCC makes of a parallel region is called as the function around it, but for this.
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

/// `29.0% of CPUTIME (sec)`.
pub fn share_of(metric: &Metric, value: f64) -> String {
    format!("{} of {}", percent(value / metric.total()), metric.bare_name())
}
