//! What programs call: the crate's public items, and the session that the wasm exports.

mod experiment;
mod indexing;
mod session;

pub use experiment::Experiment;
pub(crate) use experiment::Indexes;
pub use indexing::write_index;
pub use session::{Fit, Session};
