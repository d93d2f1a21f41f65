//! `callscope export`: writes the profile, the table, a graph or an offline copy.

use std::io::{self, Write};

use super::arguments::{ExportFlags, TARGETS, Target, ViewFlags};
use super::context::Context;
use super::database;
use super::viewing::{find_inputs, finish, open_view, view_options};
use crate::api::OfflineCopy;
use crate::error::{Error, Result};
use crate::host::{OutputFile, Reading};
use crate::output::{ExportFormat, ReportOptions};

pub fn run(context: &Context, flags: &ExportFlags) -> Result<()> {
    let (Some(target), Some(out)) = (flags.to, flags.out.as_deref().filter(|out| !out.is_empty()))
    else {
        return Err(Error::request(format!(
            "Say what to write, and where: --to {} --out FILE",
            TARGETS.join("|")
        )));
    };
    check_flags(target, flags)?;
    let options =
        ReportOptions { whole_counts: flags.whole_counts, ..view_options(context, &flags.view)? };
    options.check_per_source()?;
    if target == Target::Format(ExportFormat::Hpctoolkit) {
        return database::run(context, &flags.view, options, out);
    }
    let file = (out != "-").then(|| OutputFile::new(&*context.files, out)).transpose()?;
    let data = &flags.view.data;
    if target == Target::Html && data.inputs.inputs.is_empty() && data.state.is_none() {
        let page = context.host.page()?;
        return write(context, file, |out| OfflineCopy::default().write(&page, out));
    }

    let page = (target == Target::Html).then(|| context.host.page()).transpose()?;
    let reading = if page.is_some() { Reading::Freely } else { Reading::Once };
    let opening = find_inputs(context, "export", data, reading)?;
    let mut session = open_view(context, &opening)?;
    if let Some(file) = &file {
        file.check_is_no_input(&session.inputs.list, opening.files())?;
        let formulas = flags
            .view
            .formulas
            .as_deref()
            .and_then(|path| context.files.metadata(&path.into()).ok());
        formulas.into_iter().try_for_each(|own| file.check_is_not(own.id))?;
    }
    match (target, page) {
        (Target::Format(format), _) => {
            // Only this table is written while it is read. For the others, Ctrl+C needs no cleaning
            // up until the reading is done.
            let is_streamed = options.per_source;
            session.prepare_export(format, options);
            if !is_streamed {
                finish(context, &mut session, &mut io::sink())?;
            }
            write(context, file, |out| {
                finish(context, &mut session, out)?;
                session.export(format, out).map(|notices| context.console.warn_of_all(notices))
            })
        }
        (Target::Html, page) => {
            session.prepare_report(options.for_data_alone());
            finish(context, &mut session, &mut io::sink())?;
            let mut copy = OfflineCopy::new(&mut session, opening.files(), !flags.no_source)?;
            context.console.warn_of_all(copy.notices.drain(..));
            write(context, file, |out| page.iter().try_for_each(|page| copy.write(page, out)))
        }
    }
}

fn check_flags(target: Target, flags: &ExportFlags) -> Result<()> {
    let &ViewFlags { view, depth, hot_path, stats, per_source, .. } = &flags.view;
    let for_tables = [
        ("view", view.is_some()),
        ("depth", depth.is_some()),
        ("hot-path", hot_path),
        ("stats", stats),
        ("per-source", per_source),
    ];
    let fault = match for_tables.iter().find(|flag| flag.1) {
        Some((flag, _)) if target != Target::Format(ExportFormat::Csv) => {
            &format!("--{flag} chooses rows or columns, and goes only with --to csv.")
        }
        _ if flags.whole_counts && target != Target::Format(ExportFormat::Folded) => {
            "--whole-counts scales folded stacks, and goes only with --to folded."
        }
        _ if flags.no_source && target != Target::Html => {
            "--no-source leaves source files out of an offline copy, and goes only with --to html."
        }
        _ => return Ok(()),
    };
    Err(Error::request(fault))
}

/// Without a `file`, it prints.
fn write(
    context: &Context,
    file: Option<OutputFile<'_>>,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    // Opening /dev/stdout anew would empty a file that the shell appends to.
    let output = context.files.standard(1).metadata();
    let Some(file) = file.filter(|file| !output.as_ref().is_ok_and(|own| file.is(own.id))) else {
        return fill(&mut context.console.output());
    };
    if file.has_draft() {
        context.host.defer_interrupts();
    }
    file.write(context.host.random(), &|| context.check_interrupt(), fill)
}
