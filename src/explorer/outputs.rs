//! Copies from the view what a report or an export needs. Making and writing one changes no view.

use super::panes::flame::FlamePane;
use super::panes::graph::{graph_zoom, selected_function};
use super::view_model::ViewModel;
use crate::error::Result;
use crate::output::database::archive_job;
use crate::output::{
    ExportFormat, Figure, GraphExport, OutputJob, PerSourceReport, ProfileExport, ProfileFormat,
    Report, ReportFormat, ReportOptions, ReportedTable,
};
use crate::query::Query;
use crate::views::{RowId, Shape};

/// `is_arranged` says that the user has chosen the open rows, as in a link.
pub fn report_job(
    view: &mut ViewModel,
    options: &ReportOptions,
    is_arranged: bool,
) -> Result<OutputJob> {
    options.check_per_source()?;
    let table = reported_table(view, options, is_arranged);
    if !options.per_source {
        return Ok(OutputJob::new(Report::new(table, options.clone())?));
    }
    let options = ReportOptions { format: ReportFormat::Csv, ..options.clone() };
    Ok(OutputJob::new(PerSourceReport::new(Report::new(table, options)?)))
}

pub fn export_job(
    view: &mut ViewModel,
    format: ExportFormat,
    options: &ReportOptions,
    is_arranged: bool,
) -> Result<OutputJob> {
    let format = match format {
        ExportFormat::Csv if options.per_source => return report_job(view, options, is_arranged),
        ExportFormat::PerSource => {
            let options = ReportOptions { per_source: true, ..options.clone() };
            return report_job(view, &options, is_arranged);
        }
        ExportFormat::Csv => {
            let table = reported_table(view, options, is_arranged);
            let table = ReportedTable { keeps_columns: is_arranged && !options.stats, ..table };
            let options = ReportOptions { format: ReportFormat::Csv, ..options.clone() };
            return Ok(OutputJob::new(Report::new(table, options)?));
        }
        ExportFormat::Svg => return Ok(OutputJob::new(figure(view))),
        ExportFormat::Dot => return Ok(OutputJob::new(graph_export(view, options))),
        ExportFormat::Hpctoolkit => return Ok(archive_job(view.query.clone())),
        ExportFormat::Xml => ProfileFormat::Xml,
        ExportFormat::Hatchet => ProfileFormat::Hatchet,
        ExportFormat::Folded => ProfileFormat::Folded,
        ExportFormat::Pprof => ProfileFormat::Pprof,
        ExportFormat::Speedscope => ProfileFormat::Speedscope,
    };
    let (query, metric) = (zoomed_query(view, options), view.settings.metric.clone());
    Ok(OutputJob::new(ProfileExport {
        query,
        metric,
        format,
        lexical: view.settings.flame.lexical,
        whole_counts: options.whole_counts,
    }))
}

fn shape_of(view: &ViewModel, options: &ReportOptions) -> Shape {
    options.view.unwrap_or(view.settings.view).into()
}

fn reported_table(
    view: &mut ViewModel,
    options: &ReportOptions,
    is_arranged: bool,
) -> ReportedTable {
    let shape = shape_of(view, options);
    let keeps_rows = is_arranged && shape == view.table_shape();
    let hides_rows = keeps_rows && options.depth.is_none();
    if hides_rows {
        view.shown_table();
    }
    let mut table = view.table_of(shape).clone();
    if !hides_rows {
        table.outline.show_only(None, RowId::ROOT);
    }
    ReportedTable {
        query: view.query.clone(),
        metric: view.settings.metric.clone(),
        sort: view.settings.sort,
        columns: view.columns().cloned().collect(),
        table,
        keeps_rows,
        keeps_columns: false,
        keeps_small_rows: is_arranged,
        selected: options.selected_path.then(|| view.selected_row(shape)),
    }
}

/// The query of what is at and below the row that the table is zoomed to.
fn zoomed_query(view: &mut ViewModel, options: &ReportOptions) -> Query {
    let shape = shape_of(view, options);
    match view.outline(shape).zoom() {
        RowId::ROOT => view.query.clone(),
        zoom => view.query.extracted(&view.query.rows(shape).get().members(zoom)),
    }
}

fn graph_export(view: &mut ViewModel, options: &ReportOptions) -> GraphExport {
    let shape = shape_of(view, options);
    GraphExport {
        query: view.query.clone(),
        metric: view.settings.metric.clone(),
        settings: view.settings.graph,
        zoom: (shape, graph_zoom(view, shape)),
        search: view.pictured_search().map(|search| (view.settings.search.clone(), search)),
        selected: selected_function(view),
    }
}

/// A figure for a report, which has the sentence beside it.
pub fn brief_figure_job(view: &mut ViewModel) -> OutputJob {
    OutputJob::new(Figure { sentence: None, is_brief: true, ..figure(view) })
}

fn figure(view: &mut ViewModel) -> Figure {
    let sentence = view.settings.finding.clone();
    let plotted = (sentence.is_some() && view.settings.sources_pane)
        .then(|| (view.table_rows(), view.selected_table_row(), view.plotted_side()));
    let search = view.settings.search.clone();
    Figure { flame: FlamePane::default().query(view), search, sentence, plotted, is_brief: false }
}
