//! Sources, ranks and runs: which inputs belong together, what they are called, and which count.

mod arrangement;
mod first_release;
mod grouping;
mod input;
mod labels;
mod names;
mod placing;
mod plan;
mod rank_names;
mod renaming;
mod run;
mod scaling;
mod selection;
mod source_naming;
mod telling_labels;
#[cfg(test)]
mod tests;
mod threads;

pub use arrangement::Arrangement;
pub use first_release::upgrade_from_version_1;
pub use input::{Input, natural_positions};
pub use labels::{Labels, RANKS, Template, listed, value_of};
pub use names::{common_path, distinct_depth, names_apart, sounds_like_baseline, steps};
pub use plan::{Part, RankOrigin, RunPlan, gaps_in, listed_numbers};
pub use rank_names::{NamedRank, named_ranks};
pub use renaming::Renaming;
pub use run::{Member, Run, SourceIndex};
pub use scaling::{LOSS, compare, scaled_run};
pub use selection::Choice;
pub use source_naming::SourceNaming;
pub use telling_labels::telling_labels;
pub use threads::{HELPER_BELOW, scale_by_threads};
