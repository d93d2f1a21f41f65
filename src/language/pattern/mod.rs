//! The language for shapes in the tree. It knows no profile: `analysis::matching` applies it.

pub use ast::{Comparison, Condition, KINDS, Link, Pattern, Step, StepKind, Subject};
pub use name::{Name, quoted, quoted_glob};
pub use parse::{looks_like_pattern, parse};

mod ast;
mod name;
mod parse;
mod slips;
pub use slips::{mistyped_condition, mistyped_kind};
