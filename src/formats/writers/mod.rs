//! From a profile to the bytes of a format.

mod pprof;
mod stacks;
mod static_ids;
mod whole_numbers;
mod xml;

pub use pprof::pprof;
pub use stacks::{FoldedStyle, folded, speedscope};
pub use xml::{DerivedColumn, column_id, xml};
