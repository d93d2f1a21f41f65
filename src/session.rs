//! An experiment and its current view. Where the inputs must be put together anew, which can take
//! long, the old view stays until the new one is ready.

use std::cell::Cell;
use std::io::Write;
use std::rc::Rc;

use serde::Deserialize;
use tsify::Tsify;

use crate::analysis::{Combination, Mode, Setup};
use crate::error::Result;
use crate::experiment::Experiment;
use crate::explorer::{Explorer, ReportOptions, ViewState, Work};
use crate::storage::{InputFile, Task, find_by_suffix, find_copy};

/// How closely a view is expected to fit.
#[derive(Clone, Copy, PartialEq, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Fit {
    /// What is missing is remarked on.
    Exact,
    /// As `Exact`, but the view of another experiment is ignored.
    IfSameTitle,
    /// The inputs have changed, so whatever is missing is simply replaced.
    Loose,
}

struct Rebuild {
    task: Task<Result<Combination>>,
    setup: Setup,
    view: Option<(ViewState, Fit)>,
}

pub struct Session {
    pub experiment: Experiment,
    pub explorer: Explorer,
    /// For source files of which the inputs have no copy.
    pub source_folder: Vec<InputFile>,
    /// As it was asked for: what it leaves open follows the inputs.
    setup: Setup,
    rebuild: Option<Rebuild>,
    done: Rc<Cell<f64>>,
    is_restored: bool,
    report: ReportOptions,
    is_report_unprepared: bool,
}

impl Session {
    /// It is ready to be shown once [`Self::is_rebuilding`] is false.
    pub fn new(experiment: Experiment) -> Result<Self> {
        let (first, notices) = (experiment.inputs[..1].to_vec(), experiment.notices().to_vec());
        let alone = Task::new(async move {
            Combination::new(&first, Setup::default(), notices, &Cell::default()).await
        });
        let explorer = Explorer::new(Rc::new(alone.finish()?));
        let (setup, report) = Default::default();
        let mut session = Self {
            experiment,
            explorer,
            setup,
            rebuild: None,
            source_folder: Vec::new(),
            done: Rc::default(),
            is_restored: false,
            report,
            is_report_unprepared: false,
        };
        if session.experiment.inputs.len() > 1 {
            session.start_rebuild(Setup::default(), None);
        }
        Ok(session)
    }

    fn start_rebuild(&mut self, setup: Setup, view: Option<(ViewState, Fit)>) {
        let (experiment, done, wanted) =
            (self.experiment.clone(), self.done.clone(), setup.clone());
        let task = Task::new(async move {
            Combination::new(&experiment.inputs, wanted, experiment.notices().to_vec(), &done).await
        });
        self.rebuild = Some(Rebuild { task, setup, view });
    }

    pub fn is_rebuilding(&self) -> bool {
        self.rebuild.is_some()
    }

    /// How much of the current pass over the sources is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        if self.is_rebuilding() { self.done.get() } else { self.explorer.progress() }
    }

    pub fn configure(&mut self, setup: Setup) {
        let view = self.explorer.state();
        self.start_rebuild(setup, Some((view, Fit::Loose)));
    }

    pub fn state(&mut self) -> String {
        let mut state = self.explorer.state();
        (state.setup, state.title) = (self.setup.clone(), self.title());
        state.encode()
    }

    /// What a link to local files knows them again by.
    fn title(&self) -> String {
        format!("{} ({})", self.experiment.inputs[0].profile.title, self.experiment.inputs.len())
    }

    /// With no state, goes back to the first view.
    pub fn restore(&mut self, state: Option<&str>, fit: Fit) -> Result<()> {
        let state = state.map(ViewState::decode).transpose()?;
        if fit == Fit::IfSameTitle
            && state.as_ref().is_some_and(|state| state.title != self.title())
        {
            return Ok(());
        }
        let setup = state.as_ref().map(|state| state.setup.clone()).unwrap_or_default();
        self.is_restored = state.is_some();
        let view = state.map(|state| (state, fit));
        if setup == self.setup && !self.is_rebuilding() {
            self.show(self.explorer.combination(), view);
        } else {
            self.start_rebuild(setup, view);
        }
        Ok(())
    }

    fn show(&mut self, combination: Rc<Combination>, view: Option<(ViewState, Fit)>) {
        self.explorer = match view {
            None => Explorer::new(combination),
            Some((state, Fit::Loose)) => Explorer::adapted(combination, state, &self.explorer),
            Some((state, _)) => Explorer::restored(combination, state),
        };
    }

    /// One step of putting the inputs together, or else of reading sources for the view.
    pub fn work(&mut self) -> Result<Work> {
        if let Some(mut rebuild) = self.rebuild.take() {
            let Some(combination) = rebuild.task.step().transpose()? else {
                self.rebuild = Some(rebuild);
                return Ok(Work::Busy);
            };
            self.setup = rebuild.setup;
            self.show(Rc::new(combination), rebuild.view);
            return Ok(Work::Changed);
        }
        if std::mem::take(&mut self.is_report_unprepared) {
            self.explorer.prepare_report(&self.report, self.is_restored)?;
        }
        Ok(self.explorer.work())
    }

    /// The file that a path in the profile stands for, and how many others fit as well.
    pub fn source_file(&self, path: &str) -> Option<(&InputFile, usize)> {
        let inputs = self.experiment.inputs.iter();
        let leading = inputs
            .clone()
            .filter(|input| Rc::ptr_eq(&input.profile, self.explorer.leading_input()));
        let copy = leading.chain(inputs).find_map(|input| find_copy(&input.copies, path));
        copy.map(|file| (file, 0)).or_else(|| find_by_suffix(&self.source_folder, path))
    }

    /// The report can be written once there is no more work.
    pub fn prepare_report(&mut self, options: ReportOptions) {
        let compares = options.compare || options.scaling.is_some();
        if compares || (!self.is_restored && self.experiment.inputs.len() > 1) {
            let (setup, view) = match self.rebuild.take() {
                Some(rebuild) => (rebuild.setup, rebuild.view),
                None => (
                    self.setup.clone(),
                    self.is_restored.then(|| (self.explorer.state(), Fit::Loose)),
                ),
            };
            let mode = Some(if compares { Mode::Compare } else { Mode::Pool });
            let scaled = options.metric.clone().unwrap_or_default();
            self.start_rebuild(
                Setup { mode, scaled, scaling: options.scaling.or(setup.scaling), ..setup },
                view,
            );
        }
        (self.report, self.is_report_unprepared) = (options, true);
    }

    pub fn report(&mut self, out: &mut dyn Write) -> Result<()> {
        self.explorer.report(&self.report, self.is_restored, out)
    }
}
