//! An experiment and its current view. Where the inputs must be put together anew, which can take
//! long, the old view stays until the new one is ready.

mod findings;

use std::cell::Cell;
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;

use crate::analysis::{MergedProfile, Mode, Operation, Setup, Transform};
use crate::api::Experiment;
use crate::error::{Error, Result};
use crate::explorer::{
    Explorer, ExportFormat, ReportFormat, ReportOptions, Target, ViewState, Work,
};
use crate::storage::{InputFile, Task, find_by_suffix, find_copy, pause};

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

/// The inputs without the transforms, so that changing those merges nothing anew, and the setup
/// that was asked for. It has none while it is of the first input alone.
type Untransformed = (Option<Setup>, Arc<MergedProfile>);

struct Rebuild {
    /// Gives the combination before its transforms, and after.
    task: Task<Result<[Arc<MergedProfile>; 2]>>,
    setup: Setup,
    view: NextView,
}

enum NextView {
    First,
    Stored(Box<ViewState>, Fit),
    /// As it will be when the rebuild is done: the user can go on in the meantime.
    Current,
}

#[derive(Clone, Copy)]
enum Preparation {
    Done,
    /// The report's own transforms are yet to be added. They may use its formulas.
    Transforms,
    /// With the number of those, whose faults are errors.
    Rows(usize),
}

pub struct Session {
    pub experiment: Experiment,
    pub explorer: Explorer,
    /// For source files of which the inputs have no copy.
    pub source_folder: Vec<InputFile>,
    /// As it was asked for: what it leaves open follows the inputs.
    setup: Setup,
    untransformed: Untransformed,
    rebuild: Option<Rebuild>,
    done: Rc<Cell<f64>>,
    is_restored: bool,
    report: ReportOptions,
    /// Whether it is an export of the table.
    is_table: bool,
    /// What is left to do for it.
    preparation: Preparation,
    inquest: Option<findings::Inquest>,
}

impl Session {
    /// It is ready to be shown once [`Self::is_rebuilding`] is false.
    pub fn new(experiment: Experiment) -> Result<Self> {
        let (first, notices) = (experiment.inputs[..1].to_vec(), experiment.notices().to_vec());
        let alone = Task::new(async move {
            MergedProfile::new(&first, Setup::default(), notices, &Cell::default()).await
        });
        let (alone, asked) =
            (Arc::new(alone.finish()?), (experiment.inputs.len() == 1).then(Setup::default));
        let mut session = Self::showing(
            experiment,
            Explorer::new(alone.clone()),
            Setup::default(),
            (asked, alone),
        );
        if session.experiment.inputs.len() > 1 {
            session.start_rebuild(Setup::default(), NextView::First);
        }
        Ok(session)
    }

    fn showing(
        experiment: Experiment,
        explorer: Explorer,
        setup: Setup,
        untransformed: Untransformed,
    ) -> Self {
        let (source_folder, done, report) = Default::default();
        Self {
            experiment,
            explorer,
            source_folder,
            setup,
            untransformed,
            rebuild: None,
            done,
            is_restored: false,
            report,
            is_table: false,
            preparation: Preparation::Done,
            inquest: None,
        }
    }

    /// Another session with the same view.
    pub fn fork(&mut self) -> Self {
        let explorer = Explorer::restored(self.explorer.merged(), self.explorer.state());
        Self {
            is_restored: true,
            ..Self::showing(
                self.experiment.clone(),
                explorer,
                self.setup.clone(),
                self.untransformed.clone(),
            )
        }
    }

    fn start_rebuild(&mut self, setup: Setup, view: NextView) {
        let (experiment, done, steps) =
            (self.experiment.clone(), self.done.clone(), setup.transforms.clone());
        let (wanted, (asked, untransformed)) =
            (Setup { transforms: Vec::new(), ..setup.clone() }, self.untransformed.clone());
        let is_merged =
            asked.is_some_and(|asked| wanted == asked || untransformed.is_merged_as(&wanted));
        let current = self.explorer.merged();
        let task = Task::new(async move {
            let untransformed = match is_merged {
                true => untransformed,
                false => Arc::new(
                    MergedProfile::new(
                        &experiment.inputs,
                        wanted,
                        experiment.notices().to_vec(),
                        &done,
                    )
                    .await?,
                ),
            };
            let mut last = if is_merged && steps.starts_with(&current.setup.transforms) {
                current
            } else {
                untransformed.clone()
            };
            for step in &steps[last.outcomes.len()..] {
                pause().await;
                last = Arc::new(last.transformed(step));
            }
            Ok([untransformed, last])
        });
        self.rebuild = Some(Rebuild { task, setup, view });
    }

    fn add_steps(&mut self, steps: Vec<Transform>) {
        let mut setup = self.rebuild.as_ref().map_or(&self.setup, |rebuild| &rebuild.setup).clone();
        setup.transforms.extend(steps);
        self.configure(setup);
    }

