//! `callscope publish`: writes a static site, or adds an experiment to one.
//!
//! Nothing that a link can point at is ever changed. New files are written under another name and
//! then renamed, the list and the page last, so that an interrupted run leaves the site whole.

use std::sync::Arc;
use std::time::SystemTime;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::experiment_copy::{DRAFT, ExperimentCopy};
use super::experiments::{checked_name, published_folder, stored_paths};
use super::folder::{Site, at};
use super::indexes::indexes_of;
use super::studies;
use super::warnings::{warn_of_large_files, warn_of_public_runs, warn_of_public_source};
use super::work_folder::{LockedSite, change_site};
use crate::analysis::{MergedProfile, RankOrigin, Run, RunOptions};
use crate::api::{Opening, Page, Session, SharedFile, load_shared, shared_files};
use crate::command::arguments::PublishFlags;
use crate::command::context::Context;
use crate::command::viewing::show_work;
use crate::command::wording::counted;
use crate::error::{Error, Result};
use crate::host::link::Link;
use crate::host::manifest::{MANIFEST_NAME, ManifestFile, SiteEntry, SiteList};
use crate::host::{Monitor, Reading};
use crate::query::population;

const LARGEST_GITHUB_SITE: u64 = 1_000_000_000;
/// By this `<meta>`, a published page knows that it has a list.
const SITE_MARKER: &str = r#"<meta name="callscope-site" />"#;

pub fn publish(context: &Context, flags: &PublishFlags) -> Result<()> {
    let (console, inputs) = (&context.console, &flags.inputs);
    let Some(name) =
        flags.out.as_deref().filter(|out| !out.is_empty() && !inputs.inputs.is_empty())
    else {
        return Err(Error::request(
            "Name a profile and a folder: callscope publish INPUT --out DIR",
        ));
    };
    let (site, page) = (Site { context, name }, context.host.page()?);
    let given_name = flags.name.as_deref().map(checked_name).transpose()?;
    let (study, labels) = (
        flags.study.as_deref().map(checked_name).transpose()?,
        studies::parsed_labels(&flags.label)?,
    );
    check_site(site)?;

    let opening = Opening::find(&context.access(), &inputs.inputs, None, Reading::Freely)?;
    let options = opening.run_options(inputs.run_options());
    let found = files_outside(site, &opening, &options)?;
    let all_entries = entries(&found);
    let allowed =
        Vec::from_iter(found.into_iter().filter(|file| !(file.is_source && flags.no_source)));
    let checked = Checked::new(context, &allowed, options.clone())?;
    // The runs that --where leaves out must not become public.
    let is_kept = |file: &SharedFile| {
        options.conditions.is_empty() || checked.used.contains(&file.entry.path)
    };
    let (files, left_out): (Vec<_>, Vec<_>) = allowed.into_iter().partition(is_kept);
    let source_count = files.iter().filter(|file| file.is_source).count();
    let (first_name, mut entry) = checked.entry(&files, given_name);
    let indexes = indexes_of(context, &files, true)?;
    let copy = ExperimentCopy::new(
        files,
        indexes,
        RunOptions { conditions: Vec::new(), ..options },
        flags.part_size,
    )?;
    if source_count > 0 {
        let sources = counted(source_count, "source file");
        console
            .say(&format!("Copying {sources} from the database. --no-source leaves them out."))?;
    }

    let is_guess = |run: &&Run| run.plan.origin == RankOrigin::Files && study.is_some();
    if let Some(run) = checked.merged.runs.iter().flat_map(Run::executions).find(is_guess) {
        let files = counted(run.parts.len(), "file");
        console.warn(&format!(
            "{files} are added up as the ranks of one run. If they are repeats, give --repeats."
        ));
    }
    context.files.create_folder(&name.into()).map_err(at(&name.into()))?;
    let id = change_site(site, |work| {
        let id = copy.write(context, Some(work))?;
        entry.folder = published_folder(&first_name, &id);
        entry.study = study.map(studies::folder_of);
        let mut locked = work.lock()?;
        let mut list = with_entry(site, entry.clone(), given_name)?;
        place_experiment(site, &entry.folder, &copy, &mut locked)?;
        if let Some(study) = study {
            let name = given_name
                .or(labels.first().map(|label| &*label.1))
                .map_or_else(|| now(site), str::to_owned);
            let content = studies::step_file(&checked.merged, &name, &labels, &entry.folder);
            let description = studies::append(site, study, [&name, &id], &content, &mut locked)?;
            list_study(site, &mut list, study, description);
        }
        place_viewer_and_list(&page, &list, &mut locked).map(|()| id)
    })?;

    let link = Link { addresses: vec![format!("{}/", entry.folder)], state: opening.link.state };
    console.say(&format!("Published in {name} as {id}. Put that folder on any static host."))?;
    console.say(&format!("This experiment is at index.html{}", link.fragment()))?;
    if let Some(folder) = &entry.study {
        let link = Link { addresses: vec![format!("{folder}/")], state: None };
        console.say(&format!("Its study is at index.html{}", link.fragment()))?;
    }
    if flags.no_source {
        warn_of_public_source(site, &all_entries)?;
    }
    if !left_out.is_empty() {
        warn_of_public_runs(site, &entries(&left_out))?;
    }
    flags.part_size.into_iter().try_for_each(|limit| warn_of_large_files(site, limit, &page))?;
    if copy.size() > LARGEST_GITHUB_SITE {
        console.warn(
            "This is more than the 1 GB that a site on GitHub Pages may have. Other hosts take it.",
        );
    }
    Ok(())
}

