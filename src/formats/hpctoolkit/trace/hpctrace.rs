//! `*.hpctrace`, alone or joined in an `experiment.mt`: a header, and then big-endian records.

use super::{Encoding, LineRecords, PackedRecords};
use crate::error::{Defect, Place, Result};
use crate::formats::support::ids::IdMap;
use crate::profile::Trace;
use crate::storage::InputFile;

const MAGIC: &[u8] = b"HPCRUN-trace______";
/// If this bit of the header's flags is set, each record also names a metric.
const IS_DATA_CENTRIC: u8 = 1;

/// The bytes of each of `threads` start at its header. An end of `u64::MAX` means the end of its
/// file. One hpcrun wrote all threads, so one header tells the layout of all.
pub async fn open_threads(
    name: &str,
    mut threads: Vec<LineRecords>,
    nodes: IdMap,
    ticks_a_second: f64,
    are_held: bool,
) -> Result<(Trace, Encoding)> {
    for LineRecords { file, bytes, .. } in
        threads.iter_mut().filter(|thread| thread.bytes.end == u64::MAX)
    {
        if file.size().is_none() {
            file.fetch(bytes.clone()).await;
            file.read(0..1)?;
        }
        bytes.end = file.size().unwrap_or(0);
    }
    let has_records = |thread: &&LineRecords| {
        thread
            .bytes
            .end
            .min(thread.file.size().unwrap_or(u64::MAX))
            .saturating_sub(thread.bytes.start)
            >= 32
    };
    let (header_size, record_size) = match threads.iter().find(has_records) {
        Some(thread) => layout(&thread.file, thread.bytes.start.min(1 << 53)).await?,
        None => (32, 12),
    };
    threads
        .iter_mut()
        .for_each(|thread| thread.bytes.start = thread.bytes.start.saturating_add(header_size));
    let encoding =
        Encoding { is_big_endian: true, record_size, nanoseconds_a_tick: 1e9 / ticks_a_second };

    Ok((PackedRecords { lines: threads, encoding, nodes, are_held }.into_trace(name), encoding))
}

/// The size of the header, and that of a record.
async fn layout(file: &InputFile, start: u64) -> Result<(u64, u64)> {
    file.fetch(start..start + 32).await;
    let header = file.read(start..start + 32)?;
    let defect = match header.strip_prefix(MAGIC).map(|rest| &rest[..5]) {
        Some(b"01.00") => return Ok((24, 12)),
        Some(b"01.01") => return Ok((32, if header[31] & IS_DATA_CENTRIC != 0 { 16 } else { 12 })),
        Some(version) => Defect::Version {
            found: String::from_utf8_lossy(version).into_owned(),
            known: "01.00 and 01.01",
        },
        None => Defect::Damaged("this is no trace of a thread".to_owned()),
    };
    Err(file.error(defect).at(Place::Byte(start)))
}
