//! Rows and rectangles: the ways to look at a tree.

mod flame;
mod graph;
mod inlining;
mod lines;
mod order;
mod outline;
mod rank_map;
mod rows;
mod search;
mod shared_rows;
pub mod summary;
pub mod trace;
mod units;

pub use flame::{Flame, FlameBox, FlameRequest};
pub use graph::{Graph, Weight};
pub use lines::costs_by_line;
pub use order::{HotPath, Order, SortKey, hot_path};
pub use outline::Outline;
pub use rank_map::MapView;
pub use rows::{Label, RowId, Rows, Shape};
pub use search::{Matches, is_marked};
pub use shared_rows::SharedRows;
pub use units::{exact, formatted, percent, readable, scale_for};
