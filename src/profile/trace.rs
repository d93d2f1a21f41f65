//! Where each source was over time. The records stay in the file until a view asks for them.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use super::{Labels, NodeId, Pending, Source};
use crate::error::Result;

/// Stands in for a node before a line's first record and after its last.
pub const ABSENT: NodeId = NodeId(u32::MAX - 3);
/// Stands in for a node while a line's source doesn't run.
pub const IDLE: NodeId = NodeId(u32::MAX - 2);
/// Stands in for a node where a record has an id that the tree lacks.
pub const UNKNOWN: NodeId = NodeId(u32::MAX - 1);

/// HPCToolkit's frame for idle time.
pub const NO_ACTIVITY: &str = "<no activity>";

/// A record holds from its time until the next record of its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    /// The time in nanoseconds. It is an integer because times since the epoch don't fit a double.
    pub time: i64,
    pub id: u32,
}

pub struct TraceLine {
    pub source: Source,
    pub is_gpu: bool,
    pub count: u64,
}

/// A line, and some of its records.
pub type Span = (usize, Range<u64>);

/// Takes a span's position and its records, which it may change.
pub type TakeRecords<'a> = dyn FnMut(usize, &mut Vec<Record>) + 'a;

pub trait Records: Send + Sync {
    /// Visits `spans` in their order. They are all fetched at once.
    fn read<'a>(&'a self, spans: &'a [Span], visit: &'a mut TakeRecords<'_>) -> Pending<'a, ()>;

    fn node(&self, line: usize, id: u32) -> NodeId;

    /// Whether the records are in memory, so that reading costs next to nothing.
    fn are_held(&self) -> bool;

    /// The events, if the trace has each begin and end, and not only samples.
    fn exact(&self) -> Option<&dyn ExactEvents> {
        None
    }
}

/// One call, from its begin to its end.
#[derive(Clone, Copy)]
pub struct Event {
    pub node: NodeId,
    pub span: [i64; 2],
    /// What [`ExactEvents::arguments`] knows it by.
    pub number: u32,
}

/// Each field has the sender first.
#[derive(Clone, Copy)]
pub struct Message {
    pub lines: [u32; 2],
    pub times: [i64; 2],
}

pub trait ExactEvents {
    /// The events that hold at the first moment of `times` at which any does. The outermost comes
    /// first.
    fn events_at(&self, line: usize, times: Range<i64>) -> Vec<Event>;

    fn arguments(&self, line: usize, number: u32) -> Pending<'_, Labels>;

    /// The messages that are under way in `times`, and some more.
    fn messages(&self, times: [i64; 2]) -> &[Message];
}

/// What has turned out to be wrong, in the records that were read so far.
#[derive(Default)]
pub struct TraceDefects {
    pub disordered_lines: FxHashSet<usize>,
    pub least_unknown_id: Option<u32>,
    pub has_wrong_range: bool,
    pub exceeds_range: bool,
}

pub struct Trace {
    /// The name that notices use for the trace.
    pub file: String,
    pub lines: Vec<TraceLine>,
    pub records: Box<dyn Records>,
    /// The first and the last time, as a header states them.
    pub stated: Option<[i64; 2]>,
    pub notices: Vec<String>,
    /// The first and the last time, once they have been checked against the records.
    pub extent: OnceLock<[i64; 2]>,
    pub defects: Mutex<TraceDefects>,
    /// The same lines with few records each, where an index has them.
    pub coarse: Option<Arc<Traced>>,
}

impl Trace {
    pub fn new(file: &str, lines: Vec<TraceLine>, records: impl Records + 'static) -> Self {
        let (file, records, (stated, notices, extent, defects)) =
            (file.to_owned(), Box::new(records), Default::default());
        Self { file, lines, records, stated, notices, extent, defects, coarse: None }
    }

    pub fn defects(&self) -> MutexGuard<'_, TraceDefects> {
        // Each field is valid alone, so a panic between two writes leaves nothing inconsistent.
        self.defects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn extent(&self) -> [i64; 2] {
        self.extent.get().copied().unwrap_or_default()
    }
}

pub trait TraceFile: std::any::Any + Send + Sync {
    /// Returns `None` if the file turns out to hold no trace.
    fn open(&self) -> Pending<'_, Option<Trace>>;
}

/// A trace that is opened when it is first needed.
pub struct Traced {
    file: Box<dyn TraceFile>,
    opened: OnceLock<Option<Arc<Trace>>>,
}

impl Traced {
    pub fn new(file: impl TraceFile + 'static) -> Arc<Self> {
        Arc::new(Self { file: Box::new(file), opened: OnceLock::new() })
    }

    pub fn file(&self) -> &dyn TraceFile {
        &*self.file
    }

    pub async fn open(&self) -> Result<Option<Arc<Trace>>> {
        if let Some(trace) = self.opened.get() {
            return Ok(trace.clone());
        }
        let trace = self.file.open().await?;
        Ok(self.opened.get_or_init(|| trace.map(Arc::new)).clone())
    }
}
