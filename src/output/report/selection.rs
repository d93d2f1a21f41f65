//! Chooses the rows and columns of a report.

use std::io::Write;

use super::content::{
    Content, ReportedMetric, columns_of, in_column_order, interval_columns, plain_title,
};
use super::places::Places;
use super::table::{self, Metric};
use super::{csv, json, text};
use crate::analysis::{LOSS, MetricDefinition, Origin};
use crate::error::{Defect, Error, Result};
use crate::output::job::{Output, SourceOutcome};
use crate::output::{ReportFormat, ReportOptions};
use crate::profile::Side;
use crate::query::{
    ColumnEvaluator, ColumnKey, LeadingMetric, Measure, Need, PerSourceQuery, Query, Row, Sort,
    Table, Wanted, step_notices,
};
use crate::storage::side_by_side;
use crate::views::{HotPath, RowId, Rows, Shape};

/// Text with no depth leaves out the rows below this share of the total.
const LEAST_SHARE_IN_TEXT: f64 = 0.01;

/// The table that a report starts from. It is a copy, in which the report may open and close rows.
pub struct ReportedTable {
    pub query: Query,
    /// The name of the leading metric.
    pub metric: String,
    pub sort: Sort,
    pub columns: Vec<ColumnKey>,
    pub table: Table,
    /// Whether the rows that are open now are those to print, unless the options ask for others.
    pub keeps_rows: bool,
    /// Whether `columns` are those to print, instead of every metric.
    pub keeps_columns: bool,
    /// Whether text has the rows below [`LEAST_SHARE_IN_TEXT`] even with no depth.
    pub keeps_small_rows: bool,
    /// The selected row, if only the path to it is wanted.
    pub selected: Option<RowId>,
}

pub struct Report {
    from: ReportedTable,
    options: ReportOptions,
    /// It is kept, because a second search would get further, with the rows that the first has made.
    hot_path: Option<HotPath>,
}

impl Report {
    /// The options that change the data, such as `hide`, must have been applied to the query.
    pub fn new(mut from: ReportedTable, options: ReportOptions) -> Result<Self> {
        let outline = &mut from.table.outline;
        let usual_depth = if outline.rows.shape() == Shape::BottomUp { 1 } else { u32::MAX };
        let depth = options.depth.or((!from.keeps_rows).then_some(usual_depth));
        if let Some(depth) = depth.filter(|_| !options.hot_path) {
            let levels = if depth == 0 { 0 } else { depth.saturating_add(outline.flattened()) };
            if !outline.spread(outline.zoom(), levels) {
                return Err(Error::request("This view has too many rows. Give a smaller --depth."));
            }
        }
        let top = outline.zoom();
        let leading = LeadingMetric::new(&from.query, &from.metric);
        let hot_path = options.hot_path.then(|| match from.selected {
            None => leading.hot_path(&mut outline.rows.get_mut(), top),
            Some(row) => {
                let mut rows = Vec::from_iter(outline.rows.get().ancestry(row));
                rows.reverse();
                HotPath { rows, is_cut: false }
            }
        });
        Ok(Self { from, options, hot_path })
    }

