//! What `publish` says of the rest of a site, where that goes against the flags that it was given.

use std::io::ErrorKind;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::experiments::{Experiment, experiments_in, source_paths, split_path};
use super::folder::Site;
use crate::api::Page;
use crate::command::wording::{counted, size_in_words};
use crate::error::Result;
use crate::formats::database_file_names;
use crate::host::manifest::{MANIFEST_NAME, ManifestFile};
use crate::host::{FileKind, Monitor};
use crate::profile::Sorting;

const MOST_NAMED: usize = 5;

fn removal(site: Site<'_>, experiment: &Experiment) -> String {
    format!("with:\n  {}", site.command(&["remove", experiment.id()]))
}

/// Names each experiment with source code that has a source file or a database in common with
/// `inputs`. Either may have been renamed or measured again since.
pub fn warn_of_public_source(site: Site<'_>, inputs: &[ManifestFile]) -> Result<()> {
    let (sources, databases) = (FxHashSet::from_iter(source_paths(inputs)), database_marks(inputs));
    for experiment in experiments_in(site)? {
        let files = site.files_of(&experiment.folder).unwrap_or_default();
        let held = source_paths(&files);
        let is_related = held.iter().any(|path| sources.contains(path))
            || !database_marks(&files).is_disjoint(&databases);
        if is_related && !held.is_empty() {
            site.context.console.warn(&format!(
                "The source code is still public: {} in this site has {}. Remove that experiment {}",
                experiment.described(),
                counted(held.len(), "source file"),
                removal(site, &experiment)
            ));
        }
    }
    Ok(())
}

/// For each database, the names and sizes of its main files, by which a copy of it is known.
fn database_marks(files: &[ManifestFile]) -> FxHashSet<Vec<(&str, u64)>> {
    let (names, mut marks) = (database_file_names(), FxHashMap::<_, Vec<_>>::default());
    for file in files {
        let (folder, name) = split_path(&file.path);
        if names.contains(&name) {
            marks.entry(folder).or_default().push((name, file.size));
        }
    }
    marks.values_mut().for_each(|mark| mark.order());
    marks.into_values().collect()
}

/// A run that is published from an archive has the archive's name before its path. So a file is
/// known by its size with its whole path, or with the rest after the first name.
fn marks(file: &ManifestFile) -> [(u64, &str); 2] {
    [&*file.path, file.path.split_once('/').map_or(&*file.path, |own| own.1)]
        .map(|path| (file.size, path))
}

/// Names each experiment that has a file of the runs that `--where` has left out.
pub fn warn_of_public_runs(site: Site<'_>, left_out: &[ManifestFile]) -> Result<()> {
    let whole: FxHashSet<_> = left_out.iter().map(|file| marks(file)[0]).collect();
    let any: FxHashSet<_> = left_out.iter().flat_map(marks).collect();
    for experiment in experiments_in(site)? {
        let files = site.files_of(&experiment.folder).unwrap_or_default();
        if files.iter().map(marks).any(|[own, inner]| any.contains(&own) || whole.contains(&inner))
        {
            site.context.console.warn(&format!(
                "Runs that --where leaves out are still public: {} in this site has them. Remove \
                 that experiment {}",
                experiment.described(),
                removal(site, &experiment)
            ));
        }
    }
    Ok(())
}

/// Names each file of the site that is larger than `limit`, and says why it is.
pub fn warn_of_large_files(site: Site<'_>, limit: u64, viewer: &Page) -> Result<()> {
    let experiments = experiments_in(site)?;
    let why = |path: &str| {
        let owner = experiments
            .iter()
            .find_map(|own| Some((own, path.strip_prefix(&own.folder)?.strip_prefix('/')?)));
        if path.starts_with("assets/") || viewer.0.iter().any(|file| file.0 == path) {
            return "A browser loads the viewer's files whole, so they can't be split.".to_owned();
        } else if owner.map_or(path, |(_, inner)| inner) == MANIFEST_NAME {
            return "The page finds the other files through it, so it can't be split.".to_owned();
        }
        owner.map_or("It belongs to no experiment.".to_owned(), |(experiment, _)| {
            format!(
                "It belongs to {}, which was published without this limit. Publish that again, and \
                 remove the old copy {}",
                experiment.described(),
                removal(site, experiment)
            )
        })
    };
    let mut by_reason = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for (path, size) in files_in(site).into_iter().filter(|file| file.1 > limit) {
        by_reason.entry(why(&path)).or_default().push(format!("{path} ({})", size_in_words(size)));
    }
    for (reason, files) in by_reason {
        let (named, rest) = files.split_at(files.len().min(MOST_NAMED));
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        site.context
            .console
            .warn(&format!("Larger than --part-size: {}{more}. {reason}", named.join(", ")));
    }
    Ok(())
}

/// Each file's path and size.
fn files_in(site: Site<'_>) -> Vec<(String, u64)> {
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        let names = site.names_in(&folder).unwrap_or_else(|error| {
            // Another command may be removing an experiment.
            if error.kind() != ErrorKind::NotFound {
                site.context.console.warn(&format!(
                    "The sizes in {} can't be checked ({error}).",
                    site.path(&folder)
                ));
            }
            Vec::new()
        });
        // Neither git's own files nor the drafts of other commands go to the host.
        for name in names.iter().filter(|name| *name != ".git" && !name.starts_with(".callscope-"))
        {
            let path = format!("{folder}{name}");
            match site.files().link_metadata(&site.path(&path)) {
                Ok(own) if own.kind == FileKind::Folder => folders.push(path + "/"),
                found => files.extend(found.map(|own| (path, own.size))),
            }
        }
    }
    files.order();
    files
}
