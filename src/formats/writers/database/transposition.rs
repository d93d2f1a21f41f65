//! `cct.db`, which has the values by context. They arrive by source, so they are sorted in runs that go to a
//! scratch file, and the runs are then merged.

use std::cell::Cell;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use super::contexts::Value;
use super::file::DatabaseFile;
use crate::storage::{Appender, OutputFolder, pause};

const SCRATCH: &str = "runs.scratch";
/// A record is a context, an id, a profile's index and a value.
const RECORD: usize = 18;
type Record = [u8; RECORD];
/// Small in the tests, so that their few values make several runs.
const RECORDS_A_RUN: usize = if cfg!(test) { 50 } else { 2 << 20 };
/// All runs together are read through buffers of about this many records.
const RECORDS_BUFFERED: usize = RECORDS_A_RUN;

/// The context and the id. They are big-endian, so that the bytes sort as the numbers do.
fn key(&[a, b, c, d, e, f, ..]: &Record) -> u64 {
    u64::from_be_bytes([0, 0, a, b, c, d, e, f])
}

pub struct Transposition {
    scratch: Appender,
    pending: Vec<Record>,
    runs: Vec<Range<u64>>,
}

struct Run {
    unread: Range<u64>,
    /// The last one is next.
    buffer: Vec<Record>,
}

impl Run {
    fn peek(&mut self, folder: &dyn OutputFolder, most: usize) -> io::Result<Option<&Record>> {
        if self.buffer.is_empty() && !self.unread.is_empty() {
            let count = ((self.unread.end - self.unread.start) / RECORD as u64).min(most as u64);
            self.buffer.resize(count as usize, [0; RECORD]);
            folder.read_exact(SCRATCH, self.unread.start, self.buffer.as_flattened_mut())?;
            self.unread.start += count * RECORD as u64;
            self.buffer.reverse();
        }
        Ok(self.buffer.last())
    }
}

impl Transposition {
    pub fn new(folder: &Rc<dyn OutputFolder>) -> Self {
        Self { scratch: Appender::new(folder, SCRATCH), pending: Vec::new(), runs: Vec::new() }
    }

    /// The profiles must come in the order of their indexes.
    pub fn add(&mut self, profile: u32, values: &[Value]) -> io::Result<()> {
        for own in values {
            let mut record = [0; RECORD];
            record[..4].copy_from_slice(&own.context.to_be_bytes());
            record[4..6].copy_from_slice(&own.id.to_be_bytes());
            record[6..10].copy_from_slice(&profile.to_le_bytes());
            record[10..].copy_from_slice(&own.value.to_le_bytes());
            self.pending.push(record);
        }
        if self.pending.len() >= RECORDS_A_RUN { self.end_run() } else { Ok(()) }
    }

    fn end_run(&mut self) -> io::Result<()> {
        let start = self.scratch.position();
        self.pending.sort_by_key(key);
        self.pending.drain(..).try_for_each(|record| self.scratch.put(&record))?;
        self.runs.push(start..self.scratch.position());
        self.scratch.flush()
    }

    pub async fn finish(mut self, context_count: usize, done: &Cell<f64>) -> io::Result<()> {
        const BYTES_A_STEP: u64 = 32 << 20;
        self.end_run()?;
        let (folder, most) = (self.scratch.folder, (RECORDS_BUFFERED / self.runs.len()).max(1));
        drop(self.pending);
        let mut runs =
            Vec::from_iter(self.runs.into_iter().map(|unread| Run { unread, buffer: Vec::new() }));
        let mut file = DatabaseFile::new(&folder, "cct.db", b"ctxt", 1)?;
        let (mut blocks, mut paused_at) = (Vec::new(), 0);
        for context in 0..context_count as u64 {
            let (start, mut count, mut index) = (file.align()?, 0u64, Vec::new());
            while let Some(least) =
                least_key(&mut runs, &*folder, most)?.filter(|own| own >> 16 == context)
            {
                index.extend((least as u16).to_le_bytes().into_iter().chain(count.to_le_bytes()));
                for run in &mut runs {
                    while let Some(record) =
                        run.peek(&*folder, most)?.filter(|own| key(own) == least)
                    {
                        file.out.put(&record[6..])?;
                        run.buffer.pop();
                        count += 1;
                    }
                }
            }
            blocks.push([count, start, index.len() as u64 / 10, file.out.position()]);
            file.out.put(&index)?;
            if start - paused_at > BYTES_A_STEP {
                paused_at = start;
                done.set(context as f64 / context_count as f64);
                pause().await;
            }
        }
        let infos = file.section(|file, start| {
            file.words(&[start + 16, blocks.len() as u64 | 32 << 32])?;
            file.words(blocks.as_flattened())
        })?;
        file.finish(&[infos], b"__ctx.db")?;
        folder.remove(SCRATCH)
    }
}

fn least_key(runs: &mut [Run], folder: &dyn OutputFolder, most: usize) -> io::Result<Option<u64>> {
    runs.iter_mut().try_fold(None, |least: Option<u64>, run| {
        Ok(least.into_iter().chain(run.peek(folder, most)?.map(key)).min())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::{MemoryFolder, finish};

    #[test]
    fn the_values_of_many_runs_come_by_context_metric_and_profile() {
        let memory = Rc::new(MemoryFolder::default());
        let mut transposition = Transposition::new(&(memory.clone() as _));
        for profile in 1..=100 {
            let values = [(0, 0), (2, 0), (2, 1)].map(|(context, id)| Value {
                context,
                id,
                value: f64::from(profile),
            });
            transposition.add(profile, &values).unwrap();
        }
        assert!(transposition.runs.len() > 3);
        finish(transposition.finish(3, &Cell::default())).unwrap();

        let files = memory.0.take();
        assert_eq!(Vec::from_iter(files.keys()), ["cct.db"]);
        let word =
            |at: usize| u64::from_le_bytes(files["cct.db"][at..][..8].try_into().unwrap()) as usize;
        let info = |context: usize, field: usize| word(word(word(0x18)) + 32 * context + 8 * field);
        assert_eq!(
            [0, 1, 2].map(|context| [info(context, 0), info(context, 2)]),
            [[100, 1], [0, 0], [200, 2]]
        );
        let profiles = (0..200).map(|record| word(info(2, 1) + 12 * record) as u32);
        assert!(profiles.eq((1..=100).chain(1..=100)));
        assert_eq!(word(info(2, 3) + 12), 100);
    }
}
