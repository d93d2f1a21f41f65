//! What the readers share.

pub mod call_graph;
pub mod elements;
pub mod events;
pub mod head;
pub mod ids;
pub mod json;
pub mod lines;
pub mod processes;
pub mod protobuf;
pub mod samples;
pub mod script_functions;
pub mod timeline;
