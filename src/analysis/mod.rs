//! Makes new profiles and statistics out of loaded ones, which never change.

mod alignment;
mod calculation;
mod catalogue;
mod combination;
mod distribution;
mod identities;
mod merge;
mod run;
mod scaling;
mod selection;
mod setup;
mod stored;
mod sums;
mod tally;

pub use calculation::{Calculation, Reading};
pub use catalogue::{
    Catalogue, Completions, Definition, Listed, Origin, Quantity, Recipe, formula_file,
};
pub use combination::{Combination, Input};
pub use distribution::{Request, Sets};
pub use run::Run;
pub use scaling::LOSS;
pub use setup::{Grouping, Mode, Scaling, Setup};
pub use tally::Distributions;
