//! Other cores, which parse a file or a slice of it, and hand over what they made.

use std::ops::Range;
use std::pin::Pin;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Job {
    /// The description of the file's format.
    pub format: String,
    /// Without a slice, the job is the whole file.
    pub slice: Option<Range<u64>>,
    /// What the reader has learnt from the file's start, such as its columns.
    pub setting: String,
}

/// It gives `None` if the helper has declined or failed. Whoever asked then does the job itself, so
/// errors and notices are those of one core.
pub type Handover = Pin<Box<dyn Future<Output = Option<Vec<u8>>>>>;

/// Those of one file.
pub trait Helpers: Send + Sync {
    fn count(&self) -> usize;

    /// The work begins now, and not only once the result is awaited.
    fn start(&self, job: Job) -> Handover;

    fn slice_size(&self) -> u64 {
        SLICE_SIZE
    }
}

/// Each slice repeats the names and the top of the tree, which smaller ones would make costly.
pub const SLICE_SIZE: u64 = 16 << 20;
