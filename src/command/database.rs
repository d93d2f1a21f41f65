//! `callscope export --to hpctoolkit`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::arguments::ViewFlags;
use super::context::Context;
use super::progress::Amount;
use super::viewing::{find_inputs, finish, open_view};
use crate::api::{Step, first_steps};
use crate::error::{Error, Result};
use crate::host::{DraftFolder, Reading};
use crate::output::ReportOptions;
use crate::output::database::Stage;

pub fn run(context: &Context, flags: &ViewFlags, options: ReportOptions, out: &str) -> Result<()> {
    if out == "-" {
        return Err(Error::request(
            "A database is a folder, and can't be printed. Name one in --out.",
        ));
    }
    let draft = || {
        context.host.defer_interrupts();
        DraftFolder::new(&context.files, out, context.host.random())
    };
    // Until there is a draft to remove, Ctrl+C may end the process at once.
    drop(DraftFolder::new(&context.files, out, context.host.random())?);
    let opening = find_inputs(context, "export", &flags.data, Reading::Freely)?;
    // A transform or a link's choice needs the whole run at once.
    let (steps, mut notices) =
        match options == ReportOptions::default() && opening.link.state.is_none() {
            true => first_steps(&context.access(), &flags.data.inputs.inputs, &opening, None)?,
            false => Default::default(),
        };
    if steps.len() > 1 {
        notices.extend(reduce(context, steps, &draft()?, &draft)?);
    } else {
        let mut session = open_view(context, &opening)?;
        session.prepare_database(options);
        finish(context, &mut session, &mut std::io::sink())?;
        notices.extend(
            session.write_database(Stage::default(), draft()?, &|done| {
                show(context, "Writing", done)
            })?,
        );
    }
    context.console.end_progress();
    context.console.warn_of_all(IndexSet::<_, FxBuildHasher>::from_iter(notices));
    Ok(())
}

fn show(context: &Context, task: &'static str, done: f64) -> Result<()> {
    context.console.show_progress(task, Amount::Share(done));
    context.check_interrupt()
}

/// Runs one step after the other. The partial databases lie in `work`.
fn reduce(
    context: &Context,
    mut steps: Vec<Step>,
    work: &DraftFolder,
    draft: &dyn Fn() -> Result<DraftFolder>,
) -> Result<Vec<String>> {
    let (access, mut notices, mut numbers, mut earlier) =
        (context.access(), Vec::new(), 0.., Vec::new());
    while !steps[0].is_last() {
        let parts = Vec::from_iter(
            steps.iter().zip(&mut numbers).map(|own| work.path.join(own.1.to_string()).to_string()),
        );
        for (number, (step, part)) in steps.iter().zip(&parts).enumerate() {
            let folder = DraftFolder::new(&context.files, part, 0)?;
            notices.extend(step.run(&access, folder, &|_| {
                show(context, "Merging", number as f64 / steps.len() as f64)
            })?);
        }
        steps = steps[0].next_steps(&parts);
        // They go with `work` at the latest.
        std::mem::replace(&mut earlier, parts)
            .iter()
            .for_each(|part| drop(context.files.remove_all(&part.as_str().into())));
    }
    notices.extend(steps[0].run(&access, draft()?, &|done| show(context, "Writing", done))?);
    Ok(notices)
}
