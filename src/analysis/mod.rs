//! Makes new profiles and statistics out of loaded ones, which never change.

mod calculation;
mod catalogue;
mod combination;
mod distribution;
mod matching;
mod merge;
mod run;
mod scaling;
mod selection;
mod setup;
mod stored;
mod sums;
mod tally;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod trace;
mod transform;

pub use calculation::{Calculation, Reading, Term};
pub use catalogue::{
    Catalogue, Completions, Definition, Listed, Origin, Quantity, Recipe, formula_file,
};
pub use combination::{Combination, Input};
pub use distribution::{Request, Sets, statistics_of_nodes};
pub use matching::Matcher;
pub use run::{Member, Run};
pub use scaling::LOSS;
pub use setup::{Grouping, Mode, Scaling, Setup};
pub use tally::Distributions;
pub use trace::{Excerpt, Lane, REQUEST_BYTES, TRACE_TIME, Traces, nanoseconds, nodes_at};
pub use transform::{Operation, Outcome, Reshaping, Transform};
