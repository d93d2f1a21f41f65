//! Files by name and byte range. The core opens nothing: the host hands it [`InputFile`]s.

mod archive;
mod compression;
mod file;
mod helpers;
mod output_folder;
mod packed;
mod side_by_side;
mod source_files;
mod task;

pub use archive::{ARCHIVE_HEAD, Archive, is_cube};
pub use compression::without_compression_ending;
pub use file::{Bytes, InputFile, WHOLE, fetch};
pub use helpers::{Handover, Helpers, Job, SLICE_SIZE};
pub use output_folder::{Appender, MemoryFolder, OutputFolder};
pub use packed::Budget;
pub use side_by_side::{read_side_by_side, side_by_side};
pub use source_files::{copy_path, find_by_suffix, find_copy};
pub use task::{Task, finish, pause};
