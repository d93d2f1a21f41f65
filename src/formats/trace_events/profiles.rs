//! The CPU profiles that Chrome and Node put into a trace: a `Profile` event, and then its chunks.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Deserialize;

use super::event::{Event, LATEST};
use crate::formats::cpuprofile::{Document, add_profile};
use crate::formats::support::events::{EventLine, NO_EVENT, Step};
use crate::formats::support::json::Number;
use crate::formats::support::samples::Samples;
use crate::profile::{IDLE, NodeId, Source};

/// The events hold the same time already, so the samples have metrics of their own.
const METRICS: [&str; 2] = ["sampled time", "CPU samples"];

#[derive(Deserialize)]
struct Args {
    data: Chunk,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk {
    start_time: Option<Number>,
    cpu_profile: Option<Document>,
    time_deltas: Option<Vec<Number>>,
}

#[derive(Default)]
pub struct CpuProfiles {
    /// Each profile with its track, by its process and its id.
    list: IndexMap<String, (usize, Document), FxBuildHasher>,
    unread_count: usize,
}

impl CpuProfiles {
    pub fn is_part(event: &Event<'_>) -> bool {
        matches!(event.name.bare(), "Profile" | "ProfileChunk" | "CpuProfile")
    }

    /// Only a profile's first event is on the thread that it samples.
    pub fn add(&mut self, event: &Event<'_>, track: usize) {
        let Some(Args { data }) = event.args.parsed() else { return self.unread_count += 1 };
        let id = Some(event.id.bare()).filter(|id| !id.is_empty()).unwrap_or(event.tid.bare());
        let (_, whole) = self
            .list
            .entry(format!("{} {id}", event.pid.bare()))
            .or_insert((track, Document::default()));
        let mut chunk = data.cpu_profile.unwrap_or_default();
        (chunk.time_deltas, chunk.start_time) =
            (chunk.time_deltas.or(data.time_deltas), chunk.start_time.or(data.start_time));
        whole.append(chunk);
    }

    /// Makes each profile a source beside its thread, which is among `threads`. Returns notices.
    pub fn add_to(
        self,
        samples: &mut Samples,
        threads: &[(Source, bool)],
        lines: &mut Vec<EventLine>,
    ) -> Vec<String> {
        let unread = format!(
            "{} chunks of its CPU profiles are malformed, and were skipped.",
            self.unread_count
        );
        let mut notices = Vec::from_iter((self.unread_count > 0).then_some(unread));
        for (number, (track, document)) in
            (1..).zip(self.list.into_values().filter(|own| !own.1.nodes.is_empty()))
        {
            notices.extend(add_profile(&document, samples, lines.len(), METRICS));
            let first = document.time_deltas.iter().flatten().take(1).chain(&document.start_time);
            let start = (first.map(|own| own.0).sum::<f64>() * 1e3) as i64;
            let records = std::mem::take(&mut samples.timeline).0.pop().unwrap_or_default();
            let steps = records.into_iter().map(|own| Step {
                time: start.saturating_add(own.time).clamp(-LATEST, LATEST),
                node: Some(NodeId(own.id)).filter(|&node| node != IDLE).unwrap_or(NodeId::ROOT),
                event: NO_EVENT,
            });
            lines.push(EventLine { steps: steps.collect(), ..EventLine::default() });
            let ids = threads[track].0.0.iter().cloned().chain([("CPU profile".into(), number)]);
            samples.sources.push(Source(ids.collect()));
        }
        notices
    }
}
