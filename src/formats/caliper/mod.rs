//! Caliper's records: rows of values for a region or a call path.
//!
//! `meaning`, `units`, `table` and `statistics` know no file format.

pub mod json_split;
mod meaning;
mod records;
mod statistics;
pub mod stream;
mod table;
mod units;
