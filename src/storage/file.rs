//! A named file, read by position or as a stream.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;

use super::compression::without_compression_ending;
use super::helpers::Helpers;
use super::task::pause;
use crate::error::{Defect, Error, Place, Result};
use crate::profile::base_name;

pub const WHOLE: Range<u64> = 0..u64::MAX;

/// The content of a file, wherever the host keeps it.
pub trait Bytes: Send + Sync {
    /// The size is `None` for a hosted file whose server doesn't tell it.
    fn size(&self) -> Option<u64>;

    /// Reads some bytes at `offset`, and returns 0 only at the end of the file.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Whether `range` can be read now. If not, the host starts to fetch it.
    fn request(&self, _range: Range<u64>) -> bool {
        true
    }

    /// A stream of the content, if that is cheaper to read from its start than by position.
    fn stream(&self) -> Option<Box<dyn Read>> {
        None
    }

    /// As `stream`, for a reader that holds little of it. It may unpack to more than other files.
    fn long_stream(&self) -> Option<Box<dyn Read>> {
        self.stream()
    }

    /// From now on, a read gives the bytes of the very file that was found, or fails. A file that
    /// is kept for long needs this, since its path may later lead to anything.
    fn pin(&self) {}

    /// Fails unless the path of a pinned file still leads to it, and it is as it was.
    fn check_unchanged(&self) -> io::Result<()> {
        Ok(())
    }

    /// Why the file must not be passed on to others, in words that follow its name.
    fn why_not_shared(&self) -> Option<&str> {
        None
    }

    /// The numbers of its device and its inode, if it is on disk.
    fn disk_id(&self) -> Option<[u64; 2]> {
        None
    }
}

impl Bytes for Vec<u8> {
    fn size(&self) -> Option<u64> {
        Some(self.len() as u64)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        (&self[offset.min(self.len() as u64) as usize..]).read(buffer)
    }
}

/// A file has one position, so threads must take turns to seek and read.
struct DiskFile {
    size: Option<u64>,
    file: Mutex<std::fs::File>,
}

impl Bytes for DiskFile {
    fn size(&self) -> Option<u64> {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read(buffer)
    }
}

/// One file of a profile. Files whose paths agree up to the last `/` lie in one folder.
#[derive(Clone)]
pub struct InputFile {
    path: Arc<str>,
    /// The path of the host's file. It differs from `path` for a file in an archive.
    pub(crate) origin: Arc<str>,
    /// The file, folder or archive that the user gave, and that this file is or lies in.
    pub(crate) argument: Arc<str>,
    /// Whether the user chose this very file. Others came with a folder, and may be anything.
    pub(crate) chosen: bool,
    /// Whether a manifest lists it, so that it was taken for a profile when it was published.
    pub(crate) is_listed: bool,
    pub(crate) helpers: Option<Arc<dyn Helpers>>,
    bytes: Arc<dyn Bytes>,
}

impl InputFile {
    /// A file that is held in memory.
    pub fn from_bytes(path: &str, bytes: Vec<u8>) -> Self {
        Self::new(path, true, bytes)
    }

    /// The path by which it is passed on: the host's file's, compressed or not, or else its own as a
    /// member of an archive.
    pub(crate) fn shared_path(&self) -> &Arc<str> {
        if self.origin.starts_with(&*self.path) { &self.origin } else { &self.path }
    }

    /// Whether an archive holds it. Else it is the host's file, or what that decompresses to.
    pub(crate) fn is_archive_member(&self) -> bool {
        ![&*self.origin, without_compression_ending(&self.origin)].contains(&self.path())
    }

    /// A file on disk. Only the parts that are needed are read.
    pub fn from_file(path: &str, file: std::fs::File) -> Self {
        let size = file.metadata().ok().map(|metadata| metadata.len());
        Self::new(path, true, DiskFile { size, file: Mutex::new(file) })
    }

    pub(crate) fn new(path: &str, chosen: bool, bytes: impl Bytes + 'static) -> Self {
        let argument = path.split_once('/').filter(|_| !chosen).map_or(path, |(top, _)| top).into();
        let (origin, bytes) = (path.into(), Arc::new(bytes));
        Self { path: path.into(), origin, argument, chosen, is_listed: false, helpers: None, bytes }
    }

    /// A file that this one contains.
    pub(super) fn inner(&self, path: &str, chosen: bool, bytes: impl Bytes + 'static) -> Self {
        let (origin, argument) = (self.origin.clone(), self.argument.clone());
        Self { origin, argument, is_listed: self.is_listed, ..Self::new(path, chosen, bytes) }
    }

