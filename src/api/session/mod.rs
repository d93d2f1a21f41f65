//! The opened inputs and their current view. Where the inputs must be put together anew, which can
//! take long, the old view stays until the new one is ready.

mod blocking;
mod copy;
mod findings;
mod preparation;
mod rebuild;
mod study;
mod summary;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;

use std::cell::Cell;
use std::io::Write;
use std::sync::Arc;

pub use blocking::Snapshot;
pub use rebuild::Fit;

use super::inputs::Inputs;
use crate::analysis::{
    Arrangement, Input, LOSS, MergedProfile, Mode, Operation, PREDICTED, Renaming, Setup,
    Transform, deferred_metrics,
};
use crate::error::{Defect, Error, Result};
use crate::explorer::panes::notes;
use crate::explorer::{
    Action, Explorer, STALE_ROW, Screen, SetupChange, Target, ViewModel, ViewState, export_job,
    finding_view, new_step, ready_for_more, restored, state_of, translate_row, usual_metric,
};
use crate::findings::{Finding, Findings, FindingsInput, FindingsRequest};
use crate::host::link::Link;
use crate::output::findings::{FindingsFormat, write_json, write_text};
use crate::output::{ExportFormat, OutputJob, ReportOptions, Style, markdown};
use crate::query::{Query, QueryStore, Work, step_notices};
use crate::storage::{InputFile, Task, find_by_suffix, find_copy};
use crate::views::{RowId, Shape};
use findings::FindingsSearch;
use preparation::Preparation;
use rebuild::{NextView, Rebuild};

pub struct Session {
    pub inputs: Inputs,
    pub explorer: Explorer,
    /// The files of a folder that the user chose, for source files of which the inputs have no copy.
    pub source_folder: Vec<InputFile>,
    /// The setup as it was asked for. What it leaves open follows the inputs.
    setup: Setup,
    queries: QueryStore,
    /// Whether the view comes from a stored state.
    is_restored: bool,
    /// Whether that state is a link's, in which the user has put the runs together.
    is_of_link: bool,
    /// Whether a report has the rows that are open, in place of all.
    is_arranged: bool,
    /// The remarks on the views that this one was resumed from.
    earlier_remarks: Vec<String>,
    is_metric_chosen: bool,
    /// Whether the view is of the first input alone, since no setup has been applied yet.
    is_stand_in: bool,
    rebuild: Option<Rebuild>,
    preparation: Option<Preparation>,
    findings: Option<FindingsSearch>,
}

impl Session {
    /// It is ready to be shown once [`Self::is_rebuilding`] is false.
    pub fn new(inputs: Inputs) -> Result<Self> {
        let (first, notices) = (inputs.list[..1].to_vec(), inputs.notices.clone());
        let alone = Task::new(async move {
            MergedProfile::new(&first, Setup::default(), notices, &Cell::default()).await
        });
        let alone = Query::new(Arc::new(alone.finish()?));
        let mut session = Self::showing(inputs, ViewModel::new(&alone));
        let first_setup = session.inputs.first_setup.clone();
        if session.inputs.list.len() == 1 && first_setup == Setup::default() {
            session.queries.insert(&first_setup, &alone);
        } else {
            session.is_stand_in = true;
            session.start_rebuild(first_setup, NextView::First);
        }
        Ok(session)
    }

    fn showing(inputs: Inputs, view: ViewModel) -> Self {
        Self {
            inputs,
            explorer: Explorer::new(view),
            source_folder: Vec::new(),
            setup: Setup::default(),
            queries: QueryStore::default(),
            is_restored: false,
            is_of_link: false,
            is_arranged: false,
            earlier_remarks: Vec::new(),
            is_metric_chosen: false,
            is_stand_in: false,
            rebuild: None,
            preparation: None,
            findings: None,
        }
    }

