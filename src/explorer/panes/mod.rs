//! One folder for each pane of the page. A pane knows the view, but no other pane's state.

pub mod code;
pub mod flame;
pub mod formulas;
pub mod graph;
pub mod information;
pub mod matches;
pub mod notes;
mod pane_state;
mod registry;
pub mod sources;
pub mod study;
pub mod summary;
pub mod table;
pub mod trace;

pub use registry::Panes;
