//! `callscope findings`: says where to look, and judges a regression if it is asked to.

use std::io::Write;

use super::arguments::FindingsFlags;
use super::context::Context;
use super::viewing::{data_options, find_inputs, open_view, show_work};
use crate::error::{Error, Result};
use crate::host::Reading;
use crate::output::findings::{FindingsFormat, Gate, judge};

/// Returns a sentence on the worst regression, if that is above the limit.
pub fn run(context: &Context, flags: &FindingsFlags) -> Result<Option<String>> {
    let (console, &FindingsFlags { format, fail_above, gate, .. }) = (&context.console, flags);
    if gate.is_some() && fail_above.is_none() {
        return Err(Error::request("--gate says what --fail-above looks at, and needs it."));
    }
    let mut session =
        open_view(context, &find_inputs(context, "findings", &flags.data, Reading::Once)?)?;
    session.finish_findings(data_options(&flags.data), fail_above, |session| {
        show_work(context, session)
    })?;
    console.end_progress();
    console.warn_of_all(session.notices());

    let found = session.found()?;
    let verdict = fail_above.map(|limit| judge(found, limit, gate.unwrap_or(Gate::Any)));
    let regression = verdict.transpose()?.flatten();
    console.warn_of_all(found.notices());
    let mut out: Box<dyn Write> = match format {
        FindingsFormat::Text => Box::new(console.text_output()),
        FindingsFormat::Json => Box::new(console.output()),
    };
    match session.write_findings(format, console.style(), &mut out) {
        // The verdict holds even if the output's reader has gone.
        Err(error) if !error.is_broken_pipe() => Err(error),
        _ => Ok(regression),
    }
}
