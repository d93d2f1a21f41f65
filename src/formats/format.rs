//! What a format declares about itself, and the files that its reader is given.

use std::pin::Pin;

use serde::Serialize;

use crate::error::Result;
use crate::profile::{Profile, Sorting, base_name};
use crate::storage::{InputFile, without_compression_ending};

type Reading<'a> = Pin<Box<dyn Future<Output = Result<Profile>> + 'a>>;

pub struct Format {
    /// Its line in the list of formats.
    pub(super) description: &'static str,
    pub(super) layout: Layout,
    pub(super) recognises: fn(head: &[u8]) -> bool,
    pub(super) read: fn(&Found) -> Reading<'_>,
}

pub enum Layout {
    File,
    /// A folder with one main file.
    Database(DatabaseFiles),
    /// A folder with one file a thread. Each of `parts` is an ending of its files' names, what such
    /// a name has before a number, or a subfolder with its `/`. Files in `subfolders` belong to the
    /// folder above; a name there that ends in `_` is a prefix.
    PerThread {
        parts: &'static [&'static str],
        subfolders: &'static [&'static str],
        /// What the names of one thread's files have in common. A file that all threads need has none.
        thread_of: fn(name: &str) -> Option<&str>,
    },
    /// An anchor file `NAME` with this ending, a file `NAME.def`, and a folder `NAME`.
    Anchored {
        ending: &'static str,
    },
}

/// The names by which a database's files can be found in a folder that can't be listed.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DatabaseFiles {
    /// What the main file is usually called.
    pub main: &'static str,
    /// The files of values without which the database can't be opened.
    pub required: &'static [&'static str],
    /// The files of values that it may lack.
    pub optional: &'static [&'static str],
    pub trace: &'static str,
    /// The path of a file that describes the metrics.
    pub taxonomy: Option<&'static str>,
    /// The folders beside the main file that belong to the database.
    pub subfolders: &'static [&'static str],
}

impl Format {
    pub(super) fn main_file(&self) -> Option<&'static str> {
        if let Layout::Database(files) = self.layout { Some(files.main) } else { None }
    }
}

/// The files of one profile.
pub struct Found {
    pub(super) format: &'static Format,
    /// The profile's folder, with its closing `/`, or empty.
    pub folder: String,
    pub main: InputFile,
    /// The rest of a database's folder, at any depth.
    pub companions: Vec<InputFile>,
}

impl Found {
    /// The name that the user knows the profile by: a database's folder, or else the file.
    pub fn name(&self) -> &str {
        base_name(self.path())
    }

    /// The path that ends in [`Self::name`].
    pub fn path(&self) -> &str {
        let folder = self.folder.trim_end_matches('/');
        let goes_by_folder =
            self.has_thread_files() || self.format.main_file() == Some(self.main.name());
        let has_name = !matches!(base_name(folder), "" | "." | "..");
        if goes_by_folder && has_name { folder } else { self.main.path() }
    }

    /// The start of [`Self::path`] that the user gave. Of a database, one file stands for all of it.
    pub fn argument(&self) -> &str {
        let given = [&*self.main.argument, without_compression_ending(&self.main.argument)];
        given.into_iter().find(|given| self.path().starts_with(given)).unwrap_or(self.path())
    }

    /// The main file and what belongs to it, without the strays that lie in the same folder.
    pub fn files(&self) -> impl Iterator<Item = &InputFile> {
        let belongs = |file: &&InputFile| match &file.folder()[self.folder.len()..] {
            _ if self.has_thread_files() => true,
            "" | "metrics/" => is_database_part(file.name()),
            folder => folder.starts_with("src/"),
        };
        std::iter::once(&self.main).chain(self.companions.iter().filter(belongs))
    }

    /// The database's copies of source files, each with its path within the database's folder.
    pub fn source_files(&self) -> impl Iterator<Item = (String, InputFile)> {
        let copies =
            self.companions.iter().filter(|file| self.inner_path(file).starts_with("src/"));
        copies.map(|file| (self.inner_path(file).to_owned(), file.clone()))
    }

    /// The sets of files that can be read without each other, in natural order, and the files that all need.
    pub fn separable(&self) -> (Vec<Vec<&InputFile>>, Vec<&InputFile>) {
        let Layout::PerThread { thread_of, .. } = self.format.layout else {
            return (vec![vec![&self.main]], Vec::new());
        };
        let (mut own, shared): (Vec<_>, Vec<_>) =
            self.files().partition(|file| thread_of(file.name()).is_some());
        own.order_by(|a, b| alphanumeric_sort::compare_str(a.name(), b.name()));
        let threads = own.chunk_by(|a, b| thread_of(a.name()) == thread_of(b.name()));
        (threads.map(<[_]>::to_vec).collect(), shared)
    }

    pub fn is_database(&self) -> bool {
        !matches!(self.format.layout, Layout::File)
    }

    fn has_thread_files(&self) -> bool {
        matches!(self.format.layout, Layout::PerThread { .. } | Layout::Anchored { .. })
    }

    /// The path of a companion within the database's folder.
    pub fn inner_path<'a>(&self, file: &'a InputFile) -> &'a str {
        &file.path()[self.folder.len()..]
    }

    pub(super) fn siblings(&self) -> impl Iterator<Item = &InputFile> {
        self.companions.iter().filter(|file| file.folder() == self.main.folder())
    }
}

pub fn is_database_part(name: &str) -> bool {
    let endings = [".db", ".metric-db", ".mdb", ".mt", ".hpctrace", ".yaml", ".md", ".dtd"];
    name == "callpath.xml" || endings.iter().any(|ending| name.ends_with(ending))
}
