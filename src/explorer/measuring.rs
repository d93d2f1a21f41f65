//! Reads the sources for the rows that need them, one job at a time, and keeps the results.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Explorer;
use super::panes::sources::plot::sketch;
use crate::analysis::{Calculation, Distributions, MergedProfile, Request, Sets};
use crate::error::Result;
use crate::profile::Side;
use crate::profile::statistics::Accumulator;
use crate::query::ColumnKey;
use crate::storage::Task;
use crate::views::{Outline, RowId, Shape};

/// It names no formula, so what was measured stays when one is renamed, and serves all that are alike.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    pub shape: Shape,
    pub calculation: Arc<Calculation>,
}

#[derive(Default)]
pub struct Measured {
    /// Those of the first rows, after a pass over all that there were, and those of single others.
    complete: Vec<Accumulator>,
    rows: FxHashMap<RowId, Accumulator>,
    pub sketches: FxHashMap<RowId, Vec<f32>>,

    has_failed: bool,
}

impl Measured {
    pub fn has_had_a_pass(&self) -> bool {
        !self.complete.is_empty()
    }

    pub fn statistics(&self, row: RowId) -> Option<&Accumulator> {
        self.complete
            .get(row.index())
            .or_else(|| self.rows.get(&row))
            .or(self.has_failed.then_some(&Accumulator::EMPTY))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// For sorting or colouring.
    AllRows,
    /// For the editor.
    Root,
    Cells,
    Sketches,
    Plot,
}

struct Job {
    subject: Subject,
    purpose: Purpose,
    /// The root follows the others: `total` may ask for it.
    rows: Vec<RowId>,
    task: Task<Result<Distributions>>,
}

#[derive(Default)]
pub struct Measuring {
    tables: FxHashMap<Subject, Measured>,
    job: Option<Job>,
    /// The rows that the table has asked for last.
    pub window: Option<(Shape, Vec<RowId>)>,
    /// The columns that a report wants for those rows.
    pub reported: Vec<ColumnKey>,
    /// What the formula in the editor needs.
    pub previewed: Vec<Arc<Calculation>>,
    pub plotted: Option<(Subject, RowId, Distributions)>,
    pub failure: Option<String>,
    /// Set once the sources turn out not to add up to the total.
    pub shortfall: Option<String>,
    pub done: Rc<Cell<f64>>,
    /// Counts the changes to the values of all rows.
    pub passes: u32,
}

impl Measuring {
    pub fn table(&self, shape: Shape, calculation: &Arc<Calculation>) -> Option<&Measured> {
        self.tables.get(&Subject { shape, calculation: calculation.clone() })
    }

    /// For when the rows of a shape are made anew.
    pub fn forget(&mut self, shape: Shape) {
        self.tables.retain(|subject, _| subject.shape != shape);
        self.job.take_if(|job| job.subject.shape == shape);
    }
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Work {
    Idle,
    /// The host is to fetch what was requested, and call again.
    Busy,
    /// As `Busy`, and the screen is out of date.
    Changed,
}

impl Explorer {
    /// One step of reading the trace, or else sources.
    pub fn work(&mut self) -> Work {
        if let work @ (Work::Busy | Work::Changed) = self.work_on_trace() {
            return work;
        }
        let wanted = self.wanted_subjects();
        let job = self
            .measuring
            .job
            .take()
            .filter(|job| wanted.iter().any(|(subject, _)| *subject == job.subject));
        // Sketches give way to anything else, and to the sketches of other rows.
        let is_seen = |job: &Job| {
            self.measuring.window.as_ref().is_some_and(|window| window.1.contains(&job.rows[0]))
        };
        let (job, sketches) = match job {
            Some(job) if job.purpose == Purpose::Sketches => (None, Some(job).filter(is_seen)),
            job => (job, None),
        };
        let (urgent, least): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|(_, purpose)| *purpose != Purpose::Sketches);
        let mut start = |wanted: Vec<_>| {
            wanted.into_iter().find_map(|(subject, purpose)| self.job_for(subject, purpose))
        };
        let Some(mut job) = job.or_else(|| start(urgent)).or(sketches).or_else(|| start(least))
        else {
            return Work::Idle;
        };
        let Some(result) = job.task.step() else {
            self.measuring.job = Some(job);
            return Work::Busy;
        };
        if let Some(shortfall) =
            result.as_ref().ok().and_then(|found| self.shortfall(&job.subject, found))
        {
            self.measuring.shortfall = Some(shortfall);
        }
        let Measuring { tables, failure, plotted, passes, .. } = &mut self.measuring;
        let table = tables.entry(job.subject.clone()).or_default();
        match result {
            Err(error) => (table.has_failed, *failure) = (true, Some(error.to_string())),
            Ok(mut found) => {
                if job.purpose != Purpose::AllRows {
                    table
                        .rows
                        .extend(job.rows.iter().copied().zip(found.statistics.iter().copied()));
                }
                match job.purpose {
                    Purpose::AllRows => {
                        found.statistics.pop();
                        table.complete = if table.has_had_a_pass() {
                            [&table.complete[..], &found.statistics].concat()
                        } else {
                            found.statistics
                        };
                        *passes += 1;
                    }
                    Purpose::Cells | Purpose::Root => {}
                    Purpose::Sketches => {
                        let sketch_of = |index: usize| {
                            found.values.get(index).map(|values| sketch(values)).unwrap_or_default()
                        };
                        table.sketches.extend(
                            job.rows
                                .iter()
                                .enumerate()
                                .map(|(index, &row)| (row, sketch_of(index))),
                        );
                    }
                    Purpose::Plot => *plotted = Some((job.subject, job.rows[0], found)),
                }
            }
        }
        if job.purpose == Purpose::AllRows {
            self.outlines.values_mut().for_each(Outline::forget_order);
        }
        Work::Changed
    }

