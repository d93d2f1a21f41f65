//! Writes reports, exports and figures from queries. Nothing here knows the page's state.

mod caption;
mod colours;
mod dot;
mod escaping;
mod figure;
pub mod findings;
mod job;
mod json_number;
mod names;
mod options;
mod profile_export;

pub use caption::Caption;
pub use names::{shortened, spellings};