    pub fn transform(&mut self, operation: Operation, target: Target) -> Result<()> {
        let step = self.explorer.new_step(operation, target)?;
        self.add_steps(vec![step]);
        Ok(())
    }

    pub fn is_rebuilding(&self) -> bool {
        self.rebuild.is_some()
    }

    /// How much of the current pass over the sources is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        if self.is_rebuilding() { self.done.get() } else { self.explorer.progress() }
    }

    pub fn configure(&mut self, setup: Setup) {
        self.start_rebuild(setup, NextView::Current);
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
        let view = state.map_or(NextView::First, |state| NextView::Stored(state.into(), fit));
        if setup == self.setup && !self.is_rebuilding() {
            self.show(self.explorer.merged(), view);
        } else {
            self.start_rebuild(setup, view);
        }
        Ok(())
    }

    fn show(&mut self, merged: Arc<MergedProfile>, view: NextView) {
        let next = match view {
            NextView::First => Explorer::new(merged),
            NextView::Current => Explorer::adapted(merged, self.explorer.state(), &self.explorer),
            NextView::Stored(state, Fit::Loose) => {
                Explorer::adapted(merged, *state, &self.explorer)
            }
            NextView::Stored(state, _) => Explorer::restored(merged, *state),
        };
        let earlier = std::mem::replace(&mut self.explorer, next);
        self.explorer.inherit(earlier);
    }

    /// One step of putting the inputs together, or else of reading sources for the view, or else of the findings.
    pub fn work(&mut self) -> Result<Work> {
        if let Some(mut rebuild) = self.rebuild.take() {
            let Some([untransformed, merged]) = rebuild.task.step().transpose()? else {
                self.rebuild = Some(rebuild);
                return Ok(Work::Busy);
            };
            self.untransformed =
                (Some(Setup { transforms: Vec::new(), ..rebuild.setup.clone() }), untransformed);
            self.setup = rebuild.setup;
            self.show(merged, rebuild.view);
            return Ok(Work::Changed);
        }
        match std::mem::replace(&mut self.preparation, Preparation::Done) {
            Preparation::Done => {}
            Preparation::Transforms => {
                self.explorer.prepare_metrics(&self.report)?;
                // Pruning in one run alone would take away what only another has.
                let metrics = vec![
                    self.explorer.metric_name().to_owned(),
                    self.explorer.bare_metric_name().to_owned(),
                ];
                let steps = self.report.transforms().into_iter();
                let steps: Vec<_> = steps
                    .map(|step| Transform {
                        metrics: metrics.clone(),
                        formulas: self.explorer.formulas().to_vec(),
                        ..step
                    })
                    .collect();
                self.preparation = Preparation::Rows(steps.len());
                if !steps.is_empty() {
                    self.add_steps(steps);
                }
                return Ok(Work::Busy);
            }
            Preparation::Rows(step_count) => {
                let merged = self.explorer.merged();
                for (step, outcome) in
                    merged.setup.transforms.iter().zip(&merged.outcomes).rev().take(step_count)
                {
                    if let Some(fault) = &outcome.fault {
                        let flag =
                            if step.operation == Operation::Prune { "--prune" } else { "--query" };
                        return Err(Error::request(format!(
                            "{flag}: {}",
                            fault.shown_in(&step.pattern)
                        )));
                    }
                }
                self.explorer.reports_table =
                    self.is_table && self.is_restored && !self.report.stats;
                self.explorer.prepare_report(&self.report, self.is_restored)?;
            }
        }
        Ok(match self.explorer.work() {
            Work::Idle => self.work_on_findings(),
            work => work,
        })
    }

    /// The file that a path in the profile stands for, and how many others fit as well.
    pub fn source_file(&self, path: &str) -> Option<(&InputFile, usize)> {
        let inputs = self.experiment.inputs.iter();
        let leading = inputs
            .clone()
            .filter(|input| Arc::ptr_eq(&input.profile, self.explorer.leading_input()));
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
                    if self.is_restored { NextView::Current } else { NextView::First },
                ),
            };
            let mode = Some(if compares { Mode::Compare } else { Mode::Pool });
            let scaled = options.metric.clone().unwrap_or_default();
            self.start_rebuild(
                Setup { mode, scaled, scaling: options.scaling.or(setup.scaling), ..setup },
                view,
            );
        }
        (self.report, self.preparation) = (options, Preparation::Transforms);
    }

    /// The export can be written once there is no more work.
    pub fn prepare_export(&mut self, format: ExportFormat, options: ReportOptions) {
        self.is_table = format == ExportFormat::Csv;
        // The other formats need no rows.
        let depth = if self.is_table { options.depth } else { Some(0) };
        self.prepare_report(ReportOptions { format: ReportFormat::Csv, depth, ..options });
    }

    pub fn export(&mut self, format: ExportFormat, out: &mut dyn Write) -> Result<Vec<String>> {
        self.explorer.export(format, &self.report, self.is_restored, out)
    }

    pub fn report(&mut self, out: &mut dyn Write) -> Result<()> {
        self.explorer.report(&self.report, self.is_restored, out)
    }
}
