//! The `callscope` command. It is written once, over [`Host`], and runs natively and in Node.

mod arguments;
mod console;
mod context;
mod database;
mod dispatch;
mod export;
mod findings;
mod host;
#[cfg(unix)]
mod native;
mod open;
mod progress;
mod remote;
mod report;
mod server;
mod site;
mod study;
mod summary;
mod values;
mod viewing;
mod wording;

pub use dispatch::{Outcome, run};
pub use host::Host;
#[cfg(unix)]
pub use native::run_natively;
pub use open::Serving;
pub use server::{Question, Reply};
