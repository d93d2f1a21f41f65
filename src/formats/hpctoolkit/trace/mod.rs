//! What the readers of HPCToolkit's traces share.

mod hpctrace;
mod packed;

pub use hpctrace::open_threads;
pub use packed::{Encoding, Packed, Stretch, held_if_small, id_map};
