//! Follows the events of one location through the tree.

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, Location};
use super::encoding::{Fields, TIMESTAMP, UNDEFINED};
use super::local::{Local, Mapping};
use super::messages::{MessageEnd, Note};
use crate::formats::support::events::{NO_EVENT, OwnCosts, Step};
use crate::formats::support::samples::{Position, Samples};
use crate::profile::{NodeId, ScopeId};

// The kinds of events.
const ENTER: u8 = 12;
const LEAVE: u8 = 13;
const SEND: u8 = 14;
const ISEND: u8 = 15;
const IRECV_REQUEST: u8 = 17;
const RECEIVE: u8 = 18;
const IRECV: u8 = 19;
const COLLECTIVE_END: u8 = 23;
const METRIC: u8 = 31;
const PARAMETER_STRING: u8 = 32;
const PARAMETER_SIGNED: u8 = 33;
const PARAMETER_UNSIGNED: u8 = 34;
const RMA_PUT: u8 = 46;
const RMA_GET: u8 = 47;
const CONTEXT_ENTER: u8 = 66;
const CONTEXT_LEAVE: u8 = 67;
const CONTEXT_SAMPLE: u8 = 68;

// The types of a counter's value.
const SIGNED: u8 = 8;
const DOUBLE: u8 = 10;

/// The positions in [`Shared::costs`]. The counters follow.
#[derive(Clone, Copy)]
pub enum Column {
    Ticks,
    Visits,
    Sent,
    Received,
    Put,
    Got,
    FirstCounter,
}

/// What lasts from one location to the next.
#[derive(Default)]
pub struct Shared {
    pub samples: Samples,
    pub costs: Vec<OwnCosts>,
    /// The tick that is time 0. Ticks since the epoch don't fit a double.
    origin: Option<i64>,
    /// The node of each calling context, and that of its parent.
    contexts: FxHashMap<u64, [NodeId; 2]>,
}

/// What a location has given.
#[derive(Default)]
pub struct Outcome {
    pub steps: Vec<Step>,
    pub notes: Vec<(u32, Note)>,
    /// The sends and the receives.
    pub ends: [Vec<MessageEnd>; 2],
    /// How many enters and leaves have no partner, and how many messages no known peer.
    pub unpaired: usize,
    pub peerless: usize,
    pub has_samples: bool,
    pub has_stepped_back: bool,
}

/// A region that was entered and not yet left.
#[derive(Clone, Copy)]
struct Frame {
    region: ScopeId,
    caller: NodeId,
    /// The number of its event.
    number: u32,
}

pub struct Walk<'a> {
    shared: &'a mut Shared,
    definitions: &'a Definitions,
    local: &'a Local,
    location: &'a Location,
    line: u32,
    node: NodeId,
    stack: Vec<Frame>,
    ticks: Option<i64>,
    nanoseconds: i64,
    /// When each request to receive was posted.
    requests: FxHashMap<u64, i64>,
    /// The last reading of each counter, as it is stored.
    readings: FxHashMap<usize, u64>,
    outcome: Outcome,
}

impl<'a> Walk<'a> {
    pub fn new(
        shared: &'a mut Shared,
        definitions: &'a Definitions,
        local: &'a Local,
        [line, source]: [usize; 2],
    ) -> Self {
        let (location, (stack, requests, readings, outcome)) =
            (&definitions.locations[line], Default::default());
        let (line, node) = (source as u32, NodeId::ROOT);
        Self {
            shared,
            definitions,
            local,
            location,
            line,
            node,
            stack,
            ticks: None,
            nanoseconds: 0,
            requests,
            readings,
            outcome,
        }
    }

    #[inline]
    pub fn take(&mut self, kind: u8, mut fields: Fields<'_>) -> Option<()> {
        match kind {
            TIMESTAMP => self.advance(self.local.corrected(fields.fixed(8)? as i64)),
            ENTER | LEAVE => {
                let region = self
                    .definitions
                    .region(self.local.global(Mapping::Region, fields.number()?))?;
                if kind == ENTER {
                    let node = self.shared.samples.call(Position(self.node, None), region);
                    self.enter(region, self.node, node);
                } else {
                    self.leave(region);
                }
            }
            _ => return self.take_rare(kind, fields),
        }
        Some(())
    }

