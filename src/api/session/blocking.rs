//! For the command and the libraries, which wait for a session's work in place of drawing it.

use std::io::Write;
use std::sync::Arc;

use super::Session;
use crate::analysis::MergedProfile;
use crate::api::inputs::Inputs;
use crate::error::Result;
use crate::explorer::{ViewState, restored};
use crate::findings::FindingsRequest;
use crate::output::{ReportOptions, Table};
use crate::query::{Query, Work, step_notices};

/// A session's view without its caches, which can't go to another thread. Resuming it merges and
/// transforms nothing anew.
pub struct Snapshot {
    pub state: ViewState,
    pub notices: Vec<String>,
    merged: Arc<MergedProfile>,
    remarks: Vec<String>,
    is_of_link: bool,
    is_metric_chosen: bool,
}

impl Session {
    /// Works until there is nothing left to do. An error of `between` ends that.
    pub fn finish(&mut self, mut between: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while self.work()? != Work::Idle {
            between(self)?;
        }
        Ok(())
    }

    /// Finds all findings, however long that takes. With a `limit` in percent, a verdict can rest
    /// on them.
    pub fn finish_findings(
        &mut self,
        mut options: ReportOptions,
        limit: Option<f64>,
        mut between: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let is_gate = limit.is_some();
        (options.needs_runs, options.depth) = (is_gate, Some(0));
        self.prepare_report(options);
        self.finish(&mut between)?;
        let least_growth = limit;
        self.findings(FindingsRequest {
            is_thorough: true,
            uses_leading_metric: true,
            least_growth,
            is_gate,
        });
        self.finish(between)
    }

    fn remarks(&self) -> Vec<String> {
        let own =
            self.explorer.view.remarks.iter().filter(|own| !self.earlier_remarks.contains(own));
        self.earlier_remarks.iter().chain(own).cloned().collect()
    }

    /// All that the user should know of the data, and of the output that is prepared.
    pub fn notices(&self) -> Vec<String> {
        let view = &self.explorer.view;
        let of_sources = self.prepared_job().map(|job| job.source_notices()).unwrap_or_default();
        let (of_profile, of_metrics) =
            (&view.query.profile().notices, &view.query.registry().notices);
        let stand_in =
            Vec::from_iter(view.leading().stand_in_notice().or(view.leading().prediction_notice()));
        [
            &of_profile[..],
            of_metrics,
            &self.remarks(),
            &step_notices(view.leading()),
            &of_sources,
            &stand_in,
        ]
        .concat()
    }

    /// Writes as much of the prepared output as is ready.
    pub fn write_ready(&mut self, out: &mut dyn Write) -> Result<()> {
        let job = self.preparation.as_mut().and_then(|own| own.job.as_mut());
        job.map_or(Ok(()), |job| job.write_ready(out))
    }

    /// The prepared report as typed rows.
    pub fn table(&mut self) -> Result<Table> {
        let preparation = self.preparation.get_or_insert_default();
        let mut table = preparation.job(&mut self.explorer.view, self.is_arranged)?.table()?;
        table.notices.splice(..0, self.notices());
        Ok(table)
    }

    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot {
            state: self.view_state(),
            notices: self.notices(),
            merged: self.explorer.view.query.merged().clone(),
            remarks: self.remarks(),
            is_of_link: self.is_of_link,
            is_metric_chosen: self.is_metric_chosen,
        }
    }

    pub fn resume(inputs: Inputs, snapshot: &Snapshot) -> Self {
        let &Snapshot { ref state, ref merged, is_of_link, is_metric_chosen, .. } = snapshot;
        let (query, setup) = (Query::new(merged.clone()), state.setup.clone());
        let showing = Self::showing(inputs, restored(&query, state.clone()));
        let mut session =
            Self { setup, is_restored: true, is_of_link, is_metric_chosen, ..showing };
        session.earlier_remarks.clone_from(&snapshot.remarks);
        session.queries.insert(&state.setup, &query);
        session
    }
}
