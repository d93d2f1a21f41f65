//! Makes new profiles and statistics out of loaded ones, which never change.

mod alignment;
mod combination;
mod distribution;
mod formula;
mod identities;
mod merge;
mod run;
mod scaling;
mod selection;
mod setup;
mod statistics;
mod sums;

pub use combination::{Combination, Input};
pub use distribution::{Distributions, Request, Sets, is_cheap};
pub use run::Run;
pub use scaling::LOSS;
pub use setup::{Grouping, Mode, Scaling, Setup};
pub use statistics::{Accumulator, Statistic};