    /// A file that is missing can't always be told from the names of the others.
    fn shortfall(&self, subject: &Subject, found: &Distributions) -> Option<String> {
        let metric = &self.profile.metrics[subject.calculation.costs().next()?.0];
        let covered = 100.0 * found.total / metric.total();
        let is_short = covered < 99.9 && self.merged.runs[metric.run].is_whole;
        is_short.then(|| match found.population.len() {
            0 => format!("{} has no statistics: no source's own values are at hand.", metric.name),
            count => format!("Some sources are missing. Statistics are over the {count} at hand, which have {covered:.1}% of {}.", metric.name),
        })
    }

    pub fn plotted_subject(&self) -> Option<Subject> {
        let calculation = self.plotted()?.on(self.plotted_side()).clone();
        Some(Subject { shape: self.table_shape(), calculation })
    }

    /// The most urgent first.
    fn wanted_subjects(&self) -> Vec<(Subject, Purpose)> {
        let (table, mut wanted) = (self.table_shape(), Vec::new());
        let add = |wanted: &mut Vec<_>, shape, key: &ColumnKey, purpose| {
            let needs =
                self.evaluator(shape, key).into_iter().flat_map(|evaluator| evaluator.needs);
            wanted.extend(
                needs.map(|need| (Subject { shape, calculation: need.0.clone() }, purpose)),
            );
        };
        let previewed = self.measuring.previewed.iter().cloned();
        wanted.extend(
            previewed.map(|calculation| (Subject { shape: table, calculation }, Purpose::Root)),
        );
        self.sort_key().iter().for_each(|key| add(&mut wanted, table, key, Purpose::AllRows));
        self.measuring.reported.iter().for_each(|key| add(&mut wanted, table, key, Purpose::Cells));
        if self.is_reporting {
            return wanted;
        }
        let plotted = |purpose| Some((self.plotted_subject()?, purpose));
        wanted.extend(plotted(Purpose::Plot).filter(|_| self.settings.sources_pane));
        self.settings
            .columns
            .iter()
            .for_each(|column| add(&mut wanted, table, &column.key, Purpose::Cells));
        if self.settings.code.shown {
            self.listed_columns()
                .iter()
                .for_each(|key| add(&mut wanted, Shape::Lines, key, Purpose::AllRows));
        }
        if let Some(key) = &self.settings.flame.colour_by {
            add(&mut wanted, self.flame_shape(), &self.as_drawn(key), Purpose::AllRows);
        }
        wanted.extend(plotted(Purpose::Sketches));
        wanted
    }

    fn job_for(&mut self, subject: Subject, purpose: Purpose) -> Option<Job> {
        let selected = self.selected_row(self.table_shape());
        self.outline(subject.shape).rows.children(RowId::ROOT);
        let (merged, rows) = (self.merged.clone(), &self.outlines[&subject.shape].rows);
        let (calculation, run) =
            (subject.calculation.clone(), self.registry.sole_run(&subject.calculation)?);
        let Measuring { tables, window, plotted, done, .. } = &mut self.measuring;
        let table = tables.entry(subject.clone()).or_default();
        let window = window
            .iter()
            .filter(|window| window.0 == subject.shape)
            .flat_map(|window| window.1.iter().copied());
        let add = |sets: &mut Sets, row| {
            sets.push(&calculation, &|side| match rows.members_on(row, side) {
                members if side == Side::Inclusive => rows.tree().outermost(&members).collect(),
                members => members.to_vec(),
            })
        };
        let mut missing: Vec<_> = match purpose {
            Purpose::AllRows => {
                (table.complete.len() as u32..rows.len() as u32).map(RowId).collect()
            }
            Purpose::Root => {
                Vec::from_iter(Some(RowId::ROOT).filter(|row| table.statistics(*row).is_none()))
            }
            Purpose::Cells => window.filter(|row| table.statistics(*row).is_none()).collect(),
            Purpose::Plot => {
                let is_current = plotted
                    .as_ref()
                    .is_some_and(|(known, row, _)| (known, *row) == (&subject, selected));
                Vec::from_iter((!is_current).then_some(selected))
            }
            Purpose::Sketches => {
                // Nobody asked for these, so a row that would take long goes without.
                let (request, mut node_count) = (request(&merged, run, &calculation, purpose), 1);
                let fits = |&row: &RowId| {
                    let mut sets = Sets::default();
                    add(&mut sets, row);
                    request
                        .is_cheap(node_count + sets.node_count())
                        .then(|| node_count += sets.node_count())
                        .is_some()
                };
                window.filter(fits).filter(|row| !table.sketches.contains_key(row)).collect()
            }
        };
        if missing.is_empty() || table.has_failed {
            return None;
        }
        missing.push(RowId::ROOT);
        let (mut sets, done) = (Sets::default(), done.clone());
        missing.iter().for_each(|&row| add(&mut sets, row));
        done.set(0.0);
        let task = Task::new(async move {
            request(&merged, run, &calculation, purpose).measure(sets, &done).await
        });
        Some(Job { subject, purpose, rows: missing, task })
    }
}

fn request<'a>(
    merged: &'a MergedProfile,
    run: usize,
    calculation: &'a Calculation,
    purpose: Purpose,
) -> Request<'a> {
    Request {
        run: &merged.runs[run],
        metrics: &merged.profile.metrics,
        calculation,
        counts_idle: merged.setup.counts_idle,
        keeps_values: matches!(purpose, Purpose::Sketches | Purpose::Plot),
    }
}
