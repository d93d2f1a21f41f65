//! Finds the profiles among the files that the user opened.

mod discover;
mod per_thread_files;
mod unpack;
mod unsupported;

pub use discover::{discover, is_database_part};