    #[inline]
    fn add(&mut self, column: Column, value: f64) {
        self.shared.costs[column as usize].add(self.node, value);
    }

    #[inline]
    fn advance(&mut self, ticks: i64) {
        let before = self.ticks.unwrap_or(ticks);
        self.outcome.has_stepped_back |= ticks < before;
        let ticks = *self.ticks.insert(ticks.max(before));
        self.add(Column::Ticks, ticks.abs_diff(before) as f64);
        let since = ticks.saturating_sub(*self.shared.origin.get_or_insert(ticks)) as f64;
        self.nanoseconds =
            (since * (1e9 / self.definitions.ticks_a_second)).clamp(-2e18, 2e18) as i64;
    }

    #[inline]
    fn go_to(&mut self, node: NodeId, event: u32) {
        self.node = node;
        self.outcome.steps.push(Step { time: self.nanoseconds, node, event });
    }

    #[inline]
    fn enter(&mut self, region: ScopeId, caller: NodeId, node: NodeId) {
        let number = self.outcome.steps.len() as u32;
        self.stack.push(Frame { region, caller, number });
        self.go_to(node, number);
        self.add(Column::Visits, 1.0);
    }

    /// Leaving a region also leaves those that are still open in it.
    #[inline]
    fn leave(&mut self, region: ScopeId) {
        /// The bound keeps a deep stack from being searched for each stray leave.
        const MOST_SKIPPED: usize = 64;
        let skipped =
            self.stack.iter().rev().take(MOST_SKIPPED).position(|frame| frame.region == region);
        self.outcome.unpaired += skipped.unwrap_or(1);
        if let Some(depth) = skipped.map(|skipped| self.stack.len() - 1 - skipped) {
            self.go_to(self.stack[depth].caller, NO_EVENT);
            self.stack.truncate(depth);
        }
    }

    fn note(&mut self, note: Note) {
        self.outcome.notes.extend(self.stack.last().map(|frame| (frame.number, note)));
    }

    fn take_rare(&mut self, kind: u8, mut fields: Fields<'_>) -> Option<()> {
        let known = |bytes: u64| if bytes == UNDEFINED { 0 } else { bytes };
        match kind {
            SEND | ISEND | RECEIVE | IRECV => {
                let [rank, communicator, tag, bytes] = fields.numbers()?;
                let posted =
                    if kind == IRECV { self.requests.remove(&fields.number()?) } else { None };
                let communicator = self.local.global(Mapping::Communicator, communicator);
                self.transfer(kind < RECEIVE, [rank, communicator, tag, known(bytes)], posted);
            }
            IRECV_REQUEST => drop(self.requests.insert(fields.number()?, self.nanoseconds)),
            COLLECTIVE_END => {
                let (_, [_, _, sent, received]) = (fields.byte()?, fields.numbers()?);
                for (column, is_sent, bytes) in
                    [(Column::Sent, true, sent), (Column::Received, false, received)]
                {
                    if known(bytes) > 0 {
                        self.add(column, bytes as f64);
                        self.note(Note::Bytes { is_sent, bytes });
                    }
                }
            }
            RMA_PUT | RMA_GET => {
                let [_, _, bytes] = fields.numbers()?;
                self.add(
                    if kind == RMA_PUT { Column::Put } else { Column::Got },
                    known(bytes) as f64,
                );
            }
            METRIC => self.read_counters(fields)?,
            PARAMETER_STRING | PARAMETER_SIGNED | PARAMETER_UNSIGNED => {
                let [parameter, value] = fields.numbers()?;
                let name = *self
                    .definitions
                    .parameters
                    .get(&self.local.global(Mapping::Parameter, parameter))?
                    as u32;
                self.note(match kind {
                    PARAMETER_STRING => {
                        Note::Text { name, text: self.local.global(Mapping::String, value) }
                    }
                    PARAMETER_SIGNED => Note::Signed { name, value: value as i64 },
                    _ => Note::Unsigned { name, value },
                });
            }
            CONTEXT_ENTER | CONTEXT_LEAVE | CONTEXT_SAMPLE => {
                self.take_context(kind, fields.number()?)?
            }
            _ => {}
        }
        Some(())
    }

