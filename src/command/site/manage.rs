//! `callscope site`: lists, renames and removes the experiments of a published site.

use std::io::Write;

use super::experiments::{Experiment, checked_name, experiments_in};
use super::folder::Site;
use super::listing::listing;
use super::removal::remove_experiment;
use super::work_folder::change_site;
use crate::command::arguments::{ListFormat, SiteFlags};
use crate::command::context::Context;
use crate::command::wording::quoted;
use crate::error::{Defect, Error, Result};
use crate::host::manifest::MANIFEST_NAME;

const FORMS: &str = "Use one of these:
  callscope site DIR list [--format text|json]
  callscope site DIR rename EXPERIMENT NAME
  callscope site DIR remove EXPERIMENT...";

pub fn manage(context: &Context, flags: &SiteFlags) -> Result<()> {
    let refused = |what: &str| Err(Error::request(format!("{what}{FORMS}")));
    let Some(name) = flags.folder.as_deref().filter(|name| !name.is_empty()) else {
        return refused("Name a site's folder. ");
    };
    let site = Site { context, name };
    if !site.has(MANIFEST_NAME) {
        return refused(&format!("{name} is no published site: it has no {MANIFEST_NAME}. "));
    }
    match Vec::from_iter(flags.words.iter().map(String::as_str))[..] {
        [] | ["list"] => {
            let (text, mut out) = (
                listing(site, flags.format.unwrap_or(ListFormat::Text))?,
                context.console.output(),
            );
            Ok(writeln!(out, "{text}").and_then(|()| out.flush()).map_err(Defect::Io)?)
        }
        _ if flags.format.is_some() => refused("--format goes only with list. "),
        ["rename", word, name] => rename(site, word, checked_name(name)?),
        ["remove", ref words @ ..] if !words.is_empty() => remove(site, words),
        _ => refused(""),
    }
}

fn rename(site: Site<'_>, word: &str, name: &str) -> Result<()> {
    let experiment = find(site, word)?;
    change_site(site, |work| {
        let mut locked = work.lock()?;
        let mut list = site.list()?;
        let Some(entry) = list.experiments.iter_mut().find(|own| own.folder == experiment.folder)
        else {
            let what = "is not in the list, so it has no name. Publish it again.";
            return Err(Error::request(format!("{} {what}", experiment.id())));
        };
        name.clone_into(&mut entry.name);
        locked.write(MANIFEST_NAME, list.text().as_bytes())
    })?;
    site.context.console.say(&format!("Renamed {} to {}.", experiment.described(), quoted(name)))
}

fn remove(site: Site<'_>, words: &[&str]) -> Result<()> {
    // All are looked up first, so that a wrong word removes nothing.
    let mut chosen = Vec::<Experiment>::new();
    for word in words {
        let found = find(site, word)?;
        chosen.extend(
            Some(found).filter(|found| chosen.iter().all(|own| own.folder != found.folder)),
        );
    }
    change_site(site, |work| {
        let mut locked = work.lock()?;
        chosen.iter().try_for_each(|own| remove_experiment(site, &own.folder, &mut locked))
    })?;
    let console = &site.context.console;
    chosen.iter().try_for_each(|own| console.say(&format!("Removed {}.", own.described())))?;
    console.say("A host keeps its copy until you update it, and git keeps it in its history.")
}

/// `word` is an experiment's id, its folder, or a name that it alone has.
fn find(site: Site<'_>, word: &str) -> Result<Experiment> {
    let is_its_id =
        |own: &Experiment| own.id() == word || own.folder == word.strip_suffix('/').unwrap_or(word);
    let (mut matches, mut others): (Vec<_>, Vec<_>) =
        experiments_in(site)?.into_iter().partition(is_its_id);
    if matches.is_empty() {
        others.retain(|own| own.entry.as_ref().is_some_and(|entry| entry.name == word));
        matches = others;
    }
    let fault = match matches.len() {
        1 => return Ok(matches.remove(0)),
        0 => format!(
            "The site has no experiment \"{word}\". See them with: {}",
            site.command(&["list"])
        ),
        count => {
            let choices =
                matches.iter().map(|own| if own.id() == word { &own.folder } else { own.id() });
            format!(
                "\"{word}\" fits {count} experiments. Give one of {}.",
                Vec::from_iter(choices).join(", ")
            )
        }
    };
    Err(Error::request(fault))
}
