//! Ending long work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Defect, Result};

/// A switch that ends the work that it was given to, with
/// [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted). Its clones are the same switch.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// The work ends at its next step. This can't be taken back.
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.0.load(Relaxed) { Err(Defect::Interrupted.into()) } else { Ok(()) }
    }
}
