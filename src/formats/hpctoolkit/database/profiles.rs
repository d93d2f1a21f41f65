//! The Profile Info section of `profile.db`, and the sparse value blocks that it points at.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::section::Section;
use crate::error::{Defect, Place, Result};
use crate::profile::{Source, check_source_count};
use crate::storage::{InputFile, finish, pause};

pub const VALUE_SIZE: usize = 10;
pub const INDEX_SIZE: usize = 12;
/// Values are decoded this many at a time, so that a block is never in memory twice.
const VALUES_A_PIECE: u64 = 400_000;
const IS_SUMMARY: u32 = 1;
const IS_PHYSICAL: u16 = 1;

pub struct Profiles {
    pub summary: ValueBlock,
    /// The profiles of single sources, by ascending index.
    pub of_sources: Vec<SourceProfile>,
    pub sources: Vec<Source>,
    /// The physical id of each node, by its logical one.
    pub hosts: FxHashMap<u64, u64>,
}

pub struct SourceProfile {
    /// The position among all profiles, summaries included, as `cct.db` counts them.
    pub index: u32,
    pub values: ValueBlock,
}

impl Profiles {
    /// `kinds` is the Identifier Names section of `meta.db`.
    pub fn read(section: &Section<'_>, tuples: &Section<'_>, kinds: &Section<'_>) -> Result<Self> {
        let names =
            kinds.array(kinds.start(), kinds.u8(kinds.start() + 8)?.into(), 8, 8)?.offsets();
        let name =
            |at| Ok(Arc::from(kinds.string(kinds.u64(at)?)?.to_lowercase().replace("gpu", "GPU ")));
        let names = names.map(name).collect::<Result<Vec<Arc<str>>>>()?;

        let at = section.start();
        let (count, stride) = (section.u32(at + 8)?.into(), section.u8(at + 0x0c)?.into());
        let mut profiles = section.array(at, count, stride, 0x2c)?.offsets();
        // The summary is no source.
        check_source_count((count as usize).saturating_sub(1))
            .map_err(|defect| section.error(defect))?;
        let summary = profiles.next().ok_or_else(|| section.fault(at, "there is no summary"))?;
        let (mut of_sources, mut sources, mut hosts) =
            (Vec::new(), Vec::new(), FxHashMap::default());
        for (index, at) in (1..).zip(profiles) {
            if section.u32(at + 0x28)? & IS_SUMMARY != 0 {
                continue;
            }
            let tuple = section.u64(at + 0x20)?;
            let id = |position| {
                let at = tuple + 8 + 16 * position;
                let kind = names.get(usize::from(tuples.u8(at)?));
                let kind = kind.ok_or_else(|| tuples.fault(at, "an id is of an unknown kind"))?;
                let logical = tuples.u32(at + 4)?.into();
                if &**kind == "node" && tuples.u16(at + 2)? & IS_PHYSICAL != 0 {
                    hosts.insert(logical, tuples.u64(at + 8)?);
                }
                Ok((kind.clone(), logical))
            };
            // No tuple has more ids than there are kinds.
            let id_count = usize::from(tuples.u16(tuple)?).min(names.len()) as u64;
            sources.push(Source((0..id_count).map(id).collect::<Result<_>>()?));
            of_sources.push(SourceProfile { index, values: ValueBlock::read(section, at)? });
        }
        Ok(Self { summary: ValueBlock::read(section, summary)?, of_sources, sources, hosts })
    }
}

/// The values of one profile: records of metric and value, and where each context's records start.
pub struct ValueBlock {
    pub values: Range<u64>,
    pub index: Range<u64>,
}

impl ValueBlock {
    fn read(section: &Section<'_>, at: u64) -> Result<Self> {
        Ok(Self {
            values: section.range(at + 8, section.u64(at)?, VALUE_SIZE as u64)?,
            index: section.range(at + 0x18, section.u32(at + 0x10)?.into(), INDEX_SIZE as u64)?,
        })
    }

    pub fn ranges<'a>(&self, file: &'a InputFile) -> [(&'a InputFile, Range<u64>); 2] {
        [(file, self.values.clone()), (file, self.index.clone())]
    }

    pub fn context_count(&self) -> u64 {
        (self.index.end - self.index.start) / INDEX_SIZE as u64
    }

    /// Visits every context id, metric id and value of a fetched block, by ascending context.
    pub fn for_each(&self, file: &InputFile, visit: impl FnMut(u32, u16, f64)) -> Result<()> {
        finish(self.for_each_in_steps(file, visit))
    }

    /// As [`Self::for_each`], with a pause after each piece of a long block.
    pub async fn for_each_in_steps(
        &self,
        file: &InputFile,
        mut visit: impl FnMut(u32, u16, f64),
    ) -> Result<()> {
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
        let (mut context, mut position, mut previous) = (None, 0, None);
        let mut start = self.values.start;
        while start < self.values.end {
            let end = self.values.end.min(start + VALUES_A_PIECE * VALUE_SIZE as u64);
            for &[a, b, value @ ..] in file.read(start..end)?.as_chunks::<VALUE_SIZE>().0 {
                while let Some((id, _)) = index.next_if(|&(_, first)| first <= position) {
                    context = Some(id);
                }
                let (id, value) = (u16::from_le_bytes([a, b]), f64::from_le_bytes(value));
                let at = self.values.start + position * VALUE_SIZE as u64;
                let Some(context) = context.filter(|_| value.is_finite()) else {
                    return Err(fault(at, "a value is no number, or has no context"));
                };
                // The format has no checksums. A block that a file system has lost reads as zeros.
                if previous.replace((context, id)) == Some((context, id)) {
                    return Err(fault(
                        at,
                        "a context has a metric twice, as in a stretch of zeros",
                    ));
                }
                visit(context, id, value);
                position += 1;
            }
            start = end;
            if start < self.values.end {
                pause().await;
            }
        }
        match index.find(|&(_, first)| first > position) {
            Some(_) => Err(fault(self.index.start, "the index points past the values")),
            None => Ok(()),
        }
    }
}
