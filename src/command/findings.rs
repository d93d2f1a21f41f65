//! `callscope findings`: says where to look, and judges a regression if it is asked to.

use std::io::Write;

use super::arguments::FindingsFlags;
use super::context::Context;
use super::site::folder_on_a_site;
use super::viewing::{data_options, find_inputs, open_view, show_work};
use crate::api::Opening;
use crate::error::{Error, Result};
use crate::host::Reading;
use crate::host::link::Link;
use crate::output::findings::{FindingsFormat, Gate, judge};

/// Returns a sentence on the worst regression, if that is above the limit.
pub fn run(context: &Context, flags: &FindingsFlags) -> Result<Option<String>> {
    let (console, &FindingsFlags { format, fail_above, gate, .. }) = (&context.console, flags);
    if gate.is_some() && fail_above.is_none() {
        return Err(Error::request("--gate says what --fail-above looks at, and needs it."));
    }
    if flags.site.is_some() && !matches!(format, FindingsFormat::Markdown) {
        return Err(Error::request(
            "--site gives markdown its links, and needs --format markdown.",
        ));
    }
    let reading = if flags.site.is_some() { Reading::Freely } else { Reading::Once };
    let opening = find_inputs(context, "findings", &flags.data, reading)?;
    let site = site_of(context, flags, &opening)?;
    let mut session = open_view(context, &opening)?;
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
        FindingsFormat::Json | FindingsFormat::Markdown => Box::new(console.output()),
    };
    match session.write_findings(
        format,
        site.as_ref().map(|(page, data)| (&**page, &data[..])),
        console.style(),
        &mut out,
    ) {
        // The verdict holds even if the output's reader has gone.
        Err(error) if !error.is_broken_pipe() => Err(error),
        _ => Ok(regression),
    }
}

/// The address of the page that shows the inputs, and their addresses there. Unless `--site` names
/// them, they are where `publish` puts these inputs with these flags.
fn site_of(
    context: &Context,
    flags: &FindingsFlags,
    opening: &Opening,
) -> Result<Option<(String, Vec<String>)>> {
    let Some(address) = &flags.site else {
        return Ok((!opening.page.is_empty())
            .then(|| (opening.page.clone(), opening.link.addresses.clone())));
    };
    if !address.starts_with("https://") && !address.starts_with("http://") {
        return Err(Error::request(format!(
            "--site is {address}, but must be an http or https address."
        )));
    }
    let (page, mut data) =
        (address.split('#').next().unwrap_or_default(), Link::read(address).addresses);
    if data.is_empty() {
        data.push(format!(
            "{}/",
            folder_on_a_site(context, opening, flags.data.inputs.run_options())?
        ));
    }
    let is_folder = !page.ends_with('/') && !page.ends_with(".html") && !page.contains('?');
    Ok(Some((page.to_owned() + if is_folder { "/" } else { "" }, data)))
}
