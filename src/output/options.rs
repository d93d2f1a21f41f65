//! What a report or an export is asked to hold. These are public items of the crate.

use serde::Deserialize;

use super::style::Style;
use crate::analysis::{Definition, Operation, RunOptions, Scaling, Study, Transform, formula_file};
use crate::error::{Error, Result};
use crate::language::pattern::quoted_glob;
use crate::query::View;

/// What `callscope export` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ExportFormat {
    /// HPCToolkit's `experiment.xml`, with every metric.
    Xml,
    /// Folded stacks of the leading metric; of two runs that are compared, with both counts.
    Folded,
    /// Google's `profile.proto`, gzipped, with every metric that adds up.
    Pprof,
    /// speedscope's JSON, with the leading metric.
    Speedscope,
    /// The table.
    Csv,
    /// The call graph, for Graphviz.
    Dot,
    /// The flame graph, as a picture.
    Svg,
    /// A tar file of a database that Hatchet reads: `experiment.xml`, and the sums as one rank.
    Hatchet,
    /// The table as CSV, with a row for each rank and thread.
    #[serde(rename = "per-source")]
    PerSource,
    /// A tar file of an HPCToolkit database of version 4, with every rank's values and the trace.
    /// [`Experiment::write_database`](crate::Experiment::write_database) writes a folder, in any size.
    Hpctoolkit,
}

/// How a report is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ReportFormat {
    /// A table for people, in readable units.
    #[default]
    Text,
    /// Every metric that has values, unscaled.
    Json,
    /// The same values as in JSON, one row a record.
    Csv,
}

/// What a report holds. The fields are the flags of `callscope report`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReportOptions {
    /// Top-down unless it is given.
    pub view: Option<View>,
    /// How many levels below the root are printed.
    pub depth: Option<u32>,
    /// Text unless it is given.
    pub format: ReportFormat,
    /// The metric that sorts the rows and leads the hot path.
    pub metric: Option<String>,
    /// Prints only the rows of the hot path.
    pub hot_path: bool,
    /// Adds statistics of the inclusive cost over the sources.
    pub stats: bool,
    /// Gives each row once for each rank or thread that has cost in it, with ids and parents. As
    /// text, it is CSV.
    pub per_source: bool,
    /// With `per_source`, gives every row for every source, also where that has no cost.
    pub zeros: bool,
    /// Makes each input a run with its own metrics. Otherwise they are pooled.
    pub compare: bool,
    /// Takes labels from the end of each profile's path, as `np{ranks}/rank{rank}.perf` does. Files
    /// with the same labels, but for `rank`, are one run.
    pub labels: Option<String>,
    /// Keeps only the runs with these labels, each given as `LABEL=VALUE`. It is the flag `--where`.
    #[serde(rename = "where")]
    pub conditions: Vec<String>,
    /// Makes each input a configuration, and the runs in it its repeats. Its values are their mean.
    pub repeats: bool,
    /// Runs that agree on these labels are one configuration.
    pub group_by: Vec<String>,
    /// Takes the runs or configurations for steps in time.
    pub history: bool,
    /// Groups by this label, fits each row's cost per rank over it, and adds the metric `predicted`.
    pub model: Option<String>,
    /// The value of that label to predict for. By default it is the largest that was measured.
    pub predict: Option<f64>,
    /// The names of repeats that are not counted.
    pub leave_out: Vec<String>,
    /// Whether several runs are needed, as for a gate, even without `compare`.
    pub(crate) needs_runs: bool,
    /// Compares, and adds the metric `scaling loss`: the run with the most ranks against that with
    /// the fewest.
    pub scaling: Option<Scaling>,
    /// Rules for the categories of time, such as `io=save_*`. They are the flag `--category`.
    pub categories: Vec<String>,
    /// Derived metrics, each as `NAME=FORMULA`.
    pub derive: Vec<String>,
    /// The content of a file of formulas, as the page saves it.
    pub formulas: Option<String>,
    /// Globs of functions to hide. Their cost moves to their callers.
    pub hide: Vec<String>,
    /// A pattern. After hiding, only its matches stay, with their callers and their subtrees.
    pub query: Option<String>,
    /// Last, each subtree below this percent of the leading metric's total is removed.
    pub prune: Option<f64>,
    /// Scales the counts of exported folded stacks to whole numbers, of a unit that a notice names.
    pub whole_counts: bool,
    /// A transform that comes before those of the other fields.
    #[serde(skip)]
    pub(crate) transform: Option<(Operation, String)>,
    /// With `hot_path`, the path leads to the selected row instead.
    #[serde(skip)]
    pub(crate) selected_path: bool,
    #[serde(skip)]
    pub(crate) style: Style,
}