    fn transfer(
        &mut self,
        is_sent: bool,
        [rank, communicator, tag, bytes]: [u64; 4],
        posted: Option<i64>,
    ) {
        let (own, time) = (self.location.group, self.nanoseconds);
        let peer = self.definitions.peer(communicator, rank, own);
        self.add(if is_sent { Column::Sent } else { Column::Received }, bytes as f64);
        self.note(Note::Transfer {
            is_sent,
            peer: peer.map(|peer| peer as u32),
            tag: tag as u32,
            bytes,
        });
        let Some(peer) = peer else { return self.outcome.peerless += 1 };
        let [from, to] = if is_sent { [own, peer] } else { [peer, own] };
        let channel = [from, to, communicator, tag].map(|id| id as u32);
        let end = MessageEnd { channel, posted: posted.unwrap_or(time), time, line: self.line };
        self.outcome.ends[usize::from(!is_sent)].push(end);
    }

    /// A reading comes just before its enter or leave, so what was counted is of the current region.
    fn read_counters(&mut self, mut fields: Fields<'_>) -> Option<()> {
        let (class, _) = (self.local.global(Mapping::Metric, fields.number()?), fields.byte()?);
        for &counter in self.definitions.synchronous.get(&class).into_iter().flatten() {
            let (kind, now) = (fields.byte()?, fields.number()?);
            let before = self.readings.insert(counter, now).unwrap_or(now);
            let counted = match kind {
                DOUBLE => f64::from_bits(now) - f64::from_bits(before),
                SIGNED => now.wrapping_sub(before) as i64 as f64,
                _ => now.saturating_sub(before) as f64,
            };
            if self.definitions.counters[counter].accumulates {
                self.shared.costs[Column::FirstCounter as usize + counter].add(self.node, counted);
            }
        }
        Some(())
    }

    /// With unwinding, an event names its whole stack, and a sample holds until the next event.
    fn take_context(&mut self, kind: u8, id: u64) -> Option<()> {
        let (id, definitions) = (self.local.global(Mapping::CallingContext, id), self.definitions);
        if id == UNDEFINED {
            self.go_to(NodeId::ROOT, NO_EVENT);
            return Some(());
        }
        let Shared { samples, contexts, .. } = &mut *self.shared;
        let upwards =
            std::iter::successors(Some(id), |own| Some(definitions.calling_contexts.get(own)?[1]));
        let pending = Vec::from_iter(
            upwards.take_while(|own| *own != UNDEFINED && !contexts.contains_key(own)),
        );
        for own in pending.into_iter().rev() {
            let [region, parent] = *definitions.calling_contexts.get(&own)?;
            let caller = contexts.get(&parent).map_or(NodeId::ROOT, |own| own[0]);
            contexts.insert(
                own,
                [samples.call(Position(caller, None), definitions.region(region)?), caller],
            );
        }
        let ([node, caller], region) =
            (contexts[&id], definitions.region(definitions.calling_contexts[&id][0])?);
        match kind {
            CONTEXT_ENTER => self.enter(region, caller, node),
            CONTEXT_LEAVE => self.leave(region),
            _ => {
                self.outcome.has_samples = true;
                self.go_to(node, NO_EVENT);
            }
        }
        Some(())
    }

    pub fn finish(mut self) -> Outcome {
        self.outcome.unpaired += self.stack.len();
        if self.node != NodeId::ROOT {
            self.go_to(NodeId::ROOT, NO_EVENT);
        }
        self.outcome.steps.shrink_to_fit();
        self.outcome
    }
}
