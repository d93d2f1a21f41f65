//! One folder for each pane of the page.

pub mod code;
pub mod flame;
pub mod formulas;
pub mod graph;
pub mod information;
pub mod matches;
pub mod sources;
pub mod table;
pub mod trace;
