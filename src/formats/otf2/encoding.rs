//! The bytes of OTF2's files: chunks of one size, and in them records.
//!
//! A record is its kind, its length and its fields. Most numbers are a count of bytes and then
//! those bytes. No document describes this; the OTF2 library is the reference.

use crate::error::{Defect, Place, Result};
use crate::formats::support::lines::read_more;
use crate::storage::InputFile;

/// The value of a reference to nothing.
pub const UNDEFINED: u64 = u64::MAX;
pub const TIMESTAMP: u8 = 5;
const END_OF_CHUNK: u8 = 0;
const END_OF_BUFFER: u8 = 1;
const END_OF_FILE: u8 = 2;
const CHUNK_HEADER: u8 = 3;
/// After its first two bytes, a chunk's header has the numbers of its first and its last event.
const EVENT_NUMBERS: usize = 16;

/// Every read gives `None` past the end.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
}

impl<'a> Fields<'a> {
    /// What follows the two bytes that start each chunk, and the anchor file too.
    pub fn after_mark(bytes: &'a [u8]) -> Option<Self> {
        match bytes {
            [CHUNK_HEADER, order @ (b'B' | b'#'), rest @ ..] => {
                Some(Self { rest, is_big_endian: *order == b'#' })
            }
            _ => None,
        }
    }

    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    #[inline]
    fn part(&mut self, count: usize) -> Option<Self> {
        Some(Self { rest: self.rest.split_off(..count)?, ..*self })
    }

    /// A number of `size` bytes.
    #[inline]
    pub fn fixed(&mut self, size: usize) -> Option<u64> {
        let (bytes, add) =
            (self.part(size)?.rest.iter(), |sum: u64, &byte: &u8| sum << 8 | u64::from(byte));
        Some(if self.is_big_endian { bytes.fold(0, add) } else { bytes.rfold(0, add) })
    }

    #[inline]
    pub fn number(&mut self) -> Option<u64> {
        match self.byte()? {
            size @ 0..=8 => self.fixed(size.into()),
            0xff => Some(UNDEFINED),
            _ => None,
        }
    }

    #[inline]
    pub fn numbers<const N: usize>(&mut self) -> Option<[u64; N]> {
        let mut numbers = [0; N];
        numbers.iter_mut().try_for_each(|own| self.number().map(|number| *own = number))?;
        Some(numbers)
    }

    /// `count` numbers. A count from the file sizes nothing before they are there.
    pub fn list(&mut self, count: u64) -> Option<Vec<u64>> {
        (0..count).map(|_| self.number()).collect()
    }

    pub fn text(&mut self) -> Option<String> {
        let bytes = self.part(memchr::memchr(0, self.rest)? + 1)?.rest;
        Some(String::from_utf8_lossy(&bytes[..bytes.len() - 1]).into_owned())
    }

    #[inline]
    fn record(&mut self, kind: u8, is_event: bool) -> Option<Self> {
        let length = match kind {
            TIMESTAMP if is_event => 8,
            // The oldest events with a single field have no length.
            12 | 13 | 16 | 17 | 20 | 21 | 24 | 28..=30 if is_event => match *self.rest.first()? {
                0xff => 1,
                size => usize::from(size) + 1,
            },
            _ => match self.byte()? {
                0xff => self.fixed(8)?.try_into().ok()?,
                length => length.into(),
            },
        };
        self.part(length)
    }
}

/// `visit` gives `None` for a record that makes no sense. Returns whether the file ends here, or
/// else how many bytes were left before the record that failed.
// Inlined into the reader, which is called once, a browser would never optimise this.
#[inline(never)]
fn read_chunk(
    chunk: &[u8],
    are_events: bool,
    visit: &mut impl FnMut(u8, Fields<'_>) -> Option<()>,
) -> Result<bool, usize> {
    let mut fields = Fields::after_mark(chunk).ok_or(chunk.len())?;
    fields.part(EVENT_NUMBERS).ok_or(chunk.len())?;
    loop {
        let left = fields.rest.len();
        match fields.byte() {
            None | Some(END_OF_CHUNK | END_OF_BUFFER) => return Ok(false),
            Some(END_OF_FILE) => return Ok(true),
            Some(kind) => {
                fields.record(kind, are_events).and_then(|own| visit(kind, own)).ok_or(left)?
            }
        }
    }
}

pub async fn for_each_record(
    file: &InputFile,
    chunk_size: usize,
    are_events: bool,
    mut visit: impl FnMut(u8, Fields<'_>) -> Option<()>,
) -> Result<()> {
    let (mut stream, mut chunk, mut start) = (file.stream_from(0).await?, Vec::new(), 0);
    // Most files are far smaller than a chunk.
    let count = file
        .size()
        .map_or(chunk_size, |size| size.saturating_add(1).min(chunk_size as u64) as usize);
    loop {
        file.fetch(start..start + count as u64).await;
        chunk.clear();
        let is_whole =
            read_more(&mut stream, &mut chunk, count).map_err(|error| file.error(error))?;
        start += chunk.len() as u64;
        match read_chunk(&chunk, are_events, &mut visit) {
            Ok(true) => return Ok(()),
            Ok(false) if is_whole => {}
            Err(left) if is_whole || chunk.ends_with(&[END_OF_FILE, END_OF_BUFFER]) => {
                let defect =
                    Defect::Damaged("a record is malformed, or names what is not defined".into());
                return Err(file.error(defect).at(Place::Byte(start - left as u64)));
            }
            _ => return Err(file.error(Defect::Truncated)),
        }
    }
}
