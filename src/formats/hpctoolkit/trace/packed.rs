//! HPCToolkit's trace records, in any of its files: a time of 8 bytes, and an id of 4.

use std::ops::Range;

use crate::error::Result;
use crate::formats::support::ids::IdMap;
use crate::profile::{
    IDLE, NO_ACTIVITY, NodeId, Pending, Record, Records, Source, Span, TakeRecords, Trace,
    TraceLine, Tree, UNKNOWN,
};
use crate::storage::{InputFile, WHOLE, fetch};

/// Up to this size, a file is read once and whole. From a host, that is one request instead of
/// hundreds.
const LARGEST_HELD: u64 = 8 << 20;

#[derive(Clone, Copy)]
pub struct Encoding {
    pub is_big_endian: bool,
    pub record_size: u64,
    pub nanoseconds_a_tick: f64,
}

/// The records of one line.
pub struct LineRecords {
    pub source: Source,
    pub is_gpu: bool,
    pub file: InputFile,
    /// Where the records lie. The range may reach past the end of the file.
    pub bytes: Range<u64>,
    /// An offset that is added to an id before it is looked up, where each line has ids of its own.
    pub id_offset: u64,
}

pub struct PackedRecords {
    pub lines: Vec<LineRecords>,
    pub encoding: Encoding,
    pub nodes: IdMap,
    pub are_held: bool,
}

/// Returns a copy of `file` in memory if it is small, and else `file` itself. The flag says whether
/// it is in memory.
pub async fn load_if_small(file: &InputFile) -> Result<(InputFile, bool)> {
    // A host may hide the size, and so does compression.
    let beyond = LARGEST_HELD..LARGEST_HELD + 1;
    if file.size().is_none() {
        file.fetch(beyond.clone()).await;
    }
    if file.size().map_or_else(|| file.read(beyond).is_ok(), |size| size > LARGEST_HELD) {
        return Ok((file.clone(), false));
    }
    file.fetch(WHOLE).await;
    Ok((InputFile::from_bytes(file.path(), file.whole(LARGEST_HELD)?), true))
}

pub fn id_map(tree: &Tree, ids: impl Iterator<Item = (u64, NodeId)>) -> IdMap {
    let (is_idle, mut map) =
        (tree.by_node(&|scope| tree.scopes().name(scope.name) == NO_ACTIVITY), IdMap::default());
    for (id, node) in ids {
        let is_idle = node == IDLE || is_idle[tree.frame(node).index()];
        map.insert(id, if is_idle { IDLE.0 } else { node.0 });
    }
    map
}

impl Encoding {
    /// Times lie within ±2^61, so that sums and differences of them don't overflow.
    pub fn nanoseconds(self, ticks: u64) -> i64 {
        let ticks = ticks.min(1 << 61) as i64;
        match self.nanoseconds_a_tick {
            1.0 => ticks,
            1.0.. => ticks.saturating_mul(self.nanoseconds_a_tick.round() as i64).min(1 << 61),
            fraction => ticks / (1.0 / fraction).round() as i64,
        }
    }
}

impl PackedRecords {
    pub fn into_trace(mut self, file: &str) -> Trace {
        let (size, mut cut_count) = (self.encoding.record_size, 0);
        let line = |LineRecords { source, is_gpu, file, bytes, .. }: &mut LineRecords| {
            let end = bytes.end.min(file.size().unwrap_or(u64::MAX)).min(1 << 53);
            let length = end.saturating_sub(bytes.start);
            cut_count += usize::from(
                (end < bytes.end && bytes.start < bytes.end)
                    || bytes.end < bytes.start
                    || length % size != 0,
            );
            TraceLine { source: std::mem::take(source), is_gpu: *is_gpu, count: length / size }
        };
        let lines = self.lines.iter_mut().map(line).collect();
        let mut trace = Trace::new(file, lines, self);
        if cut_count > 0 {
            trace.notices.push(format!(
                "{file} is cut short: records are missing from {cut_count} of its {} lines. The rest is drawn.",
                trace.lines.len()
            ));
        }
        trace
    }

    fn place(&self, (line, records): &Span) -> (&InputFile, Range<u64>) {
        let LineRecords { file, bytes, .. } = &self.lines[*line];
        let at = |record| bytes.start + record * self.encoding.record_size;
        (file, at(records.start)..at(records.end))
    }
}

impl Records for PackedRecords {
    fn read<'a>(&'a self, spans: &'a [Span], visit: &'a mut TakeRecords<'_>) -> Pending<'a, ()> {
        Box::pin(async move {
            fetch(spans.iter().map(|span| self.place(span))).await;
            let (encoding, mut records) = (self.encoding, Vec::new());
            let decode = |&[a, b, c, d, e, f, g, h, id @ ..]: &[u8; 12]| {
                let time = [a, b, c, d, e, f, g, h];
                let (ticks, id) = match encoding.is_big_endian {
                    true => (u64::from_be_bytes(time), u32::from_be_bytes(id)),
                    false => (u64::from_le_bytes(time), u32::from_le_bytes(id)),
                };
                Record { time: encoding.nanoseconds(ticks), id }
            };
            for (position, (file, range)) in spans.iter().map(|span| self.place(span)).enumerate() {
                let bytes = file.read(range)?;
                records.clear();
                records.extend(
                    bytes
                        .chunks_exact(encoding.record_size as usize)
                        .filter_map(<[u8]>::first_chunk)
                        .map(decode),
                );
                visit(position, &mut records);
            }
            Ok(())
        })
    }

    fn node(&self, line: usize, id: u32) -> NodeId {
        self.nodes.get(self.lines[line].id_offset + u64::from(id)).map_or(UNKNOWN, NodeId)
    }

    fn are_held(&self) -> bool {
        self.are_held
    }
}
