//! The studies of a site. Each is an experiment whose one file has all steps, reduced to fit a first view.
//!
//! Each step also has a file of its own with far more contexts, which never changes. The first file is
//! made anew from those, so a context that has grown has its true cost in the earlier steps too.

use std::cell::Cell;

use sha2::{Digest, Sha256};

use super::experiments::{ID_LENGTH, checked_name, published_folder, published_id};
use super::folder::{Site, at};
use super::work_folder::LockedSite;
use crate::analysis::{Labels, MergedProfile, Mode, Run, RunOptions, Setup, Study, value_of};
use crate::api::{Indexes, Inputs, study_file};
use crate::command::wording::counted;
use crate::error::{Error, Result};
use crate::formats::study::{ENDING, StudyRun};
use crate::host::manifest::{MANIFEST_NAME, Manifest, ManifestFile, SiteEntry, SiteList};
use crate::storage::{InputFile, Task};

/// The label that has the name of a run's step.
const STEP: &str = "step";
const CONTEXTS_OF_A_STEP: usize = 20_000;
const CONTEXTS_OF_ALL: usize = 4_000;
/// With the page, a first view then takes less than 5 MB.
const LARGEST_FILE: usize = 1_600_000;
const MOST_LABELS: usize = 50;

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..ID_LENGTH / 2].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn folder_of(name: &str) -> String {
    published_folder(name, &digest(format!("study {name}").as_bytes()))
}

pub fn parsed_labels(texts: &[String]) -> Result<Labels> {
    let label = |text: &String| {
        let pair = text.split_once('=').filter(|own| !["", STEP].contains(&own.0.trim()));
        let (name, value) = pair.ok_or_else(|| {
            Error::request(format!(
                "--label is {text}, but must be like commit=3fa9c2. The name of the step is --name."
            ))
        })?;
        Ok((checked_name(name)?.to_owned(), checked_name(value)?.to_owned()))
    };
    texts.iter().map(label).collect()
}

/// The file of one step. Its runs are its repeats.
pub fn step_file(merged: &MergedProfile, name: &str, labels: &Labels, published: &str) -> Vec<u8> {
    let single = merged.single_runs.as_deref().unwrap_or(merged);
    study_file(single, CONTEXTS_OF_A_STEP, &|run| {
        let mut all = [&[(STEP.to_owned(), name.to_owned())], &labels[..]].concat();
        let of_run = run.plan.all_labels().filter(|own| value_of(&all, &own.0).is_none());
        all.extend(Vec::from_iter(of_run.take(MOST_LABELS).cloned()));
        let name =
            if single.runs.len() > 1 { format!("{name} {}", run.title()) } else { name.to_owned() };
        described(name, all, published.to_owned(), run)
    })
}

fn described(name: String, labels: Labels, published: String, run: &Run) -> StudyRun {
    StudyRun {
        name,
        published,
        ranks: run.ranks.chosen,
        sample_count: None,
        labels,
        metrics: Vec::new(),
    }
}

fn manifest_of(site: Site<'_>, folder: &str) -> Result<Option<Manifest>> {
    let path = format!("{folder}/{MANIFEST_NAME}");
    site.has(&path).then(|| Manifest::read(&site.text(&path)?)).transpose()
}

fn listed(path: String, content: &[u8]) -> ManifestFile {
    ManifestFile { path, argument: None, size: content.len() as u64, part_size: None }
}

/// Adds a step of the experiment with this `id`. One of the same name takes the earlier one's place, as
/// when a job is run again. Returns the study's description.
pub fn append(
    site: Site<'_>,
    study: &str,
    [name, id]: [&str; 2],
    content: &[u8],
    locked: &mut LockedSite<'_, '_>,
) -> Result<String> {
    let (folder, start) = (folder_of(study), format!("steps/{}-", digest(name.as_bytes())));
    let before = manifest_of(site, &folder)?;
    let mut steps = before.as_ref().map(|own| own.indexes.clone()).unwrap_or_default();
    let step = listed(format!("{start}{id}-{}{ENDING}", digest(content)), content);
    locked.write(&format!("{folder}/{}", step.path), content)?;
    match steps.iter_mut().find(|own| own.path.starts_with(&start)) {
        Some(earlier) => *earlier = step,
        None => steps.push(step),
    }
    rewrite(site, &folder, steps, before, locked)
}

