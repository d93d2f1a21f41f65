//! An output on its way: first the sources are read for it, in steps, and then it is written.

use std::cell::Cell;
use std::io::{self, Write};
use std::rc::Rc;

use super::report::Table;
use crate::error::{Defect, Error, Result};
use crate::query::{Need, Query, ReadFailures, SourceReader, Work, source_notices};
use crate::storage::Task;

pub trait Output {
    fn query(&self) -> &Query;

    /// What must be read from the sources first. It is asked once.
    fn needs(&mut self) -> Vec<Need> {
        Vec::new()
    }

    /// One step of the output's own reading, which comes after its needs.
    fn work(&mut self) -> Work {
        Work::Idle
    }

    /// How much of that reading is done, from 0 to 1.
    fn progress(&self) -> f64 {
        0.0
    }

    /// Writes what that reading has brought so far. [`Self::write`] then gives only the rest.
    fn write_ready(&mut self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    /// Returns what had to be left out or rounded.
    fn write(&mut self, sources: &SourceOutcome<'_>, out: &mut dyn Write) -> Result<Vec<String>>;

    /// A report gives this in the place of being written.
    fn table(&mut self, _sources: &SourceOutcome<'_>) -> Result<Table> {
        Err(Error::request("Only a report has rows."))
    }
}

type Writer<T> = Box<dyn FnOnce(T, &mut dyn Write) -> Result<Vec<String>>>;

/// An output whose content a task reads on its own.
pub struct TaskOutput<T> {
    query: Query,
    done: Rc<Cell<f64>>,
    task: Option<Task<Result<T>>>,
    content: Option<Result<T>>,
    write: Option<Writer<T>>,
}

impl<T> TaskOutput<T> {
    /// `start` gets where the task notes its progress.
    pub fn new<F: Future<Output = Result<T>> + 'static>(
        query: Query,
        start: impl FnOnce(Rc<Cell<f64>>) -> F,
        write: impl FnOnce(T, &mut dyn Write) -> Result<Vec<String>> + 'static,
    ) -> Self {
        let done = Rc::<Cell<f64>>::default();
        let task = Some(Task::new(start(done.clone())));
        Self { query, done, task, content: None, write: Some(Box::new(write)) }
    }
}

impl<T> Output for TaskOutput<T> {
    fn query(&self) -> &Query {
        &self.query
    }

    fn work(&mut self) -> Work {
        let Some(task) = &mut self.task else { return Work::Idle };
        self.content = task.step();
        self.task.take_if(|_| self.content.is_some());
        Work::Busy
    }

    fn progress(&self) -> f64 {
        self.done.get()
    }

    fn write(&mut self, _: &SourceOutcome<'_>, out: &mut dyn Write) -> Result<Vec<String>> {
        let unready = || Error::request("The output is not complete, or has been written already.");
        let (content, write) = self.content.take().zip(self.write.take()).ok_or_else(unready)?;
        write(content?, out)
    }
}

/// How reading the sources for an output has gone.
pub struct SourceOutcome<'a> {
    pub failure: Option<&'a str>,
    pub notices: Vec<String>,
}

impl SourceOutcome<'_> {
    pub fn check(&self) -> Result<()> {
        let unread = |failure| Defect::Io(io::Error::other(failure)).into();
        self.failure.map(unread).map_or(Ok(()), Err)
    }
}

pub fn no_metric() -> Error {
    Error::request("This profile has no metric to export.")
}

/// It reads on its own, so the view that it was made from can change meanwhile. What it reads goes
/// into the query's cache, where that view finds it too.
pub struct OutputJob {
    output: Box<dyn Output>,
    needs: Vec<Need>,
    reader: SourceReader,
    failures: ReadFailures,
}

impl OutputJob {
    pub fn new(mut output: impl Output + 'static) -> Self {
        let (needs, reader, failures) = (output.needs(), Default::default(), Default::default());
        Self { output: Box::new(output), needs, reader, failures }
    }

    pub fn work(&mut self) -> Work {
        match self.reader.step(self.output.query(), &self.needs, &mut self.failures) {
            Work::Idle => self.output.work(),
            work => work,
        }
    }

    /// How much of the current pass over the sources is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        Some(self.output.progress()).filter(|&own| own > 0.0).unwrap_or(self.reader.progress.get())
    }

    pub fn source_notices(&self) -> Vec<String> {
        source_notices(self.output.query(), &self.needs, &self.failures)
    }

    /// To be called once [`Self::work`] is idle. Returns what had to be left out or rounded.
    pub fn write(&mut self, out: &mut dyn Write) -> Result<Vec<String>> {
        let sources =
            SourceOutcome { failure: self.failures.latest(), notices: self.source_notices() };
        let notices = self.output.write(&sources, out)?;
        out.flush().map_err(Defect::Io)?;
        Ok(notices)
    }

    /// May be called between the steps of [`Self::work`], so that a long output doesn't pile up.
    pub fn write_ready(&mut self, out: &mut dyn Write) -> Result<()> {
        Ok(self.output.write_ready(out).map_err(Defect::Io)?)
    }

    /// As [`Self::write`], but gives typed rows.
    pub fn table(&mut self) -> Result<Table> {
        self.output.table(&SourceOutcome { failure: self.failures.latest(), notices: Vec::new() })
    }
}
