//! The files that are served, published or packed: those of the profiles, and no others.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::{Indexes, Inputs};
use super::sharing::shared_places;
use crate::analysis::{Input, RunOptions};
use crate::error::{Defect, Error, Result};
use crate::formats::{Discovery, discover};
use crate::host::manifest::{MANIFEST_NAME, Manifest, ManifestFile};
use crate::storage::{Bytes, InputFile, Task};

#[derive(Clone)]
pub struct SharedFile {
    /// Of the folders above the input, its path has only what tells runs apart.
    pub entry: ManifestFile,
    /// Its [`InputFile::shared_path`] among the files that were opened.
    pub origin: Arc<str>,
    pub is_source: bool,
    content: InputFile,
    /// The host's file that is `content`, or the archive that holds it.
    holder: InputFile,
}

impl SharedFile {
    pub fn in_memory(path: String, bytes: Vec<u8>) -> Self {
        let (size, content) = (bytes.len() as u64, InputFile::from_bytes(&path, bytes));
        let entry = ManifestFile { path, argument: None, size, part_size: None };
        Self { entry, origin: "".into(), is_source: false, holder: content.clone(), content }
    }

    /// The file as the reader of its manifest will see it.
    pub fn as_input(&self) -> InputFile {
        self.entry.as_input("", self.clone())
    }

    /// The start of `range`, in a piece of moderate size. It is empty only if `range` is.
    pub fn piece(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut piece = vec![0; range.end.saturating_sub(range.start).min(1 << 20) as usize];
        match self.read_at(range.start, &mut piece)? {
            0 if !piece.is_empty() => return Err(io::Error::other("the file has shrunk.")),
            count => piece.truncate(count),
        }
        Ok(piece)
    }

    pub fn pieces(
        &self,
        mut range: Range<u64>,
    ) -> impl Iterator<Item = io::Result<Vec<u8>>> + use<> {
        let file = self.clone();
        std::iter::from_fn(move || {
            let piece = (!range.is_empty()).then(|| file.piece(range.clone()))?;
            range.start =
                piece.as_ref().map_or(range.end, |piece| range.start + piece.len() as u64);
            Some(piece)
        })
    }
}

impl Bytes for SharedFile {
    fn size(&self) -> Option<u64> {
        Some(self.entry.size)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.content.bytes().read_at(offset, buffer)
    }

    fn request(&self, range: Range<u64>) -> bool {
        self.content.request(range)
    }

    fn check_unchanged(&self) -> io::Result<()> {
        self.holder.bytes().check_unchanged()
    }
}

/// Archives are unpacked, so that a database in one can be read by range. A single file stays
/// compressed. `labels` is a template that must still fit the paths, or empty.
pub fn shared_files(
    files: &[InputFile],
    labels: &str,
    warn: &mut dyn FnMut(String),
) -> Result<Vec<SharedFile>> {
    share(files, Task::new(discover(files.to_vec())).finish()?, labels, Audience::Others, warn)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// The user who has opened the files, and so may follow any link.
    #[cfg_attr(not(unix), allow(dead_code))]
    Owner,
    Others,
}

/// As [`shared_files`], for files that were read as `inputs` some time ago. The reader must get the
/// same numbers, so it fails if one of those has changed or can't be read any more.
pub fn shared_inputs<'a>(
    inputs: impl Iterator<Item = &'a Input>,
    files: &[InputFile],
    labels: &str,
    audience: Audience,
    warn: &mut dyn FnMut(String),
) -> Result<Vec<SharedFile>> {
    let inputs = Vec::from_iter(inputs);
    let origins: FxHashSet<_> = inputs.iter().flat_map(|input| &*input.origins).collect();
    for file in files.iter().filter(|file| origins.contains(&file.origin)) {
        file.bytes().check_unchanged().map_err(|error| file.error(error))?;
    }
    let mut discovery = Task::new(discover(files.to_vec())).finish()?;
    let mains: FxHashSet<_> = discovery.profiles.iter().map(|own| own.main.shared_path()).collect();
    if let Some(lost) = inputs.iter().find(|input| !mains.contains(&input.shared_paths[0])) {
        let mut failures = discovery.failures.drain(..).chain(discovery.strays.drain(..));
        let cause =
            failures.find(|error| error.file().is_some_and(|file| file.starts_with(&lost.path)));
        let unread = || Defect::Io(io::Error::other("it can't be read any more. Open it again."));
        return Err(cause.unwrap_or_else(|| Error::in_file(&lost.path, unread())));
    }
    share(files, discovery, labels, audience, warn)
}

