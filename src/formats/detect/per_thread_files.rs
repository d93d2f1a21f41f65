//! Formats with one file a thread: the files of one folder together are a profile.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::recognise::{Recognised, is_hidden};
use crate::formats::format::{Found, Layout};
use crate::formats::registry::FORMATS;
use crate::profile::base_name;
use crate::storage::InputFile;

/// Makes a profile of the per-thread files of each folder. Those files are taken out of
/// `recognised`, along with the logs and other strays in their folders.
pub fn group_by_folder<'a>(
    recognised: &mut Vec<Recognised<'a>>,
    files: &'a [InputFile],
) -> Vec<Found> {
    let mut profiles = IndexMap::<(&str, &str), Found, FxBuildHasher>::default();
    let mut taken = FxHashSet::default();
    for (file, format) in
        recognised.iter().filter_map(|(file, format)| Some((*file, *format.as_ref().ok()?)))
    {
        if let Layout::PerThread { subfolders, .. } = format.layout {
            let folder = above_subfolder(file.folder(), subfolders);
            let found = profiles.entry((folder, format.description)).or_insert_with(|| Found {
                format,
                folder: folder.to_owned(),
                main: file.clone(),
                companions: Vec::new(),
            });
            found.companions.extend((found.main.path() != file.path()).then(|| file.clone()));
            taken.insert(file.path());
        }
    }
    if profiles.is_empty() {
        return Vec::new();
    }
    let unknown_logs =
        recognised.iter().filter(|(file, format)| format.is_err() && file.name().ends_with(".log"));
    let unknown: FxHashSet<_> = unknown_logs.map(|(file, _)| file.path()).collect();
    for format in FORMATS {
        let Layout::PerThread { parts, subfolders, .. } = format.layout else { continue };
        for file in files.iter().filter(|file| !is_hidden(file)) {
            let folder = above_subfolder(file.folder(), subfolders);
            let Some(found) = profiles.get_mut(&(folder, format.description)) else { continue };
            // A part that is empty or damaged is known by its name, and the reader says what is
            // wrong with it.
            let is_numbered =
                |rest: &str| rest.split('.').all(|number| number.parse::<u32>().is_ok());
            let is_part = parts.iter().any(|&part| {
                file.name().ends_with(part)
                    || file.name().strip_prefix(part).is_some_and(is_numbered)
                    || file.folder()[folder.len()..] == *part
            });
            // Through the crate, every file counts as chosen, also the log that hpcrun writes.
            let is_own = !file.chosen || file.folder() != folder || unknown.contains(file.path());
            let is_new = (is_part || is_own) && taken.insert(file.path());
            found.companions.extend((is_new && is_part).then(|| file.clone()));
        }
    }
    recognised.retain(|(file, _)| !taken.contains(file.path()));
    profiles.into_values().collect()
}

/// The parent of `folder` if `folder` is one of a format's `subfolders`, and else `folder` itself.
fn above_subfolder<'a>(folder: &'a str, subfolders: &[&str]) -> &'a str {
    let name = base_name(folder.trim_end_matches('/'));
    let is_own =
        subfolders.iter().any(|&own| name == own || (own.ends_with('_') && name.starts_with(own)));
    if is_own { &folder[..folder.len() - name.len() - 1] } else { folder }
}
