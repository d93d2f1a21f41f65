//! Prints the rows of a view, as `callscope report` does.

mod csv;
mod json;
mod text;

use std::io::Write;

use serde::Deserialize;

use super::{ColumnEvaluator, Explorer, cost};
use crate::analysis::{
    Definition, LOSS, MetricDefinition, MetricRegistry, Operation, Origin, Scaling, Transform,
    formula_file,
};
use crate::error::{Defect, Error, Result};
use crate::language::pattern::quoted_glob;
use crate::profile::statistics::Statistic;
use crate::profile::{Profile, Side};
use crate::query::ColumnKey;
use crate::query::Measure;
use crate::query::View;
use crate::views::{RowId, Rows};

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
#[derive(Clone, Debug, Default, Deserialize)]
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
    /// Makes each input a run with its own metrics. Otherwise they are pooled.
    pub compare: bool,
    /// Compares, and adds the metric `scaling loss`: the last run against the first.
    pub scaling: Option<Scaling>,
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
}

impl ReportOptions {
    /// Those of `formulas`, and those of `derive`.
    fn definitions(&self) -> Result<[Vec<Definition>; 2]> {
        let typed = self.derive.iter().map(|text| {
            let (name, formula) = text.split_once('=').ok_or_else(|| Error::request("--derive needs a name and a formula, as in --derive 'CPI=cycles / instructions'."))?;
            Ok(Definition { name: name.trim().to_owned(), formula: formula.to_owned(), ..Definition::default() })
        });
        Ok([
            self.formulas.as_deref().map(formula_file::read).transpose()?.unwrap_or_default(),
            typed.collect::<Result<_>>()?,
        ])
    }

    /// Without metrics and formulas, which only the view knows.
    pub(crate) fn transforms(&self) -> Vec<Transform> {
        let step = |operation, pattern| Transform { operation, pattern, ..Transform::default() };
        let hidden = self.hide.iter().map(|glob| step(Operation::Hide, quoted_glob(glob)));
        let pruned = self
            .prune
            .map(|percent| Transform { percent, ..step(Operation::Prune, String::new()) });
        hidden
            .chain(self.query.clone().map(|pattern| step(Operation::Filter, pattern)))
            .chain(pruned)
            .collect()
    }
}

/// Text with no depth leaves out the rows below this share of the total.
const LEAST_SHARE_IN_TEXT: f64 = 0.01;

struct Report<'a> {
    profile: &'a Profile,
    rows: &'a Rows,
    /// Each with its depth.
    lines: Vec<(RowId, u32)>,
    metrics: Vec<Reported<'a>>,
    source_count: usize,
    notices: Vec<&'a String>,
}

struct Reported<'a> {
    quantity: &'a MetricDefinition,
    /// Inclusive, exclusive, and then those of `STATISTICS` if they are wanted. Or one column of the table.
    evaluators: Vec<ColumnEvaluator<'a>>,
}

const STATISTICS: [(&str, Statistic); 5] = [
    ("n", Statistic::N),
    ("mean", Statistic::Mean),
    ("min", Statistic::Min),
    ("max", Statistic::Max),
    ("stddev", Statistic::Stddev),
];

impl Reported<'_> {
    /// NaN where it is undefined.
    fn value(&self, rows: &Rows, row: RowId, side: Side) -> f64 {
        self.evaluators[side as usize].value(rows, row).unwrap_or(f64::NAN)
    }

    fn statistics(&self, rows: &Rows, row: RowId) -> impl Iterator<Item = (&'static str, f64)> {
        let evaluators = STATISTICS.iter().zip(self.evaluators.iter().skip(Side::BOTH.len()));
        evaluators.map(move |((name, _), evaluator)| {
            (*name, evaluator.value(rows, row).unwrap_or(f64::NAN))
        })
    }
}

fn keys_of(quantity: &MetricDefinition, has_statistics: bool) -> impl Iterator<Item = ColumnKey> {
    let statistics = STATISTICS
        .into_iter()
        .filter(move |_| has_statistics)
        .map(|(_, statistic)| (Side::Inclusive, Measure::Of(statistic)));
    let all = Side::BOTH.into_iter().map(|side| (side, Measure::Sum)).chain(statistics);
    all.map(|(side, measure)| ColumnKey { metric: quantity.name.clone(), side, measure })
}

impl Explorer {
    /// The columns of each quantity that is printed. Text has the leading one, and the user's formulas.
    fn reported(&self, options: &ReportOptions) -> Vec<Vec<ColumnKey>> {
        if self.reports_table {
            return self.settings.columns.iter().map(|column| vec![column.key.clone()]).collect();
        }
        let (all, is_leading) =
            (self.registry.all.iter(), |own: &MetricDefinition| own.name == self.settings.metric);
        if options.format == ReportFormat::Text {
            let users = all.filter(|own| own.origin == Origin::User && !is_leading(own));
            return self
                .leading()
                .into_iter()
                .chain(users)
                .map(|own| keys_of(own, options.stats && is_leading(own)).collect())
                .collect();
        }
        // What would need a pass over the sources, or only repeats its members, is printed if the view has it.
        let is_shown = |own: &MetricDefinition| {
            is_leading(own)
                || self.settings.columns.iter().any(|column| column.key.metric == own.name)
        };
        let printed = all.filter(|own| match own.origin {
            Origin::Measured | Origin::User => own.has_values || own.name == LOSS,
            Origin::File if own.on(Side::Inclusive).inner().count() == 0 => own.has_values,
            Origin::File | Origin::Group => own.has_values && is_shown(own),
        });
        printed.map(|own| keys_of(own, options.stats).collect()).collect()
    }

