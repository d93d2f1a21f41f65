//! What the readers of traces share.

mod held;
mod hpctrace;
mod packed;

pub use held::Moments;
pub use hpctrace::open_threads;
pub use packed::{Encoding, Packed, Stretch, held_if_small, id_map};
