//! `callscope report`: prints the rows of a view.

use std::io::Write;

use super::arguments::ReportFlags;
use super::context::Context;
use super::viewing::{find_inputs, finish, open_view, view_options};
use crate::error::{Error, Result};
use crate::host::Reading;
use crate::output::{ReportFormat, ReportOptions};

pub fn run(context: &Context, flags: &ReportFlags) -> Result<()> {
    let (console, format) = (&context.console, flags.format.unwrap_or_default());
    let options =
        ReportOptions { format, style: console.style(), ..view_options(context, &flags.view)? };
    options.check_per_source()?;
    if options.per_source && flags.format == Some(ReportFormat::Text) {
        return Err(Error::request("--per-source is written only as CSV."));
    }
    let mut out: Box<dyn Write> = match format == ReportFormat::Text && !options.per_source {
        true => Box::new(console.text_output()),
        false => Box::new(console.output()),
    };
    let opening = find_inputs(context, "report", &flags.view.data, Reading::Once)?;
    let mut session = open_view(context, &opening)?;
    session.prepare_report(options);
    finish(context, &mut session, &mut out)?;
    console.warn_of_all(session.report(&mut out)?);
    Ok(())
}
