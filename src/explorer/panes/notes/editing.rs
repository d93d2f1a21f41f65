//! Notes on rows, on ranges of the trace, and on findings. Each keeps the view that it was made in.

use serde::Serialize;

use crate::explorer::paths::PathReader;
use crate::explorer::restoring::state_of;
use crate::explorer::state::{Note, Pane, ViewState};
use crate::explorer::view_model::ViewModel;
use crate::profile::shortened;
use crate::query::Row;
use crate::views::RowId;
use crate::views::summary::seconds;

/// Notes travel in a link, which mail and chat must be able to carry.
const MOST_NOTES: usize = 50;
const LONGEST_NOTE: usize = 4000;
const LONGEST_SUBJECT: usize = 80;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct NoteSummary {
    text: String,
    subject: String,
    /// In seconds, for a note on the trace.
    range: Option<[f64; 2]>,
}

impl Note {
    pub fn is_of_trace(&self) -> bool {
        self.view.settings.pane == Pane::Trace && self.view.settings.finding.is_none()
    }
}

fn notes(view: &ViewModel) -> impl Iterator<Item = &Note> {
    view.settings.notes.iter().take(MOST_NOTES)
}

pub fn summaries(view: &ViewModel) -> Vec<NoteSummary> {
    let summary = |note: &Note| NoteSummary {
        text: note.text.clone(),
        subject: note.subject.clone(),
        range: note.view.settings.trace.range.filter(|_| note.is_of_trace()),
    };
    notes(view).map(summary).collect()
}

fn checked(text: String) -> Result<String, String> {
    let is_short = text.chars().count() <= LONGEST_NOTE;
    is_short.then_some(text).ok_or(format!("A note may have {LONGEST_NOTE} letters."))
}

/// It is of the finding that the view shows, of the trace's range, or else of the selected row.
pub fn add(view: &mut ViewModel, text: String) -> Result<(), String> {
    let (text, settings) = (checked(text)?, &view.settings);
    let subject = match (&settings.finding, settings.pane, settings.trace.range) {
        (Some(sentence), ..) => sentence.clone(),
        (_, Pane::Trace, Some([from, to])) => {
            format!("{} of the trace, from {}", seconds(to - from), seconds(from))
        }
        (_, Pane::Trace, None) => "The whole trace".to_owned(),
        _ => {
            let row = view.selected_table_row();
            shortened(&Row::new(&view.table_rows().get(), row).name(), LONGEST_SUBJECT)
        }
    };
    view.settings.notes_pane = true;
    if text.is_empty() && notes(view).any(|own| own.subject == subject) {
        return Ok(());
    } else if view.settings.notes.len() >= MOST_NOTES {
        return Err(format!("There may be {MOST_NOTES} notes. Remove one first."));
    }
    // The row's mark is found by the selection in the table, which may have been made in a graph.
    view.selection = (view.table_shape(), view.selected_table_row());
    let mut state = ViewState { setup: view.query.merged().setup.clone(), ..state_of(view) };
    state.settings.notes.clear();
    view.settings.notes.push(Note { text, subject, view: state });
    Ok(())
}

pub fn edit(view: &mut ViewModel, position: usize, text: String) -> Result<(), String> {
    let text = checked(text)?;
    view.settings.notes.get_mut(position).into_iter().for_each(|note| note.text.clone_from(&text));
    Ok(())
}

pub fn remove(view: &mut ViewModel, position: usize) {
    if position < view.settings.notes.len() {
        view.settings.notes.remove(position);
    }
}

/// The view of a note, with all the notes that there are now.
pub fn view_of(view: &ViewModel, position: usize) -> Option<ViewState> {
    let mut state = notes(view).nth(position)?.view.clone();
    state.settings.notes.clone_from(&view.settings.notes);
    Some(state)
}

/// The rows of the table that have notes, each with its text.
pub fn marked_rows(view: &ViewModel) -> Vec<(RowId, String)> {
    let (shape, mut rows) = (view.table_shape(), view.table_rows());
    let marked = notes(view).filter(|note| !note.is_of_trace() && !note.text.is_empty());
    let marked = marked.filter_map(|note| {
        let outline = note.view.outlines.iter().find(|own| own.shape == shape)?;
        let selected = outline.selected?;
        let row = PathReader::new(&mut rows.get_mut(), &outline.places).exact(selected)?;
        Some((row, note.text.clone()))
    });
    marked.collect()
}
