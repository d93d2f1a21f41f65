//! From the arguments to a subcommand, and from its outcome to an exit status.

use std::io::{self, Write};
use std::sync::Arc;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser};

use super::arguments::{Arguments, Command};
use super::context::{Context, ERROR_STATUS, REGRESSION_STATUS, WRONG_COMMAND_STATUS};
use super::host::Host;
use super::open::Serving;
use super::{export, findings, report, site, study, summary};
use crate::error::{Defect, Result};
use crate::formats::format_list;
use crate::output::Style;

pub enum Outcome {
    Exit(u8),
    /// The host listens, and lets this answer until the process ends.
    Serve(Box<Serving>),
}

/// `arguments` are those after the program's name.
pub fn run(host: Arc<dyn Host>, arguments: Vec<String>) -> Outcome {
    let context = Context::new(host);
    let is_command = |name: &String| Arguments::command().find_subcommand(name).is_some();
    let first = arguments.first().cloned();
    let outcome =
        match Arguments::try_parse_from(["callscope".to_owned()].into_iter().chain(arguments)) {
            Ok(arguments) => dispatch(&context, arguments),
            Err(refusal) => {
                explain(&context, refusal, first.filter(is_command).is_some()).map(Outcome::Exit)
            }
        };
    context.console.end_progress();
    outcome.unwrap_or_else(|error| {
        // The reader, such as `head`, has seen enough.
        if error.is_broken_pipe() {
            return Outcome::Exit(0);
        }
        if !context.host.is_interrupted() {
            context.console.fail(&error.to_string());
        }
        Outcome::Exit(ERROR_STATUS)
    })
}

fn dispatch(context: &Context, Arguments { version, command }: Arguments) -> Result<Outcome> {
    match command {
        _ if version => context.console.say(env!("CARGO_PKG_VERSION"))?,
        None => return Ok(Outcome::Exit(show_usage(context))),
        Some(Command::Open(flags)) => {
            return Ok(Outcome::Serve(Serving::new(context, &flags)?.into()));
        }
        Some(Command::Report(flags)) => report::run(context, &flags)?,
        Some(Command::Findings(flags)) => {
            if let Some(regression) = findings::run(context, &flags)? {
                context.console.fail(&regression);
                return Ok(Outcome::Exit(REGRESSION_STATUS));
            }
        }
        Some(Command::Study(flags)) => study::run(context, &flags)?,
        Some(Command::Summary(flags)) => summary::run(context, &flags)?,
        Some(Command::Export(flags)) => export::run(context, &flags)?,
        Some(Command::Publish(flags)) => site::publish(context, &flags)?,
        Some(Command::Site(flags)) => site::manage(context, &flags)?,
        Some(Command::Formats) => context.console.say(&format_list())?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "callscope", &mut script);
            print(context, &script).map_err(Defect::Io)?;
        }
    }
    Ok(Outcome::Exit(0))
}

fn print(context: &Context, text: &[u8]) -> io::Result<()> {
    let mut output = context.console.text_output();
    output.write_all(text).and_then(|()| output.flush())
}

fn show_usage(context: &Context) -> u8 {
    context.console.tell(&Arguments::command().render_help().to_string());
    WRONG_COMMAND_STATUS
}

/// clap reports a request for help as an error too.
fn explain(context: &Context, refusal: clap::Error, has_command: bool) -> Result<u8> {
    let text = refusal.render();
    if refusal.kind() == ErrorKind::DisplayHelp {
        let is_coloured = context.console.style() == Style::Coloured;
        let help = if is_coloured { text.ansi().to_string() } else { text.to_string() };
        return Ok(print(context, help.as_bytes()).map(|()| 0).map_err(Defect::Io)?);
    }
    if let Some(name) = refusal.get(ContextKind::InvalidSubcommand) {
        context.console.fail(&format!("There is no command \"{name}\"."));
        return Ok(show_usage(context));
    }
    let general = || text.to_string().trim_start_matches("error: ").trim_end().to_owned();
    context.console.fail(&refused_value(&refusal).unwrap_or_else(general));
    Ok(if has_command { ERROR_STATUS } else { WRONG_COMMAND_STATUS })
}

/// One sentence, where a flag has a value that it can't take.
fn refused_value(refusal: &clap::Error) -> Option<String> {
    let flag = refusal.get(ContextKind::InvalidArg)?.to_string();
    let value = refusal.get(ContextKind::InvalidValue)?.to_string();
    let choices = refusal.get(ContextKind::ValidValue).map(|all| format!("one of {all}"));
    let wanted = choices.or_else(|| Some(std::error::Error::source(refusal)?.to_string()))?;
    let flag = flag.split(' ').next()?;
    (!value.is_empty()).then(|| format!("{flag} is \"{value}\", but must be {wanted}."))
}
