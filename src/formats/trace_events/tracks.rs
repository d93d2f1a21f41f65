//! Sorts the events of a file by their threads and streams, in a compact form.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;

use super::event::{Event, Field, LATEST};
use super::profiles::CpuProfiles;
use super::stream::first_value;
use crate::formats::support::samples::Samples;
use crate::profile::{Kind, NameId, ScopeId, Source};

/// PyTorch's categories of work on a GPU, in their current and their older spelling.
const GPU_OPERATIONS: [&str; 6] =
    ["kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset"];
/// These lie on a stream too, but only frame its work or wait for it.
const GPU_REMARKS: [&str; 2] = ["gpu_user_annotation", "cuda_sync"];

/// The end of an event that has none yet.
pub const OPEN: i64 = i64::MAX;
/// The function of an `E` event.
pub const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Interval {
    pub start: i64,
    pub end: i64,
    /// A position in [`Tracks::functions`].
    pub function: u32,
    /// The event's position in the file.
    pub number: u32,
}

#[derive(Default)]
pub struct Track {
    pub pid: String,
    pub tid: String,
    pub intervals: Vec<Interval>,
    /// The `B` and `E` events.
    pub marks: Vec<Interval>,
    has_gpu_events: bool,
    name: String,
}

/// The events of one name and category.
pub struct Function {
    pub scope: ScopeId,
    pub is_gpu_remark: bool,
    pub has_correlations: bool,
    is_on_gpu: bool,
}

#[derive(Default)]
pub struct Tracks {
    pub samples: Samples,
    pub list: IndexMap<Box<str>, Track, FxBuildHasher>,
    pub functions: IndexMap<Box<str>, Function, FxBuildHasher>,
    /// Each event that has a correlation id, by ascending number.
    pub correlations: Vec<(u32, u64)>,
    /// rocprof ties a kernel to its launch by an arrow: its id, its track and its time.
    pub arrow_starts: Vec<(u64, usize, i64)>,
    /// The id of the arrow that ends in a process at a time.
    pub arrow_ends: FxHashMap<(String, i64), u64>,
    pub profiles: CpuProfiles,
    /// Each process's name and labels.
    processes: FxHashMap<String, [String; 2]>,
    pub count: u32,
    pub timeless_count: usize,
    pub async_count: usize,
    pub has_totals: bool,
    /// A buffer for the keys of `list` and `functions`.
    key: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args<'a> {
    #[serde(borrow)]
    name: Field<'a>,
    #[serde(borrow)]
    labels: Field<'a>,
    #[serde(borrow, alias = "correlation_id", alias = "corr_id")]
    correlation: Field<'a>,
}

impl Tracks {
    /// Takes the event that `text` starts with, and returns its length.
    // Inlined into the reader, which is called once, a browser would never optimise this.
    #[inline(never)]
    pub fn take(&mut self, text: &str) -> serde_json::Result<((), usize)> {
        let (event, length) = first_value::<Event<'_>>(text)?;
        match event.ph.bare() {
            // PyTorch's category `Trace` is the length of the recording.
            "X" if event.cat.bare() == "Trace" => {}
            // Clang adds the sum of each kind of event as an event of its own.
            "X" if event.name.bare().starts_with("Total ")
                && event.args.json().contains("\"avg ms\"") =>
            {
                self.has_totals = true;
            }
            "X" | "B" | "E" => {
                self.timeless_count += usize::from(self.add_interval(&event).is_none())
            }
            "M" => self.add_name(&event),
            "b" | "S" => self.async_count += 1,
            "s" | "t" | "f" if event.cat.bare() == "DataFlow" => drop(self.add_arrow(&event)),
            "P" | "I" | "i" if CpuProfiles::is_part(&event) => {
                let track = self.track(&event);
                self.profiles.add(&event, track);
            }
            _ => {}
        }
        self.count += 1;
        Ok(((), length))
    }

    fn track(&mut self, event: &Event<'_>) -> usize {
        self.key.clear();
        self.key.extend([event.pid.bare(), "\n", event.tid.bare()]);
        self.list.get_index_of(&*self.key).unwrap_or_else(|| {
            let track = Track {
                pid: event.pid.text().into(),
                tid: event.tid.text().into(),
                ..Track::default()
            };
            self.list.insert_full(self.key.as_str().into(), track).0
        })
    }

    /// The category becomes the module, so an annotation on the host and on a stream are two rows.
    fn function(&mut self, event: &Event<'_>) -> usize {
        self.key.clear();
        self.key.extend([event.cat.bare(), "\n", event.name.bare()]);
        self.functions.get_index_of(&*self.key).unwrap_or_else(|| {
            let (name, category) = (event.name.text(), event.cat.text());
            let (file, line) = place_in(&name).unwrap_or_default();
            let name = if name.is_empty() { "<unnamed>" } else { &name };
            let names: [NameId; 3] =
                [name, file, &category].map(|own| self.samples.name(own.as_bytes()));
            let is_gpu_remark = GPU_REMARKS.contains(&&*category);
            let function = Function {
                scope: self.samples.scope(Kind::Function, names, line),
                is_gpu_remark,
                has_correlations: false,
                is_on_gpu: is_gpu_remark || GPU_OPERATIONS.contains(&&*category),
            };
            self.functions.insert_full(self.key.as_str().into(), function).0
        })
    }

