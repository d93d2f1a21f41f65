//! The trace of a format whose samples carry times, and are all read anyway.

use std::sync::Arc;

use crate::profile::{
    IDLE, NodeId, Pending, Record, Records, Source, Span, TakeRecords, Trace, TraceFile, TraceLine,
    Traced,
};

/// For each source, its records. Their ids are nodes.
#[derive(Default)]
pub struct SampleTimeline(pub Vec<Vec<Record>>);

impl SampleTimeline {
    /// From `seconds` on, `source` is at `node`, which may be [`IDLE`].
    pub fn add(&mut self, source: usize, seconds: f64, node: NodeId) {
        self.0.resize_with(self.0.len().max(source + 1), Vec::new);
        self.0[source]
            .push(Record { time: (seconds * 1e9).round().clamp(-2e18, 2e18) as i64, id: node.0 });
    }

    /// Whether the times can be a clock's. A few samples may be out of order.
    pub fn is_mostly_ascending(&self) -> bool {
        let pairs = || self.0.iter().flat_map(|line| line.windows(2));
        pairs().filter(|pair| pair[1].time < pair[0].time).count() <= 3 + pairs().count() / 10
    }

    /// Marks idle time, for a sampler that records nothing while a thread sleeps. If several usual
    /// gaps pass after a sample, it lasts for only one gap. So does a line's last sample.
    pub fn add_pauses(&mut self) {
        const GAPS_IN_A_PAUSE: i64 = 4;
        let pairs = self.0.iter().flat_map(|line| line.windows(2));
        let mut gaps: Vec<_> =
            pairs.map(|pair| pair[1].time.saturating_sub(pair[0].time)).collect();
        gaps.retain(|&gap| gap > 0);
        let middle = gaps.len() / 2;
        let usual = if gaps.is_empty() { return } else { *gaps.select_nth_unstable(middle).1 };
        for line in &mut self.0 {
            let next_times = line.iter().skip(1).map(|next| next.time).chain([i64::MAX]);
            let with_pause = |(&record, next): (&Record, i64)| {
                let is_paused = next.saturating_sub(record.time) / GAPS_IN_A_PAUSE > usual;
                let pause = Record { time: record.time.saturating_add(usual), id: IDLE.0 };
                [record].into_iter().chain(is_paused.then_some(pause))
            };
            *line = line.iter().zip(next_times).flat_map(with_pause).collect();
        }
    }

    pub fn into_trace(self: Arc<Self>, file: &str, sources: &[Source]) -> Trace {
        let line = |(position, records): (usize, &Vec<Record>)| TraceLine {
            source: sources.get(position).cloned().unwrap_or_default(),
            is_gpu: false,
            count: records.len() as u64,
        };
        Trace::new(file, self.0.iter().enumerate().map(line).collect(), self)
    }

    pub fn finish(
        mut self,
        file: &str,
        sources: &[Source],
        new_id: &[NodeId],
    ) -> Option<Arc<Traced>> {
        if self.0.is_empty() {
            return None;
        }
        self.0.resize_with(sources.len(), Vec::new);
        for record in self.0.iter_mut().flatten() {
            record.id = new_id.get(record.id as usize).unwrap_or(&IDLE).0;
        }
        Some(Traced::new(TimelineFile {
            file: file.to_owned(),
            sources: sources.to_vec(),
            lines: Arc::new(self),
        }))
    }
}

pub struct TimelineFile {
    pub file: String,
    pub sources: Vec<Source>,
    pub lines: Arc<SampleTimeline>,
}

impl TraceFile for TimelineFile {
    fn open(&self) -> Pending<'_, Option<Trace>> {
        Box::pin(async { Ok(Some(Arc::clone(&self.lines).into_trace(&self.file, &self.sources))) })
    }
}

impl Records for Arc<SampleTimeline> {
    fn read<'a>(&'a self, spans: &'a [Span], visit: &'a mut TakeRecords<'_>) -> Pending<'a, ()> {
        for (position, (line, range)) in spans.iter().enumerate() {
            visit(position, &mut self.0[*line][range.start as usize..range.end as usize].to_vec());
        }
        Box::pin(std::future::ready(Ok(())))
    }

    fn node(&self, _line: usize, id: u32) -> NodeId {
        NodeId(id)
    }

    fn are_held(&self) -> bool {
        true
    }
}
