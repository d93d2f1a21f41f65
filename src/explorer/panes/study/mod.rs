//! The selected row over all runs.

mod plot;

pub use plot::{StudyPane, compare_run};
