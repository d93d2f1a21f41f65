//! `profile.db`: the values of the summary, and then of one source after the other.

use std::io;
use std::rc::Rc;

use super::contexts::{Value, summed};
use super::file::DatabaseFile;
use crate::storage::OutputFolder;

/// Other readers know the first eight by their positions.
pub(super) const KIND_NAMES: [&str; 9] = [
    "SUMMARY",
    "NODE",
    "RANK",
    "THREAD",
    "GPUDEVICE",
    "GPUCONTEXT",
    "GPUSTREAM",
    "CORE",
    "PROCESS",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum IdKind {
    Node = 1,
    Rank,
    Thread,
    GpuDevice,
    GpuContext,
    GpuStream,
    Core,
    Process,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id {
    pub kind: IdKind,
    pub logical: u32,
    pub physical: Option<u64>,
}

pub struct ProfileDb {
    file: DatabaseFile,
    /// The header of each profile's block of values.
    blocks: Vec<[u64; 4]>,
}

impl ProfileDb {
    pub fn new(folder: &Rc<dyn OutputFolder>) -> io::Result<Self> {
        Ok(Self { file: DatabaseFile::new(folder, "profile.db", b"prof", 2)?, blocks: Vec::new() })
    }

    /// The index of the next profile. The summary's is 0.
    pub fn next_index(&self) -> usize {
        self.blocks.len()
    }

    /// Returns the values as they are written.
    pub fn add(&mut self, values: Vec<Value>) -> io::Result<Vec<Value>> {
        let (values, start) = (summed(values), self.file.align()?);
        for own in &values {
            self.file.out.put(&own.id.to_le_bytes())?;
            self.file.out.put(&own.value.to_le_bytes())?;
        }
        let (index, mut first, mut count) = (self.file.align()?, 0u64, 0);
        for same in values.chunk_by(|a, b| a.context == b.context) {
            self.file.out.put(&same[0].context.to_le_bytes())?;
            self.file.out.put(&first.to_le_bytes())?;
            (first, count) = (first + same.len() as u64, count + 1);
        }
        self.blocks.push([first, start, count, index]);
        Ok(values)
    }

    /// `tuples` has one for each profile but the summary.
    pub fn finish(mut self, tuples: &[Vec<Id>]) -> io::Result<()> {
        let mut pointers = vec![0];
        let of_tuples = self.file.section(|file, _| {
            tuples.iter().try_for_each(|tuple| {
                pointers.push(file.out.position());
                file.words(&[tuple.len() as u64])?;
                tuple.iter().try_for_each(|&Id { kind, logical, physical }| {
                    let (logical, is_physical) =
                        (u64::from(logical), u64::from(physical.is_some()));
                    file.words(&[
                        kind as u64 | is_physical << 16 | logical << 32,
                        physical.unwrap_or(logical),
                    ])
                })
            })
        })?;
        let infos = self.file.section(|file, start| {
            file.words(&[start + 16, self.blocks.len() as u64 | 48 << 32])?;
            self.blocks.iter().zip(pointers).try_for_each(|(block, tuple)| {
                let is_summary = tuple == 0;
                file.words(block).and_then(|()| file.words(&[tuple, is_summary.into()]))
            })
        })?;
        self.file.finish(&[infos, of_tuples], b"_prof.db")
    }
}
