//! The report with a row for each rank and thread. It can be far larger than memory, so its CSV is
//! handed over while the sources are still being read.

use std::io::{self, Write};

use super::columns::leading_titles;
use super::places::Places;
use super::selection::Report;
use super::table::{Metric, PerSource, Table};
use crate::error::{Defect, Error, Result};
use crate::output::escaping::{inert_cell, printable};
use crate::output::job::{Output, SourceOutcome};
use crate::profile::Side;
use crate::query::{Need, PerSourceQuery, Query, SourceRows, Work};

/// No more values than this wait in memory: 1 GiB in WebAssembly, and else 16 GiB.
const MOST_HELD: usize = if usize::BITS == 32 { 1 << 27 } else { 1 << 31 };

pub struct PerSourceReport {
    report: Report,
    /// It starts at the first step, when the statistics that sort the rows are known.
    reading: Option<Result<Reading>>,
}

struct Reading {
    places: Places,
    query: PerSourceQuery,
    /// How many of the sources that are ready have been counted, and their number of values.
    held: (usize, usize),
    has_heading: bool,
}

impl PerSourceReport {
    pub fn new(report: Report) -> Self {
        Self { report, reading: None }
    }

    fn finished(&mut self, sources: &SourceOutcome<'_>) -> Result<Reading> {
        sources.check()?;
        self.reading
            .take()
            .unwrap_or_else(|| Err(Error::request("The sources have not been read.")))
    }
}

impl Output for PerSourceReport {
    fn query(&self) -> &Query {
        self.report.query()
    }

    fn needs(&mut self) -> Vec<Need> {
        self.report.needs()
    }

    fn work(&mut self) -> Work {
        let reading = self.reading.get_or_insert_with(|| {
            let (places, query) = self.report.per_source()?;
            Ok(Reading { places, query, held: (0, 0), has_heading: false })
        });
        match reading.as_mut().map(Reading::step) {
            Ok(Ok(false)) => return Work::Busy,
            Ok(Err(error)) => *reading = Err(error),
            _ => {}
        }
        Work::Idle
    }

    fn progress(&self) -> f64 {
        self.reading.iter().flatten().next().map_or(0.0, |own| own.query.progress.get())
    }

    fn write_ready(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.reading.iter_mut().flatten().try_for_each(|reading| reading.write_ready(out))
    }

    fn write(&mut self, sources: &SourceOutcome<'_>, out: &mut dyn Write) -> Result<Vec<String>> {
        let mut reading = self.finished(sources)?;
        reading.write_ready(out).map_err(Defect::Io)?;
        Ok(reading.query.notices)
    }

    fn table(&mut self, sources: &SourceOutcome<'_>) -> Result<Table> {
        let reading = self.finished(sources)?;
        let ready = reading.query.ready.take();
        let len = ready.iter().map(|own| own.positions.len()).sum();
        let mut values =
            Vec::from_iter(reading.titles().map(|title| (title, Vec::with_capacity(len))));
        let mut per_source = PerSource { sources: Vec::new(), rows: Vec::with_capacity(len) };
        for (number, own) in (0..).zip(ready) {
            per_source.sources.push(own.source);
            per_source.rows.extend(own.positions.into_iter().map(|position| [number, position]));
            values.iter_mut().zip(own.values).for_each(|(all, own)| all.1.extend(own));
        }
        let Reading { places, query, .. } = reading;
        let registry = self.report.query().registry();
        let metrics = query.metrics.iter();
        let metrics =
            metrics.filter_map(|own| Some(Metric::new(&own.name, registry.get(&own.first)?)));
        let (metrics, per_source) = (metrics.collect(), Some(per_source));
        Ok(Table { places, metrics, values, texts: Vec::new(), per_source, notices: query.notices })
    }
}

impl Reading {
    fn step(&mut self) -> Result<bool> {
        let is_done = self.query.step()?;
        let (ready, (counted, held)) = (self.query.ready.borrow(), self.held);
        let more = ready[counted..].iter().map(|own| own.positions.len() * own.values.len());
        self.held = (ready.len(), more.fold(held, usize::saturating_add));
        if self.held.1 > MOST_HELD {
            let what = "The table for each rank and thread is too large to be held in memory. Ask \
                        for fewer rows, or write it with `callscope report --per-source`.";
            return Err(Defect::PastLimit(what.to_owned()).into());
        }
        Ok(is_done)
    }

    fn titles(&self) -> impl Iterator<Item = String> {
        let metrics = self.query.metrics.iter();
        metrics.flat_map(|metric| Side::BOTH.map(|side| format!("{} {}", metric.name, side.name())))
    }

    fn write_ready(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        if !std::mem::replace(&mut self.has_heading, true) {
            let titles = self.titles().map(|title| inert_cell(&printable(&title)));
            writer.write_record(leading_titles(true).map(String::from).chain(titles))?;
        }
        self.held = (0, 0);
        for rows in self.query.ready.take() {
            self.write_rows(&rows, &mut writer).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            })?;
        }
        writer.flush()
    }

    fn write_rows(
        &self,
        rows: &SourceRows,
        writer: &mut csv::Writer<&mut dyn Write>,
    ) -> csv::Result<()> {
        fn number(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let SourceRows { source, positions, values } = rows;
        let of_source = [
            inert_cell(&source.run),
            number(source.rank),
            number(source.thread),
            inert_cell(&source.label),
        ];
        let text = |name| inert_cell(self.places.text(name).unwrap_or_default());
        for (row, &position) in positions.iter().enumerate() {
            let place = &self.places.list[position as usize];
            let scope = self.places.scope(place);
            let of_place = [
                place.id.to_string(),
                number(self.places.parent(place).map(|parent| parent.id)),
                place.depth.to_string(),
                scope.kind.name().to_owned(),
                inert_cell(&self.places.name(place)),
                text(scope.file),
                number(self.places.line(place)),
                number(place.call_line()),
                text(scope.module),
                place.is_incomplete.to_string(),
                place.is_apart.to_string(),
            ];
            of_place.iter().chain(&of_source).try_for_each(|cell| writer.write_field(cell))?;
            writer.write_record(
                values.iter().map(|own| number(Some(own[row]).filter(|own| !own.is_nan()))),
            )?;
        }
        Ok(())
    }
}
