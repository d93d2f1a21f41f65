//! Hands each action to the view or the pane that carries it out.

use super::action::Action;
use super::panes::table::{columns, navigation};
use super::panes::{Panes, formulas, notes, study};
use super::view_model::ViewModel;
use crate::profile::NodeId;

pub fn apply(view: &mut ViewModel, panes: &mut Panes, action: Action) {
    use Action::{AddNote, EditNote, NotesPane, RemoveNote};
    view.remarks.clear();
    view.settings.finding.take_if(|_| {
        !matches!(action, AddNote { .. } | EditNote { .. } | RemoveNote { .. } | NotesPane)
    });
    let before = view.selection;
    let relights = matches!(action, Action::Select { .. } | Action::Search { .. });
    if let Err(remark) = dispatch(view, panes, action) {
        view.remarks.push(remark);
    }
    view.settings.trace.is_light_off &= !relights && view.selection == before;
}

/// An error is a remark for the user.
fn dispatch(view: &mut ViewModel, panes: &mut Panes, action: Action) -> Result<(), String> {
    let table = view.table_shape();
    match action {
        Action::View { view: next } => view.set_view(next),
        Action::Pane { pane } => view.settings.pane = pane,
        Action::Select { shape, row, .. } if view.has_row(shape, row) => view.select(shape, row),
        Action::SelectNode { node, .. } if (node as usize) < view.query.tree().len() => {
            view.select_node(NodeId(node))
        }

        Action::Metric { name } => columns::lead_by(view, name),
        Action::Sort { column } => columns::sort_by(view, column),
        Action::SortOtherSide => columns::sort_by_other_side(view),
        Action::ShowColumns { columns, shown } => view.show_columns(columns, shown),
        Action::Resize { column, width } => columns::resize(view, column, width),

        Action::Move { lines } => navigation::move_by(view, lines),
        Action::Inward => navigation::go_inward(view),
        Action::Outward => navigation::go_outward(view),
        Action::Toggle { shape, row, .. }
            if shape.unwrap_or(table) == table && view.has_row(table, row) =>
        {
            navigation::toggle(view, row)
        }
        Action::ExpandToDepth { depth } => navigation::expand_to_depth(view, depth)?,
        Action::ExpandSelection => navigation::expand(view, view.selected_table_row(), u32::MAX)?,
        Action::HotPath => navigation::follow_hot_path(view)?,
        Action::Zoom { shape, row, .. } if view.has_row(shape, row) => {
            navigation::zoom(view, shape, row)
        }
        Action::ZoomToSelection { shape } => {
            navigation::zoom(view, shape, view.selected_row(shape))
        }
        Action::ZoomOut { shape } => navigation::zoom_out(view, shape),
        Action::Flatten => navigation::flatten(view),
        Action::Unflatten => navigation::flatten_by(view, -1),
        Action::GoToAllocator => navigation::go_to_allocator(view),

        Action::Search { text } => view.settings.search = text,
        Action::SelectMatch { position } => panes.matches.select(view, position),
        Action::NextMatch { backwards } => panes.matches.select_next(view, backwards),

        Action::Define { definition, replaces } => {
            formulas::define(view, &definition, replaces.as_deref())
                .map_err(|fault| fault.to_string())?
        }
        Action::AddFormulas { definitions } => formulas::add(view, &definitions),
        Action::Undefine { name } => formulas::undefine(view, &name)?,

        Action::SourcesPane { shown } => {
            view.settings.sources_pane = shown.unwrap_or(!view.settings.sources_pane)
        }
        Action::PlotKind { kind } => view.settings.plot_kind = kind,
        Action::FindingsPane { shown } => view.settings.hides_findings = !shown,
        Action::ZeroRows => view.settings.hides_zero_rows ^= true,
        Action::Flame { settings } => view.settings.flame = settings,
        Action::PatchFlame { patch } => patch.apply(&mut view.settings.flame)?,
        Action::Graph { settings } => view.settings.graph = settings,
        Action::PatchGraph { patch } => patch.apply(&mut view.settings.graph)?,
        Action::Trace { settings } => view.settings.trace = settings,
        Action::PatchTrace { patch } => patch.apply(&mut view.settings.trace)?,
        Action::PatchStudy { patch } => patch.apply(&mut view.settings.study)?,
        Action::CompareRun { run } => study::compare_run(view, &run)?,
        Action::Code { settings } => view.settings.code = settings,
        Action::PatchCode { patch } => patch.apply(&mut view.settings.code)?,
        Action::SelectLine { line } => panes.code.select_line(view, line),

        Action::AddNote { text } => notes::add(view, text)?,
        Action::EditNote { position, text } => notes::edit(view, position, text)?,
        Action::RemoveNote { position } => notes::remove(view, position),
        Action::NotesPane => view.settings.notes_pane ^= true,

        // No such row is shown.
        Action::Select { .. }
        | Action::SelectNode { .. }
        | Action::Toggle { .. }
        | Action::Zoom { .. } => {}
    }
    Ok(())
}