/// Where `publish` would put these inputs, without `--no-source` and `--part-size`.
pub fn folder_on_a_site(context: &Context, opening: &Opening, flags: RunOptions) -> Result<String> {
    if let Some(name) = &opening.study_folder {
        return Ok(format!("data/{name}"));
    }
    let options = opening.run_options(flags);
    if !options.conditions.is_empty() {
        return Err(Error::request(
            "With --where, --site needs the whole link that publish has printed.",
        ));
    }
    let files =
        shared_files(opening.files(), options.labels.as_deref().unwrap_or_default(), &mut drop)?;
    let first = files
        .first()
        .and_then(|file| file.entry.path.split('/').next())
        .unwrap_or_default()
        .to_owned();
    let indexes = indexes_of(context, &files, false)?;
    let id = ExperimentCopy::new(files, indexes, options, None)?.write(context, None)?;
    Ok(published_folder(&first, &id))
}

fn entries(files: &[SharedFile]) -> Vec<ManifestFile> {
    files.iter().map(|file| file.entry.clone()).collect()
}

/// Fails if the folder has a page or a list that publishing would destroy.
fn check_site(site: Site<'_>) -> Result<()> {
    if site.has("index.html") && !site.text("index.html")?.contains("<title>Callscope</title>") {
        let what = "is not Callscope's, and would be overwritten. Publish into another folder.";
        return Err(Error::request(format!("{} {what}", site.path("index.html"))));
    }
    site.list().map(drop)
}

/// The site may lie within an input's folder, and is no part of it.
fn files_outside(
    site: Site<'_>,
    opening: &Opening,
    options: &RunOptions,
) -> Result<Vec<SharedFile>> {
    let inside = site.files().absolute(site.name).map_err(at(&site.path("")))?.join("").to_string();
    // The paths of an input that is given twice start with "/./".
    let is_inside = |path: &str| path.replace("/./", "/").starts_with(&inside);
    let files = opening.files().iter().filter(|file| file.chosen || !is_inside(file.path()));
    let labels = options.labels.as_deref().unwrap_or_default();
    shared_files(&Vec::from_iter(files.cloned()), labels, &mut |notice| {
        site.context.console.warn(&notice)
    })
}

/// What opening the files as the page will has shown.
struct Checked {
    title: String,
    summary: String,
    /// The paths of the files whose runs take part.
    used: FxHashSet<String>,
    merged: Arc<MergedProfile>,
}

