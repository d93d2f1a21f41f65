//! The boundary to JavaScript. The page's worker and the `callscope` command both drive a `Session`.

mod conversion;
mod findings;
mod found;
mod helpers;
mod host;
mod loader;
mod node;
mod outputs;
mod panes;
mod panics;
mod session;
