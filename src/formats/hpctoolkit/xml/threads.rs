//! Finds each thread's values or trace beside an `experiment.xml`: a file of its own, or a part of
//! one that joins them all.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::formats::format::Found;
use crate::profile::Source;
use crate::storage::{InputFile, WHOLE};

pub struct Table {
    pub file: InputFile,
    pub range: Range<u64>,
    /// The id of the thread's machine, where a file name tells it.
    pub host: Option<String>,
}

/// A database with no values for single threads may still have a trace of each.
pub async fn traced_rank_count(found: &Found) -> usize {
    let threads = threads_in(found, ".mt", ".hpctrace").await.unwrap_or_default();
    threads.iter().map(|(source, _)| source.id("rank")).collect::<FxHashSet<_>>().len().max(1)
}

/// The threads in the file whose name ends in `merged`, or else in those that end in `single`.
pub async fn threads_in(found: &Found, merged: &str, single: &str) -> Result<Vec<(Source, Table)>> {
    match found.siblings().find(|file| file.name().ends_with(merged)) {
        Some(merged) => tables_in(merged).await,
        None => Ok(thread_files(found.siblings(), single)),
    }
}

pub fn thread_files<'a>(
    files: impl Iterator<Item = &'a InputFile>,
    ending: &str,
) -> Vec<(Source, Table)> {
    files.filter_map(|file| table_of(file, ending)).collect()
}

/// A file is called `1.PROGRAM-RANK-THREAD-HOST-PID-N.metric-db`, and PROGRAM may contain dashes.
fn table_of(file: &InputFile, ending: &str) -> Option<(Source, Table)> {
    let mut fields = file.name().strip_suffix(ending)?.rsplit('-').skip(2);
    let host = fields.next().map(str::to_owned);
    let (thread, rank) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    Some((Source::of_thread(rank, thread), Table { file: file.clone(), range: WHOLE, host }))
}

pub async fn tables_in(file: &InputFile) -> Result<Vec<(Source, Table)>> {
    file.fetch(0..8).await;
    let index = 8..8 + 16 * number(&file.read(4..8)?);
    file.fetch(index.clone()).await;
    let index = file.read(index)?;
    let starts = index.chunks(16).map(|entry| number(&entry[8..]));
    let ends = starts.clone().skip(1).chain([file.size().unwrap_or(u64::MAX)]);
    let tables = index.chunks(16).zip(starts.zip(ends)).map(|(entry, (start, end))| {
        (
            Source::of_thread(number(&entry[..4]), number(&entry[4..8])),
            Table { file: file.clone(), range: start..end, host: None },
        )
    });
    Ok(tables.collect())
}

pub fn number(big_endian: &[u8]) -> u64 {
    big_endian.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
