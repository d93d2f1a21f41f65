//! The two small languages that users type, from text to syntax: formulas and patterns.

pub mod formula;
pub mod pattern;
pub mod syntax;
