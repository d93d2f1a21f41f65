//! From a profile to the bytes of a format.

mod pprof;
mod stacks;
mod xml;

pub use pprof::pprof;
pub use stacks::{folded, speedscope};
pub use xml::{DerivedColumn, column_id, xml};