    pub(crate) fn bytes(&self) -> &dyn Bytes {
        &*self.bytes
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn name(&self) -> &str {
        base_name(&self.path)
    }

    /// The file's folder, with its closing `/`, or empty.
    pub(crate) fn folder(&self) -> &str {
        &self.path[..self.path.len() - self.name().len()]
    }

    pub(crate) fn size(&self) -> Option<u64> {
        self.bytes.size()
    }

    /// A compressed file tells its size only once it is decompressed.
    pub(crate) fn find_size(&self) -> Result<u64> {
        if self.size().is_none() {
            self.bytes.read_at(0, &mut [0]).map_err(|error| self.error(error))?;
        }
        self.size().ok_or_else(|| self.error(io::Error::other("its size is unknown.")))
    }

    pub(crate) fn error(&self, defect: impl Into<Defect>) -> Error {
        Error::in_file(&self.path, defect.into())
    }

    pub(crate) fn stream(&self) -> Box<dyn Read> {
        self.bytes.stream().unwrap_or_else(|| Box::new(self.cursor()))
    }

    /// A [`Bytes::long_stream`] from `offset` on. A compressed file is unpacked up to there first.
    pub(crate) async fn stream_from(&self, offset: u64) -> Result<Box<dyn Read>> {
        const STEP: u64 = 8 << 20;
        let Some(mut stream) = self.bytes.long_stream() else {
            return Ok(Box::new(Stream { bytes: self.bytes.clone(), offset }));
        };
        self.fetch(WHOLE).await;
        for start in (0..offset).step_by(STEP as usize) {
            let mut passed = stream.by_ref().take(STEP.min(offset - start));
            io::copy(&mut passed, &mut io::sink()).map_err(|error| self.error(error))?;
            pause().await;
        }
        Ok(stream)
    }

    pub(super) fn cursor(&self) -> impl Read + Seek + use<> {
        Stream { bytes: self.bytes.clone(), offset: 0 }
    }

    /// The first `count` bytes, or all of a shorter file. They must have been fetched.
    pub(crate) fn head(&self, count: u64) -> Result<Vec<u8>> {
        let mut head = Vec::with_capacity(count as usize);
        self.stream().take(count).read_to_end(&mut head).map_err(|error| self.error(error))?;
        Ok(head)
    }

    /// All of a file that has been fetched.
    pub(crate) fn whole(&self, limit: u64) -> Result<Vec<u8>> {
        let (mut bytes, is_too_large) = (Vec::new(), self.size() > Some(limit));
        if !is_too_large {
            self.stream()
                .take(limit + 1)
                .read_to_end(&mut bytes)
                .map_err(|error| self.error(error))?;
        }
        if is_too_large || bytes.len() as u64 > limit {
            return Err(self.error(Defect::TooLarge(limit >> 20)));
        }
        Ok(bytes)
    }

    /// Exactly the bytes of a range that has been fetched.
    pub(crate) fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let cut_short = || {
            let place = self.size().unwrap_or(range.start);
            self.error(Defect::Truncated).at(Place::Byte(place))
        };
        if range.is_empty() {
            return Ok(Vec::new());
        }
        // The range comes from the file, so it may not size an allocation until its end is found.
        let reaches_end = match self.size() {
            Some(size) => range.end <= size,
            None => self.bytes.read_at(range.end - 1, &mut [0]).map_err(|e| self.error(e))? == 1,
        };
        if !reaches_end {
            return Err(cut_short());
        }
        let mut bytes = self.room_for(&range)?;
        self.append(range, &mut bytes)?;
        Ok(bytes)
    }

    fn room_for(&self, range: &Range<u64>) -> Result<Vec<u8>> {
        let len = usize::try_from(range.end - range.start).unwrap_or(usize::MAX);
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len).map_err(|error| self.error(io::Error::from(error)))?;
        Ok(bytes)
    }

    fn append(&self, range: Range<u64>, bytes: &mut Vec<u8>) -> Result<()> {
        let filled = bytes.len();
        bytes.resize(filled + (range.end - range.start) as usize, 0);
        let mut stream = Stream { bytes: self.bytes.clone(), offset: range.start };
        stream.read_exact(&mut bytes[filled..]).map_err(|error| self.error(error))
    }

    /// As [`Self::read`], for a long range. It fetches, and pauses between the pieces.
    pub(crate) async fn read_in_steps(&self, range: Range<u64>) -> Result<Vec<u8>> {
        const STEP: u64 = 8 << 20;
        if range.end - range.start <= STEP || self.size() < Some(range.end) {
            self.fetch(range.clone()).await;
            return self.read(range);
        }
        let mut bytes = self.room_for(&range)?;
        let piece = |start: u64| start..range.end.min(start + STEP);
        for start in range.clone().step_by(STEP as usize) {
            self.announce(piece(start));
            self.announce(piece(start + STEP));
            self.fetch(piece(start)).await;
            self.append(piece(start), &mut bytes)?;
            pause().await;
        }
        Ok(bytes)
    }

    /// Whether `range` can be read now. If not, the host starts to fetch it.
    pub(crate) fn request(&self, range: Range<u64>) -> bool {
        self.bytes.request(range)
    }

    /// Has the host start on what will be needed soon.
    pub(crate) fn announce(&self, range: Range<u64>) {
        if !range.is_empty() {
            self.bytes.request(range);
        }
    }

    pub(crate) async fn fetch(&self, range: Range<u64>) {
        fetch([(self, range)]).await;
    }
}

/// Waits until all these ranges can be read. Asking for them together costs one round trip.
pub async fn fetch<'a>(wanted: impl IntoIterator<Item = (&'a InputFile, Range<u64>)>) {
    let wanted: Vec<_> = wanted.into_iter().filter(|(_, range)| !range.is_empty()).collect();
    std::future::poll_fn(|_| {
        let missing = wanted.iter().filter(|(file, range)| !file.bytes.request(range.clone()));
        if missing.count() == 0 { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

struct Stream {
    bytes: Arc<dyn Bytes>,
    offset: u64,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read_at(self.offset, buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}

impl Seek for Stream {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(by) => self.offset.checked_add_signed(by),
            SeekFrom::End(by) => {
                // A compressed file learns its size from the first read by position.
                self.bytes.read_at(0, &mut [0])?;
                self.bytes.size().and_then(|size| size.checked_add_signed(by))
            }
        };
        self.offset = offset.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.offset)
    }
}
