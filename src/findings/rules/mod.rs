//! One file a rule.

pub mod changes;
mod failed_unwinds;
mod few_samples;
mod gpu_idle;
mod gpu_operations;
mod gpu_stalls;
pub mod growth;
mod hot_loops;
mod hot_spots;
pub mod imbalance;
pub mod improvement;
mod lost_cost;
pub mod outliers;
pub mod prediction;
pub mod reader_warnings;
pub mod slow_ranks;
pub mod source_totals;
mod unknown_symbols;
pub mod waiting;

use super::finding::Finding;
use super::rule_context::RuleContext;

/// The rules that need only the summed costs of one run. Findings of equal gain keep this order.
/// The other rules need more, such as the sources or a second run, and `search` calls them by name.
pub const ON_SUMS: &[fn(&RuleContext<'_>) -> Vec<Finding>] = &[
    hot_spots::find,
    |context| Vec::from_iter(gpu_idle::find(context)),
    gpu_operations::find,
    gpu_stalls::find,
    |context| Vec::from_iter(failed_unwinds::find(context)),
    |context| Vec::from_iter(unknown_symbols::find(context)),
    |context| Vec::from_iter(few_samples::find(context)),
    |context| Vec::from_iter(lost_cost::find(context)),
];
