//! The source code.

mod listing;
pub mod settings;

pub use listing::CodePane;
