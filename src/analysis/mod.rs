//! Makes new profiles and statistics out of loaded ones, which never change.

mod calculation;
mod deferred;
mod distribution;
mod matching;
mod merge;
mod merged_profile;
mod node_sets;
mod registry;
mod runs;
mod setup;
mod source_reducer;
mod source_values;
mod stored;
mod study;
mod summary;
mod sums;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod trace;
mod transform;

pub use calculation::{Calculation, Reading, Term};
pub use deferred::deferred_metrics;
pub use distribution::{DistributionRequest, statistics_of_nodes};
pub use matching::Matcher;
pub use merged_profile::MergedProfile;
pub use node_sets::NodeSets;
pub use registry::{
    Completions, Definition, Listed, MetricDefinition, MetricRegistry, Origin, Recipe, formula_file,
};
pub use runs::{
    Arrangement, Choice, HELPER_BELOW, Input, LOSS, Labels, Member, NamedRank, Part, RANKS,
    RankOrigin, Renaming, Run, RunPlan, Template, common_path, distinct_depth, gaps_in,
    listed_numbers, named_ranks, natural_positions, scaled_run, sounds_like_baseline, steps,
    telling_labels, upgrade_from_version_1, value_of,
};
pub use setup::{
    Grouping, InputSetup, Mode, RunOptions, RunSetup, Scaling, Setup, Study, TimeRangeProfile,
};
pub use source_reducer::Distributions;
pub use source_values::SourceValuesRequest;
pub use study::{
    ALPHA, Change, Difference, FEWEST_STEPS, History, Model, Noise, PREDICTED, Predictor, Repeats,
    Sample, Series, repeats_to_find, sample_size,
};
pub use summary::{
    Categories, Category, Factors, RankMap, Summary, SummaryRequest, is_time, main_sources, mean_at,
};
pub use trace::{
    Lane, REQUEST_BYTES, TRACE_TIME, Traces, common_start, extent_of, for_each_record, nanoseconds,
    nodes_at,
};
pub use transform::{NodeTranslation, Operation, Outcome, Transform};
