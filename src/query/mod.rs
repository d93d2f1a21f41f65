//! Answers questions about a merged profile: a view and columns in, typed rows out. The page, the
//! command and the crate all ask here, so they can't disagree.

mod cell;
mod column;
mod evaluator;
mod flame;
mod flame_settings;
mod graph_settings;
mod leading_metric;
mod memo;
mod over_repeats;
mod per_source;
mod plot;
mod population;
mod profile_query;
mod row;
mod run_labels;
mod search;
mod source_reader;
mod statistics_cache;
mod store;
mod study;
mod study_plot;
mod study_settings;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod transforms;
mod view;
mod zero_rows;

pub use cell::Cell;
pub use column::{ColumnKey, Measure};
pub use evaluator::ColumnEvaluator;
pub use flame::{FlameGraph, FlameQuery, Legend, ShadedBox, own_costs};
pub use flame_settings::{Colouring, FlameSettings};
pub use graph_settings::GraphSettings;
pub use leading_metric::{Change, Comparison, LeadingMetric};
pub use memo::Memo;
pub use per_source::{PerSourceQuery, SourceName, SourceRows};
pub use plot::{Plot, PlotQuery};
pub use population::{chosen_share, counted, population};
pub use profile_query::Query;
pub use row::{Row, short_location};
pub use run_labels::run_labels;
pub use search::Search;
pub use source_reader::{Need, ReadFailures, SourceReader, Wanted, Work, source_notices};
pub use store::QueryStore;
pub use study::{StudyQuery, StudyView, trend};
pub use study_plot::StudyPlot;
pub use study_settings::StudySettings;
pub use summary::SummaryQuery;
pub use table::Table;
pub use transforms::{StepSummary, step_notices, step_summaries, time_range_notice};
pub use view::{Sort, View};
pub use zero_rows::with_values;
