//! What every subcommand works with.

use std::sync::Arc;

use super::console::Console;
use super::host::Host;
use crate::error::{Defect, Result};
use crate::host::{Access, FileSystem};

pub const ERROR_STATUS: u8 = 1;
pub const WRONG_COMMAND_STATUS: u8 = 2;
pub const REGRESSION_STATUS: u8 = 3;

#[derive(Clone)]
pub struct Context {
    pub host: Arc<dyn Host>,
    pub files: Arc<dyn FileSystem>,
    pub console: Arc<Console>,
}

impl Context {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { files: host.files(), console: Arc::new(Console::new(host.clone())), host }
    }

    pub fn access(&self) -> Access {
        Access { files: self.files.clone(), http: self.host.http(), monitor: self.console.clone() }
    }

    pub fn check_interrupt(&self) -> Result<()> {
        if self.host.is_interrupted() { Err(Defect::Interrupted.into()) } else { Ok(()) }
    }
}
