//! Puts the inputs together as another setup says, and carries the view over.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;

use crate::analysis::{MergedProfile, Renaming, Setup};
use crate::api::inputs::Inputs;
use crate::error::Result;
use crate::explorer::{ViewModel, ViewState, adapted, restored, state_of};
use crate::query::{Query, QueryStore};
use crate::storage::{Task, pause};

/// How closely a view is expected to fit.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Fit {
    /// What is missing is remarked on.
    Exact,
    /// As `Exact`, but the view of another experiment is ignored.
    IfSameTitle,
    /// The inputs have changed, so whatever is missing is simply replaced.
    Loose,
}

pub enum NextView {
    First,
    Stored(Box<ViewState>, Fit),
    /// The view as it will be when the rebuild is done: the user can go on in the meantime.
    Current,
}

impl NextView {
    pub fn on(self, query: &Query, current: &mut ViewModel) -> ViewModel {
        match self {
            Self::First => ViewModel::new(query),
            Self::Current => {
                let [old, new] = [&current.query, query].map(|own| &own.merged().arrangement);
                let renaming = Renaming::between(old, new);
                adapted(query, state_of(current), current, &renaming)
            }
            Self::Stored(state, Fit::Loose) => {
                adapted(query, *state, current, &Renaming::default())
            }
            Self::Stored(state, _) => restored(query, *state),
        }
    }
}

pub struct Rebuild {
    pub setup: Setup,
    pub view: NextView,
    /// How much of the current pass over the sources is done, from 0 to 1.
    pub progress: Rc<Cell<f64>>,
    /// It gives the query that it started from or merged, and that with all transforms.
    task: Task<Result<[Query; 2]>>,
}

impl Rebuild {
    /// It does only what no query in `store` has done.
    pub fn start(inputs: &Inputs, store: &QueryStore, setup: Setup, view: NextView) -> Self {
        let (inputs, wanted, known) =
            (inputs.clone(), setup.clone(), store.nearest(&setup).cloned());
        let latest = store.latest_base().map(|query| query.merged().clone());
        let progress = Rc::<Cell<f64>>::default();
        let done = progress.clone();
        let task = Task::new(async move {
            let regrouped =
                || latest.filter(|own| !own.has_trace_defects)?.regrouped(&inputs.list, &wanted);
            let start = match known.ok_or_else(regrouped) {
                Ok(query) => query,
                Err(Some(merged)) => Query::new(Arc::new(merged?)),
                Err(None) => Query::new(Arc::new(
                    MergedProfile::new(&inputs.list, wanted.clone(), inputs.notices, &done).await?,
                )),
            };
            let mut merged = start.merged().clone();
            for step in &wanted.transforms[merged.outcomes.len()..] {
                pause().await;
                merged = Arc::new(merged.transformed(step));
            }
            let end = if Arc::ptr_eq(&merged, start.merged()) {
                start.clone()
            } else {
                Query::new(merged)
            };
            Ok([start, end])
        });
        Self { setup, view, progress, task }
    }

    /// What to try after this rebuild has failed: the same with all ranks, and then the plainest setup.
    pub fn next_best(self) -> Option<(Setup, NextView)> {
        let (sources, excluded, excerpt, singled_out) = Default::default();
        let with_all = Setup { sources, excluded, excerpt, singled_out, ..self.setup.clone() };
        if with_all != self.setup {
            return Some((with_all, self.view));
        }
        (self.setup != Setup::default()).then(|| (Setup::default(), NextView::First))
    }

    /// `None` until the setup's query is ready. It is then in `store` too.
    pub fn step(&mut self, store: &mut QueryStore) -> Result<Option<Query>> {
        let Some([start, end]) = self.task.step().transpose()? else { return Ok(None) };
        store.insert(&self.setup, &start);
        store.insert(&self.setup, &end);
        Ok(Some(end))
    }
}