/// Takes the steps of an experiment out of every study, since they hold its names and its costs.
pub fn remove_steps(
    site: Site<'_>,
    experiment: &str,
    list: &mut SiteList,
    locked: &mut LockedSite<'_, '_>,
) -> Result<Vec<String>> {
    let (mut emptied, mark) =
        (Vec::new(), format!("-{}-", published_id(experiment).unwrap_or("?")));
    for SiteEntry { folder, description, .. } in &mut list.experiments {
        let Ok(Some(before)) = manifest_of(site, folder) else { continue };
        let is_of_it = |own: &ManifestFile| own.path.ends_with(ENDING) && own.path.contains(&mark);
        match Vec::from_iter(before.indexes.iter().filter(|own| !is_of_it(own)).cloned()) {
            steps if steps.len() == before.indexes.len() => {}
            steps if steps.is_empty() => emptied.push(folder.clone()),
            steps => *description = rewrite(site, folder, steps, Some(before), locked)?,
        }
    }
    Ok(emptied)
}

/// The manifest changes in one step, after which what it listed `before` goes.
fn rewrite(
    site: Site<'_>,
    folder: &str,
    steps: Vec<ManifestFile>,
    before: Option<Manifest>,
    locked: &mut LockedSite<'_, '_>,
) -> Result<String> {
    let merged = merged_steps(site, folder, &steps, locked)?;
    let file = |contexts| {
        study_file(&merged, contexts, &|run| {
            let own = &run.parts[0].profile;
            described(
                own.title.clone(),
                own.labels.clone(),
                own.published.clone().unwrap_or_default(),
                run,
            )
        })
    };
    let (mut contexts, mut content) = (CONTEXTS_OF_ALL, file(CONTEXTS_OF_ALL));
    while content.len() > LARGEST_FILE && contexts > 0 {
        contexts = (contexts as f64 * 0.9 * LARGEST_FILE as f64 / content.len() as f64) as usize;
        content = file(contexts);
        locked.pulse();
    }
    let all = listed(format!("runs-{}{ENDING}", digest(&content)), &content);
    locked.write(&format!("{folder}/{}", all.path), &content)?;
    let study = Study { history: true, group_by: vec![STEP.to_owned()], ..Study::default() };
    let description = format!("A study of {}", counted(steps.len(), "step"));
    let manifest = Manifest {
        files: vec![all],
        indexes: steps,
        options: RunOptions { study, ..RunOptions::default() },
    };
    locked.write(&format!("{folder}/{MANIFEST_NAME}"), manifest.text().as_bytes())?;
    let outdated = before
        .iter()
        .flat_map(Manifest::all_files)
        .filter(|old| manifest.all_files().all(|own| own.path != old.path));
    for path in
        outdated.map(|old| format!("{folder}/{}", old.path)).filter(|path| path.ends_with(ENDING))
    {
        if site.has(&path) {
            locked.remove(&path)?;
        }
    }
    Ok(description)
}

fn merged_steps(
    site: Site<'_>,
    folder: &str,
    steps: &[ManifestFile],
    locked: &mut LockedSite<'_, '_>,
) -> Result<MergedProfile> {
    let files = steps.iter().map(|step| {
        let path = site.path(&format!("{folder}/{}", step.path));
        Ok(InputFile::from_bytes(&path.to_string(), site.files().read(&path).map_err(at(&path))?))
    });
    let files = files.collect::<Result<_>>()?;
    let mut task = Task::new(async {
        let inputs = Inputs::load(files, Indexes::default()).await?;
        if let Some(lost) = inputs.skipped.first() {
            return Err(Error::request(format!("The study would lose a step. {lost}")));
        }
        let setup = Setup { mode: Some(Mode::Compare), ..Setup::default() };
        MergedProfile::new(&inputs.list, setup, Vec::new(), &Cell::default()).await
    });
    loop {
        locked.pulse();
        if let Some(merged) = task.step() {
            return merged;
        }
    }
}
