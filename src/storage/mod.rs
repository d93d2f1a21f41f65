//! Files by name and byte range. The core opens nothing: the host hands it [`InputFile`]s.

mod archive;
mod file;
mod packed;
mod task;

pub use archive::{ARCHIVE_HEAD, Archive};
pub use file::{Bytes, InputFile, WHOLE, fetch};
pub use packed::Budget;
pub use task::{Task, pause};
