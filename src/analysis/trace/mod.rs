//! Reads traces: where lines are at given times, and what a range of time adds up to.

mod extent;
mod lanes;
mod records;
mod search;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod time_range;

pub use extent::extent_of;
pub use lanes::{Lane, Traces, common_start};
pub use records::for_each_record;
pub use search::{REQUEST_BYTES, nodes_at};
pub use time_range::{TRACE_TIME, nanoseconds, profiles_in_range};
