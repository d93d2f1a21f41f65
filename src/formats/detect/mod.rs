//! Finds the profiles among the files that the user opened.

mod anchored;
mod discover;
mod evidence;
mod likeness;
mod losses;
mod per_thread_files;
mod recognise;
mod source_code;
mod unpack;
mod unsupported;

pub use discover::{Discovery, discover};
pub use losses::meant_as_profile;
pub use source_code::holds_source_code;
