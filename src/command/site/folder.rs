//! A site's folder on disk.

use std::io;

use crate::command::context::Context;
use crate::command::wording::shell_word;
use crate::error::{Defect, Error, Result};
use crate::host::manifest::{ListKind, MANIFEST_NAME, Manifest, ManifestFile, SiteList};
use crate::host::{FileSystem, HostPath};
use crate::profile::Sorting;

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub context: &'a Context,
    /// As the user has spelled it.
    pub name: &'a str,
}

/// Names `path` in a failure of the disk.
pub fn at(path: &HostPath) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::in_file(&path.to_string(), Defect::Io(error))
}

impl<'a> Site<'a> {
    pub fn files(self) -> &'a dyn FileSystem {
        &*self.context.files
    }

    pub fn path(self, inner: &str) -> HostPath {
        HostPath::from(self.name).join(inner)
    }

    pub fn has(self, inner: &str) -> bool {
        self.files().exists(&self.path(inner))
    }

    pub fn text(self, inner: &str) -> Result<String> {
        let path = self.path(inner);
        self.files().read_text(&path).map_err(at(&path))
    }

    /// The names in one of its folders, in order.
    pub fn names_in(self, inner: &str) -> io::Result<Vec<String>> {
        let mut names = self.files().names_in(&self.path(inner))?;
        names.order();
        Ok(names.into_iter().map(|name| HostPath(name).to_string()).collect())
    }

    pub fn list(self) -> Result<SiteList> {
        if !self.has(MANIFEST_NAME) {
            return Ok(SiteList::default());
        }
        let text = self.text(MANIFEST_NAME)?;
        if ListKind::of(&text) == Some(ListKind::Manifest) {
            let what = "holds the files of one experiment. Name a site's top folder.";
            return Err(Error::request(format!("{} {what}", self.name)));
        }
        SiteList::read(&text)
    }

    /// An experiment's files and indexes, or nothing if its manifest is missing or damaged.
    pub fn files_of(self, folder: &str) -> Option<Vec<ManifestFile>> {
        let manifest =
            Manifest::read(&self.text(&format!("{folder}/{MANIFEST_NAME}")).ok()?).ok()?;
        Some([manifest.files, manifest.indexes].concat())
    }

    /// A `callscope site` command that can be pasted into a shell.
    pub fn command(self, words: &[&str]) -> String {
        let words = [&[self.name], words].concat();
        let end_of_flags = if words.iter().any(|word| word.starts_with('-')) { " --" } else { "" };
        format!(
            "callscope site{end_of_flags} {}",
            Vec::from_iter(words.into_iter().map(shell_word)).join(" ")
        )
    }
}
