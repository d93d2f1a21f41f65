//! What a trace of exact events adds to the picture: the calls at the crosshair, and messages.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::analysis::Lane;
use crate::error::Result;
use crate::profile::{Event, Labels, NodeId, Trace};
use crate::query::{Memo, Work};
use crate::storage::Task;
use crate::views::formatted;

/// More arrows than these would hide the picture.
const MOST_ARROWS: usize = 400;

/// The call at the crosshair, at the chosen depth.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct EventFacts {
    /// Its position among the crosshair's frames.
    frame: usize,
    /// In seconds.
    span: [f64; 2],
    /// There are none while they are being read.
    arguments: Option<Vec<(String, String)>>,
}

/// A trace, which lives as long as the experiment, and a line of it.
type LineKey = (usize, usize);

enum Arguments {
    Reading(Task<Result<Labels>>),
    Read(Labels),
}

#[derive(Default)]
pub struct EventReader {
    events: Memo<(LineKey, Range<i64>), Vec<Event>>,
    /// The arguments of the event with this number.
    arguments: Option<((LineKey, u32), Arguments)>,
}

fn seconds(lane: &Lane, time: i64) -> f64 {
    (time - lane.origin) as f64 / 1e9
}

async fn read_arguments(trace: Arc<Trace>, line: usize, number: u32) -> Result<Labels> {
    let Some(events) = trace.records.exact() else { return Ok(Labels::new()) };
    events.arguments(line, number).await
}

impl EventReader {
    /// The duration of the call in each of `frames`, which are levels and shown nodes, and the
    /// facts of the innermost call down to `depth`. `shown` maps the lane's own nodes to the shown ones.
    pub fn at(
        &mut self,
        lane: &Lane,
        times: Range<i64>,
        frames: &[[u32; 3]],
        depth: u32,
        shown: impl Fn(NodeId) -> NodeId,
    ) -> (Vec<String>, Option<EventFacts>) {
        let Some(exact) = lane.trace.records.exact() else { return Default::default() };
        let (key, times) = (
            (Arc::as_ptr(&lane.trace) as usize, lane.line),
            lane.origin + times.start..lane.origin + times.end,
        );
        let events = self.events.get((key, times.clone()), || exact.events_at(lane.line, times));
        // A transform may have joined several calls in one frame. The outermost holds the others.
        let by_node =
            FxHashMap::from_iter(events.iter().rev().map(|&event| (shown(event.node).0, event)));
        let of_frames = Vec::from_iter(frames.iter().map(|frame| by_node.get(&frame[1]).copied()));
        let duration =
            |own: Event| formatted((own.span[1] - own.span[0]) as f64 / 1e9, Some("sec"), "");
        let durations = of_frames.iter().map(|own| own.map(duration).unwrap_or_default()).collect();
        let chosen = (0..frames.len())
            .rev()
            .filter(|&own| frames[own][0] <= depth)
            .find_map(|own| Some((own, of_frames[own]?)));
        let facts = chosen.map(|(frame, Event { span, number, .. })| {
            self.arguments.take_if(|known| known.0 != (key, number));
            let start = || {
                Arguments::Reading(Task::new(read_arguments(lane.trace.clone(), lane.line, number)))
            };
            self.arguments.get_or_insert_with(|| ((key, number), start()));
            self.work();
            let arguments = match &self.arguments {
                Some((_, Arguments::Read(arguments))) => Some(arguments.clone()),
                _ => None,
            };
            EventFacts { frame, span: span.map(|time| seconds(lane, time)), arguments }
        });
        (durations, facts)
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.arguments, Some((_, Arguments::Reading(_))))
    }

    pub fn work(&mut self) -> Work {
        let Some((_, state)) = &mut self.arguments else { return Work::Idle };
        let Arguments::Reading(task) = state else { return Work::Idle };
        let Some(outcome) = task.step() else { return Work::Busy };
        *state = Arguments::Read(
            outcome.unwrap_or_else(|error| vec![("Not read".to_owned(), error.to_string())]),
        );
        Work::Changed
    }
}

/// The time and lane of the start and of the end of each message that the picture has a part of.
/// `None` if there are too many.
pub fn arrows(lanes: &[Lane], window: Range<usize>, range: [i64; 2]) -> Option<Vec<[f64; 4]>> {
    let (mut arrows, mut first) = (Vec::new(), 0);
    for of_input in lanes.chunk_by(|a, b| a.input == b.input) {
        let (lane, positions) = (&of_input[0], first..);
        first += of_input.len();
        let [from, to] = range.map(|time| lane.origin + time);
        let messages = lane.trace.records.exact().map_or(&[][..], |own| own.messages([from, to]));
        if messages.is_empty() {
            continue;
        }
        let position_of =
            FxHashMap::from_iter(of_input.iter().map(|own| own.line as u32).zip(positions));
        let visible = messages
            .iter()
            .filter(|own| own.times.iter().any(|&time| time >= from))
            .filter_map(|own| {
                let [a, b] = [*position_of.get(&own.lines[0])?, *position_of.get(&own.lines[1])?];
                let [sent, received] = own.times.map(|time| seconds(lane, time));
                (window.contains(&a) || window.contains(&b))
                    .then_some([sent, a as f64, received, b as f64])
            });
        arrows.extend(visible.take(MOST_ARROWS + 1));
    }
    Some(arrows).filter(|own| own.len() <= MOST_ARROWS)
}
