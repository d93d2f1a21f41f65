//! What `report`, `export` and `findings` share: their options, and opening the inputs.

use super::arguments::{DataFlags, ViewFlags};
use super::context::Context;
use super::progress::Amount;
use crate::api::{Fit, Opening, Session};
use crate::error::{Defect, Error, Result};
use crate::formats::database_file_names;
use crate::host::Reading;
use crate::output::ReportOptions;

pub fn data_options(flags: &DataFlags) -> ReportOptions {
    ReportOptions {
        scaling: flags.scaling,
        metric: flags.metric.clone(),
        hide: flags.hide.clone(),
        categories: flags.categories.clone(),
        ..flags.inputs.options()
    }
}

pub fn view_options(context: &Context, flags: &ViewFlags) -> Result<ReportOptions> {
    let formulas = flags.formulas.as_deref().map(|path| {
        context
            .files
            .read_text(&path.into())
            .map_err(|error| Error::in_file(path, Defect::Io(error)))
    });
    if let [_, .., last] = &flags.query[..] {
        context.console.warn_of_all([format!("Only the last --query counts, which is {last}.")]);
    }
    let &ViewFlags { view, depth, hot_path, stats, per_source, zeros, prune, .. } = flags;
    Ok(ReportOptions {
        view,
        depth,
        hot_path,
        stats,
        per_source,
        zeros,
        prune,
        derive: flags.derive.clone(),
        formulas: formulas.transpose()?,
        query: flags.query.last().cloned(),
        ..data_options(&flags.data)
    })
}

pub fn find_inputs(
    context: &Context,
    command: &str,
    flags: &DataFlags,
    reading: Reading,
) -> Result<Opening> {
    if flags.inputs.inputs.is_empty() && flags.state.is_none() {
        return Err(Error::request(format!("Name a profile: callscope {command} INPUT")));
    }
    Opening::find(&context.access(), &flags.inputs.inputs, flags.state.as_deref(), reading)
}

pub fn open_view(context: &Context, opening: &Opening) -> Result<Session> {
    // Only a part of a database is read, so its size says nothing about the progress.
    let has_database =
        opening.files().iter().any(|file| database_file_names().contains(&file.name()));
    let total: Option<u64> = opening.files().iter().map(|file| file.size()).sum();
    context.console.show_progress("Reading", Amount::Bytes(0, total.filter(|_| !has_database)));
    let mut session = Session::new(opening.load()?)?;
    if let Some(state) = &opening.link.state {
        session.restore(Some(state), Fit::Exact)?;
    }
    Ok(session)
}

/// To be called between the steps of a session's work.
pub fn show_work(context: &Context, session: &Session) -> Result<()> {
    let task = if session.is_rebuilding() { "Merging" } else { "Reading ranks and threads" };
    context.console.show_progress(task, Amount::Share(session.progress()));
    context.check_interrupt()
}

/// Works until the prepared output can be written, and prints its notices. What is ready before
/// that goes to `out`.
pub fn finish(
    context: &Context,
    session: &mut Session,
    out: &mut dyn std::io::Write,
) -> Result<()> {
    session
        .finish(|session| show_work(context, session).and_then(|()| session.write_ready(out)))?;
    context.console.end_progress();
    context.console.warn_of_all(session.notices());
    Ok(())
}
