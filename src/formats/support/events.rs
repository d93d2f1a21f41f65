//! The costs and the trace of a format that records each begin and end of a call.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::profile::{
    Event, ExactEvents, IDLE, Labels, Message, NodeId, Pending, Profile, Record, Records, Source,
    Span, TakeRecords, Trace, TraceFile, TraceLine, Traced, Tree,
};

/// One source's own costs in one metric. It takes millions of additions, and has few nodes.
#[derive(Default)]
pub struct OwnCosts {
    values: Vec<f64>,
    touched: Vec<NodeId>,
    is_touched: Vec<bool>,
}

impl OwnCosts {
    #[inline]
    pub fn add(&mut self, node: NodeId, value: f64) {
        if self.values.len() <= node.index() {
            self.values.resize(node.index() + 1, 0.0);
            self.is_touched.resize(node.index() + 1, false);
        }
        if !std::mem::replace(&mut self.is_touched[node.index()], true) {
            self.touched.push(node);
        }
        self.values[node.index()] += value;
    }

    /// The costs so far, without the root's. They start anew, for the next source.
    pub fn take(&mut self) -> Vec<(NodeId, f64)> {
        let costs = self.touched.drain(..).map(|node| {
            self.is_touched[node.index()] = false;
            (node, std::mem::take(&mut self.values[node.index()]))
        });
        costs.filter(|own| own.0 != NodeId::ROOT).collect()
    }
}

/// From its time on, a line is at `node`. Each begin and each end is a step, even at equal times,
/// so that two calls in a row stay two. The root stands for idle time.
#[derive(Clone, Copy)]
pub struct Step {
    pub time: i64,
    pub node: NodeId,
    /// The number of the event that begins here, or [`NO_EVENT`].
    pub event: u32,
}

pub const NO_EVENT: u32 = u32::MAX;

#[derive(Default)]
pub struct EventLine {
    pub steps: Vec<Step>,
    pub is_gpu: bool,
    /// The true ends of the events that the steps cut short, by their numbers.
    pub ends: FxHashMap<u32, i64>,
}

pub trait Arguments: Send + Sync {
    fn of(&self, line: usize, number: u32) -> Pending<'_, Labels>;
}

/// There is one line for each of the profile's sources.
pub struct EventTrace {
    pub file: String,
    pub lines: Vec<EventLine>,
    pub arguments: Box<dyn Arguments>,
    pub messages: Vec<Message>,
    pub notices: Vec<String>,
}

impl EventTrace {
    /// `new_id` maps the steps' nodes to those of the finished profile.
    pub fn attach_to(mut self, profile: &mut Profile, new_id: &[NodeId]) {
        for step in self.lines.iter_mut().flat_map(|line| &mut line.steps) {
            step.node = new_id[step.node.index()];
        }
        let first = |own: &Message| own.times[0].min(own.times[1]);
        self.messages.sort_unstable_by_key(first);
        let longest = self.messages.iter().map(|own| (own.times[1] - own.times[0]).abs()).max();
        let (tree, sources) = (profile.tree.clone(), profile.sources.list.clone());
        let held = Held { trace: self, tree, sources, longest_message: longest.unwrap_or(0) };
        profile.trace = Some(Traced::new(Arc::new(held)));
    }
}

struct Held {
    trace: EventTrace,
    tree: Arc<Tree>,
    sources: Vec<Source>,
    longest_message: i64,
}

impl TraceFile for Arc<Held> {
    fn open(&self) -> Pending<'_, Option<Trace>> {
        let lines = self.trace.lines.iter().zip(&self.sources).map(|(line, source)| TraceLine {
            source: source.clone(),
            is_gpu: line.is_gpu,
            count: line.steps.len() as u64,
        });
        let trace = Trace::new(&self.trace.file, lines.collect(), self.clone());
        Box::pin(std::future::ready(Ok(Some(Trace {
            notices: self.trace.notices.clone(),
            ..trace
        }))))
    }
}

impl Records for Arc<Held> {
    fn read<'a>(&'a self, spans: &'a [Span], visit: &'a mut TakeRecords<'_>) -> Pending<'a, ()> {
        for (position, (line, range)) in spans.iter().enumerate() {
            let steps = &self.trace.lines[*line].steps[range.start as usize..range.end as usize];
            visit(
                position,
                &mut steps.iter().map(|own| Record { time: own.time, id: own.node.0 }).collect(),
            );
        }
        Box::pin(std::future::ready(Ok(())))
    }

    fn node(&self, _line: usize, id: u32) -> NodeId {
        Some(NodeId(id)).filter(|&node| node != NodeId::ROOT).unwrap_or(IDLE)
    }

    fn are_held(&self) -> bool {
        true
    }

    fn exact(&self) -> Option<&dyn ExactEvents> {
        Some(&**self)
    }
}

impl ExactEvents for Held {
    fn events_at(&self, line: usize, times: Range<i64>) -> Vec<Event> {
        let EventLine { steps, ends, .. } = &self.trace.lines[line];
        let now = steps.partition_point(|step| step.time <= times.start).saturating_sub(1);
        let mut soon = (now..steps.len()).take_while(|&own| steps[own].time < times.end);
        let Some(found) = soon.find(|&own| steps[own].node != NodeId::ROOT) else {
            return Vec::new();
        };
        // An event lasts for as long as the steps stay in its subtree.
        let (mut node, mut first, mut end, mut events) =
            (steps[found].node, found, found, Vec::new());
        while node != NodeId::ROOT {
            let subtree = node..self.tree.subtree_end(node);
            let is_within = |step: &&Step| subtree.contains(&step.node);
            first -= steps[..first].iter().rev().take_while(is_within).count();
            end += steps[end..].iter().take_while(is_within).count();
            let Step { time, node: begun, event: number } = steps[first];
            let last = ends.get(&number).copied().unwrap_or(steps[end.min(steps.len() - 1)].time);
            events.extend((number != NO_EVENT && begun == node).then_some(Event {
                node,
                span: [time, last],
                number,
            }));
            node = self.tree.parent(node);
        }
        events.reverse();
        events
    }

    fn arguments(&self, line: usize, number: u32) -> Pending<'_, Labels> {
        self.trace.arguments.of(line, number)
    }

    fn messages(&self, [from, to]: [i64; 2]) -> &[Message] {
        let all = &self.trace.messages;
        let before = |time: i64| all.partition_point(|own| own.times[0].min(own.times[1]) < time);
        &all[before(from.saturating_sub(self.longest_message))..before(to)]
    }
}
