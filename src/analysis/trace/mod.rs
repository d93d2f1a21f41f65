//! Reads traces: where lines are at given times, and what a stretch of them adds up to.

mod extent;
mod lanes;
mod search;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod time_range;

pub use lanes::{Lane, Traces};
pub use search::{REQUEST_BYTES, nodes_at};
pub use time_range::{TRACE_TIME, TimeRangeProfile, excerpted};

/// The start of a trace is time 0 for the user, who counts in seconds.
pub fn nanoseconds(seconds: f64) -> i64 {
    (seconds * 1e9).round().clamp(0.0, 2e18) as i64
}
