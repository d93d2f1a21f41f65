//! Files by name and byte range. The core opens nothing: the host hands it [`InputFile`]s.

mod file;
mod task;

pub use file::{Bytes, InputFile, WHOLE, fetch};
pub use task::Task;
