//! What the readers of HPCToolkit's traces share.

mod hpctrace;
mod packed;

pub use hpctrace::open_threads;
pub use packed::{Encoding, LineRecords, PackedRecords, id_map, load_if_small};
