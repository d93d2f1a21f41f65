//! HPCToolkit's three formats: version 4 databases, `experiment.xml`, and raw measurements.

pub mod database;
pub mod measurements;
mod trace;
pub mod xml;
