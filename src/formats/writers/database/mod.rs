//! HPCToolkit's version 4 databases. Memory grows with the tree and the number of sources, but not with
//! their values. Field names and offsets are those of HPCToolkit's `doc/FORMATS.md`.

mod contexts;
mod file;
mod meta;
mod profiles;
mod trace;
mod transposition;

pub use contexts::{ADDED_ENTRY, Contexts, Value};
pub use meta::write_meta;
pub use profiles::{Id, IdKind, ProfileDb};
pub use trace::TraceDb;
pub use transposition::Transposition;