    /// Another session with the same view. The two share their caches.
    pub fn fork(&mut self) -> Self {
        let view = &mut self.explorer.view;
        let view = restored(&view.query.clone(), state_of(view));
        let (setup, queries) = (self.setup.clone(), self.queries.clone());
        let mut fork = Self { setup, queries, ..Self::showing(self.inputs.clone(), view) };
        fork.mark_restored(true);
        fork
    }

    fn mark_restored(&mut self, is_restored: bool) {
        [self.is_restored, self.is_of_link, self.is_arranged, self.is_metric_chosen] =
            [is_restored; 4];
        self.earlier_remarks.clear();
    }

    pub fn apply(&mut self, mut action: Action) {
        if let Some((generation, shape, row)) = action.row_mut(self.explorer.view.table_shape()) {
            let Some(current) = self.current_row(generation, shape, RowId(*row)) else {
                return self.explorer.view.remarks = vec![STALE_ROW.to_owned()];
            };
            *row = current.0;
        }
        self.explorer.apply(action);
        self.drop_prepared_job();
    }

    /// Drops whatever lacks something because a read has failed, so that it is read again.
    pub fn forget_failures(&mut self) {
        self.explorer.forget_failures();
        self.findings.take_if(|search| search.result().is_none_or(|own| own.failure.is_some()));
    }

    /// The id that a row of some generation has now, if the row is still there.
    pub fn current_row(&self, generation: u32, shape: Shape, row: RowId) -> Option<RowId> {
        let query = &self.explorer.view.query;
        if generation == query.generation() {
            return Some(row);
        }
        translate_row(self.queries.of_generation(generation)?, query, shape, row)
    }

    /// While an output is prepared, the screen has its notices too, for the command to print.
    pub fn screen(&mut self) -> Screen {
        let mut screen = self.explorer.screen();
        if let Some(job) = self.prepared_job() {
            screen.remarks.extend(step_notices(self.explorer.view.leading()));
            let mut notices = job.source_notices();
            notices.retain(|notice| !screen.source_notices.contains(notice));
            screen.source_notices.extend(notices);
        }
        screen
    }

    pub fn state(&mut self) -> String {
        self.view_state().encode()
    }

    fn view_state(&mut self) -> ViewState {
        let (setup, title) = (self.setup.clone(), self.title());
        ViewState { setup, title, ..state_of(&mut self.explorer.view) }
    }

    /// What a link to local files knows them again by.
    fn title(&self) -> String {
        format!("{} ({})", self.inputs.list[0].profile.title, self.inputs.list.len())
    }

    /// With no state, goes back to the first view.
    pub fn restore(&mut self, state: Option<&str>, fit: Fit) -> Result<()> {
        let state = state.map(|text| ViewState::decode(text, &self.inputs.list)).transpose()?;
        if fit == Fit::IfSameTitle
            && state.as_ref().is_some_and(|state| state.title != self.title())
        {
            return Ok(());
        }
        let setup = state.as_ref().map_or(&self.inputs.first_setup, |state| &state.setup).clone();
        self.mark_restored(state.is_some());
        let view = state.map_or(NextView::First, |state| NextView::Stored(state.into(), fit));
        if setup == self.setup && !self.is_rebuilding() {
            self.show(&self.explorer.view.query.clone(), view);
        } else {
            self.start_rebuild(setup, view);
        }
        Ok(())
    }

    /// The setup that was last asked for, even if it is not applied yet.
    fn latest_setup(&self) -> &Setup {
        self.rebuild.as_ref().map_or(&self.setup, |rebuild| &rebuild.setup)
    }

    /// Takes a whole setup, which may know sources by their labels.
    pub fn configure(&mut self, mut setup: Setup) {
        setup.replace_labels_by_ids();
        let before = self.explorer.view.query.merged().arrangement.clone();
        self.rearrange(&before, setup);
    }

    pub fn change(&mut self, change: SetupChange) -> Result<()> {
        let mut setup = self.latest_setup().clone();
        let before = Arrangement::new(&self.inputs.list, &setup)?;
        change.apply(&mut setup, &before, &self.inputs.list, &self.explorer.view)?;
        self.rearrange(&before, setup);
        Ok(())
    }

