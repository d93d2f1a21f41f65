//! From a profile to the bytes of a format.

pub mod database;
mod hatchet;
mod pprof;
mod stacks;
mod static_ids;
pub mod tar_file;
mod whole_numbers;
mod xml;

pub use hatchet::hatchet;
pub use pprof::pprof;
pub use stacks::{FoldedStyle, folded, speedscope};
pub use xml::{DerivedColumn, XmlContent, column_id, xml};