impl ReportOptions {
    pub(crate) fn run_options(&self) -> RunOptions {
        let (labels, conditions) = (self.labels.clone(), self.conditions.clone());
        let study = Study {
            repeats: self.repeats,
            group_by: self.group_by.clone(),
            history: self.history,
            model: self.model.clone(),
            predict: self.predict,
            left_out: self.leave_out.clone(),
        };
        RunOptions { compare: self.compare, labels, conditions, study }
    }

    /// The options that change the data, for a report that costs nothing besides.
    pub(crate) fn for_data_alone(&self) -> Self {
        let (view, format, hot_path, stats, per_source, zeros) = Default::default();
        Self { depth: Some(0), view, format, hot_path, stats, per_source, zeros, ..self.clone() }
    }

    /// Whether a report, or an `export`, with these options may read the metric.
    pub(crate) fn needs_metric(&self, name: &str, export: Option<ExportFormat>) -> bool {
        use ExportFormat::{Dot, Folded, Speedscope, Svg};
        let has_all = match export {
            None => self.format != ReportFormat::Text || self.per_source,
            Some(format) => !matches!(format, Dot | Folded | Speedscope | Svg),
        };
        let texts = [&self.metric, &self.formulas, &self.query].into_iter().flatten();
        let mut texts = texts.chain(&self.derive).chain(self.transform.iter().map(|own| &own.1));
        has_all || texts.any(|text| text.contains(name))
    }

    pub(crate) fn check_per_source(&self) -> Result<()> {
        let fault = match () {
            () if !self.per_source && self.zeros => {
                "--zeros adds rows to --per-source, and needs it."
            }
            () if !self.per_source => return Ok(()),
            () if self.stats => "--per-source gives the values that --stats sums up. Choose one.",
            () if self.format == ReportFormat::Json => "--per-source is written only as CSV.",
            () => return Ok(()),
        };
        Err(Error::request(fault))
    }

    /// The definitions in `formulas`, and those in `derive`.
    pub(crate) fn definitions(&self) -> Result<[Vec<Definition>; 2]> {
        let typed = self.derive.iter().map(|text| {
            let (name, formula) = text.split_once('=').ok_or_else(|| {
                Error::request(
                    "--derive needs a name and a formula, as in --derive 'CPI=cycles / instructions'.",
                )
            })?;
            let (name, formula) = (name.trim().to_owned(), formula.to_owned());
            Ok(Definition { name, formula, ..Definition::default() })
        });
        Ok([
            self.formulas.as_deref().map(formula_file::read).transpose()?.unwrap_or_default(),
            typed.collect::<Result<_>>()?,
        ])
    }

    /// The transforms lack their metrics and formulas, which only the view knows.
    pub(crate) fn transforms(&self) -> Vec<Transform> {
        let step = |operation, pattern| Transform { operation, pattern, ..Transform::default() };
        let hidden = self.hide.iter().map(|glob| step(Operation::Hide, quoted_glob(glob)));
        let pruned = self
            .prune
            .map(|percent| Transform { percent, ..step(Operation::Prune, String::new()) });
        let first = self.transform.clone().map(|(operation, pattern)| step(operation, pattern));
        first
            .into_iter()
            .chain(hidden)
            .chain(self.query.clone().map(|pattern| step(Operation::Filter, pattern)))
            .chain(pruned)
            .collect()
    }
}
