//! What a helper hands over: a whole profile, or what it read in a slice of a text file.
//!
//! The bytes pass only between two copies of one build, so their layout has no version.

mod profile;
mod slices;
#[cfg(all(test, unix))]
mod tests;

pub use profile::{pack, unpack};
pub use slices::{Slice, SlicedReader, graft, read_in_slices, slice_count, write_nodes};
