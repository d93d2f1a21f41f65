//! The files on disk that the user's inputs stand for.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::disk_file::{DiskAccess, DiskFile, Unreadable, explained};
use super::interface::{FileKind, FileSystem, Metadata, Monitor, OpenMode};
use super::manifest::{ListKind, MANIFEST_NAME};
use super::path::HostPath;
use super::pipe::{Pipe, Reading};
use crate::error::{Defect, Error, Result};
use crate::formats::{anchor_stem, database_file_names, database_files};
use crate::profile::Sorting;
use crate::storage::{Bytes, InputFile};

const STANDARD_INPUT: &str = "/dev/stdin";

/// It counts how often each input has been given.
pub struct Disk(Arc<DiskAccess>, FxHashMap<HostPath, usize>);

/// The files of one input.
struct Listing {
    /// An input that is given twice is two inputs, so its files need two spellings of their paths.
    /// This goes before them.
    start: String,
    argument: Arc<str>,
    files: Vec<InputFile>,
}

impl Listing {
    fn add(&mut self, location: &HostPath, chosen: bool, bytes: impl Bytes + 'static) {
        let mut file = InputFile::new(&format!("{}{location}", self.start), chosen, bytes);
        file.argument = self.argument.clone();
        self.files.push(file);
    }
}

struct Folder {
    location: HostPath,
    /// Where it is behind all links.
    place: HostPath,
    is_in_database: bool,
}

fn is_of_database(name: &[u8]) -> bool {
    database_file_names().iter().any(|own| own.as_bytes() == name)
}

impl Disk {
    pub fn new(files: Arc<dyn FileSystem>, monitor: Arc<dyn Monitor>) -> Self {
        Self(
            Arc::new(DiskAccess { files, monitor, last_opened: Default::default() }),
            FxHashMap::default(),
        )
    }

    /// An input is a file, a folder, or `-` for standard input.
    pub fn files(&mut self, inputs: &[String], reading: Reading) -> Result<Vec<InputFile>> {
        let mut files = IndexMap::<_, _, FxBuildHasher>::default();
        for input in inputs {
            let in_input = |error| Error::in_file(input, Defect::Io(error));
            let location = match &**input {
                // It is mostly a shell's variable that was not set, and must not mean this folder.
                "" => return Err(Error::request("The name of an input is empty.")),
                "-" => STANDARD_INPUT.into(),
                _ => self.0.files.locate(input).map_err(|e| in_input(why_not_there(input, e)))?,
            };
            let count = self.1.entry(location.clone()).or_default();
            if *count > 0 && location == STANDARD_INPUT.into() {
                return Err(Error::request("Standard input can be only one input."));
            }
            let start = "/.".repeat(std::mem::replace(count, *count + 1));
            let argument = format!("{start}{location}").into();
            let mut listing = Listing { start, argument, files: Vec::new() };
            self.list(input, &location, reading, &mut listing).map_err(in_input)?;
            if listing.files.is_empty() {
                return Err(Error::in_file(input, Defect::EmptyFolder));
            }
            files.extend(listing.files.into_iter().map(|file| (file.origin.clone(), file)));
        }
        Ok(files.into_values().collect())
    }

    fn list(
        &self,
        input: &str,
        location: &HostPath,
        reading: Reading,
        listing: &mut Listing,
    ) -> io::Result<()> {
        let files = &self.0.files;
        if *location == STANDARD_INPUT.into() {
            listing.add(location, true, Pipe::new(self.0.clone(), files.standard(0), reading)?);
            return Ok(());
        }
        let metadata = files.metadata(location).map_err(|error| why_not_there(input, error))?;
        if metadata.kind == FileKind::Pipe {
            let pipe = files.open(location, OpenMode::Read).map_err(explained)?;
            listing.add(location, true, Pipe::new(self.0.clone(), pipe, reading)?);
            return Ok(());
        }
        if metadata.kind == FileKind::Folder {
            return self.walk(location.clone(), None, listing).map_err(explained);
        }
        if is_of_database(location.name()) {
            let subfolders = database_files().into_iter().flat_map(|own| own.subfolders.to_vec());
            self.walk(location.parent(), Some(&Vec::from_iter(subfolders)), listing)
                .map_err(explained)?;
        }
        if let Some(stem) = anchor_stem(&location.to_string()) {
            // What is missing is named by the format's reader.
            let definitions = HostPath::from(&*format!("{stem}.def"));
            if let (Ok(metadata), Ok(place)) =
                (files.metadata(&definitions), files.real_path(&definitions))
            {
                listing.add(&definitions, false, self.file(&definitions, place, metadata, false));
            }
            if files.exists(&stem.into()) {
                self.walk(stem.into(), None, listing).map_err(explained)?;
            }
        }
        // A file that was deleted while it is open has a name under /dev/fd, but no real path.
        let place = files.real_path(location).unwrap_or_else(|_| location.clone());
        listing.add(location, true, self.file(location, place, metadata, false));
        Ok(())
    }

