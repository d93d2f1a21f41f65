//! An output on its way: first the sources are read for it, in steps, and then it is written.

use std::io::Write;

use crate::error::{Defect, Error, Result};
use crate::query::{Need, Query, ReadFailures, SourceReader, Work, source_notices};

pub trait Output {
    fn query(&self) -> &Query;

    /// What must be read from the sources first. It is asked once.
    fn needs(&mut self) -> Vec<Need> {
        Vec::new()
    }

    /// Returns what had to be left out or rounded.
    fn write(&mut self, sources: &SourceOutcome<'_>, out: &mut dyn Write) -> Result<Vec<String>>;
}

/// How reading the sources for an output has gone.
pub struct SourceOutcome<'a> {
    pub failure: Option<&'a str>,
    pub notices: Vec<String>,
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
        self.reader.step(self.output.query(), &self.needs, &mut self.failures)
    }

    /// How much of the current pass over the sources is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.reader.progress.get()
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
}
