//! The crate's entry point.

use std::io::Write;

use super::inputs::{Indexes, Inputs};
use super::session::Session;
use crate::error::Error;
use crate::output::{ExportFormat, ReportOptions};
use crate::query::Work;
use crate::storage::{InputFile, Task};

/// One or more profiles that have been read.
#[derive(Clone)]
pub struct Experiment {
    pub(crate) inputs: Inputs,
}

impl Experiment {
    /// Reads the profiles among `files`. For a database, give all files of its folder. One that is
    /// broken is skipped, with a notice, unless all are.
    pub fn open(files: Vec<InputFile>) -> Result<Self, Error> {
        Ok(Self { inputs: Task::new(Inputs::load(files, Indexes::default())).finish()? })
    }

    /// What the readers skipped or doubted, as sentences for the user.
    pub fn notices(&self) -> &[String] {
        &self.inputs.notices
    }

    /// Writes the rows of a view.
    pub fn report(&self, options: &ReportOptions, out: &mut dyn Write) -> Result<(), Error> {
        let mut session = Session::new(self.inputs.clone())?;
        session.prepare_report(options.clone());
        while session.work()? != Work::Idle {}
        session.report(out).map(drop)
    }

    /// Writes the profile for another program, and returns what had to be left out or rounded.
    /// `options.format` plays no role.
    pub fn export(
        &self,
        format: ExportFormat,
        options: &ReportOptions,
        out: &mut dyn Write,
    ) -> Result<Vec<String>, Error> {
        let mut session = Session::new(self.inputs.clone())?;
        session.prepare_export(format, options.clone());
        while session.work()? != Work::Idle {}
        session.export(format, out)
    }
}
