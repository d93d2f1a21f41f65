//! The part of an [`Experiment`] that needs an operating system: paths, addresses and the page.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::experiment::Experiment;
use super::interrupt::Interrupt;
use super::offline_copy::OfflineCopy;
use super::opening::Opening;
use super::page::Page;
use super::reduction::{Step, first_steps};
use super::shared_files::{Audience, SharedFolder, shared_inputs};
use crate::analysis::RunOptions;
use crate::error::{Defect, Error};
use crate::host::{Access, DraftFolder, Monitor, NativeFiles, NativeHttp, OutputFile, Reading};
use crate::output::ReportOptions;
use crate::output::database::Stage;

/// The files outlive the opening, so this lets go of its content once that is done.
struct OpeningMonitor(Mutex<Option<(Interrupt, Vec<String>)>>);

impl OpeningMonitor {
    fn with<T>(&self, visit: impl FnOnce(&mut Option<(Interrupt, Vec<String>)>) -> T) -> T {
        visit(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Monitor for OpeningMonitor {
    fn warn(&self, message: &str) {
        self.with(|own| own.iter_mut().for_each(|own| own.1.push(message.to_owned())));
    }

    fn did_read(&self, _: usize) -> io::Result<()> {
        self.with(|own| own.iter().try_for_each(|own| own.0.check())).map_err(io::Error::other)
    }
}

fn access(interrupt: &Interrupt) -> (Access, Arc<OpeningMonitor>) {
    let monitor = Arc::new(OpeningMonitor(Some((interrupt.clone(), Vec::new())).into()));
    let (files, http) = (Arc::new(NativeFiles), Arc::new(NativeHttp::default()));
    (Access { files, http, monitor: monitor.clone() }, monitor)
}

fn unique() -> Result<u64, Error> {
    Ok(getrandom::u64().map_err(|error| Defect::Io(io::Error::other(error.to_string())))?)
}

fn draft_of(folder: &str) -> Result<DraftFolder, Error> {
    DraftFolder::new(&(Arc::new(NativeFiles) as _), folder, unique()?)
}

impl Experiment {
    /// Reads a profile, a database, an archive, or a folder of these.
    pub fn open_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_inputs(&[&path.as_ref().to_string_lossy()], &Interrupt::default())
    }

    /// Reads what the command takes as its `INPUT`s: paths, `http` and `https` addresses, or one
    /// link to a view of hosted data. A file that is changed afterwards is refused when it is next
    /// read.
    pub fn open_inputs(inputs: &[&str], interrupt: &Interrupt) -> Result<Self, Error> {
        if inputs.is_empty() {
            return Err(Error::request("Name a profile."));
        }
        let (access, monitor) = access(interrupt);
        let inputs = Vec::from_iter(inputs.iter().map(|&input| input.to_owned()));
        let loaded = Opening::find(&access, &inputs, None, Reading::Freely)
            .and_then(|opening| Ok((opening.load()?, opening)));
        // To the readers, an interrupt is a file that can't be read, and they go on without it.
        interrupt.check()?;
        let (mut inputs, opening) = loaded?;
        inputs.notices.extend(monitor.with(Option::take).into_iter().flat_map(|own| own.1));
        opening.files().iter().for_each(|file| file.bytes().pin());
        let mut experiment = Self::of(inputs, opening.files()).with_interrupt(interrupt);
        experiment.hosting = (opening.page, opening.link.addresses);
        opening.link.state.map_or(Ok(experiment.clone()), |state| experiment.restore(&state))
    }

    /// Writes the run as an HPCToolkit database of version 4, with every rank's values and the trace. The
    /// folder must be new or empty, and appears only whole. Returns what the database lacks.
    pub fn write_database(&self, folder: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        let (draft, mut session) = (draft_of(&folder.as_ref().to_string_lossy())?, self.session()?);
        session.prepare_database(ReportOptions::default());
        session.finish(|_| self.interrupt.check())?;
        session.write_database(Stage::default(), draft, &|_| self.interrupt.check())
    }

    /// Writes one HTML file with the viewer, this view and its data, which opens from disk. Returns
    /// what whoever passes it on should know. It needs the page, which a build has if `npm run build`
    /// came before it.
    pub fn offline_copy(
        &self,
        has_sources: bool,
        out: &mut dyn Write,
    ) -> Result<Vec<String>, Error> {
        let (page, mut session) = (Page::embedded()?, self.arranged(&ReportOptions::default())?);
        let copy = OfflineCopy::new(&mut session, &self.files, has_sources)?;
        copy.write(&page, out)?;
        Ok(copy.notices)
    }
}

// These serve Callscope's own Python package. They may change in any release.
#[doc(hidden)]
impl Experiment {
    /// The viewer in one file, with no data.
    pub fn viewer() -> Result<Vec<u8>, Error> {
        let mut html = Vec::new();
        OfflineCopy::default().write(&Page::embedded()?, &mut html)?;
        Ok(html)
    }

    /// The data, for a viewer to read by range, and notices of the files that it lacks.
    pub fn share(&self) -> Result<(SharedFolder, Vec<String>), Error> {
        let mut notices = Vec::new();
        let view = self.arranged(&ReportOptions::default())?.explorer.view;
        let files = shared_inputs(
            self.inputs.list.iter(),
            &self.files,
            &view.query.merged().setup.labels,
            Audience::Owner,
            &mut |notice| notices.push(notice),
        )?;
        Ok((SharedFolder::new(files, RunOptions::default()), notices))
    }

    /// Has `fill` write the file at `path`, with the care of the command's `--out`.
    pub fn write_file<T>(
        &self,
        path: &str,
        fill: impl FnOnce(&mut dyn Write) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let file = OutputFile::new(&NativeFiles, path)?;
        file.check_is_no_input(&self.inputs.list, &self.files)?;
        file.write(unique()?, &|| self.interrupt.check(), fill)
    }

    /// The first level of a reduction, and notices.
    pub fn first_steps(
        inputs: &[String],
        share: Option<usize>,
        interrupt: &Interrupt,
    ) -> Result<(Vec<Step>, Vec<String>), Error> {
        let (access, monitor) = access(interrupt);
        let opening = Opening::find(&access, inputs, None, Reading::Freely)?;
        let planned = first_steps(&access, inputs, &opening, share);
        let (steps, mut notices) = interrupt.check().and(planned)?;
        notices.extend(monitor.with(Option::take).into_iter().flat_map(|own| own.1));
        Ok((steps, notices))
    }

    /// Writes the step's database into a new folder, and returns notices.
    pub fn run_step(
        step: &Step,
        folder: &str,
        interrupt: &Interrupt,
    ) -> Result<Vec<String>, Error> {
        step.run(&access(interrupt).0, draft_of(folder)?, &|_| interrupt.check())
    }
}
