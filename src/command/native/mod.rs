//! The operating system as the command's host.

mod listener;
mod process;
mod signals;

pub use process::run_natively;
