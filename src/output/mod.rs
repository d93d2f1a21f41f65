//! Writes reports, exports and figures from queries. Nothing here knows the page's state.

mod caption;
mod colours;
mod escaping;
pub mod findings;
mod json_number;
mod names;

pub use caption::Caption;
pub use names::{shortened, spellings};
