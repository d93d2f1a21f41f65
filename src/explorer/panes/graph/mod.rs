//! The call graph.

mod call_graph;

pub use call_graph::{GraphPane, selected_function};
