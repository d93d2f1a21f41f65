//! Rows and rectangles: the ways to look at a tree.

mod flame;
mod order;
mod outline;
mod rows;
mod search;
mod units;

pub use flame::{Flame, FlameBox, FlameRequest};
pub use order::{Order, hot_path};
pub use outline::Outline;
pub use rows::{Label, RowId, Rows, Shape};
pub use search::{Matches, Query};
pub use units::{exact, percent, readable};
