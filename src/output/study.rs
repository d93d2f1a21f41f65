//! What `callscope study` prints: one row over all runs.

use std::io::{self, Write};

use serde::Serialize;

use super::ReportFormat;
use super::escaping::{inert_cell, printable};
use crate::query::StudyView;

/// Programs depend on the JSON: fields may be added, but none removed or changed.
const VERSION: u32 = 1;

pub fn write(study: &StudyView, format: ReportFormat, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        version: u32,
        #[serde(flatten)]
        study: &'a StudyView,
    }
    match format {
        ReportFormat::Text => write_text(study, out),
        ReportFormat::Csv => write_csv(study, out),
        ReportFormat::Json => {
            serde_json::to_writer_pretty(&mut *out, &Document { version: VERSION, study })?;
            writeln!(out)
        }
    }
}

fn write_text(study: &StudyView, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "{}\n",
        printable(&format!("{}: {} {}", study.row, study.metric, study.side.name()))
    )?;
    let (headings, cells) = study.table();
    headings.iter().try_for_each(|heading| write!(out, "{heading:>10} "))?;
    writeln!(out, " name")?;
    for (configuration, cells) in study.configurations.iter().zip(cells) {
        cells.iter().try_for_each(|cell| write!(out, "{cell:>10} "))?;
        writeln!(out, " {}", printable(&configuration.name))?;
    }
    let outliers = study
        .runs
        .iter()
        .filter(|run| run.outlier)
        .map(|run| format!("{} is an outlier, by its total.", run.name));
    study
        .captions()
        .into_iter()
        .chain(outliers)
        .try_for_each(|text| writeln!(out, "\n{}", printable(&text)))
}

/// One line for each run.
fn write_csv(study: &StudyView, out: &mut dyn Write) -> io::Result<()> {
    let (mut writer, cell) =
        (csv::Writer::from_writer(out), |text: &str| inert_cell(&printable(text)));
    let labels = study.labels.iter().map(|label| cell(label));
    writer.write_record(
        ["run", "configuration", "value", "outlier"].map(String::from).into_iter().chain(labels),
    )?;
    for run in &study.runs {
        let configuration = run.configuration.map_or("", |own| &study.configurations[own].name);
        let value = if run.value.is_nan() { String::new() } else { run.value.to_string() };
        let labels = run.labels.iter().map(|own| cell(own.as_deref().unwrap_or_default()));
        writer.write_record(
            [cell(&run.name), cell(configuration), value, run.outlier.to_string()]
                .into_iter()
                .chain(labels),
        )?;
    }
    writer.flush()
}
