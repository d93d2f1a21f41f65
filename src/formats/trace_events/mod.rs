//! Google's Trace Event Format, as PyTorch, rocprof, viztracer, Clang and Chrome write it.
//!
//! ```text
//! {"traceEvents": [{"ph": "X", "name": "aten::mm", "pid": 7, "tid": 7, "ts": 1712195495519689.047, "dur": 63.8}]}
//! ```
//!
//! The format has no tree and no total. An event is a child of the innermost one that contains it,
//! and the total is that of the outermost events of all threads and streams.

mod arguments;
mod costs;
mod event;
mod nesting;
mod profiles;
mod stream;
mod tracks;

use super::format::{Format, Found, Layout};
use super::support::events::EventTrace;
use super::support::head::contains;
use super::support::lines::without_byte_order_mark;
use crate::error::{Defect, Result};
use crate::profile::{DataWarning, Labels, Profile};
use arguments::{EVENTS_AN_OFFSET, InFile, members};
use event::{Field, LATEST};
use nesting::Oddities;
use stream::{JsonStream, first_value};
use tracks::Tracks;

pub const FORMAT: Format = Format {
    description: "trace events in JSON, as from PyTorch, rocprof, viztracer, Clang and Chrome",
    layout: Layout::File,
    recognises,
    read: |found| Box::pin(read(found)),
};

const MOST_EVENTS: u32 = 2_000_000_000;
/// A longer value beside the events is no metadata, but source code or symbols.
const LONGEST_METADATA: usize = 1 << 20;
const NO_EVENTS: &str =
    "it has no event with a length, and no CPU profile, so there is no cost to show.";

/// PyTorch and Chrome can have more than the head before their events.
fn recognises(head: &[u8]) -> bool {
    let has = |text| contains(head, text);
    match without_byte_order_mark(head).trim_ascii_start().first() {
        Some(b'[') => has("\"ph\""),
        Some(b'{') => {
            let is_of_pytorch = has("\"schemaVersion\"")
                && (has("\"deviceProperties\"") || has("\"distributedInfo\""));
            has("\"traceEvents\"") || is_of_pytorch || (has("\"metadata\"") && has("\"DevTools\""))
        }
        _ => false,
    }
}

#[derive(Default)]
struct Document {
    tracks: Tracks,
    offsets: Vec<u64>,
    labels: Labels,
    /// The keys beside the events that hold samples of other kinds.
    unread: Vec<String>,
    is_unclosed: bool,
}

impl Document {
    /// Reads the events after their `[`. Returns whether a `]` ends them.
    async fn read_events(&mut self, stream: &mut JsonStream<'_>) -> Result<bool> {
        loop {
            match stream.peek().await? {
                None => return Ok(false),
                Some(b']') => return stream.skip(b']').await,
                Some(b',') => drop(stream.skip(b',').await?),
                Some(_) if self.tracks.count == MOST_EVENTS => {
                    return Err(stream
                        .error(Defect::PastLimit("it has more than 2 billion events.".into())));
                }
                Some(_) => {
                    self.offsets.extend(
                        self.tracks.count.is_multiple_of(EVENTS_AN_OFFSET).then(|| stream.offset()),
                    );
                    stream.value(|text| self.tracks.take(text)).await?;
                }
            }
        }
    }

    async fn read_object(&mut self, stream: &mut JsonStream<'_>) -> Result<()> {
        while !stream.skip(b'}').await? {
            let key: String = stream.value(|text| first_value(text)).await?;
            stream.skip(b':').await?;
            if key == "traceEvents" && stream.skip(b'[').await? {
                self.read_events(stream).await?;
            } else {
                let take = |text: &str| {
                    first_value(text)
                        .map(|(value, length)| (self.add_metadata(&key, value), length))
                };
                stream.value(take).await?;
            }
            stream.skip(b',').await?;
        }
        Ok(())
    }

    fn add_metadata(&mut self, key: &str, value: Field<'_>) {
        let mut add = |name: String, value: Field<'_>| {
            self.labels.extend(
                (!value.json().starts_with(['{', '['])).then(|| (name, value.text().into())),
            );
        };
        match key {
            "samples" | "systemTraceEvents" => {
                self.unread.extend((value.json().len() > 2).then(|| key.to_owned()))
            }
            _ if value.json().len() > LONGEST_METADATA => {}
            "deviceProperties" => {
                let first = value.parsed::<Vec<Field<'_>>>().into_iter().flatten().take(1);
                first
                    .flat_map(members)
                    .filter(|own| own.0 == "name")
                    .for_each(|own| add("device".into(), own.1));
            }
            _ => {
                add(key.to_owned(), value);
                members(value)
                    .into_iter()
                    .for_each(|(name, own)| add(format!("{key}.{name}"), own));
            }
        }
    }

    fn number<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.labels.iter().find(|label| label.0 == name)?.1.parse().ok()
    }
}

