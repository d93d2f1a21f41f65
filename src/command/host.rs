//! What the command needs of the process that it runs in.

use std::sync::Arc;
use std::time::Duration;

use crate::api::Page;
use crate::error::Result;
use crate::host::{FileSystem, Http};

pub trait Host: Send + Sync {
    fn files(&self) -> Arc<dyn FileSystem>;
    fn http(&self) -> Arc<dyn Http>;
    fn page(&self) -> Result<Page>;
    /// A variable of the environment, unless it is missing or empty.
    fn variable(&self, name: &str) -> Option<String>;
    /// The time since 1970.
    fn now(&self) -> Duration;
    fn sleep(&self, time: Duration);
    /// Nobody else can guess it.
    fn random(&self) -> u64;
    /// Usually Ctrl+C ends the process at once. After this call it is only noted, so that the command
    /// can clean up. The host then ends the process by that signal when the command returns.
    fn defer_interrupts(&self);
    fn is_interrupted(&self) -> bool;
    fn show_in_browser(&self, address: &str);
}
