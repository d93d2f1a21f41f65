//! The crate's entry point.

use std::io::Write;
use std::sync::Arc;

use super::findings::{Finding, Findings};
use super::inputs::{Indexes, Inputs};
use super::interrupt::Interrupt;
use super::session::{Fit, Session, Snapshot};
use crate::analysis::{Matcher, Operation};
use crate::error::Error;
use crate::host::link::Link;
use crate::output::findings::{Gate, judge};
use crate::output::summary::SummaryFormat;
use crate::output::{ExportFormat, ReportFormat, ReportOptions, Style, Table};
use crate::query::Work;
use crate::storage::{InputFile, Task};

/// One or more profiles that have been read, and a view of them. It never changes: formulas,
/// transforms and links give a new one, which shares the profiles. Clones are cheap.
#[derive(Clone)]
pub struct Experiment {
    pub(crate) inputs: Inputs,
    #[cfg_attr(not(unix), allow(dead_code))]
    pub(super) files: Arc<[InputFile]>,
    /// The page, and the addresses of the data, if it is hosted.
    pub(super) hosting: (String, Vec<String>),
    /// Without one, each call starts from the first view.
    view: Option<Arc<Snapshot>>,
    pub(super) interrupt: Interrupt,
}

impl Experiment {
    /// Reads the profiles among `files`. For a database, give all files of its folder. One that is
    /// broken is skipped, with a notice, unless all are.
    pub fn open(files: Vec<InputFile>) -> Result<Self, Error> {
        let inputs = Task::new(Inputs::load(files.clone(), Indexes::default())).finish()?;
        Ok(Self::of(inputs, &files))
    }

    pub(crate) fn of(inputs: Inputs, files: &[InputFile]) -> Self {
        let (hosting, view, interrupt) = Default::default();
        Self { inputs, files: files.into(), hosting, view, interrupt }
    }

    /// What the readers skipped or doubted, and what a link or a transform has changed, as
    /// sentences for the user.
    pub fn notices(&self) -> &[String] {
        self.view.as_ref().map_or(&self.inputs.notices, |view| &view.notices)
    }

    /// The same experiment, whose work `interrupt` can end.
    pub fn with_interrupt(&self, interrupt: &Interrupt) -> Self {
        Self { interrupt: interrupt.clone(), ..self.clone() }
    }

    pub(super) fn session(&self) -> Result<Session, Error> {
        match &self.view {
            Some(view) => Ok(Session::resume(self.inputs.clone(), view)),
            None => Session::new(self.inputs.clone()),
        }
    }

    fn finish(&self, session: &mut Session) -> Result<(), Error> {
        session.finish(|_| self.interrupt.check())
    }

    /// A session whose view has all that `options` say of the data.
    pub(super) fn arranged(&self, options: &ReportOptions) -> Result<Session, Error> {
        let mut session = self.session()?;
        session.prepare_report(options.for_data_alone());
        self.finish(&mut session)?;
        Ok(session)
    }

    fn showing(&self, mut session: Session) -> Self {
        Self { view: Some(Arc::new(session.snapshot())), ..self.clone() }
    }

    /// The experiment with the runs, the formulas, the leading metric and the transforms that
    /// `options` ask for. Later calls then do none of that work again. The options that choose rows
    /// or a format play no role.
    pub fn with(&self, options: &ReportOptions) -> Result<Self, Error> {
        Ok(self.showing(self.arranged(options)?))
    }

    /// The experiment after one more transform, of the contexts that match `pattern`. To prune, use
    /// [`Self::with`].
    pub fn transform(&self, operation: Operation, pattern: &str) -> Result<Self, Error> {
        if operation == Operation::Prune {
            return Err(Error::request("Pruning takes a percent, in the option `prune`."));
        }
        let transform = Some((operation, pattern.to_owned()));
        self.with(&ReportOptions { transform, ..ReportOptions::default() })
    }

    /// The same profiles, as a link shows them. It takes the whole link, or its value of `state=`.
    /// Tables and reports then start at the row that it zooms to, but don't go by its open rows.
    pub fn restore(&self, link: &str) -> Result<Self, Error> {
        let lack = || Error::request("This link has no view. Copy all that follows its #.");
        let mut session = self.session()?;
        session.restore(Some(&Link::read(link).state.ok_or_else(lack)?), Fit::Exact)?;
        session.prepare_report(ReportOptions::default().for_data_alone());
        self.finish(&mut session)?;
        Ok(self.showing(session))
    }

