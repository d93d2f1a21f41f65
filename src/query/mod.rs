//! Answers questions about a merged profile: a view and columns in, typed rows out. The page, the
//! command and the crate all ask here, so they can't disagree.

mod cell;
mod column;
mod evaluator;
mod flame_settings;
mod graph_settings;
mod memo;
mod profile_query;
mod source_reader;
mod statistics_cache;
mod store;
mod view;

pub use cell::Cell;
pub use column::{ColumnKey, Measure};
pub use evaluator::ColumnEvaluator;
pub use flame_settings::{Colouring, FlameSettings};
pub use graph_settings::GraphSettings;
pub use memo::Memo;
pub use profile_query::Query;
pub use source_reader::{Need, ReadFailures, SourceReader, Wanted, Work, source_notices};
pub use store::QueryStore;
pub use view::{Sort, View};