    /// `None` if its time or its length is no number.
    fn add_interval(&mut self, event: &Event<'_>) -> Option<()> {
        let (phase, start, number) = (event.ph.bare(), event.ts.nanoseconds()?, self.count);
        let end = match event.dur.json() {
            _ if phase != "X" => OPEN,
            "" => OPEN,
            _ => Some(start + event.dur.nanoseconds()?)
                .filter(|end| (start..=LATEST).contains(end))?,
        };
        let track = self.track(event);
        if phase == "E" {
            self.list[track].marks.push(Interval { start, end, function: END, number });
            return Some(());
        }
        let function = self.function(event);
        if event.args.json().contains("\"corr")
            && let Some(id) =
                event.args.parsed::<Args<'_>>().and_then(|own| own.correlation.bare().parse().ok())
        {
            self.correlations.push((number, id));
            self.functions[function].has_correlations = true;
        }
        let track = &mut self.list[track];
        track.has_gpu_events |= self.functions[function].is_on_gpu;
        let list = if phase == "X" { &mut track.intervals } else { &mut track.marks };
        list.push(Interval { start, end, function: function as u32, number });
        Some(())
    }

    fn add_name(&mut self, event: &Event<'_>) {
        let Args { name, labels, .. } = event.args.parsed().unwrap_or_default();
        let mut process = |part: usize, text: Field<'_>| {
            self.processes.entry(event.pid.text().into()).or_default()[part] = text.text().into();
        };
        match event.name.bare() {
            "process_name" => process(0, name),
            "process_labels" => process(1, labels),
            "thread_name" => {
                let track = self.track(event);
                self.list[track].name = name.text().trim().to_owned();
            }
            _ => {}
        }
    }

    fn add_arrow(&mut self, event: &Event<'_>) -> Option<()> {
        let (id, time) = (event.id.bare().parse().ok()?, event.ts.nanoseconds()?);
        if event.ph.bare() == "s" {
            let track = self.track(event);
            self.arrow_starts.push((id, track, time));
        } else {
            self.arrow_ends.insert((event.pid.text().into(), time), id);
        }
        Some(())
    }

    /// What a track's GPU goes by, if it is on one. PyTorch labels a process `GPU 0`, and rocprof
    /// calls it `GPU0` or `COPY`.
    fn device<'a>(&'a self, track: &'a Track) -> Option<&'a str> {
        let named = self.processes.get(&track.pid).into_iter().flatten().find_map(|name| {
            let number =
                name.strip_prefix("GPU").map(str::trim).filter(|own| own.parse::<u32>().is_ok());
            number.or((name == "COPY").then_some(name))
        });
        named.or(track.has_gpu_events.then_some(&track.pid))
    }

    /// The source of each track, and whether it is a GPU's stream.
    pub fn sources(&self, rank: Option<u64>) -> Vec<(Source, bool)> {
        let is_used = |track: &&Track| !track.intervals.is_empty() || !track.marks.is_empty();
        let on_host = self.list.values().filter(is_used).filter(|own| self.device(own).is_none());
        let has_processes =
            IndexSet::<_, FxBuildHasher>::from_iter(on_host.map(|own| &own.pid)).len() > 1;
        let source = |track: &Track| {
            let (mut ids, device) =
                (Vec::from_iter(rank.map(|rank| ("rank".into(), rank))), self.device(track));
            let id =
                |kind: &str, text: &str| match text.trim_start_matches("stream ").trim().parse() {
                    Ok(number) => (kind.into(), number),
                    Err(_) => Source::text_id(format!("{kind} {text}").trim_end()),
                };
            let named = |name: &str| Some(Source::text_id(name)).filter(|_| !name.is_empty());
            if let Some(device) = device {
                ids.extend([id("GPU device", device), id("GPU stream", &track.tid)]);
                return (Source(ids), true);
            }
            if has_processes {
                ids.push(id("process", &track.pid));
                ids.extend(self.processes.get(&track.pid).and_then(|own| named(&own[0])));
            }
            ids.push(id("thread", &track.tid));
            // PyTorch calls a thread `thread 4037 (python)`.
            ids.extend(named(
                track.name.trim_start_matches(&format!("thread {}", track.tid)).trim(),
            ));
            (Source(ids), false)
        };
        self.list.values().map(source).collect()
    }
}

/// The file and the line in viztracer's `solve (/src/a.py:12)`, and in PyTorch's `a.py(12): solve`.
fn place_in(name: &str) -> Option<(&str, u32)> {
    let of_viztracer = || name.strip_suffix(')')?.split_once(" (")?.1.rsplit_once(':');
    let (file, line) = of_viztracer().or_else(|| name.split_once("): ")?.0.rsplit_once('('))?;
    Some((file, line.parse().ok()?))
}