impl Checked {
    fn new(context: &Context, files: &[SharedFile], options: RunOptions) -> Result<Self> {
        let mut session = Session::new(load_shared(files, options)?)?;
        while session.is_rebuilding() {
            session.work()?;
            show_work(context, &session)?;
        }
        let query = &session.explorer.view.query;
        let profile = query.profile();
        context
            .console
            .warn_of_all(profile.notices.iter().chain(&query.registry().notices).cloned());
        let facts = [profile.format.to_owned(), counted(profile.tree.len() - 1, "context")];
        let used =
            session.used_inputs().flat_map(|input| &*input.origins).map(|path| path.to_string());
        Ok(Self {
            title: profile.title.clone(),
            summary: [&facts[..], &population(query.merged())].concat().join(" · "),
            used: used.collect(),
            merged: query.merged().clone(),
        })
    }

    /// The name of the first input, and the entry without its folder and its time.
    fn entry(&self, files: &[SharedFile], given_name: Option<&str>) -> (String, SiteEntry) {
        let names: IndexSet<_, FxBuildHasher> =
            files.iter().filter_map(|file| file.entry.path.split('/').next()).collect();
        let first = names.first().copied().unwrap_or_default().to_owned();
        let name = given_name.map(str::to_owned).unwrap_or_else(|| match names.len() {
            ..=3 => Vec::from_iter(names).join(", "),
            count => format!("{first} and {} more", count - 1),
        });
        let description = match self.title == name {
            true => self.summary.clone(),
            false => format!("{} · {}", self.title, self.summary),
        };
        (first, SiteEntry { name, description, ..SiteEntry::default() })
    }
}

/// The same data keeps its one entry. Only a name that the user gives replaces the earlier name.
fn with_entry(site: Site<'_>, entry: SiteEntry, given_name: Option<&str>) -> Result<SiteList> {
    let mut list = site.list()?;
    if let Some(earlier) = list.experiments.iter_mut().find(|own| own.folder == entry.folder) {
        given_name.into_iter().for_each(|name| name.clone_into(&mut earlier.name));
        return Ok(list);
    }
    list.experiments.push(dated(site, entry));
    Ok(list)
}

/// In UTC, as `2026-01-31 12:00:00`.
fn now(site: Site<'_>) -> String {
    let now = humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + site.context.host.now());
    now.to_string()[..19].replace('T', " ")
}

fn dated(site: Site<'_>, entry: SiteEntry) -> SiteEntry {
    let now = now(site);
    SiteEntry { published: now[..10].to_owned(), time: Some(now[11..].to_owned()), ..entry }
}

/// A study's entry has the time of its latest step, and keeps a name that it was given since.
fn list_study(site: Site<'_>, list: &mut SiteList, name: &str, description: String) {
    let folder = studies::folder_of(name);
    let earlier = list.experiments.extract_if(.., |own| own.folder == folder).next();
    let entry =
        earlier.unwrap_or(SiteEntry { folder, name: name.to_owned(), ..SiteEntry::default() });
    list.experiments.push(dated(site, SiteEntry { description, ..entry }));
}

fn place_experiment(
    site: Site<'_>,
    folder: &str,
    copy: &ExperimentCopy,
    locked: &mut LockedSite<'_, '_>,
) -> Result<()> {
    if !site.has(folder) {
        return locked.move_in(DRAFT, folder);
    }
    // A removal leaves a folder with only some of its files if it is killed, or finds others there.
    for path in stored_paths(&Vec::from_iter(copy.manifest.all_files().cloned())) {
        if !site.has(&format!("{folder}/{path}")) {
            locked.move_in(&format!("{DRAFT}/{path}"), &format!("{folder}/{path}"))?;
        }
    }
    Ok(())
}

fn place_viewer_and_list(
    page: &Page,
    list: &SiteList,
    locked: &mut LockedSite<'_, '_>,
) -> Result<()> {
    for (path, content) in page.0.iter().filter(|file| file.0 != "index.html") {
        locked.write(path, content)?;
    }
    // Without this file, GitHub Pages leaves out every file whose name starts with an underscore.
    locked.write(".nojekyll", b"")?;
    locked.write(MANIFEST_NAME, list.text().as_bytes())?;
    let index =
        page.text("index", ".html")?.replacen("<title>", &format!("{SITE_MARKER}\n    <title>"), 1);
    locked.write("index.html", index.as_bytes())
}
