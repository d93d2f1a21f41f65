//! The selected row's value for each source.

use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::view_model::ViewModel;
use crate::query::{Need, Plot, Wanted};

#[derive(Default)]
pub struct SourcesPane;

impl PaneState for SourcesPane {
    fn reset(&mut self) {}

    fn needs(&self, view: &ViewModel) -> Vec<Need> {
        let plot = view.plot_query().filter(|_| view.settings.sources_pane);
        Vec::from_iter(plot.map(|plot| plot.need(Wanted::Distribution(view.selected_table_row()))))
    }
}

impl SourcesPane {
    /// `None` until the sources have been read for the selected row.
    pub fn plot(&self, view: &ViewModel) -> Option<Plot> {
        view.plot_query()?.plot(view.selected_table_row())
    }
}