    /// Adds the formulas, and lets the wanted metric lead. Doing it again changes nothing.
    pub fn prepare_metrics(&mut self, options: &ReportOptions) -> Result<()> {
        let [loaded, typed] = options.definitions()?;
        let definitions = [loaded, typed.clone()].concat();
        // All are added at once, so that one may use a later one.
        if !definitions.is_empty() {
            self.add_formulas(&definitions);
        }
        for definition in &typed {
            if let Some(fault) = self.fault_of(definition) {
                return Err(Error::request(format!(
                    "--derive {}: {}",
                    definition.name,
                    fault.shown_in(&definition.formula)
                )));
            }
        }
        if let Some(name) = &options.metric {
            let metric =
                self.registry.get(name).or_else(|| self.registry.namesakes(name).next_back());
            self.set_metric(
                metric.ok_or_else(|| no_such_metric(&self.registry, name))?.name.clone(),
            );
        }
        Ok(())
    }

    /// `as_shown` prints the rows that are open now, unless the options ask for others. The report
    /// can be written once there is no more work.
    pub fn prepare_report(&mut self, options: &ReportOptions, as_shown: bool) -> Result<()> {
        self.is_reporting = true;
        self.prepare_metrics(options)?;
        let as_shown = as_shown && options.view.is_none_or(|view| view == self.settings.view);
        self.settings.view = options.view.unwrap_or(self.settings.view);
        let (top, flattened) = (self.table().zoom(), self.table().flattened());
        let usual_depth = if self.settings.view == View::BottomUp { 1 } else { u32::MAX };
        if let Some(depth) =
            options.depth.or((!as_shown).then_some(usual_depth)).filter(|_| !options.hot_path)
        {
            let levels = if depth == 0 { 0 } else { depth.saturating_add(flattened) };
            if !self.table().spread(top, levels) {
                return Err(Error::request("This view has too many rows. Give a smaller --depth."));
            }
        }
        self.remarks.extend(self.step_notices());
        let (shape, mut keys) = (self.table_shape(), self.reported(options).concat());
        keys.retain(|key| {
            self.evaluator(shape, key).is_some_and(|evaluator| !evaluator.needs.is_empty())
        });
        if !keys.is_empty() {
            let rows = self.lines_to_report(options).into_iter().map(|(row, _)| row).collect();
            (self.measuring.window, self.measuring.reported) = (Some((shape, rows)), keys);
        }
        Ok(())
    }

    pub fn report(
        &mut self,
        options: &ReportOptions,
        as_shown: bool,
        out: &mut dyn Write,
    ) -> Result<()> {
        if let Some(failure) = &self.measuring.failure {
            return Err(Error::request(failure));
        }
        let mut lines = self.lines_to_report(options);
        let (profile, rows) = (&*self.profile, &self.outlines[&self.table_shape()].rows);
        let line_count = lines.len();
        let is_chosen = as_shown || options.hot_path || options.depth.is_some();
        if let Some(metric) =
            self.cost_metric().filter(|_| options.format == ReportFormat::Text && !is_chosen)
        {
            let least = metric.total() * LEAST_SHARE_IN_TEXT;
            lines.retain(|&(row, _)| cost(metric, rows, row, Side::Inclusive) >= least);
        }
        let left_out = line_count - lines.len();
        let metrics = self.reported(options).into_iter().map(|keys| {
            let evaluators: Vec<_> =
                keys.iter().filter_map(|key| self.evaluator(rows.shape(), key)).collect();
            Reported { quantity: evaluators[0].quantity, evaluators }
        });
        let steps = self.step_notices();
        let notices = profile
            .notices
            .iter()
            .chain(&self.registry.notices)
            .chain(&self.measuring.shortfall)
            .chain(&steps)
            .collect();
        let report = Report {
            profile,
            rows,
            lines,
            metrics: metrics.collect(),
            source_count: self.merged.source_count(),
            notices,
        };
        let pair =
            self.pair().filter(|_| self.leading().is_some_and(|leading| leading.is_additive));
        let written = match options.format {
            ReportFormat::Json => json::write(&report, out),
            ReportFormat::Csv => csv::write(&report, out),
            ReportFormat::Text => text::write(&report, pair, left_out, out),
        };
        written.and_then(|()| out.flush()).map_err(|error| Defect::Io(error).into())
    }

    fn lines_to_report(&mut self, options: &ReportOptions) -> Vec<(RowId, u32)> {
        if options.hot_path {
            let (top, depths) = (self.table().zoom(), 0..=options.depth.unwrap_or(u32::MAX));
            return self.hot_path_from(top).into_iter().zip(depths).collect();
        }
        self.with_table(|table, order| table.window(0, usize::MAX, order))
    }
}

fn no_such_metric(registry: &MetricRegistry, name: &str) -> Error {
    let known = registry.all.iter().filter(|metric| metric.has_values);
    let known: Vec<_> = known.map(|metric| format!("\"{}\"", metric.name)).collect();
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    Error::request(format!("There is no metric \"{name}\". Those with values are: {known}."))
}

/// Control characters become escapes, so that a name can't command a terminal or break a line.
pub fn printable(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().collect() } else { String::from(c) };
    text.chars().map(escape).collect()
}

/// Keeps a spreadsheet from running a name as a formula.
pub fn inert_cell(text: &str) -> String {
    let quote = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("{quote}{text}")
}

pub fn column_title(
    ColumnEvaluator { quantity, side, measure, .. }: &ColumnEvaluator<'_>,
) -> String {
    inert_cell(&printable(
        format!("{} {} {}", quantity.name, side.name(), measure.title()).trim_end(),
    ))
}
