//! Transforms: steps that change the tree, for every view at once.

pub use node_map::NodeMap;
pub use step::{Operation, Outcome, Transform};

mod apply;
mod merging_builder;
mod node_actions;
mod node_map;
mod rebuilding;
mod step;
mod translation;
pub use translation::NodeTranslation;
