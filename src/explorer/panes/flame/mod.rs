//! The flame graph.

mod picture;

pub use picture::{FlamePane, flame_key};
