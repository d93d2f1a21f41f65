//! The selected row over the sources, and over the runs of a scaling study.

mod curve;
mod plot;

pub use curve::curve;
pub use plot::SourcesPane;
