//! Answers questions about a merged profile: a view and columns in, typed rows out. The page, the
//! command and the crate all ask here, so they can't disagree.

mod cell;
mod column;
mod flame_settings;
mod graph_settings;
mod view;

pub use cell::Cell;
pub use column::{ColumnKey, Measure};
pub use flame_settings::{Colouring, FlameSettings};
pub use graph_settings::GraphSettings;
pub use view::{Sort, View};
