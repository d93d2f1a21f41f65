//! The Profile Info section of `profile.db`, and the sparse value blocks that it points at.

use std::ops::Range;

use super::section::Section;
use crate::error::{Defect, Place, Result};
use crate::storage::{InputFile, fetch};

const VALUE_SIZE: usize = 10;
const INDEX_SIZE: usize = 12;
/// Values are decoded this many at a time, so that a block is never in memory twice.
const VALUES_A_PIECE: u64 = 400_000;
const IS_SUMMARY: u32 = 1;

pub struct Profiles {
    pub summary: ValueBlock,
    pub source_count: usize,
}

impl Profiles {
    pub fn read(section: &Section<'_>) -> Result<Self> {
        let at = section.start();
        let (count, stride) = (section.u32(at + 8)?.into(), section.u8(at + 0x0c)?.into());
        let mut profiles = section.array(at, count, stride, 0x2c)?.offsets();
        let summary = profiles.next().ok_or_else(|| section.fault(at, "there is no summary"))?;
        let mut source_count = 0;
        for at in profiles {
            source_count += usize::from(section.u32(at + 0x28)? & IS_SUMMARY == 0);
        }
        Ok(Self { summary: ValueBlock::read(section, summary)?, source_count })
    }
}

/// The values of one profile: records of metric and value, and where each context's records start.
pub struct ValueBlock {
    values: Range<u64>,
    index: Range<u64>,
}

impl ValueBlock {
    fn read(section: &Section<'_>, at: u64) -> Result<Self> {
        Ok(Self {
            values: section.range(at + 8, section.u64(at)?, VALUE_SIZE as u64)?,
            index: section.range(at + 0x18, section.u32(at + 0x10)?.into(), INDEX_SIZE as u64)?,
        })
    }

    pub async fn fetch(&self, file: &InputFile) {
        fetch([(file, self.values.clone()), (file, self.index.clone())]).await;
    }

    /// Visits every context id, metric id and value of a fetched block, by ascending context.
    pub fn for_each(&self, file: &InputFile, mut visit: impl FnMut(u32, u16, f64)) -> Result<()> {
        let fault = |at, what: &str| file.error(Defect::BadLayout(what.into())).at(Place::Byte(at));
        let index = file.read(self.index.clone())?;
        let index = index.as_chunks::<INDEX_SIZE>().0.iter();
        let index = index.map(|&[a, b, c, d, start @ ..]| {
            (u32::from_le_bytes([a, b, c, d]), u64::from_le_bytes(start))
        });
        if !index.clone().is_sorted_by(|a, b| a.0 < b.0 && a.1 <= b.1) {
            return Err(fault(self.index.start, "the index of the values is out of order"));
        }
        let mut index = index.peekable();
        let (mut context, mut position) = (None, 0);
        let mut start = self.values.start;
        while start < self.values.end {
            let end = self.values.end.min(start + VALUES_A_PIECE * VALUE_SIZE as u64);
            for &[a, b, value @ ..] in file.read(start..end)?.as_chunks::<VALUE_SIZE>().0 {
                while let Some((id, _)) = index.next_if(|&(_, first)| first <= position) {
                    context = Some(id);
                }
                let value = f64::from_le_bytes(value);
                let Some(context) = context.filter(|_| value.is_finite()) else {
                    let at = self.values.start + position * VALUE_SIZE as u64;
                    return Err(fault(at, "a value is no number, or has no context"));
                };
                visit(context, u16::from_le_bytes([a, b]), value);
                position += 1;
            }
            start = end;
        }
        match index.find(|&(_, first)| first > position) {
            Some(_) => Err(fault(self.index.start, "the index points past the values")),
            None => Ok(()),
        }
    }
}
