//! Looks for findings while the view has nothing else to do, and keeps them.

use super::Session;
use crate::analysis::Setup;
use crate::explorer::Work;
use crate::findings::{Case, Findings, FindingsRequest, find};
use crate::storage::Task;

pub struct Inquest {
    setup: Setup,
    request: FindingsRequest,
    /// The task, until it is done.
    outcome: Result<Findings, Task<Findings>>,
}

impl Inquest {
    /// Following a finding may change the setup, but must not change the list under the user's hand.
    fn holds_for(&self, setup: &Setup) -> bool {
        let mut leads =
            self.outcome.iter().flat_map(|findings| &findings.list).map(|finding| &finding.lead);
        self.setup == *setup || leads.any(|lead| lead.setup == *setup)
    }
}

impl Session {
    /// `None` until [`Self::work`] has found them.
    pub fn findings(&mut self, request: FindingsRequest) -> Option<&Findings> {
        if !self
            .inquest
            .as_ref()
            .is_some_and(|known| known.request == request && known.holds_for(&self.setup))
        {
            let explorer = &self.explorer;
            let case = Case {
                inputs: self.experiment.inputs.clone(),
                skipped: self.experiment.skipped.clone(),
                merged: explorer.merged(),
                setup: self.setup.clone(),
                metric: if request.uses_leading_metric {
                    explorer.examined_metric()
                } else {
                    explorer.usual_metric()
                },
                request: request.clone(),
                done: explorer.done(),
            };
            self.inquest = Some(Inquest {
                setup: self.setup.clone(),
                request,
                outcome: Err(Task::new(find(case))),
            });
        }
        self.inquest.as_ref()?.outcome.as_ref().ok()
    }

    /// The state of the view that shows one of them.
    pub fn finding_state(&self, position: usize) -> Option<String> {
        let mut state = self
            .explorer
            .view_of(self.inquest.as_ref()?.outcome.as_ref().ok()?.list.get(position)?);
        state.title = self.title();
        Some(state.encode())
    }

    pub(super) fn work_on_findings(&mut self) -> Work {
        self.inquest.take_if(|inquest| !inquest.holds_for(&self.setup));
        let Some(Inquest { outcome, .. }) = &mut self.inquest else { return Work::Idle };
        let Err(task) = outcome else { return Work::Idle };
        let Some(findings) = task.step() else { return Work::Busy };
        *outcome = Ok(findings);
        Work::Changed
    }
}
