//! A file on disk, as the core reads it.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use super::interface::{
    File, FileId, FileKind, FileSystem, LinkCircle, Metadata, Monitor, OpenMode,
};
use super::path::HostPath;
use crate::storage::Bytes;

/// What has happened to a pinned file. It is the cause inside an `io::Error`.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{0} after it was opened. Open it again.")]
pub struct FileChanged(pub &'static str);

impl FileChanged {
    pub fn behind(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().copied()
    }
}

fn changed(how: &'static str) -> io::Error {
    io::Error::other(FileChanged(how))
}

/// The same failure, in words that follow a file's name.
pub fn explained(error: io::Error) -> io::Error {
    match error.kind() {
        _ if error.get_ref().is_some_and(|cause| cause.is::<LinkCircle>()) => error,
        kind @ ErrorKind::PermissionDenied => {
            io::Error::new(kind, "you have no permission to read it.")
        }
        kind @ ErrorKind::NotFound => {
            io::Error::new(kind, "it is gone, or is a link that leads nowhere.")
        }
        _ => io::Error::other(format!("it can't be read ({error}).")),
    }
}

/// What the files of one opening share.
pub struct DiskAccess {
    pub files: Arc<dyn FileSystem>,
    pub monitor: Arc<dyn Monitor>,
    /// A database may have more files than a process may hold open, so only the last one stays open.
    pub last_opened: Mutex<Option<(HostPath, Arc<dyn File>)>>,
}

pub struct DiskFile {
    pub access: Arc<DiskAccess>,
    pub location: HostPath,
    /// Where the file lay behind all links, and what it was like, when it was found.
    pub place: HostPath,
    pub metadata: Metadata,
    /// Whether a symbolic link led here, out of the input.
    pub is_outside: bool,
    pub is_pinned: AtomicBool,
}

impl DiskFile {
    fn check(&self, now: Metadata) -> io::Result<()> {
        let marks = |own: Metadata| (own.id, own.size, own.modified);
        match now.kind {
            FileKind::File if marks(now) == marks(self.metadata) => Ok(()),
            FileKind::File => Err(changed("it was overwritten")),
            _ => Err(changed("it was replaced by something that is no file")),
        }
    }

    fn opened(&self) -> io::Result<Arc<dyn File>> {
        let last = || self.access.last_opened.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, file)) = last().as_ref().filter(|last| last.0 == self.location) {
            return Ok(file.clone());
        }
        self.check_unchanged()?;
        let file = self.access.files.open(&self.location, OpenMode::Read).map_err(explained)?;
        Ok(last().insert((self.location.clone(), file.into())).1.clone())
    }
}

impl Bytes for DiskFile {
    fn size(&self) -> Option<u64> {
        Some(self.metadata.size)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.metadata.size.saturating_sub(offset).min(buffer.len() as u64) as usize;
        let file = self.opened()?;
        let count = file.read(Some(offset), &mut buffer[..len]).map_err(explained)?;
        // The path may have changed between its check and the opening. The open file can't.
        if self.is_pinned.load(Relaxed) {
            self.check(file.metadata()?)?;
        }
        self.access.monitor.did_read(count)?;
        Ok(count)
    }

    fn pin(&self) {
        self.is_pinned.store(true, Relaxed);
    }

    fn check_unchanged(&self) -> io::Result<()> {
        if !self.is_pinned.load(Relaxed) {
            return Ok(());
        }
        let failure = |error: io::Error| match error.kind() {
            ErrorKind::NotADirectory => changed("a folder above it was replaced by a file"),
            ErrorKind::NotFound => changed("it was removed"),
            _ => explained(error),
        };
        if self.access.files.real_path(&self.location).map_err(failure)? != self.place {
            return Err(changed("it, or a folder above it, was replaced by a symbolic link"));
        }
        self.check(self.access.files.metadata(&self.location).map_err(failure)?)
    }

    fn why_not_shared(&self) -> Option<&str> {
        self.is_outside
            .then_some("it is a link that leads out of the input. Copy it in to share it.")
    }

    fn disk_id(&self) -> Option<FileId> {
        Some(self.metadata.id)
    }
}

/// A file, folder or link that can't be read. The core reports it like any file that fails.
pub struct Unreadable(ErrorKind, String);

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        Self(error.kind(), error.to_string())
    }
}

impl Bytes for Unreadable {
    fn size(&self) -> Option<u64> {
        None
    }

    fn read_at(&self, _: u64, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::new(self.0, self.1.clone()))
    }

    fn why_not_shared(&self) -> Option<&str> {
        Some(&self.1)
    }
}
