//! One module a format, each turning bytes into a [`Profile`], and the writers.

mod caliper;
mod callgrind;
mod cpuprofile;
mod detect;
mod folded;
mod hpctoolkit;
pub mod index;
mod perf;
mod pprof;
mod speedscope;
mod support;
mod tau;
pub mod writers;

pub use detect::discover;
pub use hpctoolkit::database::write_sections as write_v4_sections;

use std::pin::Pin;
use std::sync::Arc;

use serde::Serialize;

use crate::error::Result;
use crate::profile::{Profile, base_name};
use crate::storage::InputFile;
use hpctoolkit::{database, measurements, xml};

/// In the order in which they are tried: the loosest comes last.
const FORMATS: &[&Format] = &[
    &database::FORMAT,
    &xml::FORMAT,
    &measurements::FORMAT,
    &caliper::FORMAT,
    &cpuprofile::FORMAT,
    &speedscope::FORMAT,
    &tau::FORMAT,
    &callgrind::FORMAT,
    &pprof::FORMAT,
    &perf::FORMAT,
    &folded::FORMAT,
];

/// The bytes that a format sees to know its files. An experiment.xml opens with 9 KB of DTD.
const HEAD: u64 = 16 << 10;

type Reading<'a> = Pin<Box<dyn Future<Output = Result<Profile>> + 'a>>;

pub struct Format {
    /// As in "Callscope opens …".
    description: &'static str,
    layout: Layout,
    recognises: fn(head: &[u8]) -> bool,
    read: fn(&Found) -> Reading<'_>,
}

enum Layout {
    File,
    /// A folder with one main file.
    Database {
        /// What the main file is usually called.
        main: &'static str,
        /// The files with fixed names that hold the database's values.
        companions: &'static [&'static str],
    },
    /// A folder with one file a thread. `parts` are the endings of its files, what their names
    /// have before a number, or a subfolder with its `/`. A name in `subfolders` that ends in `_` is
    /// the start of one.
    Gathered {
        parts: &'static [&'static str],
        subfolders: &'static [&'static str],
    },
}

impl Format {
    fn main_file(&self) -> Option<&'static str> {
        if let Layout::Database { main, .. } = self.layout { Some(main) } else { None }
    }
}

/// The names by which a database's files can be found in a folder that can't be listed.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DatabaseFiles {
    /// The main file of each format, the preferred format first.
    pub main: Vec<&'static str>,
    /// The files beside a main file that hold its values.
    pub companions: Vec<&'static str>,
}

pub fn database_files() -> DatabaseFiles {
    let mut files = DatabaseFiles::default();
    for format in FORMATS {
        if let Layout::Database { main, companions } = format.layout {
            files.main.push(main);
            files.companions.extend(companions);
        }
    }
    files
}

/// The files of one profile.
pub struct Found {
    format: &'static Format,
    /// With its closing `/`, or empty.
    pub folder: String,
    pub main: InputFile,
    /// The rest of a database's folder, at any depth.
    pub companions: Vec<InputFile>,
}

impl Found {
    pub async fn read(&self, index: Option<Arc<index::Index>>) -> Result<Profile> {
        let profile = match index.filter(|index| database::is_in(index)) {
            Some(index) => Box::pin(database::read(self, Some(index))).await?,
            None => (self.format.read)(self).await?,
        };
        profile.check_limits().map_err(|defect| self.main.error(defect))?;
        Ok(profile)
    }

    /// What the user knows it by: a database's folder, or else the file.
    pub fn name(&self) -> &str {
        let folder = base_name(self.folder.trim_end_matches('/'));
        let goes_by_folder =
            self.is_gathered() || self.format.main_file() == Some(self.main.name());
        if goes_by_folder && !matches!(folder, "" | "." | "..") { folder } else { self.main.name() }
    }

    /// The main file and what belongs to it, without the strays that lie in the same folder.
    pub fn files(&self) -> impl Iterator<Item = &InputFile> {
        let belongs = |file: &&InputFile| match &file.folder()[self.folder.len()..] {
            _ if self.is_gathered() => true,
            "" | "metrics/" => detect::is_database_part(file.name()),
            folder => folder.starts_with("src/"),
        };
        std::iter::once(&self.main).chain(self.companions.iter().filter(belongs))
    }

    /// Each with its path within the database's folder.
    pub fn source_files(&self) -> impl Iterator<Item = (String, InputFile)> {
        let copies =
            self.companions.iter().filter(|file| self.inner_path(file).starts_with("src/"));
        copies.map(|file| (self.inner_path(file).to_owned(), file.clone()))
    }

    pub fn is_database(&self) -> bool {
        !matches!(self.format.layout, Layout::File)
    }

    fn is_gathered(&self) -> bool {
        matches!(self.format.layout, Layout::Gathered { .. })
    }

    /// The path of a companion within the database's folder.
    pub fn inner_path<'a>(&self, file: &'a InputFile) -> &'a str {
        &file.path()[self.folder.len()..]
    }

    fn siblings(&self) -> impl Iterator<Item = &InputFile> {
        self.companions.iter().filter(|file| file.folder() == self.main.folder())
    }
}

fn contains(head: &[u8], text: &str) -> bool {
    memchr::memmem::find(head, text.as_bytes()).is_some()
}

/// Text is read in large pieces: each call to the host has a fixed cost.
fn piece_size(file: &InputFile) -> usize {
    file.size().map_or(1 << 20, |size| size.saturating_add(1).min(4 << 20) as usize)
}
