//! What programs call: the crate's public items, and the session that the page and the command drive.

mod cores;
mod experiment;
mod findings;
mod indexing;
mod inputs;
mod interrupt;
#[cfg(unix)]
mod native;
mod offline_copy;
mod opening;
mod page;
mod reduction;
mod session;
mod shared_files;
mod sharing;
mod study_file;

pub use experiment::Experiment;
pub use findings::{Finding, Findings, Gain, Number};
pub use indexing::{first_screen, write_index};
pub use inputs::{Indexes, Inputs};
pub use interrupt::Interrupt;
pub use offline_copy::OfflineCopy;
pub use opening::Opening;
pub use page::Page;
pub use reduction::{Step, first_steps};
pub use session::{Fit, Session};
pub use shared_files::{SharedFile, SharedFolder, load_shared, shared_files};
pub use sharing::shared_places;
pub use study_file::study_file;
