//! The values of single threads beside an `experiment.xml`: `*.metric-db` files, or one `*.mdb`
//! that holds them all. Each is a big-endian table with a row for each element of the tree.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::error::{Defect, Place, Result};
use crate::formats::Found;
use crate::profile::{Cost, NodeId, Pending, Side, Source, SourceValues, Sources, Visit};
use crate::sorting::CompactSort;
use crate::storage::{InputFile, WHOLE, fetch};

const MAGIC: &[u8] = b"HPCPROF-metricdb";
/// The XML says 24.
const HEADER_SIZE: usize = 32;

/// From a metric and its side to its column in the tables.
pub type Columns = FxHashMap<(String, Side), usize>;

struct Table {
    file: InputFile,
    range: Range<u64>,
    /// The id of the thread's machine, where a file name tells it.
    host: Option<String>,
}

struct Tables {
    tables: Vec<Table>,
    columns: Columns,
    /// The `i` of each node. Its row is the one before that.
    ids: Vec<(u32, NodeId)>,
}

/// `None` if there are no such files.
pub async fn read(
    found: &Found,
    columns: Columns,
    ids: Vec<(u32, NodeId)>,
) -> Result<Option<Sources>> {
    let mut threads = threads_in(found, ".mdb", ".metric-db").await?;
    if threads.is_empty() || columns.is_empty() {
        return Ok(None);
    }
    // All tables have one size, so a shorter one was cut off.
    let size = |table: &Table| {
        table.range.end.min(table.file.size().unwrap_or(u64::MAX)).saturating_sub(table.range.start)
    };
    let (count, full_size) = (
        threads.len(),
        threads.iter().map(|(_, table)| size(table)).min_by_key(|&size| std::cmp::Reverse(size)),
    );
    threads.retain(|(_, table)| {
        table.file.size().is_none() || Some(size(table).saturating_add(8)) >= full_size
    });
    threads.order_by(|thread| thread.0.clone());

    let mut ranks: Vec<_> = threads.iter().filter_map(|(source, _)| source.id("rank")).collect();
    ranks.dedup();
    let gaps = ranks.last().map_or(0, |&last| last.saturating_add(1) - ranks.len() as u64);
    let missing = (count - threads.len()).max(usize::try_from(gaps).unwrap_or(usize::MAX));
    let mut hosts = IndexSet::<_, FxBuildHasher>::default();
    for (source, table) in &mut threads {
        let node = table.host.take().map(|host| ("node".into(), hosts.insert_full(host).0 as u64));
        source.0.splice(..0, node);
    }
    let (list, tables) = threads.into_iter().unzip();
    Ok(Some(Sources { missing, ..Sources::new(list, Tables { tables, columns, ids }) }))
}

/// A database with no values for single threads may still have a trace of each.
pub async fn traced_rank_count(found: &Found) -> usize {
    let threads = threads_in(found, ".mt", ".hpctrace").await.unwrap_or_default();
    threads.iter().map(|(source, _)| source.id("rank")).collect::<FxHashSet<_>>().len().max(1)
}

/// From the file that holds them all, or else from one file each.
async fn threads_in(found: &Found, merged: &str, single: &str) -> Result<Vec<(Source, Table)>> {
    match found.siblings().find(|file| file.name().ends_with(merged)) {
        Some(merged) => tables_in(merged).await,
        None => Ok(found.siblings().filter_map(|file| table_of(file, single)).collect()),
    }
}

/// The name is `1.PROGRAM-RANK-THREAD-HOST-PID-N.metric-db`, and the program's may have dashes.
fn table_of(file: &InputFile, ending: &str) -> Option<(Source, Table)> {
    let mut fields = file.name().strip_suffix(ending)?.rsplit('-').skip(2);
    let host = fields.next().map(str::to_owned);
    let (thread, rank) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    Some((Source::of_thread(rank, thread), Table { file: file.clone(), range: WHOLE, host }))
}

async fn tables_in(file: &InputFile) -> Result<Vec<(Source, Table)>> {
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

fn number(big_endian: &[u8]) -> u64 {
    big_endian.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Table {
    /// The number of columns, and the bytes of all rows.
    fn read(&self) -> Result<(usize, Vec<u8>)> {
        let start = self.range.start.min(1 << 53);
        let header = self.file.read(start..start + HEADER_SIZE as u64)?;
        let (rows, columns) = (number(&header[24..28]), number(&header[28..]));
        let start = start + HEADER_SIZE as u64;
        let end = start.saturating_add((rows * columns).saturating_mul(8));
        if !header.starts_with(MAGIC) || end > self.range.end {
            return Err(self.damaged("this is no table of a thread's values"));
        }
        Ok((columns as usize, self.file.read(start..end)?))
    }

    fn damaged(&self, what: &str) -> crate::Error {
        self.file.error(Defect::Damaged(what.to_owned())).at(Place::Byte(self.range.start))
    }
}

impl SourceValues for Tables {
    fn scan<'a>(
        &'a self,
        metrics: &'a [&'a str],
        sources: &'a [usize],
        visit: &'a mut Visit<'_>,
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            let tables = || sources.iter().map(|&source| &self.tables[source]);
            fetch(tables().map(|table| (&table.file, table.range.clone()))).await;
            for (&source, table) in sources.iter().zip(tables()) {
                let (width, bytes) = table.read()?;
                let values = bytes.as_chunks::<8>().0;
                for (position, &metric) in metrics.iter().enumerate() {
                    let mut costs = Vec::new();
                    for side in [Side::Inclusive, Side::Exclusive] {
                        let Some(&column) = self.columns.get(&(metric.to_owned(), side)) else {
                            continue;
                        };
                        for &(id, node) in &self.ids {
                            let cell = (id as usize)
                                .checked_sub(1)
                                .and_then(|row| row.checked_mul(width)?.checked_add(column));
                            let value = cell
                                .and_then(|cell| values.get(cell))
                                .map(|&bytes| f64::from_be_bytes(bytes));
                            let value = value.filter(|value| value.is_finite() && column < width);
                            let value = value
                                .ok_or_else(|| table.damaged("its values don't fit the tree"))?;
                            costs.extend((value != 0.0).then(|| Cost::on(side, node, value)));
                        }
                    }
                    visit(source, position, &costs);
                }
            }
            Ok(())
        })
    }

    fn size(&self) -> u64 {
        self.tables.len() as u64 * self.ids.len() as u64 * self.columns.len() as u64 * 8
    }
}
