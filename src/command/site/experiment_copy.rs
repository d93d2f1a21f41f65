//! Copies an experiment's files into a work folder, large ones in parts, and writes their manifest.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::experiments::ID_LENGTH;
use super::folder::at;
use super::work_folder::WorkFolder;
use crate::analysis::RunOptions;
use crate::api::SharedFile;
use crate::command::context::Context;
use crate::command::progress::Amount;
use crate::error::{Defect, Error, Result};
use crate::host::manifest::{MANIFEST_NAME, MOST_PARTS, Manifest};
use crate::host::{FileChanged, OpenMode};
use crate::query::counted;
use crate::storage::Bytes;

/// GitHub refuses a file above 100 MiB, and warns of one above 50.
const LARGEST_FILE: u64 = 100_000_000;
const PART_SIZE: u64 = 50_000_000;
/// The name of the experiment's copy in the work folder.
pub const DRAFT: &str = "experiment";

pub struct ExperimentCopy {
    /// The indexes come last.
    files: Vec<SharedFile>,
    pub manifest: Manifest,
}

impl ExperimentCopy {
    /// No stored file is larger than `part_size`, if it is given. Fails if the files can't be stored
    /// so that the page reads them.
    pub fn new(
        mut files: Vec<SharedFile>,
        mut indexes: Vec<SharedFile>,
        options: RunOptions,
        part_size: Option<u64>,
    ) -> Result<Self> {
        let mut owners =
            FxHashMap::from_iter([(MANIFEST_NAME.to_owned(), "the manifest".to_owned())]);
        for entry in files.iter_mut().chain(&mut indexes).map(|file| &mut file.entry) {
            let is_split = entry.size > part_size.unwrap_or(LARGEST_FILE);
            entry.part_size = is_split.then_some(part_size.unwrap_or(PART_SIZE));
            let name = &entry.path;
            if entry.has_too_many_parts() {
                let most = counted(MOST_PARTS as usize, "parts");
                return Err(Error::request(format!(
                    "{name} would have {most} or more. Give a larger --part-size."
                )));
            }
            for (path, _) in entry.parts() {
                if let Some(owner) = owners.insert(path.clone(), name.clone()) {
                    return Err(Error::request(format!(
                        "{owner} and {name} would both be stored as {path}. Rename one."
                    )));
                }
            }
        }
        let entries = |files: &[SharedFile]| files.iter().map(|file| file.entry.clone()).collect();
        let manifest = Manifest { files: entries(&files), indexes: entries(&indexes), options };
        Ok(Self { files: [files, indexes].concat(), manifest })
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.entry.size).sum()
    }

    /// Returns the id. It is a digest of the content, so that other data never gets the same address.
    /// Without a folder to `work` in, nothing is written.
    pub fn write(
        &self,
        context: &Context,
        mut work: Option<&mut WorkFolder<'_>>,
    ) -> Result<String> {
        context.console.show_progress("Copying", Amount::Bytes(0, Some(self.size())));
        let manifest =
            SharedFile::in_memory(MANIFEST_NAME.to_owned(), self.manifest.text().into_bytes());
        let mut digest = Sha256::new();
        for file in self.files.iter().chain([&manifest]) {
            match &mut work {
                Some(work) => copy(context, file, work, &mut digest)?,
                None => file
                    .pieces(0..file.entry.size)
                    .try_for_each(|piece| piece.map(|own| digest.update(own)))
                    .map_err(Defect::Io)?,
            }
        }
        Ok(digest.finalize()[..ID_LENGTH / 2].iter().map(|byte| format!("{byte:02x}")).collect())
    }
}

fn copy(
    context: &Context,
    file: &SharedFile,
    work: &mut WorkFolder<'_>,
    digest: &mut Sha256,
) -> Result<()> {
    let unread = |error| {
        let changed = FileChanged::behind(&error).map(|FileChanged(how)| {
            std::io::Error::other(format!(
                "{how} while it was being published. Publish it once it is complete."
            ))
        });
        Error::in_file(&file.entry.path, Defect::Io(changed.unwrap_or(error)))
    };
    file.check_unchanged().map_err(unread)?;
    let mut start = 0;
    for (path, size) in file.entry.parts() {
        let path = work.path_of(&format!("{DRAFT}/{path}"));
        context.files.create_folder(&path.parent()).map_err(at(&path))?;
        let part = context.files.open(&path, OpenMode::CreateNew).map_err(at(&path))?;
        work.pulse();
        for piece in file.pieces(start..start + size) {
            let piece = piece.map_err(unread)?;
            digest.update(&piece);
            part.write_all(&piece).map_err(at(&path))?;
            work.pulse();
            context.check_interrupt()?;
        }
        start += size;
    }
    Ok(())
}
