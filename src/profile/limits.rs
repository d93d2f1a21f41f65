//! What a profile may have. The number of contexts and their depth are limited by memory alone.

use super::Profile;
use crate::error::Defect;

const MOST_METRICS: usize = 10_000;
pub const MOST_SOURCES: usize = 4_000_000;
/// Names are limited because they cross to the page with every row and box.
const LONGEST_NAME: usize = 1 << 20;

fn check(count: usize, limit: usize, what: &'static str) -> Result<(), Defect> {
    if count <= limit { Ok(()) } else { Err(Defect::TooMany { count, limit, what }) }
}

/// A reader calls this before it does any work for each metric.
pub fn check_metric_count(count: usize) -> Result<(), Defect> {
    check(count, MOST_METRICS, "metrics")
}

/// A reader calls this as soon as it knows the count, or has met one source too many.
pub fn check_source_count(count: usize) -> Result<(), Defect> {
    check(count, MOST_SOURCES, "ranks and threads")
}

impl Profile {
    pub fn check_limits(&self) -> Result<(), Defect> {
        check_metric_count(self.metrics.len())?;
        check_source_count(self.sources.list.len())?;
        let names =
            self.tree.scopes().names().chain(self.metrics.iter().map(|metric| &*metric.name));
        check(
            names.chain([&*self.title]).map(str::len).max().unwrap_or(0),
            LONGEST_NAME,
            "bytes in one name",
        )
    }
}
