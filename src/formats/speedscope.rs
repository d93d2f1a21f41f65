//! speedscope's JSON. Each of its profiles is a source. Frames have no module.

use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::format::{Format, Found, Layout};
use super::support::head::contains;
use super::support::json::{self, Text};
use super::support::samples::{Position, Samples, Trie};
use crate::error::{Defect, Result};
use crate::profile::{IDLE, Kind, NameId, Profile, Source, seconds_in};

pub const FORMAT: Format = Format {
    description: "speedscope's JSON",
    layout: Layout::File,
    recognises: |head| {
        let has = |keys: [&str; 2]| keys.iter().all(|key| contains(head, key));
        json::is_object(head)
            && (contains(head, "speedscope.app")
                || has(["\"shared\"", "\"frames\""])
                || has(["\"profiles\"", "\"type\""]))
    },
    read: |found| Box::pin(read(found)),
};

#[derive(Deserialize)]
struct Document {
    name: Option<Text>,
    exporter: Option<String>,
    shared: Shared,
    profiles: Vec<Thread>,
}

#[derive(Deserialize)]
struct Shared {
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
struct Frame {
    name: Text,
    file: Option<Text>,
    line: Option<f64>,
}

#[derive(Deserialize)]
struct Thread {
    name: Option<Text>,
    unit: Option<String>,
    /// dotnet-trace writes the start as a string.
    #[serde(default, rename = "startValue")]
    start: serde_json::Value,
    #[serde(default)]
    samples: Stacks,
    #[serde(default)]
    weights: Vec<f64>,
    #[serde(default)]
    events: Vec<Event>,
    /// For each sample that was made from events, when it starts.
    #[serde(skip)]
    starts: Vec<f64>,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: char,
    frame: u32,
    at: f64,
}

/// The samples' stacks. They are most of a file, and go into a trie as they are read.
#[derive(Default)]
struct Stacks(Trie, Vec<u32>);

impl<'de> Deserialize<'de> for Stacks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Stacks {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of stacks")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut stacks: A) -> Result<Self, A::Error> {
        while let Some(frames) = stacks.next_element::<Vec<u32>>()? {
            self.1.push(
                frames
                    .into_iter()
                    .fold(Trie::EMPTY, |stack, frame| self.0.push(stack, frame.into())),
            );
        }
        Ok(self)
    }
}

impl Thread {
    /// The time between two events goes to the stack that is open, if one is.
    fn sample_events(&mut self) -> Result<(), Defect> {
        let (mut stack, mut since) = (Trie::EMPTY, f64::MIN);
        for (number, Event { kind, frame, at }) in (1..).zip(std::mem::take(&mut self.events)) {
            if stack != Trie::EMPTY {
                self.samples.1.push(stack);
                self.weights.push(at - since);
                self.starts.push(since);
            }
            stack = match (kind, self.samples.0.pop(stack)) {
                _ if at < since => {
                    return Err(Defect::Damaged(format!(
                        "event {number} is earlier than the one before"
                    )));
                }
                ('O', _) => self.samples.0.push(stack, frame.into()),
                ('C', Some((caller, open))) if open == u64::from(frame) => caller,
                _ => {
                    return Err(Defect::Damaged(format!(
                        "event {number} closes a frame that is not the innermost open one"
                    )));
                }
            };
            since = at;
        }
        Ok(())
    }

    fn source(&self, position: u64) -> Source {
        let name = String::from_utf8_lossy(self.name.as_ref().map_or(&[], |name| &name.0));
        Source(vec![(format!("{name} thread").trim().into(), position)])
    }
}

async fn read(found: &Found) -> Result<Profile> {
    profile_of(json::read(&found.main).await?, found.name())
        .map_err(|defect| found.main.error(defect))
}

fn profile_of(
    Document { name, exporter, shared, profiles }: Document,
    file_name: &str,
) -> Result<Profile, Defect> {
    let mut samples = Samples::default();
    // py-spy has a frame for each line that is run. For other exporters, the line is the function's
    // first.
    let has_current_lines = exporter.is_some_and(|exporter| exporter.starts_with("py-spy"));
    let frames = shared.frames.into_iter().map(|Frame { name, file, line }| {
        let (names, line) = (
            [samples.name(&name.0), samples.name(&file.unwrap_or_default().0), NameId::NONE],
            line.unwrap_or(0.0) as u32,
        );
        let function =
            samples.scope(Kind::Function, names, if has_current_lines { 0 } else { line });
        (function, samples.line_in(function, if has_current_lines { line } else { 0 }))
    });
    let (frames, mut time_unit): (Vec<_>, _) = (frames.collect(), None);
    for (source, mut thread) in profiles.into_iter().enumerate() {
        thread.sample_events()?;
        if thread.weights.len() != thread.samples.1.len() {
            return Err(Defect::Damaged(format!(
                "profile {} has not one weight for each sample",
                source + 1
            )));
        }
        samples.sources.push(thread.source(source as u64));
        let (metric, factor) = match thread.unit.as_deref().map(|unit| (unit, seconds_in(unit))) {
            Some((unit, Some(seconds))) => {
                (samples.metric("time", Some(unit)), seconds / *time_unit.get_or_insert(seconds))
            }
            Some(("bytes", _)) => (samples.metric("bytes", Some("bytes")), 1.0),
            _ => (samples.metric("weight", None), 1.0),
        };
        let Stacks(trie, stacks) = thread.samples;
        let positions = trie.positions(|caller, frame| {
            let &(function, line) = frames.get(frame as usize).ok_or_else(|| {
                Defect::Damaged(format!("frame {frame} is used but not described"))
            })?;
            Ok(Position(samples.call(caller, function), line))
        })?;
        // Samples follow each other without a gap. Between events, no frame may be open.
        let stated = thread.start.as_f64().or_else(|| thread.start.as_str()?.parse().ok());
        let (mut now, mut starts) = (
            thread.starts.first().copied().or(stated).unwrap_or(0.0),
            thread.starts.into_iter().skip(1),
        );
        let (unit, count) = (thread.unit.as_deref().and_then(seconds_in), stacks.len());
        for (number, (stack, weight)) in (1..).zip(stacks.into_iter().zip(thread.weights)) {
            let node = samples.statement(positions[stack as usize]);
            samples.add(metric, source, node, weight * factor);
            let Some(seconds) = unit else { continue };
            let (end, next) = (now + weight, starts.next().unwrap_or(now + weight));
            samples.timeline.add(
                source,
                now * seconds,
                if stack == Trie::EMPTY { IDLE } else { node },
            );
            if number == count || (next - end) * seconds >= 1e-9 {
                samples.timeline.add(source, end * seconds, IDLE);
            }
            now = next;
        }
    }
    let name = name
        .map(|name| String::from_utf8_lossy(&name.0).into_owned())
        .filter(|name| !name.is_empty());
    samples.finish(name.as_deref().unwrap_or(file_name), "speedscope")
}
