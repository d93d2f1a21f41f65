//! The experiments that a site holds.

use indexmap::IndexMap;

use super::folder::Site;
use crate::command::wording::quoted;
use crate::error::{Error, Result};
use crate::formats::database_files;
use crate::host::manifest::{MANIFEST_NAME, ManifestFile, SiteEntry};

/// An experiment's id is this many hexadecimal digits of the digest of its content.
pub const ID_LENGTH: usize = 10;
const LONGEST_NAME: usize = 200;

pub struct Experiment {
    pub folder: String,
    /// An interrupted command can leave an experiment that the list lacks. It is public all the same.
    pub entry: Option<SiteEntry>,
}

impl Experiment {
    /// One that was listed by hand has only its folder.
    pub fn id(&self) -> &str {
        published_id(&self.folder).unwrap_or(&self.folder)
    }

    /// The experiment as a message names it.
    pub fn described(&self) -> String {
        match &self.entry {
            Some(entry) => format!("{} ({})", quoted(&entry.name), self.id()),
            None => format!("the unlisted experiment {}", self.id()),
        }
    }
}

fn is_kept_in_folder(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-".contains(c)
}

/// Where `publish` puts an experiment whose first input has this name.
pub fn published_folder(name: &str, id: &str) -> String {
    let letters = Vec::from_iter(name.chars());
    let stretches = letters.chunk_by(|&a, &b| !is_kept_in_folder(a) && !is_kept_in_folder(b));
    let name = stretches.map(|own| if is_kept_in_folder(own[0]) { own[0] } else { '-' });
    format!("data/{}-{id}", String::from_iter(name.take(40)))
}

/// The id, if `publish` has named the folder.
pub fn published_id(folder: &str) -> Option<&str> {
    let (name, id) = folder.strip_prefix("data/")?.rsplit_once('-')?;
    let is_id = id.len() == ID_LENGTH && id.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'));
    (is_id && name.chars().all(is_kept_in_folder)).then_some(id)
}

/// The listed experiments, oldest first, and then the others.
pub fn experiments_in(site: Site<'_>) -> Result<Vec<Experiment>> {
    let listed =
        site.list()?.experiments.into_iter().map(|entry| (entry.folder.clone(), Some(entry)));
    let mut all: IndexMap<_, _, rustc_hash::FxBuildHasher> = listed.collect();
    for folder in
        site.names_in("data").unwrap_or_default().iter().map(|name| format!("data/{name}"))
    {
        if published_id(&folder).is_some() && site.has(&format!("{folder}/{MANIFEST_NAME}")) {
            all.entry(folder).or_default();
        }
    }
    Ok(all.into_iter().map(|(folder, entry)| Experiment { folder, entry }).collect())
}

/// The paths that hold `files` in an experiment's folder. The manifest is the last.
pub fn stored_paths(files: &[ManifestFile]) -> impl Iterator<Item = String> {
    files.iter().flat_map(ManifestFile::parts).map(|part| part.0).chain([MANIFEST_NAME.to_owned()])
}

/// The folder, with its closing `/`, and the name.
pub fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// The paths of the source files among `files`, each from its database's `src/` on.
pub fn source_paths(files: &[ManifestFile]) -> Vec<&str> {
    let mains = Vec::from_iter(database_files().into_iter().map(|own| format!("{}.", own.main)));
    // A main file may be compressed.
    let is_main = |name| mains.iter().any(|main| format!("{name}.").starts_with(main));
    let databases = files.iter().map(|file| split_path(&file.path)).filter(|own| is_main(own.1));
    let databases = Vec::from_iter(databases.map(|(folder, _)| folder));
    let sources = files.iter().filter_map(|file| {
        let mut inner = databases.iter().filter_map(|folder| file.path.strip_prefix(folder));
        inner.find(|inner| inner.starts_with("src/"))
    });
    sources.collect()
}

pub fn checked_name(text: &str) -> Result<&str> {
    let name = text.trim();
    if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
        let what =
            format!("An experiment's name must be one line of 1 to {LONGEST_NAME} characters.");
        return Err(Error::request(what));
    }
    Ok(name)
}
