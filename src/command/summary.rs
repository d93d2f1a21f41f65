//! `callscope summary`: says where the time went, or writes the report.

use std::io::Write;

use super::arguments::SummaryFlags;
use super::context::Context;
use super::progress::Amount;
use super::viewing::{data_options, find_inputs, finish, open_view};
use crate::error::Result;
use crate::host::Reading;
use crate::output::summary::SummaryFormat;
use crate::query::Work;

pub fn run(context: &Context, flags: &SummaryFlags) -> Result<()> {
    let opening = find_inputs(context, "summary", &flags.data, Reading::Once)?;
    let (mut session, console) = (open_view(context, &opening)?, &context.console);
    session.prepare_report(data_options(&flags.data).for_data_alone());
    finish(context, &mut session, &mut std::io::sink())?;
    let hosting = Some((opening.page.clone(), opening.link.addresses.clone()));
    let mut job = session.start_summary(
        flags.function.as_deref(),
        (flags.format, console.style()),
        hosting,
    )?;
    while job.work() != Work::Idle {
        console.show_progress("Reading ranks and threads", Amount::Share(job.progress()));
        context.check_interrupt()?;
    }
    console.end_progress();
    let mut out: Box<dyn Write> = match flags.format {
        SummaryFormat::Text => Box::new(console.text_output()),
        _ => Box::new(console.output()),
    };
    job.write(&mut out).map(drop)
}
