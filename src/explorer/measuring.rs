//! Reads the sources for the rows that need them, one job at a time, and keeps the results.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Explorer;
use super::gauge::Measure;
use super::plot::sketch;
use super::state::ColumnKey;
use crate::analysis::{Accumulator, Distributions, LOSS, Request, Sets, is_cheap};
use crate::error::Result;
use crate::profile::{NodeId, Side};
use crate::storage::Task;
use crate::views::{Outline, RowId, Shape};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    pub shape: Shape,
    pub metric: String,
    pub side: Side,
}

#[derive(Default)]
pub struct Measured {
    rows: FxHashMap<RowId, Accumulator>,
    pub sketches: FxHashMap<RowId, Vec<f32>>,
    /// Every row before this one is measured.
    complete_until: usize,
    has_failed: bool,
}

impl Measured {
    pub fn has_had_a_pass(&self) -> bool {
        self.complete_until > 0
    }

    pub fn statistics(&self, row: RowId) -> Option<&Accumulator> {
        self.rows.get(&row).or(self.has_failed.then_some(&Accumulator::EMPTY))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Up to this row, for sorting or colouring.
    AllRows(usize),
    Cells,
    Sketches,
    Plot,
}

struct Job {
    subject: Subject,
    purpose: Purpose,
    rows: Vec<RowId>,
    task: Task<Result<Distributions>>,
}

#[derive(Default)]
pub struct Measuring {
    tables: FxHashMap<Subject, Measured>,
    job: Option<Job>,
    /// The rows that the table has asked for last.
    pub window: Option<(Shape, Vec<RowId>)>,
    /// Metrics whose inclusive statistics a report wants for those rows.
    pub reported: Vec<String>,
    pub plotted: Option<(Subject, RowId, Distributions)>,
    pub failure: Option<String>,
    /// Set once the sources turn out not to add up to the total.
    pub shortfall: Option<String>,
    pub done: Rc<Cell<f64>>,
    /// Counts the passes over all rows.
    pub passes: u32,
}

impl Measuring {
    pub fn table(&self, shape: Shape, metric: &str, side: Side) -> Option<&Measured> {
        self.tables.get(&Subject { shape, metric: metric.to_owned(), side })
    }
}

#[derive(Clone, Copy, PartialEq, serde::Serialize, tsify::Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    Idle,
    /// The host is to fetch what was requested, and call again.
    Busy,
    /// As `Busy`, and the screen is out of date.
    Changed,
}