    pub fn add(&mut self, more: &Inputs) -> Result<()> {
        let mut setup = self.latest_setup().clone();
        let before = Arrangement::new(&self.inputs.list, &setup)?;
        ready_for_more(&mut setup, &before, &more.list);
        (self.inputs, self.queries) = (self.inputs.joined(more), QueryStore::default());
        self.findings = None;
        self.rearrange(&before, setup);
        Ok(())
    }

    /// `before` has the names that the text in `setup` goes by. If `setup` has a fault, the rebuild
    /// reports it.
    fn rearrange(&mut self, before: &Arrangement, mut setup: Setup) {
        if let Ok(after) = Arrangement::new(&self.inputs.list, &setup) {
            Renaming::between(before, &after).apply_to_setup(&mut setup);
        }
        self.start_rebuild(setup, NextView::Current);
    }

    pub fn used_inputs(&self) -> impl Iterator<Item = &Input> {
        let parts = self.explorer.view.query.merged().parts();
        let used: rustc_hash::FxHashSet<_> = parts.map(|part| &part.naming.input_id).collect();
        self.inputs.list.iter().filter(move |input| used.contains(&input.id))
    }

    pub fn transform(&mut self, operation: Operation, target: Target) -> Result<()> {
        let step = new_step(&mut self.explorer.view, operation, target)?;
        self.add_steps(vec![step]);
        Ok(())
    }

    fn add_steps(&mut self, steps: Vec<Transform>) {
        let mut setup = self.latest_setup().clone();
        setup.transforms.extend(steps);
        self.start_rebuild(setup, NextView::Current);
    }

    fn start_rebuild(&mut self, setup: Setup, view: NextView) {
        self.rebuild = Some(Rebuild::start(&self.inputs, &self.queries, setup, view));
    }

    pub fn is_rebuilding(&self) -> bool {
        self.rebuild.is_some()
    }

    fn show(&mut self, query: &Query, view: NextView) {
        let next = view.on(query, &mut self.explorer.view);
        self.explorer.show(next);
        self.drop_prepared_job();
    }

    /// One step of the first of these that has work: putting the inputs together, a prepared output,
    /// the view, and the findings.
    pub fn work(&mut self) -> Result<Work> {
        if let Some(mut rebuild) = self.rebuild.take() {
            let query = match rebuild.step(&mut self.queries) {
                Ok(Some(query)) => query,
                Ok(None) => {
                    self.rebuild = Some(rebuild);
                    return Ok(Work::Busy);
                }
                Err(error) => {
                    if let Some((setup, view)) = rebuild.next_best().filter(|_| self.is_stand_in) {
                        self.start_rebuild(setup, view);
                    }
                    return Err(error);
                }
            };
            (self.setup, self.is_stand_in) = (rebuild.setup, false);
            self.show(&query, rebuild.view);
            return Ok(Work::Changed);
        }
        let mut work = self.work_on_preparation()?;
        // The command never draws the view, so no source is read for its plot and its colours.
        if work == Work::Idle
            && (self.preparation.is_none() || self.explorer.panes.table.has_been_drawn())
        {
            work = self.explorer.work();
        }
        if work == Work::Idle {
            self.findings.take_if(|search| !search.holds_for(&self.setup));
            work = self.findings.as_mut().map_or(Work::Idle, FindingsSearch::work);
        }
        Ok(work)
    }

    /// After an error, nothing is prepared.
    fn work_on_preparation(&mut self) -> Result<Work> {
        let Some(mut preparation) = self.preparation.take() else { return Ok(Work::Idle) };
        let work = if preparation.is_ready() {
            preparation.job(&mut self.explorer.view, self.is_arranged)?.work()
        } else {
            let steps = preparation.step(&mut self.explorer.view)?;
            if !steps.is_empty() {
                self.add_steps(steps);
            }
            Work::Busy
        };
        self.preparation = Some(preparation);
        Ok(work)
    }

