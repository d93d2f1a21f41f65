//! speedscope's JSON. Each of its profiles is a source. Frames have no module.

use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::FxHashMap;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::format::{Format, Found, Layout};
use super::support::head::contains;
use super::support::json::{self, Number, Text};
use super::support::samples::{Position, Samples, Trie};
use super::support::script_functions::{self, ScriptFunction};
use crate::error::{Defect, Result};
use crate::profile::{DataWarning, IDLE, Profile, Source, seconds_in};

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
    name: Option<Text>,
    file: Option<Text>,
    line: Option<Number>,
    col: Option<Number>,
}

#[derive(Deserialize)]
struct Thread {
    name: Option<Text>,
    unit: Option<String>,
    #[serde(rename = "startValue")]
    start: Option<Number>,
    #[serde(rename = "endValue")]
    end: Option<Number>,
    #[serde(default)]
    samples: Stacks,
    #[serde(default)]
    weights: Vec<Number>,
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
    at: Number,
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

const EARLY_EVENT: &str = "some events are earlier than the one before. Time stands still there.";
const LEFT_OPEN: &str = "some frames are never closed. They last until their profile's endValue.";
const NO_WEIGHTS: &str = "a profile has no weights, so each of its samples counts as 1.";
const FEW_WEIGHTS: &str =
    "a profile has fewer weights than samples. The samples with none are left out.";
const MANY_WEIGHTS: &str = "a profile has more weights than samples. The surplus is left out.";

/// The notices on what a writer did against the format's rules, though its meaning is plain.
type Oddities = BTreeSet<&'static str>;

impl Thread {
    /// The time between two events goes to the stack that is open, if one is.
    fn sample_events(&mut self, oddities: &mut Oddities) -> Result<(), Defect> {
        let (mut stack, mut since) = (Trie::EMPTY, f64::MIN);
        // Frames that close at one instant may do so in any order. These wait for the innermost.
        let (mut closed, mut waiting_since) = (FxHashMap::<u64, u32>::default(), 0);
        let crossed = |number: usize| {
            Defect::Damaged(format!(
                "event {number} closes a frame that is not the innermost open one"
            ))
        };
        for (number, Event { kind, frame, at }) in (1..).zip(std::mem::take(&mut self.events)) {
            oddities.extend((at.0 < since).then_some(EARLY_EVENT));
            let at = at.0.max(since);
            if closed.is_empty() {
                waiting_since = number;
            } else if at > since || kind != 'C' {
                return Err(crossed(waiting_since));
            }
            self.add_interval(stack, since, at);
            since = at;
            match kind {
                'O' => stack = self.samples.0.push(stack, frame.into()),
                'C' => *closed.entry(frame.into()).or_default() += 1,
                _ => {
                    return Err(Defect::OtherJson(format!("event {number} is of the type {kind}")));
                }
            }
            while let Some((caller, open)) = self.samples.0.pop(stack)
                && let Some(count) = closed.remove(&open)
            {
                closed.extend((count > 1).then_some((open, count - 1)));
                stack = caller;
            }
        }
        if !closed.is_empty() {
            return Err(crossed(waiting_since));
        }
        oddities.extend((stack != Trie::EMPTY).then_some(LEFT_OPEN));
        self.add_interval(stack, since, self.end.map_or(since, |end| end.0.max(since)));
        Ok(())
    }

    fn add_interval(&mut self, stack: u32, start: f64, end: f64) {
        if stack != Trie::EMPTY {
            self.samples.1.push(stack);
            self.weights.push(Number(end - start));
            self.starts.push(start);
        }
    }

    fn match_weights(&mut self, oddities: &mut Oddities) {
        let count = self.samples.1.len();
        match self.weights.len() {
            weights if weights == count => {}
            0 => {
                (self.weights, self.unit) = (vec![Number(1.0); count], None);
                oddities.insert(NO_WEIGHTS);
            }
            weights => {
                oddities.insert(if weights > count { MANY_WEIGHTS } else { FEW_WEIGHTS });
            }
        }
        self.samples.1.truncate(self.weights.len());
    }

    fn source(&self, position: u64) -> Source {
        let name = String::from_utf8_lossy(self.name.as_ref().map_or(&[], |name| &name.0));
        Source(vec![(format!("{name} thread").trim().into(), position)])
    }
}

async fn read(found: &Found) -> Result<Profile> {
    profile_of(json::read(&found.main).await?, found).map_err(|defect| found.main.error(defect))
}

fn profile_of(
    Document { name, exporter, shared, profiles }: Document,
    found: &Found,
) -> Result<Profile, Defect> {
    let mut samples = Samples::default();
    // py-spy has a frame for each line that is run. For other exporters, the line is the function's
    // first.
    let has_current_lines =
        exporter.as_ref().is_some_and(|exporter| exporter.starts_with("py-spy"));
    let functions = Vec::from_iter(shared.frames.iter().map(|Frame { name, file, line, col }| {
        let [name, file] = [(name, "<unknown>"), (file, "")].map(|(own, absent)| {
            samples.name(own.as_ref().map_or(absent.as_bytes(), |text| &text.0))
        });
        let [line, column] =
            [line, col].map(|own| own.filter(|_| !has_current_lines).unwrap_or_default().0 as u32);
        ScriptFunction { name, file, line, column }
    }));
    let scopes = script_functions::scopes(&functions, &mut samples);
    let frames = Vec::from_iter(scopes.into_iter().zip(&shared.frames).map(|(function, frame)| {
        let line = frame.line.filter(|_| has_current_lines).unwrap_or_default();
        (function, samples.line_in(function, line.0 as u32))
    }));
    let (mut time_unit, mut oddities) = (None, Oddities::new());
    for (source, mut thread) in profiles.into_iter().enumerate() {
        thread.sample_events(&mut oddities)?;
        thread.match_weights(&mut oddities);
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
        let stated = thread.start.map(|start| start.0);
        let (mut now, mut starts) = (
            thread.starts.first().copied().or(stated).unwrap_or(0.0),
            thread.starts.into_iter().skip(1),
        );
        let (unit, count) = (thread.unit.as_deref().and_then(seconds_in), stacks.len());
        for (number, (stack, Number(weight))) in (1..).zip(stacks.into_iter().zip(thread.weights)) {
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
    let mut profile = samples.finish(name.as_deref().unwrap_or(found.name()), "speedscope")?;
    profile.set_labels(exporter.map(|name| ("exporter".to_owned(), name)));
    for oddity in oddities {
        let notice = format!("{}: {oddity}", found.main.path());
        match oddity {
            FEW_WEIGHTS => profile.warn(DataWarning::MissingFiles, [notice]),
            _ => profile.notices.push(notice),
        }
    }
    Ok(profile)
}
