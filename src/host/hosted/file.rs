//! A file at one address, or one that `publish` has split into parts.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::objects::{HEAD, ObjectId, Objects, WINDOW};
use super::transfer::Failure;
use crate::host::interface::Monitor;
use crate::storage::{Bytes, WHOLE};

/// What the hosted files of one opening share.
pub struct HostAccess {
    pub objects: Mutex<Objects>,
    pub monitor: Arc<dyn Monitor>,
}

impl HostAccess {
    pub fn objects(&self) -> MutexGuard<'_, Objects> {
        self.objects.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct HostedFile {
    access: Arc<HostAccess>,
    parts: Vec<ObjectId>,
    part_size: u64,
    /// Whether it is read from its start to its end.
    is_streamed: AtomicBool,
}

impl HostedFile {
    pub fn new(access: &Arc<HostAccess>, parts: Vec<ObjectId>, part_size: Option<u64>) -> Self {
        let (access, part_size) = (access.clone(), part_size.unwrap_or(u64::MAX));
        Self { access, parts, part_size, is_streamed: false.into() }
    }

    pub fn read(&self, offset: u64, buffer: &mut [u8]) -> Result<usize, Failure> {
        let index = usize::try_from(offset / self.part_size).unwrap_or(usize::MAX);
        let Some(&part) = self.parts.get(index) else { return Ok(0) };
        let ahead = if self.is_streamed.load(Relaxed) { WINDOW } else { HEAD };
        let ahead = ahead.max(buffer.len() as u64);
        self.access.objects().read(part, offset % self.part_size, ahead, buffer)
    }
}

impl Bytes for HostedFile {
    fn size(&self) -> Option<u64> {
        let last = self.access.objects().size(*self.parts.last()?)?;
        Some((self.parts.len() as u64 - 1) * self.part_size + last)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.read(offset, buffer)?;
        self.access.monitor.did_read(count)?;
        Ok(count)
    }

    fn request(&self, mut range: Range<u64>) -> bool {
        if range == WHOLE {
            self.is_streamed.store(true, Relaxed);
            range.end = WINDOW;
        } else if self.is_streamed.load(Relaxed) {
            // The read that finds no bytes fetches a whole window, which takes fewer requests.
            return true;
        }
        let mut objects = self.access.objects();
        let first = usize::try_from(range.start / self.part_size).unwrap_or(usize::MAX);
        for (index, &part) in self.parts.iter().enumerate().skip(first) {
            let offset = index as u64 * self.part_size;
            if range.end <= offset {
                break;
            }
            objects.announce(part, range.start.saturating_sub(offset)..range.end - offset);
        }
        true
    }
}
