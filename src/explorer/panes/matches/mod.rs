//! The search box, and the list of a pattern's matches.

mod search;

pub use search::{MatchSummary, MatchesPane};
