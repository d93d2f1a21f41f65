//! The files of a Unix system.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Component, Path, PathBuf};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

use crate::host::interface::{File, FileKind, FileSystem, LinkCircle, Metadata, OpenMode};
use crate::host::path::HostPath;

pub struct NativeFiles;

fn native(path: &HostPath) -> &Path {
    Path::new(OsStr::from_bytes(&path.0))
}

fn host_path(path: PathBuf) -> HostPath {
    HostPath(path.into_os_string().into_vec())
}

fn naming_circles(error: io::Error) -> io::Error {
    match Errno::from_io_error(&error) {
        Some(Errno::LOOP) => io::Error::other(LinkCircle),
        _ => error,
    }
}

fn described(metadata: fs::Metadata) -> Metadata {
    let kind = match metadata.file_type() {
        own if own.is_file() => FileKind::File,
        own if own.is_dir() => FileKind::Folder,
        own if own.is_symlink() => FileKind::Link,
        own if own.is_fifo() || own.is_socket() => FileKind::Pipe,
        _ => FileKind::Device,
    };
    Metadata {
        kind,
        id: [metadata.dev(), metadata.ino()],
        size: metadata.len(),
        modified: metadata.mtime().wrapping_mul(1_000_000_000).wrapping_add(metadata.mtime_nsec()),
        link_count: metadata.nlink(),
        is_own: metadata.uid() == rustix::process::getuid().as_raw(),
    }
}

struct Descriptor<T>(T);

impl<T: AsFd> Descriptor<T> {
    /// Another process may have made a shared descriptor non-blocking. This waits all the same.
    fn when_ready(
        &self,
        readiness: PollFlags,
        mut transfer: impl FnMut() -> Result<usize, Errno>,
    ) -> io::Result<usize> {
        loop {
            match transfer() {
                Err(Errno::AGAIN) => drop(poll(&mut [PollFd::new(&self.0, readiness)], None)),
                Err(Errno::INTR) => {}
                outcome => return Ok(outcome?),
            }
        }
    }
}

impl<T: AsFd + Send + Sync> File for Descriptor<T> {
    fn read(&self, offset: Option<u64>, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::IN, || match offset {
            Some(offset) => rustix::io::pread(&self.0, &mut *buffer, offset),
            None => rustix::io::read(&self.0, &mut *buffer),
        })
    }

    fn write_all(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            bytes =
                &bytes[self.when_ready(PollFlags::OUT, || rustix::io::write(&self.0, bytes))?..];
        }
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        Ok(rustix::fs::fsync(&self.0)?)
    }

    fn metadata(&self) -> io::Result<Metadata> {
        fs::File::from(self.0.as_fd().try_clone_to_owned()?).metadata().map(described)
    }

    fn is_terminal(&self) -> bool {
        self.0.as_fd().is_terminal()
    }
}

impl FileSystem for NativeFiles {
    fn absolute(&self, path: &str) -> io::Result<HostPath> {
        let mut whole = PathBuf::new();
        for component in std::path::absolute(path)?.components() {
            match component {
                Component::ParentDir => drop(whole.pop()),
                _ => whole.push(component),
            }
        }
        Ok(host_path(whole))
    }

    fn real_path(&self, path: &HostPath) -> io::Result<HostPath> {
        fs::canonicalize(native(path)).map(host_path).map_err(naming_circles)
    }

    fn metadata(&self, path: &HostPath) -> io::Result<Metadata> {
        fs::metadata(native(path)).map(described).map_err(naming_circles)
    }

    fn link_metadata(&self, path: &HostPath) -> io::Result<Metadata> {
        fs::symlink_metadata(native(path)).map(described).map_err(naming_circles)
    }

    fn link_target(&self, path: &HostPath) -> io::Result<HostPath> {
        Ok(host_path(native(&path.parent()).join(fs::read_link(native(path))?)))
    }

    fn names_in(&self, folder: &HostPath) -> io::Result<Vec<Vec<u8>>> {
        fs::read_dir(native(folder))?.map(|entry| Ok(entry?.file_name().into_vec())).collect()
    }

    fn open(&self, path: &HostPath, mode: OpenMode) -> io::Result<Box<dyn File>> {
        let mut options = fs::File::options();
        match mode {
            OpenMode::Read => options.read(true),
            OpenMode::Replace => options.write(true).create(true).truncate(true),
            OpenMode::CreateNew => options.write(true).create_new(true),
            OpenMode::Overwrite => options.write(true),
        };
        Ok(Box::new(Descriptor(options.open(native(path)).map_err(naming_circles)?)))
    }

    fn standard(&self, descriptor: u8) -> Box<dyn File> {
        match descriptor {
            0 => Box::new(Descriptor(io::stdin())),
            1 => Box::new(Descriptor(io::stdout())),
            _ => Box::new(Descriptor(io::stderr())),
        }
    }

    fn temporary(&self) -> io::Result<Box<dyn File>> {
        Ok(Box::new(Descriptor(tempfile::tempfile()?)))
    }

    fn check_writable(&self, path: &HostPath) -> io::Result<()> {
        Ok(rustix::fs::access(native(path), rustix::fs::Access::WRITE_OK)?)
    }

    fn copy_permissions(&self, from: &HostPath, to: &HostPath) -> io::Result<()> {
        let earlier = fs::metadata(native(from))?;
        // Only a member of the group may give it a file.
        let _ = std::os::unix::fs::chown(native(to), None, Some(earlier.gid()));
        fs::set_permissions(native(to), earlier.permissions())
    }

    fn create_folder(&self, path: &HostPath) -> io::Result<()> {
        fs::create_dir_all(native(path))
    }

    fn rename(&self, from: &HostPath, to: &HostPath) -> io::Result<()> {
        fs::rename(native(from), native(to))
    }

    fn remove_empty_folder(&self, path: &HostPath) -> io::Result<()> {
        fs::remove_dir(native(path))
    }

    fn remove_all(&self, path: &HostPath) -> io::Result<()> {
        match fs::symlink_metadata(native(path)) {
            Ok(own) if own.is_dir() => fs::remove_dir_all(native(path)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            _ => fs::remove_file(native(path)),
        }
    }
}
