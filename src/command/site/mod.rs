//! `callscope publish` and `callscope site`, which write and change a static site.

mod experiment_copy;
mod experiments;
mod folder;
mod indexes;
mod listing;
mod manage;
mod publish;
mod removal;
mod studies;
mod warnings;
mod work_folder;

pub use manage::manage;
pub use publish::{folder_on_a_site, publish};
