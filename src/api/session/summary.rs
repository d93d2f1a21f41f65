//! The summary as an output. A report's findings and figures come from a session of its own, so the user's
//! can go on.

use std::cell::Cell;
use std::rc::Rc;

use super::{Fit, Session};
use crate::analysis::TimeRangeProfile;
use crate::error::{Defect, Result};
use crate::explorer::{Note, ViewState, brief_figure_job, finding_view};
use crate::findings::{Finding, FindingKind, FindingsRequest};
use crate::host::link::Link;
use crate::output::summary::{Document, Entry, SummaryFormat};
use crate::output::{OutputJob, Style, TaskOutput};
use crate::profile::NodeId;
use crate::query::{SummaryQuery, Work, step_notices};
use crate::storage::pause;
use crate::views::Shape;

/// Unless the user has chosen findings, a report has so many.
const MOST_FINDINGS: usize = 5;

/// The address of the page that shows the data, and the data's addresses there.
pub type Hosting = Option<(String, Vec<String>)>;

impl Session {
    /// Of the function of this name, or else of all.
    pub fn start_summary(
        &mut self,
        function: Option<&str>,
        format: (SummaryFormat, Style),
        hosting: Hosting,
    ) -> Result<OutputJob> {
        let (view, row) = (&self.explorer.view, self.row_of_function(function)?);
        let (query, summaries) = (view.query.clone(), SummaryQuery::new(view.leading()));
        let tops: Vec<NodeId> =
            query.tree().outermost(&query.rows(Shape::BottomUp).get().members(row)).collect();
        let place = function.map(|name| format!("{name} in ")).unwrap_or_default();
        let mut document = Document {
            query: query.clone(),
            title: place + &query.profile().title,
            circumstances: step_notices(view.leading()),
            runs: Vec::new(),
            leading: summaries.run,
            map: None,
            entries: Vec::new(),
        };
        let is_report = matches!(format.0, SummaryFormat::Markdown | SummaryFormat::Html);
        let fork = is_report.then(|| self.fork());
        let read = move |done: Rc<Cell<f64>>| async move {
            document.runs = summaries.of_all_runs(&tops, &done).await?;
            if tops == [NodeId::ROOT] {
                document.map = summaries.map(&done).await?;
            }
            if let Some(mut fork) = fork {
                fork.add_entries(&mut document, (format.0, tops == [NodeId::ROOT]), &hosting)
                    .await?;
            }
            Ok(document)
        };
        Ok(OutputJob::new(TaskOutput::new(query, read, move |document: Document, out| {
            document.write(format.0, format.1, out).map_err(Defect::Io)?;
            Ok(Vec::new())
        })))
    }

    async fn catch_up(&mut self) -> Result<()> {
        while self.work()? != Work::Idle {
            pause().await;
        }
        Ok(())
    }

    async fn add_entries(
        &mut self,
        document: &mut Document,
        (format, is_of_all): (SummaryFormat, bool),
        hosting: &Hosting,
    ) -> Result<()> {
        let notes = self.explorer.view.settings.notes.clone();
        self.explorer.view.settings.finding = None;
        self.findings(FindingsRequest { is_thorough: true, ..FindingsRequest::default() });
        self.catch_up().await?;
        let found = self.found()?.clone();
        let verdict = found.judgement.iter().map(|own| own.text.clone());
        document.circumstances.extend(verdict.chain(found.notices()));

        let has_chosen = notes.iter().any(|note| note.view.settings.finding.is_some());
        // The findings are of the whole run, so a function's report has only those that were chosen.
        let count = if has_chosen || !is_of_all { 0 } else { MOST_FINDINGS };
        let heads = found.list.iter().filter(|own| own.part_of.is_none());
        let is_chosen = |own: &Finding| {
            notes.iter().any(|note| note.view.settings.finding.as_ref() == Some(&own.message))
        };
        let usual = heads.enumerate().filter(|(position, own)| {
            *position < count || (is_about_damage(own) && !is_chosen(own))
        });
        let usual = usual.map(|own| own.1);
        let usual = usual.map(|own| Note {
            text: String::new(),
            subject: own.message.clone(),
            view: finding_view(&self.explorer.view, own),
        });
        let usual = Vec::from_iter(usual);
        // In Markdown a figure is a long address, which only what the user has chosen is worth.
        let has_figure = |position: usize| {
            position >= usual.len() || (position == 0 && count > 0 && format == SummaryFormat::Html)
        };
        let title = self.title();
        for (position, note) in usual.iter().chain(&notes).enumerate() {
            let mut view = ViewState { title: title.clone(), ..note.view.clone() };
            view.settings.notes.clear();
            let link = hosting
                .clone()
                .filter(|own| own.0.starts_with("http://") || own.0.starts_with("https://"));
            let link = link.map(|(page, addresses)| {
                page + &Link { addresses, state: Some(view.encode()) }.fragment()
            });
            let finding =
                found.list.iter().find(|own| Some(&own.message) == view.settings.finding.as_ref());
            let (heading, details) =
                (note.subject.clone(), finding.map(details_of).unwrap_or_default());
            let mut entry = Entry { heading, note: note.text.clone(), details, figure: None, link };
            if has_figure(position) {
                match self.figure_of(view, note.is_of_trace()).await {
                    Ok(figure) => entry.figure = Some(figure),
                    Err(error) if error.is_unreadable() => return Err(error),
                    Err(error) => entry.details.push(format!("Its view can't be shown. {error}")),
                }
                entry.details.extend(self.explorer.view.remarks.iter().cloned());
            }
            document.entries.push(entry);
        }
        Ok(())
    }

    /// That of a range of the trace is the flame graph of what ran in it.
    async fn figure_of(&mut self, mut view: ViewState, is_of_trace: bool) -> Result<Vec<u8>> {
        if let Some([from, to]) = view.settings.trace.range.filter(|_| is_of_trace) {
            let filter = view.settings.trace.filter.clone();
            view.setup.excerpt = Some(TimeRangeProfile { from, to, filter, ..Default::default() });
        }
        self.findings = None;
        self.restore(Some(&view.encode()), if is_of_trace { Fit::Loose } else { Fit::Exact })?;
        self.catch_up().await?;
        let (mut job, mut svg) = (brief_figure_job(&mut self.explorer.view), Vec::new());
        while job.work() != Work::Idle {
            pause().await;
        }
        job.write(&mut svg).map(|_| svg)
    }
}

fn details_of(finding: &Finding) -> Vec<String> {
    let gain = finding.gain.as_ref().map(|gain| gain.text.clone());
    finding.evidence.iter().cloned().chain(gain).chain([finding.advice.to_owned()]).collect()
}

/// All else rests on these findings, so no report lacks them.
fn is_about_damage(finding: &Finding) -> bool {
    use FindingKind::*;
    matches!(finding.kind, MissingFiles | SkippedLines | Totals | FailedUnwinds)
}
