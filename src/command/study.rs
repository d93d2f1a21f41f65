//! `callscope study`: prints one row over all runs.

use super::arguments::StudyFlags;
use super::context::Context;
use super::viewing::{data_options, find_inputs, finish, open_view};
use crate::error::Result;
use crate::host::Reading;
use crate::output::ReportOptions;

pub fn run(context: &Context, flags: &StudyFlags) -> Result<()> {
    let mut session =
        open_view(context, &find_inputs(context, "study", &flags.data, Reading::Once)?)?;
    let options = ReportOptions { needs_runs: true, depth: Some(0), ..data_options(&flags.data) };
    session.prepare_report(options);
    finish(context, &mut session, &mut std::io::sink())?;
    let mut out = context.console.text_output();
    session.write_study(flags.function.as_deref(), flags.exclusive, flags.format, &mut out)
}
