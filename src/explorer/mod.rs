//! What the user is looking at: the view, the actions on it, and the panes that show it.

mod action;
mod action_traits;
mod agreement;
mod applying;
mod defaults;
mod details;
mod finding_view;
mod following;
mod new_step;
mod outputs;
mod overview;
pub mod panes;
mod patch;
mod paths;
mod restoring;
mod run_table;
mod screen;
mod setup_change;
mod state;
#[cfg(test)]
mod tests;
mod view_model;

pub use action::Action;
pub use action_traits::ActionTraits;
pub use finding_view::{finding_view, usual_metric};
pub use following::{STALE_ROW, translate_row};
pub use new_step::{Target, new_step};
pub use outputs::{brief_figure_job, export_job, report_job};
pub use overview::Overview;
pub use restoring::{adapted, restored, state_of};
pub use screen::Screen;
pub use setup_change::{SetupChange, ready_for_more};
pub use state::{Note, ViewState};
pub use view_model::ViewModel;

use crate::query::{Need, SourceReader, Work, source_notices};
use crate::views::{RowId, Shape};
use details::Details;
use panes::Panes;

pub struct Explorer {
    pub view: ViewModel,
    pub panes: Panes,
    pub reader: SourceReader,
}

impl Explorer {
    pub fn new(view: ViewModel) -> Self {
        Self { view, panes: Panes::default(), reader: SourceReader::default() }
    }

    /// Puts another view in this one's place. A read that both need goes on.
    pub fn show(&mut self, view: ViewModel) {
        self.view = view;
        self.panes.all().into_iter().for_each(|pane| pane.reset());
    }

    pub fn apply(&mut self, action: Action) {
        self.forget_failures();
        applying::apply(&mut self.view, &mut self.panes, action);
    }

    pub fn forget_failures(&mut self) {
        self.view.failures = Default::default();
        self.panes.all().into_iter().for_each(|pane| pane.forget_failures());
    }

    /// One step of a pane's own work, or else of reading the sources that the panes need.
    pub fn work(&mut self) -> Work {
        let works = self.panes.all().into_iter().map(|pane| pane.work(&self.view));
        works.into_iter().find(|&work| work != Work::Idle).unwrap_or_else(|| {
            let needs = self.needs();
            self.reader.step(&self.view.query, &needs, &mut self.view.failures)
        })
    }

    fn needs(&mut self) -> Vec<Need> {
        self.panes.all().into_iter().flat_map(|pane| pane.needs(&self.view)).collect()
    }

    pub fn screen(&mut self) -> Screen {
        let needs = self.needs();
        let notices = source_notices(&self.view.query, &needs, &self.view.failures);
        Screen::new(&mut self.view, &mut self.panes, notices)
    }

    pub fn details(&mut self, shape: Shape, row: RowId) -> Option<Details> {
        self.view.has_row(shape, row).then(|| {
            let own_costs = self.panes.flame.own_costs(&self.view, shape);
            Details::new(&self.view, shape, row, own_costs.as_deref())
        })
    }
}
