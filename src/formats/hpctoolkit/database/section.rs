//! What all version 4 files share: a header that lists sections, and pointers into them.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::{Defect, Error, Place, Result};
use crate::storage::InputFile;

pub const MAGIC: &[u8] = b"HPCTOOLKIT";
const MAJOR_VERSION: u8 = 4;

pub struct Header<'a, const SECTIONS: usize> {
    file: &'a InputFile,
    pub sections: [Range<u64>; SECTIONS],
}

impl<'a, const SECTIONS: usize> Header<'a, SECTIONS> {
    /// The head of `file` must have been fetched.
    pub fn read(file: &'a InputFile, format: &[u8; 4]) -> Result<Self> {
        if file.size() == Some(0) {
            return Err(file.error(Defect::Empty));
        }
        let start = Section::read(file, 0..16)?;
        if !has_format(&start.bytes, format) {
            let what = "it doesn't start as this file of an HPCToolkit database does";
            return Err(file.error(Defect::Damaged(what.to_owned())).at(Place::Byte(0)));
        }
        let (major, minor) = (start.u8(14)?, start.u8(15)?);
        // Minor versions only add fields, and strides are stored.
        if major != MAJOR_VERSION {
            let defect = Defect::Version { found: format!("{major}.{minor}"), known: "version 4" };
            return Err(file.error(defect).at(Place::Byte(14)));
        }
        let list = Section::read(file, 16..16 + 16 * SECTIONS as u64)?;
        let mut sections = std::array::from_fn(|_| 0..0);
        for (at, section) in (16..).step_by(16).zip(&mut sections) {
            *section = list.range(at + 8, list.u64(at)?, 1)?;
        }
        Ok(Self { file, sections })
    }

    /// The range that covers all sections.
    pub fn extent(&self) -> (&'a InputFile, Range<u64>) {
        let start = self.sections.iter().map(|section| section.start).min();
        let end = self.sections.iter().map(|section| section.end).max();
        (self.file, start.unwrap_or(0)..end.unwrap_or(0))
    }

    pub fn footer(&self) -> (&'a InputFile, Range<u64>) {
        (self.file, self.file.size().map_or(0..0, |size| size.saturating_sub(8)..size))
    }

    /// The footer is written last, so a file without it is cut short. Where the size is unknown, a
    /// short read shows that later.
    pub fn check_footer(&self, expected: &[u8; 8]) -> Result<()> {
        let (file, range) = self.footer();
        if range.is_empty() || file.read(range.clone())? == expected {
            return Ok(());
        }
        Err(file.error(Defect::Truncated).at(Place::Byte(range.end)))
    }
}

/// A range of a file in memory, addressed by file offsets. Every read is checked.
pub struct Section<'a> {
    file: &'a InputFile,
    start: u64,
    bytes: Vec<u8>,
}

/// Where an array of structures lies.
#[derive(Clone, Copy)]
pub struct Array {
    start: u64,
    count: u64,
    stride: u64,
}

impl Array {
    pub fn offsets(self) -> impl Iterator<Item = u64> {
        (0..self.count).map(move |index| self.start + index * self.stride)
    }

    /// Which element `pointer` points at.
    pub fn index_of(self, pointer: u64) -> Option<usize> {
        let offset = pointer.checked_sub(self.start)?;
        let index = offset / self.stride;
        (index < self.count && index * self.stride == offset).then_some(index as usize)
    }
}

impl<'a> Section<'a> {
    pub fn read(file: &'a InputFile, range: Range<u64>) -> Result<Self> {
        Ok(Self { file, start: range.start, bytes: file.read(range)? })
    }

    pub async fn read_in_steps(file: &'a InputFile, range: Range<u64>) -> Result<Self> {
        Ok(Self { file, start: range.start, bytes: file.read_in_steps(range).await? })
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn error(&self, defect: Defect) -> Error {
        self.file.error(defect)
    }

    #[cold]
    pub fn fault(&self, at: u64, what: &str) -> Error {
        self.file.error(Defect::BadLayout(what.to_owned())).at(Place::Byte(at))
    }

    #[inline]
    fn tail(&self, at: u64) -> Option<&[u8]> {
        self.bytes.get(usize::try_from(at.checked_sub(self.start)?).ok()?..)
    }

    #[inline]
    pub fn field<const N: usize>(&self, at: u64) -> Result<[u8; N]> {
        let field = self.tail(at).and_then(|tail| tail.first_chunk().copied());
        field.ok_or_else(|| self.fault(at, "a field lies outside its section"))
    }

    pub fn u8(&self, at: u64) -> Result<u8> {
        self.field(at).map(u8::from_le_bytes)
    }

    pub fn u16(&self, at: u64) -> Result<u16> {
        self.field(at).map(u16::from_le_bytes)
    }

    pub fn u32(&self, at: u64) -> Result<u32> {
        self.field(at).map(u32::from_le_bytes)
    }

    pub fn u64(&self, at: u64) -> Result<u64> {
        self.field(at).map(u64::from_le_bytes)
    }

    pub fn string(&self, at: u64) -> Result<Cow<'_, str>> {
        let text = self.tail(at).and_then(|tail| Some(&tail[..memchr::memchr(0, tail)?]));
        let text = text.ok_or_else(|| self.fault(at, "a string lies outside its section"))?;
        Ok(String::from_utf8_lossy(text))
    }

    /// `count` records of `size` bytes, anywhere in the file, at the pointer stored at `at`.
    pub fn range(&self, at: u64, count: u64, size: u64) -> Result<Range<u64>> {
        let start = self.u64(at)?;
        // The host counts bytes in doubles.
        let end = count.checked_mul(size).and_then(|len| start.checked_add(len));
        let end = end.filter(|&end| end < 1 << 53);
        Ok(start..end.ok_or_else(|| self.fault(at, "an offset or size is impossibly large"))?)
    }

    /// An array within this section, at the pointer stored at `at`. `known` is the size of the
    /// fields that we read: later versions may have more.
    pub fn array(&self, at: u64, count: u64, stride: u64, known: u64) -> Result<Array> {
        self.array_in(self, at, count, stride, known)
    }

    /// As [`Self::array`], for one that lies within `other`.
    pub fn array_in(
        &self,
        other: &Self,
        at: u64,
        count: u64,
        stride: u64,
        known: u64,
    ) -> Result<Array> {
        let range = self.range(at, count, stride)?;
        let fits = other.tail(range.start).is_some() && other.tail(range.end).is_some();
        if count > 0 && (stride < known || !fits) {
            return Err(self.fault(at, "an array doesn't fit its section"));
        }
        Ok(Array { start: range.start, count, stride: stride.max(1) })
    }
}

pub fn has_format(head: &[u8], format: &[u8; 4]) -> bool {
    head.strip_prefix(MAGIC).is_some_and(|rest| rest.starts_with(format))
}