impl Explorer {
    /// One step of reading sources.
    pub fn work(&mut self) -> Work {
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
            Ok(found) => {
                table.rows.extend(job.rows.iter().copied().zip(found.statistics.iter().copied()));
                match job.purpose {
                    Purpose::AllRows(until) => {
                        (table.complete_until, *passes) = (until, *passes + 1)
                    }
                    Purpose::Cells => {}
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
        if matches!(job.purpose, Purpose::AllRows(_)) {
            self.outlines.values_mut().for_each(Outline::forget_order);
        }
        Work::Changed
    }

    /// A file that is missing can't always be told from the names of the others.
    fn shortfall(&self, subject: &Subject, found: &Distributions) -> Option<String> {
        let metric = self.profile.metric(&subject.metric)?;
        let covered = 100.0 * found.total / metric.total();
        let is_short = covered < 99.9 && self.combination.runs[metric.run].is_whole;
        is_short.then(|| match found.population.len() {
            0 => format!("{} has no statistics: no source's own values are at hand.", metric.name),
            count => format!("Some sources are missing. Statistics are over the {count} at hand, which have {covered:.1}% of {}.", metric.name),
        })
    }

    /// What sketches and the plot show: the sorting column, or the cost behind a scaling loss.
    pub(super) fn plotted_subject(&self) -> Option<Subject> {
        let (combination, leading) = (&self.combination, self.cost_metric()?);
        let baseline = combination
            .counterpart(leading, combination.baseline)
            .filter(|_| combination.setup.singled_out.is_some());
        let metric = baseline.map_or(leading, |(others, _)| others);
        let run = &combination.runs[metric.run];
        if run.members.len() < 2 && run.parts[0].profile.sources.stored.formulas.is_empty() {
            return None;
        }
        let side = self.settings.sort.side.unwrap_or(Side::Inclusive);
        Some(Subject { shape: self.table_shape(), metric: metric.name.clone(), side })
    }

    /// The most urgent first.
    fn wanted_subjects(&self) -> Vec<(Subject, Purpose)> {
        let table = self.table_shape();
        let of = |shape, key: &ColumnKey, purpose| {
            let subject = Subject { shape, metric: key.metric.clone(), side: key.side };
            (matches!(key.measure, Measure::Of(_)) && key.metric != LOSS)
                .then_some((subject, purpose))
        };
        let reported = self.measuring.reported.iter().map(|metric| {
            (
                Subject { shape: table, metric: metric.clone(), side: Side::Inclusive },
                Purpose::Cells,
            )
        });
        let mut wanted: Vec<_> = self
            .sort_key()
            .and_then(|key| of(table, &key, Purpose::AllRows(0)))
            .into_iter()
            .chain(reported)
            .collect();
        if !self.is_reporting {
            let plotted = |purpose| Some((self.plotted_subject()?, purpose));
            wanted.extend(plotted(Purpose::Plot).filter(|_| self.settings.sources_pane));
            wanted.extend(
                self.settings
                    .columns
                    .iter()
                    .filter_map(|column| of(table, &column.key, Purpose::Cells)),
            );
            wanted.extend(self.settings.flame.colour_by.iter().filter_map(|key| {
                of(self.flame_shape(), &self.as_drawn(key), Purpose::AllRows(0))
            }));
            wanted.extend(plotted(Purpose::Sketches));
        }
        wanted
    }

    fn job_for(&mut self, subject: Subject, purpose: Purpose) -> Option<Job> {
        let selected = self.selected_row(self.table_shape());
        self.outline(subject.shape).rows.children(RowId::ROOT);
        let (combination, rows) = (self.combination.clone(), &self.outlines[&subject.shape].rows);
        let index =
            combination.profile.metrics.iter().position(|metric| metric.name == subject.metric)?;
        let Measuring { tables, window, plotted, done, .. } = &mut self.measuring;
        let table = tables.entry(subject.clone()).or_default();
        let window = window
            .iter()
            .filter(|window| window.0 == subject.shape)
            .flat_map(|window| window.1.iter().copied());
        let nodes_of = |row| -> Vec<NodeId> {
            let members = rows.members(row);
            if subject.side == Side::Inclusive {
                rows.tree().outermost(&members).collect()
            } else {
                members.to_vec()
            }
        };
        let (purpose, missing): (_, Vec<_>) = match purpose {
            Purpose::AllRows(_) => (
                Purpose::AllRows(rows.len()),
                (table.complete_until as u32..rows.len() as u32).map(RowId).collect(),
            ),
            Purpose::Cells => {
                (purpose, window.filter(|row| !table.rows.contains_key(row)).collect())
            }
            Purpose::Plot => {
                let is_current = plotted
                    .as_ref()
                    .is_some_and(|(known, row, _)| (known, *row) == (&subject, selected));
                (purpose, Vec::from_iter((!is_current).then_some(selected)))
            }
            Purpose::Sketches => {
                // Nobody asked for these, so a row that would take long goes without.
                let metric = &combination.profile.metrics[index];
                let mut node_count = 0;
                let fits = |&row: &RowId| {
                    let count = nodes_of(row).len();
                    is_cheap(&combination.runs[metric.run], metric, node_count + count)
                        .then(|| node_count += count)
                        .is_some()
                };
                (
                    purpose,
                    window.filter(fits).filter(|row| !table.sketches.contains_key(row)).collect(),
                )
            }
        };
        if missing.is_empty() || table.has_failed {
            return None;
        }
        let mut sets = Sets::default();
        missing.iter().for_each(|&row| sets.push(nodes_of(row).into_iter()));
        let (side, done) = (subject.side, done.clone());
        done.set(0.0);
        let task = Task::new(async move {
            let metric = &combination.profile.metrics[index];
            let (run, counts_idle) = (&combination.runs[metric.run], combination.setup.counts_idle);
            let keeps_values = matches!(purpose, Purpose::Sketches | Purpose::Plot);
            Distributions::measure(
                Request { run, metric, side, counts_idle, keeps_values },
                sets,
                &done,
            )
            .await
        });
        Some(Job { subject, purpose, rows: missing, task })
    }
}
