//! Files on a static host, read by range. The page has its own reader in `www/src/host`, since it
//! may never block, and a browser hides much of an answer from it.

mod address;
mod file;
mod objects;
mod transfer;

pub use address::{HostedFiles, hosted_files};
pub use transfer::REASON_HEADER;
