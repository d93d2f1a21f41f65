//! Everything that a column can show: the measured metrics, and those that formulas derive from
//! them.

pub use completion::Completions;
pub use definition::Definition;
pub use hierarchy::Listed;
pub use metric_definition::{MetricDefinition, Origin};
pub use metric_registry::MetricRegistry;
pub use recipes::Recipe;

mod compile;
mod completion;
mod definition;
pub mod formula_file;
mod groups;
mod hierarchy;
mod metric_definition;
mod metric_registry;
mod names;
mod recipes;
