//! What programs call: the crate's public items, and the session that the wasm exports.

mod experiment;
mod indexing;
mod inputs;
mod session;
mod sharing;

pub use experiment::Experiment;
pub use indexing::write_index;
pub use inputs::{Indexes, Inputs};
pub use session::{Fit, Session};
pub use sharing::shared_places;
