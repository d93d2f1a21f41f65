//! Standard input and named pipes, which give their bytes only once.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

use super::disk_file::DiskAccess;
use super::interface::{File, FileId, Monitor};
use crate::storage::{ARCHIVE_HEAD, Archive, Bytes};

/// How a file will be read: from its start to its end, or any part at any time.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Once,
    Freely,
}

/// This much of the start is kept, since detecting a format reads it several times.
const KEPT: usize = 32 << 20;

pub struct Pipe {
    access: Arc<DiskAccess>,
    /// Standard input may be a file on disk.
    id: Option<FileId>,
    start: Vec<u8>,
    rest: Rest,
}

enum Rest {
    Nothing,
    /// The pipe, and how much has been read of it.
    Flowing(Box<dyn File>, Mutex<u64>),
    /// A temporary file with all that follows the start, and its size.
    Spooled(Box<dyn File>, u64),
}

struct Flow<'a>(&'a dyn File, &'a dyn Monitor);

impl Read for Flow<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(None, buffer)?;
        self.1.did_read(count).map(|()| count)
    }
}

impl Pipe {
    pub fn new(access: Arc<DiskAccess>, pipe: Box<dyn File>, reading: Reading) -> io::Result<Self> {
        let (id, mut start) = (pipe.metadata().ok().map(|own| own.id), Vec::new());
        let mut flow = Flow(&*pipe, &*access.monitor);
        flow.by_ref().take(KEPT as u64).read_to_end(&mut start)?;
        let rest = if start.len() < KEPT {
            Rest::Nothing
        } else if reading == Reading::Once && !is_archive(&start) {
            Rest::Flowing(pipe, Mutex::new(KEPT as u64))
        } else {
            let (copy, mut size, mut buffer) = (access.files.temporary()?, 0, vec![0; 1 << 20]);
            while let count @ 1.. = flow.read(&mut buffer)? {
                copy.write_all(&buffer[..count])?;
                size += count as u64;
            }
            Rest::Spooled(copy, size)
        };
        Ok(Self { access, id, start, rest })
    }
}

/// The core jumps about in a zip or a plain tar file.
fn is_archive(start: &[u8]) -> bool {
    Archive::recognise(&start[..ARCHIVE_HEAD as usize]).is_some()
}

impl Bytes for Pipe {
    fn size(&self) -> Option<u64> {
        match self.rest {
            Rest::Nothing => self.start.size(),
            Rest::Flowing(..) => None,
            Rest::Spooled(_, size) => Some(KEPT as u64 + size),
        }
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.rest {
            Rest::Spooled(copy, _) if offset >= KEPT as u64 => {
                copy.read(Some(offset - KEPT as u64), buffer)?
            }
            Rest::Flowing(pipe, position) if offset >= KEPT as u64 => {
                let mut position = position.lock().unwrap_or_else(PoisonError::into_inner);
                if offset != *position {
                    let message = "it must be read twice, and a pipe can't be. Save it as a file.";
                    return Err(io::Error::other(message));
                }
                pipe.read(None, buffer).inspect(|&count| *position += count as u64)?
            }
            _ => self.start.read_at(offset, buffer)?,
        };
        self.access.monitor.did_read(count)?;
        Ok(count)
    }

    fn disk_id(&self) -> Option<FileId> {
        self.id
    }
}