    /// The value of `state=` in a link to this view.
    pub fn state(&self) -> Result<String, Error> {
        match &self.view {
            Some(view) => Ok(view.state.encode()),
            None => Ok(self.arranged(&ReportOptions::default())?.state()),
        }
    }

    /// The link to this view. Unless the experiment was opened from a link, it is only the part from
    /// the `#` on, which goes after the address of a Callscope page.
    pub fn link(&self) -> Result<String, Error> {
        let (page, addresses) = self.hosting.clone();
        Ok(page + &Link { addresses, state: Some(self.state()?) }.fragment())
    }

    /// The name of the metric that sorts the rows, prunes, and is examined for findings.
    pub fn leading_metric(&self) -> Result<String, Error> {
        Ok(self.arranged(&ReportOptions::default())?.explorer.view.settings.metric.clone())
    }

    /// The rows of a view, with every metric that has values. Without a `depth`, it has all rows,
    /// but in the bottom-up view only one level.
    pub fn table(&self, options: &ReportOptions) -> Result<Table, Error> {
        let mut session = self.session()?;
        session.prepare_report(ReportOptions { format: ReportFormat::Csv, ..options.clone() });
        self.finish(&mut session)?;
        session.table()
    }

    /// The rows from the root down to the one that is selected in this view.
    pub fn selection(&self) -> Result<Table, Error> {
        self.table(&ReportOptions {
            selected_path: true,
            hot_path: true,
            ..ReportOptions::default()
        })
    }

    /// The ids of the top-down rows that match a pattern, ascending.
    pub fn matches(&self, pattern: &str) -> Result<Vec<u64>, Error> {
        let view = self.arranged(&ReportOptions::default())?.explorer.view;
        let matcher = Matcher::new(
            pattern,
            view.query.merged(),
            view.query.formulas(),
            &view.settings.metric,
        )
        .and_then(|matcher| matcher.mistyped_kind().map_or(Ok(matcher), Err))
        .map_err(|fault| Error::request(format!("The pattern: {}", fault.shown_in(pattern))))?;
        Ok((0..).zip(&matcher.is_match).filter(|own| *own.1).map(|own| own.0).collect())
    }

    /// Says where to look. With a `limit`, which is a percent and what to hold it against, the runs
    /// are also judged, as by `callscope findings --fail-above`. It is an error if they can't be.
    pub fn findings(&self, limit: Option<(f64, Gate)>) -> Result<Findings, Error> {
        let mut session = self.session()?;
        let between = |_: &mut Session| self.interrupt.check();
        session.finish_findings(ReportOptions::default(), limit.map(|own| own.0), between)?;
        let found = session.found()?;
        let verdict = limit.map(|(percent, gate)| judge(found, percent, gate));
        let judgement = found.judgement.as_ref();
        Ok(Findings {
            list: found
                .list
                .iter()
                .map(|own| Finding::new(own, session.finding_state(own)))
                .collect(),
            growth_percent: found.growth,
            verdict: judgement.map(|own| own.verdict),
            conclusion: judgement.map(|own| own.text.clone()),
            growth_interval: judgement.and_then(|own| own.interval),
            repeats_needed: judgement.and_then(|own| own.repeats_needed),
            regression: verdict.transpose()?.flatten(),
            notices: found.notices(),
        })
    }

    /// Writes a function's cost over all runs, or else the total, as `callscope study` does.
    pub fn study(
        &self,
        function: Option<&str>,
        is_exclusive: bool,
        format: ReportFormat,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        self.arranged(&ReportOptions::default())?.write_study(function, is_exclusive, format, out)
    }

    /// Writes where the time went, in a function or else in all, as `callscope summary` does.
    pub fn summary(
        &self,
        function: Option<&str>,
        format: SummaryFormat,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        let mut session = self.arranged(&ReportOptions::default())?;
        let mut job =
            session.start_summary(function, (format, Style::Plain), Some(self.hosting.clone()))?;
        while job.work() != Work::Idle {
            self.interrupt.check()?;
        }
        job.write(out).map(drop)
    }

    /// Writes the rows of a view.
    pub fn report(&self, options: &ReportOptions, out: &mut dyn Write) -> Result<(), Error> {
        let mut session = self.session()?;
        session.prepare_report(options.clone());
        session.finish(|session| self.interrupt.check().and_then(|()| session.write_ready(out)))?;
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
        let mut session = self.session()?;
        session.prepare_export(format, options.clone());
        session.finish(|session| self.interrupt.check().and_then(|()| session.write_ready(out)))?;
        session.export(format, out)
    }
}