    fn file(
        &self,
        at: &HostPath,
        place: HostPath,
        metadata: Metadata,
        is_outside: bool,
    ) -> DiskFile {
        let (access, location, is_pinned) = (self.0.clone(), at.clone(), false.into());
        DiskFile { access, location, place, metadata, is_outside, is_pinned }
    }

    /// What a name in a folder leads to, and where that is.
    fn follow(&self, folder: &Folder, name: &[u8]) -> io::Result<(Metadata, HostPath)> {
        let (files, location) = (&self.0.files, folder.location.join(name));
        match files.link_metadata(&location)? {
            own if own.kind != FileKind::Link => Ok((own, folder.place.join(name))),
            _ => Ok((files.metadata(&location)?, files.real_path(&location)?)),
        }
    }

    fn skip(&self, location: &HostPath, reason: &str) {
        self.0.monitor.warn(&format!("Skipped {location}: {reason}"));
    }

    /// A site has copies of profiles, and the viewer's examples.
    fn is_site(&self, folder: &HostPath, names: &[Vec<u8>]) -> bool {
        let list = || self.0.files.read_text(&folder.join(MANIFEST_NAME));
        names.iter().any(|name| name == MANIFEST_NAME.as_bytes())
            && list().is_ok_and(|text| ListKind::of(&text) == Some(ListKind::Site))
    }

    /// `only` limits the folders that are entered directly below `top`.
    fn walk(&self, top: HostPath, only: Option<&[&str]>, listing: &mut Listing) -> io::Result<()> {
        let real_top = self.0.files.real_path(&top)?;
        let mut seen = FxHashSet::default();
        let first =
            Folder { location: top.clone(), place: real_top.clone(), is_in_database: false };
        // Links come last, so that a folder goes by its own name and not by one such as `latest`.
        let (mut folders, mut linked) = (VecDeque::from([first]), VecDeque::new());
        while let Some(folder) = folders.pop_front().or_else(|| linked.pop_front()) {
            if !seen.insert(folder.place.clone()) {
                continue;
            }
            let is_top = folder.location == top;
            let mut names = match self.0.files.names_in(&folder.location) {
                Ok(names) => names,
                Err(error) if is_top => return Err(error),
                Err(error) => {
                    listing.add(&folder.location, false, Unreadable::from(explained(error)));
                    continue;
                }
            };
            self.0.monitor.did_read(0)?;
            if !is_top && self.is_site(&folder.location, &names) {
                self.skip(&folder.location, "it is a published site.");
                continue;
            }
            names.order();
            let is_in_database =
                folder.is_in_database || names.iter().any(|name| is_of_database(name));
            for name in names {
                let location = folder.location.join(&name);
                let (metadata, place) = match self.follow(&folder, &name) {
                    Ok(found) => found,
                    Err(error) => {
                        listing.add(&location, false, Unreadable::from(explained(error)));
                        continue;
                    }
                };
                let is_outside = !place.is_within(&real_top);
                let is_wanted = !is_top
                    || only.is_none_or(|only| only.iter().any(|own| own.as_bytes() == name));
                let is_new_folder = metadata.kind == FileKind::Folder && !seen.contains(&place);
                // A database's src/ may link to whole source trees. A link upwards would bring in
                // all around.
                let leads_away = real_top.is_within(&place)
                    || (is_outside && folder.is_in_database && !place.is_within(&folder.place));
                let is_link = place != folder.place.join(&name);
                if metadata.kind == FileKind::File {
                    if is_link && place.parent() == folder.place && !is_in_database {
                        self.skip(&location, "it is a link to a file beside it.");
                        continue;
                    }
                    let file = self.file(&location, place, metadata, is_outside);
                    listing.add(&location, false, file);
                } else if !is_new_folder || !is_wanted || name.starts_with(b".") {
                    continue;
                } else if leads_away {
                    self.skip(&location, "it is a link that leads out of the input.");
                } else {
                    let queue = if is_link { &mut linked } else { &mut folders };
                    queue.push_back(Folder { location, place, is_in_database });
                }
            }
        }
        Ok(())
    }
}

fn why_not_there(input: &str, error: io::Error) -> io::Error {
    if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
        return explained(error);
    }
    // An argument comes as text, with this letter for each byte that is not UTF-8.
    let advice = match input.contains(char::REPLACEMENT_CHARACTER) {
        true => " If its name is not UTF-8, give the folder above it.",
        false => "",
    };
    io::Error::new(ErrorKind::NotFound, format!("there is no such file or folder.{advice}"))
}
