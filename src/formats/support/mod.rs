//! What the readers share.

pub mod elements;
pub mod graph_to_tree;
pub mod head;
pub mod ids;
pub mod json;
pub mod lines;
pub mod processes;
pub mod protobuf;
pub mod samples;
pub mod timeline;
