//! Takes an experiment off a site, and deletes only what `publish` has put there.

use std::collections::BTreeSet;

use super::experiments::{published_id, stored_paths};
use super::folder::Site;
use super::studies::remove_steps;
use super::work_folder::LockedSite;
use crate::error::Result;
use crate::host::manifest::{MANIFEST_NAME, SiteEntry};
use crate::host::{FileKind, Monitor};

/// The files go first, then the manifest, and the entry last. So a removal that was killed still
/// shows in the list, and can be run again.
pub fn remove_experiment(
    site: Site<'_>,
    folder: &str,
    locked: &mut LockedSite<'_, '_>,
) -> Result<()> {
    let mut list = site.list()?;
    let was_listed = list.experiments.iter().any(|entry| entry.folder == folder);
    list.experiments.retain(|entry| entry.folder != folder);
    let emptied = remove_steps(site, folder, &mut list, locked)?;
    let files = published_id(folder).and_then(|_| site.files_of(folder));
    if let Some(files) = &files {
        let is_used = used_by(site, &list.experiments, folder);
        let paths = Vec::from_iter(stored_paths(files).map(|path| format!("{folder}/{path}")));
        for path in
            paths.iter().filter(|path| !is_used(path) && is_really(site, FileKind::File, path))
        {
            locked.remove(path)?;
        }
        // In reverse order, a folder comes after all that it holds.
        for path in
            BTreeSet::from_iter(paths.iter().flat_map(|path| folders_above(path))).iter().rev()
        {
            if is_really(site, FileKind::Folder, path) {
                let _ = site.files().remove_empty_folder(&site.path(path));
            }
        }
    }
    if was_listed {
        locked.write(MANIFEST_NAME, list.text().as_bytes())?;
    }
    if site.has(folder) {
        let reason = match files {
            Some(_) => {
                "It lies behind a symbolic link, another experiment uses it, or Callscope did not put it there."
            }
            None => "No sound manifest says that Callscope put it there.",
        };
        let left = site.path(folder);
        site.context
            .console
            .warn(&format!("What is left in {left} stays public until you delete it. {reason}"));
    }
    emptied.iter().try_for_each(|study| remove_experiment(site, study, locked))
}

fn is_in(folder: &str, path: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// `publish` gives each experiment its own folder, but a list that was edited may overlap them.
fn used_by(site: Site<'_>, others: &[SiteEntry], folder: &str) -> impl Fn(&str) -> bool + use<> {
    let (mut paths, mut whole_folders) = (BTreeSet::new(), Vec::new());
    for other in
        others.iter().map(|own| &own.folder).filter(|own| is_in(own, folder) || is_in(folder, own))
    {
        match site.files_of(other) {
            Some(files) => paths.extend(stored_paths(&files).map(|path| format!("{other}/{path}"))),
            None => whole_folders.push(other.clone()),
        }
    }
    move |path| paths.contains(path) || whole_folders.iter().any(|folder| is_in(folder, path))
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

/// Whether `path` is of this kind, and is reached through no link, which might leave the site.
fn is_really(site: Site<'_>, kind: FileKind, path: &str) -> bool {
    let is =
        |kind, path| site.files().link_metadata(&site.path(path)).is_ok_and(|own| own.kind == kind);
    // On Windows, a backslash separates names too, and so could hide a step upwards.
    let climbs = path.split(['/', '\\']).any(|name| name == "..");
    !climbs && folders_above(path).all(|folder| is(FileKind::Folder, folder)) && is(kind, path)
}
