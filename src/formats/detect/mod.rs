//! Finds the profiles among the files that the user opened.

mod discover;
mod losses;
mod per_thread_files;
mod recognise;
mod unpack;
mod unsupported;

pub use discover::discover;
