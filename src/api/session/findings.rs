//! A search for findings, which runs while the view has nothing else to do, and its result.

use crate::analysis::Setup;
use crate::findings::{Findings, FindingsInput, FindingsRequest, find};
use crate::query::Work;
use crate::storage::Task;

pub struct FindingsSearch {
    setup: Setup,
    pub request: FindingsRequest,
    pub metric: Option<usize>,
    /// The task, until it is done.
    outcome: Result<Findings, Task<Findings>>,
}

impl FindingsSearch {
    pub fn start(input: FindingsInput) -> Self {
        let (setup, request) = (input.setup.clone(), input.request.clone());
        Self { setup, request, metric: input.metric, outcome: Err(Task::new(find(input))) }
    }

    pub fn result(&self) -> Option<&Findings> {
        self.outcome.as_ref().ok()
    }

    /// Following a finding may change the setup, but must not change the list under the user's hand.
    pub fn holds_for(&self, setup: &Setup) -> bool {
        let mut found = self.result().into_iter().flat_map(|findings| &findings.list);
        self.setup == *setup || found.any(|finding| finding.target.setup == *setup)
    }

    pub fn work(&mut self) -> Work {
        let Err(task) = &mut self.outcome else { return Work::Idle };
        let Some(findings) = task.step() else { return Work::Busy };
        self.outcome = Ok(findings);
        Work::Changed
    }
}
