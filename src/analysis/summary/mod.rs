//! Where a run's allocation went: categories of time, POP's efficiencies, and ranks that behave alike.

mod categories;
mod efficiency;
mod groups;
mod rank_map;
mod run_summary;
mod times;

pub use categories::{Categories, Category, check_rules};
pub use efficiency::Factors;
pub use rank_map::{RankMap, mean_at};
pub use run_summary::{Summary, SummaryRequest, is_time};
pub use times::main_sources;
