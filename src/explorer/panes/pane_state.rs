//! What the explorer asks of each pane.

use crate::explorer::view_model::ViewModel;
use crate::query::{Need, Work};

pub trait PaneState {
    /// Called when another view takes the place of the one before, as after undo or a transform.
    fn reset(&mut self);

    /// Drops what a failed read has left incomplete, so that it is read again.
    fn forget_failures(&mut self) {}

    /// What must be read from the sources for the pane, the most urgent first.
    fn needs(&self, _view: &ViewModel) -> Vec<Need> {
        Vec::new()
    }

    /// One step of other work that the pane is waiting for.
    fn work(&mut self, _view: &ViewModel) -> Work {
        Work::Idle
    }
}