async fn read(found: &Found) -> Result<Profile> {
    let (file, mut document) = (&found.main, Document::default());
    let mut stream = JsonStream::new(file, 0).await?;
    if stream.skip(b'{').await? {
        document.read_object(&mut stream).await?;
    } else {
        // The format allows a bare list to lack its end, for programs that crash.
        document.is_unclosed =
            stream.skip(b'[').await? && !document.read_events(&mut stream).await?;
    }
    if stream.peek().await?.is_some() {
        return Err(stream.error(Defect::Damaged("more follows after its end".into())));
    }
    let has_replaced = { stream }.has_replaced;

    let sources = document.tracks.sources(document.number("distributedInfo.rank"));
    let (mut lines, oddities) = costs::add_tracks(&mut document.tracks, &sources);
    // PyTorch's times count from here, which may differ from rank to rank.
    let base = document.number("baseTimeNanoseconds").filter(|base| (0..LATEST).contains(base));
    let Document { mut tracks, offsets, labels, unread, is_unclosed } = document;
    let mut notices =
        std::mem::take(&mut tracks.profiles).add_to(&mut tracks.samples, &sources, &mut lines);
    if lines.is_empty() {
        return Err(file.error(if tracks.count == 0 && !is_unclosed && !labels.is_empty() {
            Defect::OtherJson("it has no events".into())
        } else {
            Defect::Unsupported(NO_EVENTS)
        }));
    }
    for line in lines.iter_mut().filter(|_| base.is_some()) {
        let times = line.steps.iter_mut().map(|step| &mut step.time).chain(line.ends.values_mut());
        times.for_each(|time| *time += base.filter(|_| *time < LATEST / 4).unwrap_or(0));
    }
    notices.extend(remarks(&tracks, &oddities));
    notices.extend(unread.iter().map(|key| format!("its `{key}` are not read.")));
    notices.extend(has_replaced.then(|| "bytes that are not UTF-8 show as ?.".to_owned()));

    let finished = tracks.samples.finish_with_ids(found.name(), "trace events");
    let (mut profile, new_id) = finished.map_err(|defect| file.error(defect))?;
    let (arguments, (messages, none)) =
        (Box::new(InFile { file: file.clone(), offsets }), Default::default());
    EventTrace { file: file.path().to_owned(), lines, arguments, messages, notices: none }
        .attach_to(&mut profile, &new_id);
    profile.sources.have_roles = true;
    let about = |text: String| format!("{}: {text}", file.path());
    let timeless = (tracks.timeless_count > 0).then(|| {
        format!(
            "{} skipped, whose time or length is no number of microseconds.",
            events(tracks.timeless_count, "was", "were")
        )
    });
    profile.warn(DataWarning::SkippedLines, timeless.map(about));
    let unclosed =
        is_unclosed.then(|| "its list of events isn't closed, so it may be cut short.".to_owned());
    profile.warn(DataWarning::MissingFiles, unclosed.map(about));
    profile.notices.extend(notices.into_iter().map(about));
    profile.set_labels(labels);
    Ok(profile)
}

/// The count, and the verb that goes with it.
fn events(count: usize, for_one: &str, for_more: &str) -> String {
    if count == 1 { format!("1 event {for_one}") } else { format!("{count} events {for_more}") }
}

fn remarks(tracks: &Tracks, oddities: &Oddities) -> impl Iterator<Item = String> + use<> {
    let &Oddities { unbegun, unended, rounded, overlapping, overlap } = oddities;
    let twice = format!(
        "only a part of an earlier one. Both count in full, so {} µs count twice.",
        overlap / 1e3
    );
    let all = [
        (overlapping, "overlaps", "overlap", &*twice),
        (
            unended,
            "has",
            "have",
            "no end. Each is taken to last until the last event of its thread.",
        ),
        (unbegun, "ends", "end", "what never began. They are left out."),
        (
            rounded,
            "ends",
            "end",
            "up to 1 µs after the parent. That is taken for rounding, and cut off.",
        ),
        (
            tracks.async_count,
            "is",
            "are",
            "asynchronous. Those belong to no thread's stack, and are not counted.",
        ),
    ];
    let counted = all.map(|(count, one, more, rest)| {
        (count > 0).then(|| format!("{} {rest}", events(count, one, more)))
    });
    let totals = tracks
        .has_totals
        .then(|| "Clang's events `Total …` repeat the others, and are left out.".to_owned());
    counted.into_iter().chain([totals]).flatten()
}
