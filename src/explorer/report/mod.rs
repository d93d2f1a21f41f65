//! Prints the rows of a view, as `callscope report` does.

mod csv;
mod json;
mod text;

use std::io::Write;

use serde::Deserialize;
use tsify::Tsify;

use super::measuring::Measuring;
use super::{Explorer, View, cost};
use crate::analysis::{LOSS, Scaling, Statistic};
use crate::error::{Defect, Error, Result};
use crate::profile::{Metric, Profile, Side};
use crate::views::{RowId, Rows};

/// How a report is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Tsify)]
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
#[derive(Clone, Debug, Default, Deserialize, Tsify)]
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
}

/// Text with no depth leaves out the rows below this share of the total.
const LEAST_SHARE_IN_TEXT: f64 = 0.01;

struct Report<'a> {
    profile: &'a Profile,
    rows: &'a Rows,
    /// Each with its depth.
    lines: Vec<(RowId, u32)>,
    /// Those that have values.
    metrics: Vec<&'a Metric>,
    source_count: usize,
    /// If statistics are wanted.
    measuring: Option<&'a Measuring>,
}

const STATISTICS: [(&str, Statistic); 5] = [
    ("n", Statistic::N),
    ("mean", Statistic::Mean),
    ("min", Statistic::Min),
    ("max", Statistic::Max),
    ("stddev", Statistic::Stddev),
];

impl Report<'_> {
    /// As in `STATISTICS`, with NaN for what is undefined. Nothing unless statistics are wanted.
    fn statistics(&self, metric: &Metric, row: RowId) -> impl Iterator<Item = (&'static str, f64)> {
        let table = self
            .measuring
            .map(|measuring| measuring.table(self.rows.shape(), &metric.name, Side::Inclusive));
        let value = move |statistic| {
            table
                .flatten()
                .and_then(|table| table.statistics(row))
                .map_or(f64::NAN, |all| all.get(statistic))
        };
        STATISTICS
            .into_iter()
            .filter(move |_| table.is_some())
            .map(move |(name, statistic)| (name, value(statistic)))
    }
}

impl Explorer {
    /// `as_shown` prints the rows that are open now, unless the options ask for others. The report
    /// can be written once there is no more work.
    pub fn prepare_report(&mut self, options: &ReportOptions, as_shown: bool) -> Result<()> {
        self.is_reporting = true;
        if let Some(name) = &options.metric {
            let mut metrics = self.profile.metrics.iter().rev();
            let metric = self
                .profile
                .metric(name)
                .or_else(|| metrics.find(|metric| metric.bare_name() == name));
            self.set_metric(
                metric.ok_or_else(|| no_such_metric(&self.profile, name))?.name.clone(),
            );
        }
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
        if options.stats {
            let rows = self.lines_to_report(options).into_iter().map(|(row, _)| row).collect();
            self.measuring.window = Some((self.table_shape(), rows));
            let is_printed = |metric: &&Metric| {
                options.format != ReportFormat::Text || metric.name == self.settings.metric
            };
            let metrics = self
                .profile
                .metrics
                .iter()
                .filter(|metric| metric.has_values() && metric.name != LOSS);
            self.measuring.reported =
                metrics.filter(is_printed).map(|metric| metric.name.clone()).collect();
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
        let metrics = profile
            .metrics
            .iter()
            .filter(|metric| metric.has_values() || metric.name == LOSS)
            .collect();
        let (source_count, measuring) =
            (self.combination.source_count(), options.stats.then_some(&self.measuring));
        let report = Report { profile, rows, lines, metrics, source_count, measuring };
        let written = match options.format {
            ReportFormat::Json => json::write(&report, out),
            ReportFormat::Csv => csv::write(&report, out),
            ReportFormat::Text => text::write(&report, self.metric(), self.pair(), left_out, out),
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

fn no_such_metric(profile: &Profile, name: &str) -> Error {
    let known = profile.metrics.iter().filter(|metric| metric.has_values());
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

pub fn column_title(metric: &Metric, side: Side) -> String {
    let side = if side == Side::Inclusive { "inclusive" } else { "exclusive" };
    inert_cell(&printable(&format!("{} {side}", metric.name)))
}
