//! The call graph.

mod call_graph;

pub use call_graph::{GraphPane, graph_zoom, selected_function};
