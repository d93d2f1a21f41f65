//! The bytes of a file inside another: a slice of it, or a compressed stream.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::{Bytes, InputFile};

/// The most bytes that are decompressed for one experiment. They may all have to be held in memory.
const LIMIT: u64 = 2 << 30;
/// A stream that is never held may go on to this many times its packed size. Traces pack to a
/// twentieth or so.
const LARGEST_RATIO: u64 = 200;

/// How many bytes have been decompressed so far, in all files.
#[derive(Clone)]
pub struct Budget {
    spent: Arc<AtomicU64>,
    limit: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { spent: Arc::default(), limit: LIMIT }
    }
}

impl Budget {
    pub fn check(&self, count: u64) -> io::Result<()> {
        if self.spent.load(Relaxed).saturating_add(count) <= self.limit {
            return Ok(());
        }
        let message = format!(
            "it unpacks to more than {} GiB. Unpack it yourself, and open that.",
            self.limit >> 30
        );
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }

    fn spend(&self, count: u64) -> io::Result<()> {
        self.check(count)?;
        self.spent.fetch_add(count, Relaxed);
        Ok(())
    }
}

pub struct FileSlice {
    pub outer: InputFile,
    pub range: Range<u64>,
}

impl FileSlice {
    fn in_outer(&self, offset: u64) -> u64 {
        self.range.start.saturating_add(offset).min(self.range.end)
    }
}

impl Bytes for FileSlice {
    fn size(&self) -> Option<u64> {
        Some(self.range.end - self.range.start)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.in_outer(offset);
        let len = (self.range.end - start).min(buffer.len() as u64) as usize;
        match self.outer.bytes().read_at(start, &mut buffer[..len])? {
            0 if len > 0 => Err(io::ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }

    fn request(&self, range: Range<u64>) -> bool {
        self.outer.bytes().request(self.in_outer(range.start)..self.in_outer(range.end))
    }
}

pub type Decode = Box<dyn Fn(Box<dyn Read>) -> Box<dyn Read> + Send + Sync>;

/// Text is decompressed as it is read. A file that is read by position is held in memory, from the
/// first such read on.
pub struct Compressed {
    packed: InputFile,
    decode: Decode,
    /// The expected size and CRC-32, where the decoder doesn't check them itself.
    expected: Option<(u64, u32)>,
    budget: Budget,
    /// How many bytes have been charged to the budget. Reading the same bytes again costs nothing.
    paid: Arc<AtomicU64>,
    whole: OnceLock<Vec<u8>>,
}

impl Compressed {
    pub fn new(
        packed: InputFile,
        decode: Decode,
        expected: Option<(u64, u32)>,
        budget: &Budget,
    ) -> Self {
        Self {
            packed,
            decode,
            expected,
            budget: budget.clone(),
            paid: Arc::default(),
            whole: OnceLock::new(),
        }
    }

    fn decoder(&self) -> Decoder {
        Decoder {
            inner: (self.decode)(self.packed.stream()),
            crc: flate2::Crc::new(),
            expected: self.expected,
            budget: self.budget.clone(),
            paid: self.paid.clone(),
            position: 0,
        }
    }
}

impl Bytes for Compressed {
    fn size(&self) -> Option<u64> {
        self.whole.get().and_then(Bytes::size).or(self.expected.map(|(size, _)| size))
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let whole = match self.whole.get() {
            Some(whole) => whole,
            None => {
                let mut whole = Vec::new();
                self.decoder().read_to_end(&mut whole)?;
                self.whole.get_or_init(|| whole)
            }
        };
        whole.read_at(offset, buffer)
    }

    fn request(&self, range: Range<u64>) -> bool {
        // A reader that is under way has asked before, and its offsets are not the packed file's.
        let is_under_way = range.start > 0 && self.paid.load(Relaxed) > 0;
        self.whole.get().is_some() || is_under_way || self.packed.bytes().request(super::WHOLE)
    }

    fn stream(&self) -> Option<Box<dyn Read>> {
        self.whole.get().is_none().then(|| Box::new(self.decoder()) as Box<dyn Read>)
    }

    fn long_stream(&self) -> Option<Box<dyn Read>> {
        let limit = self.packed.size().unwrap_or(0).saturating_mul(LARGEST_RATIO).max(LIMIT);
        let (budget, paid) = (Budget { limit, ..Budget::default() }, Arc::default());
        self.whole
            .get()
            .is_none()
            .then(|| Box::new(Decoder { budget, paid, ..self.decoder() }) as _)
    }
}

struct Decoder {
    inner: Box<dyn Read>,
    crc: flate2::Crc,
    expected: Option<(u64, u32)>,
    budget: Budget,
    paid: Arc<AtomicU64>,
    position: u64,
}

impl Read for Decoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some((size, _)) = self.expected {
            self.budget.check(size.saturating_sub(self.paid.load(Relaxed)))?;
        }
        let count = self.inner.read(buffer)?;
        if self.expected.is_some() {
            self.crc.update(&buffer[..count]);
        }
        self.position += count as u64;
        self.budget.spend(self.position.saturating_sub(self.paid.load(Relaxed)))?;
        self.paid.fetch_max(self.position, Relaxed);
        let is_at_end = count == 0 && !buffer.is_empty();
        if is_at_end && self.expected.is_some_and(|e| e != (self.position, self.crc.sum())) {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "its checksum is wrong"));
        }
        Ok(count)
    }
}