    /// How much of the current pass over the sources is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        let job = self.prepared_job();
        let reading = job.map_or(0.0, OutputJob::progress).max(self.explorer.reader.progress.get());
        self.rebuild.as_ref().map_or(reading, |rebuild| rebuild.progress.get())
    }

    /// The file that a path in the profile stands for, and how many others fit as well.
    pub fn source_file(&self, path: &str) -> Option<(&InputFile, usize)> {
        let (inputs, view) = (self.inputs.list.iter(), &self.explorer.view);
        let run = &view.query.merged().runs[view.leading().definition.map_or(0, |own| own.run)];
        let leading =
            inputs.clone().filter(|input| Arc::ptr_eq(&input.profile, &run.parts[0].profile));
        let copy = leading.chain(inputs).find_map(|input| find_copy(&input.copies, path));
        copy.map(|file| (file, 0)).or_else(|| find_by_suffix(&self.source_folder, path))
    }

    /// An export of the view as it is shown now. The session can go on meanwhile.
    pub fn start_export(&mut self, format: ExportFormat) -> Result<OutputJob> {
        // A file that is saved from the page should open in the tool that it is for.
        let options = ReportOptions { whole_counts: true, ..ReportOptions::default() };
        export_job(&mut self.explorer.view, format, &options, true)
    }

    /// The report can be written once there is no more work.
    pub fn prepare_report(&mut self, options: ReportOptions) {
        self.prepare(options, None);
    }

    /// The export can be written once there is no more work.
    pub fn prepare_export(&mut self, format: ExportFormat, options: ReportOptions) {
        self.prepare(options, Some(format));
    }

    fn prepare(&mut self, options: ReportOptions, format: Option<ExportFormat>) {
        let mut setup = options.run_options().applied_to(self.latest_setup().clone());
        let is_new = |rule: &&String| !setup.categories.contains(rule);
        setup
            .categories
            .splice(..0, Vec::from_iter(options.categories.iter().filter(is_new).cloned()));
        let compares = options.compare || self.inputs.first_setup.mode == Some(Mode::Compare);
        if setup.study.is_on() {
            setup.scaling = options.scaling.or(setup.scaling);
            let is_of_runs = setup.scaling.is_some() || setup.study.model.is_some();
            let measured = options
                .metric
                .iter()
                .filter(|name| is_of_runs && ![LOSS, PREDICTED].contains(&name.as_str()));
            measured.for_each(|name| setup.scaled.clone_from(name));
        } else if options.compare || options.scaling.is_some() || options.needs_runs {
            if !compares {
                setup = Arrangement::with_several_runs(&self.inputs.list, setup, self.is_of_link);
            }
            setup.scaled = options.metric.clone().unwrap_or_default();
            setup.scaling = options.scaling.or(setup.scaling);
        } else if !compares && !self.is_restored && self.inputs.list.len() > 1 {
            setup.mode = Some(Mode::Pool);
        }
        let mut deferred = deferred_metrics(self.inputs.list.iter().map(|input| &*input.profile));
        deferred.retain(|name| {
            options.needs_metric(name, format) && !setup.more_metrics.contains(name)
        });
        setup.more_metrics.extend(deferred);
        if setup != *self.latest_setup() {
            let view = match self.rebuild.take() {
                Some(rebuild) => rebuild.view,
                None if self.is_restored => NextView::Current,
                None => NextView::First,
            };
            self.start_rebuild(setup, view);
        }
        self.is_metric_chosen |= options.metric.is_some();
        self.preparation = Some(Preparation::new(options, format));
    }

    fn prepared_job(&self) -> Option<&OutputJob> {
        self.preparation.as_ref()?.job.as_ref()
    }

    fn drop_prepared_job(&mut self) {
        self.preparation.iter_mut().for_each(|preparation| preparation.job = None);
    }

    /// Returns what is missing from it.
    pub fn report(&mut self, out: &mut dyn Write) -> Result<Vec<String>> {
        self.write_prepared(None, out)
    }

    /// Returns what had to be left out or rounded.
    pub fn export(&mut self, format: ExportFormat, out: &mut dyn Write) -> Result<Vec<String>> {
        self.write_prepared(Some(format), out)
    }

    fn write_prepared(
        &mut self,
        format: Option<ExportFormat>,
        out: &mut dyn Write,
    ) -> Result<Vec<String>> {
        // An output that nobody has prepared is of the view as it is shown.
        let is_arranged = self.is_arranged || self.preparation.is_none();
        let mut unprepared = Preparation::default();
        let preparation = self.preparation.as_mut().unwrap_or(&mut unprepared);
        preparation.set_format(format);
        preparation.job(&mut self.explorer.view, is_arranged)?.write(out)
    }

    /// `None` until [`Self::work`] has found them.
    pub fn findings(&mut self, request: FindingsRequest) -> Option<&Findings> {
        let view = &self.explorer.view;
        let metric = match request.uses_leading_metric {
            true => view.leading().measured_position(),
            false => usual_metric(view),
        };
        // Following a finding may let another run lead, but must not change the list.
        let is_stale = |search: &mut FindingsSearch| {
            let has_other_metric = search.metric != metric && view.settings.finding.is_none();
            search.request != request || has_other_metric || !search.holds_for(&self.setup)
        };
        self.findings.take_if(is_stale);
        let stand_in = view.leading().stand_in_notice().filter(|_| request.uses_leading_metric);
        let search = self.findings.get_or_insert_with(|| {
            FindingsSearch::start(FindingsInput {
                inputs: self.inputs.list.clone(),
                skipped: self.inputs.skipped.clone(),
                lost: self.inputs.lost.iter().cloned().chain(stand_in).collect(),
                merged: view.query.merged().clone(),
                setup: self.setup.clone(),
                metric,
                is_metric_chosen: self.is_metric_chosen,
                request,
                done: self.explorer.reader.progress.clone(),
                failure: Default::default(),
            })
        });
        search.result()
    }

    /// The findings of the last request.
    pub fn found(&self) -> Result<&Findings> {
        let found = self.findings.as_ref().and_then(FindingsSearch::result);
        found.ok_or_else(|| Error::request("The findings could not be completed."))
    }

    /// The state of this setup's first view.
    fn stored_state(&self) -> String {
        let first = state_of(&mut ViewModel::new(&self.explorer.view.query));
        ViewState { setup: self.setup.clone(), title: self.title(), ..first }.encode()
    }

    /// The state of the view that shows a finding.
    pub fn finding_state(&self, finding: &Finding) -> String {
        ViewState { title: self.title(), ..finding_view(&self.explorer.view, finding) }.encode()
    }

    /// The state of the view that a note was made in.
    pub fn note_state(&self, position: usize) -> Option<String> {
        let view = notes::view_of(&self.explorer.view, position)?;
        Some(ViewState { title: self.title(), ..view }.encode())
    }

    /// Markdown has links if it is given the `site`: the address of a page, and that of the data there.
    pub fn write_findings(
        &self,
        format: FindingsFormat,
        site: Option<(&str, &[String])>,
        style: Style,
        out: &mut dyn Write,
    ) -> Result<()> {
        let link_to = |finding: Option<&Finding>| {
            let ((page, addresses), first) = (site?, || self.stored_state());
            let state = Some(finding.map_or_else(first, |own| self.finding_state(own)));
            Some(page.to_owned() + &Link { addresses: addresses.to_vec(), state }.fragment())
        };
        let written = match format {
            FindingsFormat::Markdown => markdown::write_findings(self.found()?, &link_to, out),
            FindingsFormat::Text => write_text(self.found()?, style, out),
            FindingsFormat::Json => write_json(self.found()?, |own| self.finding_state(own), out),
        };
        Ok(written.and_then(|()| out.flush()).map_err(Defect::Io)?)
    }
}
