//! What the editor shows while the user types.

use serde::Serialize;

use super::trial::trial;
use crate::analysis::{Completions, Definition};
use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::view_model::ViewModel;
use crate::language::syntax::Fault;
use crate::profile::Side;
use crate::query::{Cell, ColumnEvaluator, ColumnKey, Need, Wanted, run_labels};
use crate::views::RowId;

const MOST_PREVIEWED_RUNS: usize = 4;
/// What a draft is called until it has a name.
const UNNAMED: &str = "this formula";

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Preview {
    fault: Option<Fault>,
    /// For each run: its name, and the value at the root.
    totals: Vec<(String, Cell)>,
    completions: Completions,
}

#[derive(Default)]
pub struct FormulaPane {
    /// What the last draft needs, until the formulas change: it is kept with the query's revision.
    draft: Option<(u32, Vec<Need>)>,
}

impl PaneState for FormulaPane {
    fn reset(&mut self) {
        *self = Self::default();
    }

    fn needs(&self, view: &ViewModel) -> Vec<Need> {
        let draft = self.draft.as_ref().filter(|draft| draft.0 == view.query.revision());
        draft.map(|draft| draft.1.clone()).unwrap_or_default()
    }
}

impl FormulaPane {
    /// `caret` counts the bytes before it. A total is pending until its sources have been read.
    pub fn preview(
        &mut self,
        view: &ViewModel,
        definition: &Definition,
        replaces: Option<&str>,
        caret: usize,
    ) -> Preview {
        let name = Some(definition.name.trim()).filter(|name| !name.is_empty()).unwrap_or(UNNAMED);
        let draft = Definition { name: name.to_owned(), ..definition.clone() };
        let (tried, fault) = trial(&view.query, &draft, replaces);
        let (rows, labels) = (view.table_rows(), run_labels(tried.merged()));
        let (mut totals, mut needs) = (Vec::new(), Vec::new());
        let metrics = tried.registry().namesakes(name).filter(|_| fault.is_none());
        for metric in metrics.take(MOST_PREVIEWED_RUNS) {
            let key = ColumnKey::sum(&metric.name, Side::Inclusive);
            let Some(evaluator) = ColumnEvaluator::new(&tried, &rows, &key) else { continue };
            let run = if metric.name == name { String::new() } else { labels[metric.run].clone() };
            needs.extend(evaluator.needs(&Wanted::Rows([RowId::ROOT].into())));
            totals.push((run, evaluator.given(&view.failures).cell(&rows.get(), RowId::ROOT)));
        }
        self.draft = Some((view.query.revision(), needs));
        let (before, after) =
            definition.formula.split_at_checked(caret).unwrap_or((&definition.formula, ""));
        Preview { fault, totals, completions: tried.registry().completions(before, after, name) }
    }
}
