//! Makes a tree of one track: an event is a child of the innermost event that contains it.

use std::cmp::Reverse;

use super::tracks::{END, Interval, OPEN, Track};
use crate::formats::support::events::{EventLine, NO_EVENT, OwnCosts, Step};
use crate::profile::NodeId;

/// In nanoseconds. Writers round starts and lengths apart, so a child may seem to end this much
/// after its parent.
const ROUNDING: i64 = 1000;

/// What was wrong with the events, over all tracks.
#[derive(Default)]
pub struct Oddities {
    pub unbegun: usize,
    pub unended: usize,
    pub rounded: usize,
    pub overlapping: usize,
    /// The nanoseconds in which two events overlap without one containing the other.
    pub overlap: f64,
}

/// The track's events, the outer before the inner. One without an end lasts as long as the track.
pub fn intervals(track: &mut Track, oddities: &mut Oddities) -> Vec<Interval> {
    let (mut all, mut marks) =
        (std::mem::take(&mut track.intervals), std::mem::take(&mut track.marks));
    let times =
        all.iter().chain(&marks).map(|own| if own.end == OPEN { own.start } else { own.end });
    let (last, mut open) = (times.max().unwrap_or(0), Vec::new());
    marks.sort_unstable_by_key(|mark| (mark.start, mark.number));
    for mark in marks {
        if mark.function != END {
            open.push(mark);
        } else if let Some(begun) = open.pop() {
            all.push(Interval { end: mark.start, ..begun });
        } else {
            oddities.unbegun += 1;
        }
    }
    all.extend(open);
    for own in all.iter_mut().filter(|own| own.end == OPEN) {
        (own.end, oddities.unended) = (last, oddities.unended + 1);
    }
    all.sort_unstable_by_key(|own| (own.start, Reverse(own.end), own.number));
    all.shrink_to_fit();
    all
}

#[derive(Default)]
pub struct Nesting {
    /// In nanoseconds.
    pub times: OwnCosts,
    pub calls: OwnCosts,
    pub oddities: Oddities,
}

impl Nesting {
    /// `place` gives the node of an event below its parent's.
    pub fn line(
        &mut self,
        events: Vec<Interval>,
        is_gpu: bool,
        mut place: impl FnMut(NodeId, &Interval) -> NodeId,
    ) -> EventLine {
        let mut line = EventLine {
            steps: Vec::with_capacity(2 * events.len()),
            is_gpu,
            ..EventLine::default()
        };
        let mut open = Vec::<(Interval, NodeId)>::new();
        let innermost = |open: &[(Interval, NodeId)]| open.last().map_or(NodeId::ROOT, |own| own.1);
        for mut event in events {
            let mut overlap = 0;
            while let Some(&(outer, _)) =
                open.last().filter(|own| own.0.end <= event.start || own.0.end < event.end)
            {
                let (inside, beyond) = (outer.end - event.start, event.end - outer.end);
                // A stream's operations follow each other, so there the same looks more like a neighbour.
                if inside > 0 && beyond <= ROUNDING.min(inside) && !is_gpu {
                    (event.end, self.oddities.rounded) = (outer.end, self.oddities.rounded + 1);
                    break;
                }
                open.pop();
                line.steps.push(Step {
                    time: outer.end.min(event.start),
                    node: innermost(&open),
                    event: NO_EVENT,
                });
                line.ends.extend((inside > 0).then_some((outer.number, outer.end)));
                overlap = overlap.max(inside);
            }
            self.oddities.overlapping += usize::from(overlap > 0);
            self.oddities.overlap += overlap as f64;
            let (parent, length) = (innermost(&open), (event.end - event.start) as f64);
            let node = place(parent, &event);
            self.times.add(node, length);
            self.times.add(parent, -length);
            self.calls.add(node, 1.0);
            line.steps.push(Step { time: event.start, node, event: event.number });
            open.push((event, node));
        }
        while let Some((event, _)) = open.pop() {
            line.steps.push(Step { time: event.end, node: innermost(&open), event: NO_EVENT });
        }
        line
    }
}