fn share(
    files: &[InputFile],
    discovery: Discovery,
    labels: &str,
    audience: Audience,
    warn: &mut dyn FnMut(String),
) -> Result<Vec<SharedFile>> {
    let places = shared_places(&discovery.profiles, labels)?;
    discovery
        .failures
        .iter()
        .chain(&discovery.strays)
        .for_each(|error| warn(format!("Skipped {error}")));
    let of_host: FxHashMap<_, _> = files.iter().map(|file| (file.path(), file)).collect();
    let mut shared = Vec::new();
    for (found, place) in discovery.profiles.iter().zip(places) {
        for file in found.files() {
            let holder = of_host[&*file.origin];
            let content = if file.is_archive_member() { file } else { holder };
            let is_owners = audience == Audience::Owner && content.size().is_some();
            if let Some(reason) = content.bytes().why_not_shared().filter(|_| !is_owners) {
                warn(format!("{} is left out: {reason}", file.path()));
                continue;
            }
            holder.bytes().pin();
            let (inside, ending) = (found.inner_path(file), &content.path()[file.path().len()..]);
            let path = match found.is_database() {
                true => format!("{}/{inside}{ending}", place.path),
                false => format!("{}{ending}", place.path),
            };
            let is_own_argument = place.path == place.argument && !found.is_database();
            let argument = if is_own_argument { &path } else { &place.argument };
            let argument = argument.contains('/').then(|| argument.clone());
            shared.push(SharedFile {
                entry: ManifestFile { path, argument, size: content.find_size()?, part_size: None },
                origin: file.shared_path().clone(),
                is_source: found.is_database() && inside.starts_with("src/"),
                content: content.clone(),
                holder: holder.clone(),
            });
        }
    }
    Ok(shared)
}

/// Reads the very files that will be passed on, as the page will see them.
pub fn load_shared(files: &[SharedFile], options: RunOptions) -> Result<Inputs> {
    let files = files.iter().map(SharedFile::as_input).collect();
    Ok(Task::new(Inputs::load(files, Indexes::default())).finish()?.grouped(options))
}

/// A folder of some shared files and their manifest, which a page opens as hosted data.
#[doc(hidden)]
pub struct SharedFolder(pub(crate) FxHashMap<String, SharedFile>);

impl SharedFolder {
    pub(crate) fn new(mut files: Vec<SharedFile>, options: RunOptions) -> Self {
        let entries = files.iter().map(|file| file.entry.clone()).collect();
        let manifest = Manifest { files: entries, indexes: Vec::new(), options }.text();
        files.push(SharedFile::in_memory(MANIFEST_NAME.to_owned(), manifest.into_bytes()));
        Self(files.into_iter().map(|file| (file.entry.path.clone(), file)).collect())
    }

    /// `None` if there is no such file.
    pub fn size(&self, path: &str) -> Option<u64> {
        Some(self.0.get(path)?.entry.size)
    }

    /// As much of `range` as the file has.
    pub fn read(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>> {
        let file = self.0.get(path).ok_or(Defect::Io(io::ErrorKind::NotFound.into()))?;
        file.check_unchanged().map_err(Defect::Io)?;
        let pieces = file.pieces(range.start..range.end.min(file.entry.size));
        Ok(pieces.collect::<io::Result<Vec<_>>>().map_err(Defect::Io)?.concat())
    }
}