    fn leading(&self) -> LeadingMetric<'_> {
        LeadingMetric::new(&self.from.query, &self.from.metric)
    }

    fn evaluator(&self, key: &ColumnKey) -> Option<ColumnEvaluator<'_>> {
        ColumnEvaluator::new(&self.from.query, &self.from.table.outline.rows, key)
    }

    /// The columns of each metric that is printed. Text has the leading one, and the user's formulas.
    fn columns(&self) -> Vec<Vec<ColumnKey>> {
        let ReportedTable { query, metric, columns, .. } = &self.from;
        if self.from.keeps_columns {
            return columns.iter().map(|key| vec![key.clone()]).collect();
        }
        let (all, has_statistics) = (query.registry().all.iter(), self.options.stats);
        let is_leading = |own: &MetricDefinition| own.name == *metric;
        if self.options.format == ReportFormat::Text {
            let users = all.filter(|own| own.origin == Origin::User && !is_leading(own));
            let printed = self.leading().definition.into_iter().chain(users);
            return printed.map(|own| columns_of(own, has_statistics && is_leading(own))).collect();
        }
        // A file's formula that needs a pass over the sources, and a group, which only repeats its
        // members, are printed only if the table has them.
        let is_shown = |own: &MetricDefinition| {
            is_leading(own) || columns.iter().any(|key| key.metric == own.name)
        };
        // A script that tries several patterns must find its columns after each.
        let first_step = query.merged().outcomes.first();
        let has_values = |own: &MetricDefinition| {
            own.has_values
                || own.name == LOSS
                || first_step.is_some_and(|step| own.had_values(step))
        };
        let printed = all.filter(|own| has_values(own)).filter(|own| match own.origin {
            Origin::Measured | Origin::User => true,
            Origin::File if own.on(Side::Inclusive).inner().count() == 0 => true,
            Origin::File | Origin::Group => is_shown(own),
        });
        let has_intervals = query.merged().repeats.is_some() && !self.options.per_source;
        let columns = |own| {
            let intervals = interval_columns(own).filter(|_| has_intervals);
            columns_of(own, has_statistics).into_iter().chain(intervals).collect()
        };
        printed.map(columns).collect()
    }

    fn metrics(&self) -> Vec<ReportedMetric<'_>> {
        let metrics = self.columns().into_iter().map(|keys| {
            let evaluators = Vec::from_iter(keys.iter().filter_map(|key| self.evaluator(key)));
            ReportedMetric { definition: evaluators[0].metric, evaluators }
        });
        metrics.collect()
    }

    fn content<'a>(&'a self, rows: &'a Rows, lines: Vec<(RowId, u32)>) -> Content<'a> {
        let merged = self.from.query.merged();
        Content {
            profile: &merged.profile,
            rows,
            lines,
            metrics: self.metrics(),
            source_count: merged.source_count(),
            runs: &merged.runs,
            modelled_label: merged.predictor.as_ref().map(|own| &*own.label),
            notices: Vec::new(),
            style: self.options.style,
        }
    }

    fn own_notices(&self, line_count: usize) -> Vec<String> {
        let cut = self.hot_path.iter().filter(|path| path.is_cut && path.rows.len() == line_count);
        Vec::from_iter(cut.map(|path| {
            let depth = path.rows.len() - 1;
            format!(
                "The hot path is cut short at depth {depth}, since following it takes too long."
            )
        }))
    }

    /// In a data frame, nobody may look at the first row.
    fn notices_for_rows(&self, lines: &[(RowId, u32)]) -> Vec<String> {
        let top = lines.first().map(|line| line.0).filter(|&top| top != RowId::ROOT);
        let name = top.map(|top| Row::new(&self.from.table.outline.rows.get(), top).name());
        let zoom =
            name.map(|name| format!("The view is zoomed to {name}, so the rows start there."));
        self.own_notices(lines.len()).into_iter().chain(zoom).collect()
    }

    /// The report's rows, and the reading of their values for each source.
    pub(super) fn per_source(&mut self) -> Result<(Places, PerSourceQuery)> {
        let lines = self.lines();
        let (rows, wanted) = (self.from.table.outline.rows.get(), ids(&lines));
        let metrics = Vec::from_iter(self.metrics().iter().map(|own| own.definition));
        let mut query =
            PerSourceQuery::start(&self.from.query, &rows, &wanted, &metrics, self.options.zeros)?;
        query.notices.extend(self.notices_for_rows(&lines));
        Ok((Places::new(&self.from.query.profile().tree, &rows, &lines), query))
    }

    /// Each row with its depth.
    fn lines(&mut self) -> Vec<(RowId, u32)> {
        let ReportedTable { query, metric, sort, table, .. } = &mut self.from;
        if let Some(path) = &self.hot_path {
            return path
                .rows
                .iter()
                .copied()
                .zip(0..=self.options.depth.unwrap_or(u32::MAX))
                .collect();
        }
        table.sorted(query, metric, *sort, |outline, order| outline.window(0, usize::MAX, order))
    }

    fn leaves_out_small_rows(&self) -> bool {
        let ReportOptions { format, hot_path, depth, .. } = self.options;
        format == ReportFormat::Text && !self.from.keeps_small_rows && !hot_path && depth.is_none()
    }
}

