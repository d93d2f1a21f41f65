//! The study of the selected row, and what a click on one of its points does.

use serde::Serialize;

use crate::analysis::History;
use crate::explorer::defaults::for_comparing;
use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::view_model::{CostKey, ViewModel};
use crate::profile::Side;
use crate::query::{Memo, StudyPlot, StudyQuery, StudyView};
use crate::views::RowId;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct StudyPicture {
    study: StudyView,
    plot: StudyPlot,
}

#[derive(Default)]
pub struct StudyPane {
    history: Memo<CostKey, Option<History>>,
}

impl PaneState for StudyPane {
    fn reset(&mut self) {
        *self = Self::default();
    }
}

impl StudyPane {
    /// `None` if no metric has values in single runs.
    pub fn picture(&mut self, view: &ViewModel) -> Option<StudyPicture> {
        let (row, rows) = (view.selected_table_row(), view.table_rows());
        let side = if row == RowId::ROOT { Side::Inclusive } else { view.plotted_side() };
        let query = StudyQuery::new(view.leading(), side)?;
        let history =
            self.history.get(view.cost_key(), || History::new(view.query.merged(), query.cost()?));
        let study = query.view(&rows.get(), row, history.as_ref());
        Some(StudyPicture {
            plot: query.plot(&study, &view.settings.study, &rows.get(), row),
            study,
        })
    }
}

/// Gives the table and the flame graph the columns that compare the run of this id with the baseline.
pub fn compare_run(view: &mut ViewModel, id: &str) -> Result<(), String> {
    let (query, leading) = (view.query.clone(), view.leading().measured_position());
    let (merged, registry) = (query.merged(), query.registry());
    let run = merged.runs.iter().position(|run| run.id == id);
    let metric =
        run.zip(leading).and_then(|(run, own)| registry.counterpart(&registry.all[own], run));
    let (metric, _) = metric.ok_or("That run lacks this metric.")?;
    view.settings.set_layout(for_comparing(merged, registry, metric).layout());
    Ok(())
}
