//! Where the time of each run went, the efficiencies of the selected row, and the map of ranks.

use std::cell::Cell;

use serde::Serialize;

use crate::analysis::Summary;
use crate::error::Result;
use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::state::Pane;
use crate::explorer::view_model::{CostKey, ViewModel};
use crate::profile::NodeId;
use crate::query::{Row, SummaryQuery, Work};
use crate::storage::Task;
use crate::views::summary::SummaryView;
use crate::views::{MapView, RowId, Shape};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct SummaryPicture {
    /// The generation of the tree that the map's nodes are ids in.
    generation: u32,
    runs: Vec<SummaryView>,
    /// The position of the run that the row and the map are of.
    leading: usize,
    row: Option<SummaryView>,
    map: Option<MapView>,
    is_busy: bool,
    failure: Option<String>,
}

/// A value that is read in steps, and is found by all that it depends on.
struct Reading<K, V>(Option<(K, Stage<Result<V>>)>);

enum Stage<T> {
    Busy(Task<T>),
    Done(T),
}

impl<K, V> Default for Reading<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Reading<K, V> {
    fn want<F: Future<Output = Result<V>> + 'static>(&mut self, key: K, start: impl FnOnce() -> F) {
        self.0.take_if(|known| known.0 != key);
        self.0.get_or_insert_with(|| (key, Stage::Busy(Task::new(start()))));
    }

    fn outcome(&self) -> Option<&Result<V>> {
        let Some((_, Stage::Done(outcome))) = &self.0 else { return None };
        Some(outcome)
    }

    fn value(&self) -> Option<&V> {
        self.outcome()?.as_ref().ok()
    }

    fn failure(&self) -> Option<String> {
        Some(self.outcome()?.as_ref().err()?.to_string())
    }

    fn is_busy(&self) -> bool {
        matches!(self.0, Some((_, Stage::Busy(_))))
    }

    fn work(&mut self) -> Option<Work> {
        let stage = &mut self.0.as_mut()?.1;
        let Stage::Busy(task) = stage else { return None };
        let Some(outcome) = task.step() else { return Some(Work::Busy) };
        *stage = Stage::Done(outcome);
        Some(Work::Changed)
    }
}

#[derive(Default)]
pub struct SummaryPane {
    runs: Reading<CostKey, Vec<Summary>>,
    row: Reading<(CostKey, Shape, RowId), Summary>,
    map: Reading<CostKey, Option<MapView>>,
}

impl PaneState for SummaryPane {
    /// The keys say when a value is out of date, so undo reads nothing again.
    fn reset(&mut self) {}

    fn forget_failures(&mut self) {
        if self.failure().is_some() {
            *self = Self::default();
        }
    }

    fn work(&mut self, view: &ViewModel) -> Work {
        if view.settings.pane != Pane::Summary {
            return Work::Idle;
        }
        self.runs
            .work()
            .or_else(|| self.map.work())
            .or_else(|| self.row.work())
            .unwrap_or(Work::Idle)
    }
}

impl SummaryPane {
    fn failure(&self) -> Option<String> {
        self.runs.failure().or(self.map.failure()).or(self.row.failure())
    }

    /// What is known so far. The rest is read by [`Self::work`].
    pub fn picture(&mut self, view: &ViewModel) -> SummaryPicture {
        let (query, merged) = (SummaryQuery::new(view.leading()), view.query.merged());
        let (row, rows) = (view.selected_table_row(), view.table_rows());
        let ([of_runs, of_map, of_row], leading) = ([0; 3].map(|_| query.clone()), query.run);
        self.runs.want(view.cost_key(), async move || {
            of_runs.of_all_runs(&[NodeId::ROOT], &Cell::default()).await
        });
        self.map.want(view.cost_key(), async move || {
            Ok(of_map.map(&Cell::default()).await?.map(|own| own.1))
        });
        if row == RowId::ROOT {
            self.row = Reading::default();
        } else {
            self.row.want((view.cost_key(), view.table_shape(), row), || {
                let tops = Vec::from_iter(view.query.tree().outermost(&rows.get().members(row)));
                async move { of_row.of_run(leading, &tops, &Cell::default()).await }
            });
        }
        let runs = self.runs.value().into_iter().flatten();
        let row = self.row.value().map(|own| SummaryView {
            name: Row::new(&rows.get(), row).name(),
            ..SummaryView::new(own, merged)
        });
        SummaryPicture {
            generation: view.query.generation(),
            runs: runs.map(|own| SummaryView::new(own, merged)).collect(),
            leading,
            row,
            map: self.map.value().cloned().flatten(),
            is_busy: self.runs.is_busy() || self.map.is_busy() || self.row.is_busy(),
            failure: self.failure(),
        }
    }
}