fn ids(lines: &[(RowId, u32)]) -> Vec<RowId> {
    lines.iter().map(|line| line.0).collect()
}

impl Output for Report {
    fn query(&self) -> &Query {
        &self.from.query
    }

    fn needs(&mut self) -> Vec<Need> {
        let (sorting, mut printed) =
            (self.from.sort.column(&self.from.metric), self.columns().concat());
        let reads_sources =
            |key: &ColumnKey| self.evaluator(key).is_some_and(|own| own.reads_sources());
        printed.retain(reads_sources);
        if printed.is_empty() && !sorting.iter().any(reads_sources) {
            return Vec::new();
        }
        // This also makes the rows that flattening lifts, so that the pass for sorting covers them.
        let rows = Wanted::Rows(ids(&self.lines()).into());
        let wanted = sorting.iter().map(|key| (key, &Wanted::AllRows));
        let wanted = wanted.chain(printed.iter().map(|key| (key, &rows)));
        wanted
            .filter_map(|(key, wanted)| Some(self.evaluator(key)?.needs(wanted)))
            .flatten()
            .collect()
    }

    fn write(&mut self, sources: &SourceOutcome<'_>, out: &mut dyn Write) -> Result<Vec<String>> {
        sources.check()?;
        let mut lines = self.lines();
        let (query, leading, rows) =
            (&self.from.query, self.leading(), self.from.table.outline.rows.get());
        let line_count = lines.len();
        if let Some(metric) = leading.magnitudes().filter(|_| self.leaves_out_small_rows()) {
            let least = metric.total() * LEAST_SHARE_IN_TEXT;
            lines.retain(|&(row, _)| rows.cost(metric, row, Side::Inclusive) >= least);
        }
        let left_out = line_count - lines.len();
        let (profile, steps) = (query.profile(), step_notices(leading));
        let own = self.own_notices(line_count);
        let notices = [&profile.notices, &query.registry().notices, &sources.notices, &steps, &own];
        let notices = notices.into_iter().flatten().collect();
        let content = Content { notices, ..self.content(&rows, lines) };
        let comparison =
            leading.comparison().filter(|_| leading.definition.is_some_and(|own| own.is_additive));
        let difference = comparison.and_then(|own| {
            self.evaluator(&ColumnKey::new(&own.after.name, Side::Inclusive, Measure::Difference))
        });
        let comparison = comparison.zip(difference.as_ref());
        let written = match self.options.format {
            ReportFormat::Json => json::write(&content, out),
            ReportFormat::Csv => csv::write(&content, out),
            ReportFormat::Text => text::write(&content, comparison, left_out, out),
        };
        written.map_err(Defect::Io)?;
        Ok(own)
    }

    fn table(&mut self, sources: &SourceOutcome<'_>) -> Result<table::Table> {
        sources.check()?;
        let lines = self.lines();
        let (rows, wanted, metrics) =
            (self.from.table.outline.rows.get(), ids(&lines), self.metrics());
        let columns = in_column_order(&metrics).into_iter();
        let described =
            |own: &ReportedMetric<'_>| Metric::new(&own.definition.name, own.definition);
        let (tree, rows) = (&self.from.query.profile().tree, &*rows);
        let (values, places) = side_by_side(
            || columns.map(|own| (plain_title(own), own.values(rows, &wanted))).collect(),
            || Places::new(tree, rows, &lines),
        );
        Ok(table::Table {
            places,
            values,
            metrics: metrics.iter().map(described).collect(),
            per_source: None,
            notices: self.notices_for_rows(&lines),
            texts: self.content(rows, lines).model_columns(),
        })
    }
}
