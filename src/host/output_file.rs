//! A file that the user names for an output.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::interface::{File, FileId, FileKind, FileSystem, Metadata, OpenMode};
use super::path::HostPath;
use crate::analysis::Input;
use crate::error::{Defect, Error, Result};
use crate::storage::InputFile;

pub struct OutputFile<'a> {
    files: &'a dyn FileSystem,
    name: &'a str,
    /// What is there now.
    earlier: Option<Metadata>,
}

/// Opening a file empties it. So that waits for the first bytes, and a fault in a flag costs nothing.
struct LateWriter<'a> {
    file: Option<Box<dyn File>>,
    open: &'a dyn Fn() -> io::Result<Box<dyn File>>,
    check: &'a dyn Fn() -> Result<()>,
}

impl Write for LateWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.check)().map_err(io::Error::other)?;
        let file = self.file.take().map_or_else(self.open, Ok)?;
        self.file.insert(file).write_all(bytes).map(|()| bytes.len())
    }

    /// An empty output is a file too.
    fn flush(&mut self) -> io::Result<()> {
        self.write(&[]).map(drop)
    }
}

impl<'a> OutputFile<'a> {
    pub fn new(files: &'a dyn FileSystem, name: &'a str) -> Result<Self> {
        // The bytes of an argument that are not UTF-8 have been replaced, so the name would be another.
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::request("--out is not UTF-8. Use --out - and the shell's >."));
        }
        let earlier = match files.metadata(&name.into()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found.map_err(|error| Error::in_file(name, Defect::Io(error)))?),
        };
        if earlier.is_some_and(|own| own.kind == FileKind::Folder) || name.ends_with('/') {
            return Err(Error::request(format!("{name} is a folder. Name the file to write.")));
        }
        Ok(Self { files, name, earlier })
    }

    pub fn is(&self, id: FileId) -> bool {
        self.earlier.is_some_and(|own| own.id == id)
    }

    /// Fails if writing would destroy the file with this `id`.
    pub fn check_is_not(&self, id: FileId) -> Result<()> {
        if self.is(id) && self.earlier.is_some_and(|own| own.kind == FileKind::File) {
            return Err(Error::request(format!(
                "{} is one of the inputs. Name another file.",
                self.name
            )));
        }
        Ok(())
    }

    /// `opened` may have files that lay beside the profiles, such as an earlier export.
    pub fn check_is_no_input(&self, inputs: &[Input], opened: &[InputFile]) -> Result<()> {
        let origins: FxHashSet<_> = inputs.iter().flat_map(|input| &*input.origins).collect();
        let read = opened.iter().filter(|file| file.chosen || origins.contains(&file.origin));
        read.filter_map(|file| file.bytes().disk_id()).try_for_each(|id| self.check_is_not(id))
    }

    /// Writes through links and to devices, as a shell's `>` does. Where it can, it writes a draft
    /// first, which `unique` names, so that a failure leaves the earlier file as it was. An error
    /// of `check` ends the writing.
    pub fn write<T>(
        &self,
        unique: u64,
        check: &dyn Fn() -> Result<()>,
        fill: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        let io = |error| Error::from(Defect::Io(error));
        let open = &|| self.files.open(&self.name.into(), OpenMode::Replace);
        let fill = |file| {
            let mut out = io::BufWriter::with_capacity(1 << 20, LateWriter { file, open, check });
            let filled = fill(&mut out).and_then(|own| out.flush().map(|()| own).map_err(io));
            // Dropping the writer would write what a failure has left in its buffer.
            let file = out.into_parts().0.file.filter(|_| self.has_draft());
            let own = check().and(filled)?;
            file.iter().try_for_each(|file| file.sync()).map(|()| own).map_err(io)
        };
        let write = || {
            let Some(path) = self.replaceable().map_err(io)? else { return fill(None) };
            let draft = path.parent().join(format!(".callscope-{unique:x}.part"));
            let file = self.files.open(&draft, OpenMode::CreateNew).map_err(io)?;
            let permitted =
                self.earlier.map_or(Ok(()), |_| self.files.copy_permissions(&path, &draft));
            let filled = permitted.map_err(io).and_then(|()| fill(Some(file)));
            let placed =
                filled.and_then(|own| self.files.rename(&draft, &path).map(|()| own).map_err(io));
            placed.inspect_err(|_| drop(self.files.remove_all(&draft)))
        };
        write().map_err(|error| error.within(format!("{} was not written", self.name)))
    }

    /// Whether writing may leave a draft to clean up. A pipe or a device needs none, and may block.
    pub fn has_draft(&self) -> bool {
        self.earlier.is_none_or(|own| own.kind == FileKind::File)
    }

    /// Where a write lands, unless a new file in that place would lose other names, or its owner.
    fn replaceable(&self) -> io::Result<Option<HostPath>> {
        let mut path = HostPath::from(self.name);
        if let Some(earlier) = self.earlier {
            self.files.check_writable(&path)?;
            if earlier.kind != FileKind::File || earlier.link_count != 1 || !earlier.is_own {
                return Ok(None);
            }
        }
        // `new` has refused links that lead in a circle.
        while self.files.link_metadata(&path).is_ok_and(|own| own.kind == FileKind::Link) {
            path = self.files.link_target(&path)?;
        }
        self.files.create_folder(&path.parent())?;
        let is_fixed = self.earlier.is_some() && self.files.check_writable(&path.parent()).is_err();
        Ok((!is_fixed).then_some(path))
    }
}
