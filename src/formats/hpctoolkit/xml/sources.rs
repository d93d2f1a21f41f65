//! The values of single threads beside an `experiment.xml`: `*.metric-db` files, or one `*.mdb`
//! that holds them all. Each is a big-endian table with a row for each element of the tree.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::threads::{Table, number, threads_in};
use crate::error::{Defect, Place, Result};
use crate::formats::format::Found;
use crate::profile::{Cost, NodeId, Pending, Side, Sorting, SourceValues, Sources, Visit};
use crate::storage::fetch;

const MAGIC: &[u8] = b"HPCPROF-metricdb";
/// The XML states a header size of 24, which is wrong.
const HEADER_SIZE: usize = 32;

/// From a metric and its side to its column in the tables.
pub type Columns = FxHashMap<(String, Side), usize>;

struct Tables {
    tables: Vec<Table>,
    columns: Columns,
    /// Each node with its `i`. A node's row in a table is `i - 1`.
    ids: Vec<(u32, NodeId)>,
}

/// Lists the threads that have values of their own. `None` if there are no such files.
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
    let (count, full_size) = (threads.len(), threads.iter().map(|(_, table)| size(table)).max());
    threads.retain(|(_, table)| {
        table.file.size().is_none() || Some(size(table).saturating_add(8)) >= full_size
    });
    threads.order_by_key(|thread| thread.0.clone());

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
