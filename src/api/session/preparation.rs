//! The flags of `callscope report` and `export`, on their way to an output.
//!
//! The flags that change the data apply to the session: formulas, the leading metric and transforms.
//! Those that choose rows, columns and the format stay with the output.

use crate::analysis::{MetricRegistry, Operation, Transform};
use crate::error::{Error, Result};
use crate::explorer::panes::formulas;
use crate::explorer::{ViewModel, export_job, report_job};
use crate::output::{ExportFormat, OutputJob, ReportOptions};

#[derive(Default)]
pub struct Preparation {
    options: ReportOptions,
    /// `None` for a report.
    format: Option<ExportFormat>,
    stage: Stage,
    /// It is of the view as it is now, so a change of the view drops it.
    pub job: Option<OutputJob>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    /// The transforms come after the formulas, which they may use.
    AddFormulas,
    /// With the number of transforms that the flags have added.
    CheckTransforms(usize),
    #[default]
    Ready,
}

impl Preparation {
    pub fn new(options: ReportOptions, format: Option<ExportFormat>) -> Self {
        Self { options, format, stage: Stage::AddFormulas, job: None }
    }

    pub fn is_ready(&self) -> bool {
        self.stage == Stage::Ready
    }

    /// Returns the transforms that the session must apply before the next step.
    pub fn step(&mut self, view: &mut ViewModel) -> Result<Vec<Transform>> {
        // Transforms can reset the leading metric, so each stage sets it.
        apply_metric_options(view, &self.options)?;
        if let Stage::CheckTransforms(count) = self.stage {
            self.stage = Stage::Ready;
            return check_transforms(view, count).map(|()| Vec::new());
        }
        // Pruning in one run alone would take away what only another has.
        let bare_name = view.leading().definition.map_or("", |metric| metric.bare_name());
        let metrics = vec![view.settings.metric.clone(), bare_name.to_owned()];
        let completed = |step| Transform {
            metrics: metrics.clone(),
            formulas: view.query.formulas().to_vec(),
            ..step
        };
        let steps: Vec<_> = self.options.transforms().into_iter().map(completed).collect();
        self.stage = Stage::CheckTransforms(steps.len());
        Ok(steps)
    }

    /// `is_arranged` says that the user has chosen the open rows and the columns, as in a link.
    pub fn job(&mut self, view: &mut ViewModel, is_arranged: bool) -> Result<&mut OutputJob> {
        let job = match (self.job.take(), self.format) {
            (Some(job), _) => job,
            (None, Some(format)) => export_job(view, format, &self.options, is_arranged)?,
            (None, None) => report_job(view, &self.options, is_arranged)?,
        };
        Ok(self.job.insert(job))
    }

    pub fn set_format(&mut self, format: Option<ExportFormat>) {
        self.job.take_if(|_| format != self.format);
        self.format = format;
    }
}

/// Adds the formulas, and lets the wanted metric lead. Doing it again changes nothing.
fn apply_metric_options(view: &mut ViewModel, options: &ReportOptions) -> Result<()> {
    let [loaded, typed] = options.definitions()?;
    let definitions = [loaded, typed.clone()].concat();
    // All are added at once, so that one may use a later one.
    if !definitions.is_empty() {
        formulas::add(view, &definitions);
    }
    for definition in &typed {
        // The trial is of the formula as it was typed, so that the fault points into that text.
        if let (_, Some(fault)) = formulas::trial(&view.query, definition, Some(&definition.name)) {
            let (name, fault) = (&definition.name, fault.shown_in(&definition.formula));
            return Err(Error::request(format!("--derive {name}: {fault}")));
        }
    }
    if let Some(name) = &options.metric {
        let registry = view.query.registry();
        let by_id = || registry.get(&view.query.merged().metric_by_run_id(name)?);
        let metric =
            registry.get(name).or_else(|| registry.namesakes(name).next_back()).or_else(by_id);
        view.set_metric(metric.ok_or_else(|| no_such_metric(registry, name))?.name.clone());
    }
    Ok(())
}

/// A fault in one of the last `count` transforms is an error, since a flag asked for it.
fn check_transforms(view: &ViewModel, count: usize) -> Result<()> {
    let merged = view.query.merged();
    for (step, outcome) in merged.setup.transforms.iter().zip(&merged.outcomes).rev().take(count) {
        if let Some(fault) = &outcome.fault {
            let flag = match step.operation {
                Operation::Prune => "--prune",
                Operation::Filter => "--query",
                _ => "The pattern",
            };
            return Err(Error::request(format!("{flag}: {}", fault.shown_in(&step.pattern))));
        }
    }
    Ok(())
}

fn no_such_metric(registry: &MetricRegistry, name: &str) -> Error {
    let known = registry.all.iter().filter(|metric| metric.has_values);
    let known: Vec<_> = known.map(|metric| format!("\"{}\"", metric.name)).collect();
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    Error::request(format!("There is no metric \"{name}\". Those with values are: {known}."))
}
