//! The index that `callscope publish` writes beside a profile, so that a link opens at once.
//! `docs/hosting.md` has its layout.
//!
//! It holds nothing that the profile doesn't. Whatever is wrong with it, the profile is read
//! instead. Its node ids refer to its own tree, so it stays right when a reader changes. A change
//! to the layout needs a new version, and a correction of values needs one too.

mod codec;
mod container;
mod parts;
pub mod preview;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;

pub use codec::{Decoded, Decoder, Encoder, malformed};
pub use container::{ENDING, Index, IndexWriter, packed};
pub use parts::{
    COARSE_TRACE, read_coarse_trace, read_metric, read_scopes, read_statistics, read_tree,
    statistics_section, write_coarse_trace, write_metric, write_scopes, write_statistics,
    write_tree,
};
