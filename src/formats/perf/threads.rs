//! The threads and events of a file.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::heading::Heading;
use crate::formats::support::processes::working_processes;
use crate::formats::support::samples::Samples;
use crate::profile::Source;

#[derive(Default)]
struct Thread {
    process: Option<u32>,
    /// A thread can change its name, and is called by its last.
    command: Vec<u8>,
    sample_count: u64,
}

#[derive(Default)]
pub struct Threads {
    by_id: IndexMap<u32, Thread, FxBuildHasher>,
    /// In a file with no ids, each command gets a number.
    numbers: FxHashMap<Box<[u8]>, u32>,
}

impl Threads {
    fn id(&self, heading: &Heading<'_>) -> Option<u32> {
        heading.thread.or_else(|| self.numbers.get(heading.command).copied())
    }

    pub fn knows(&self, heading: &Heading<'_>) -> bool {
        self.id(heading).is_some_and(|id| self.by_id.contains_key(&id))
    }

    /// Whether `text` may be what is left of a heading that was cut short.
    pub fn could_start(&self, text: &[u8]) -> bool {
        let (text, mut threads) = (text.trim_ascii_start(), self.by_id.values());
        threads.any(|own| own.command.starts_with(text) || text.starts_with(&own.command))
    }

    /// Counts a sample, and returns its source.
    pub fn add(&mut self, heading: &Heading<'_>) -> usize {
        let id = self.id(heading).unwrap_or_else(|| {
            let number = self.numbers.len() as u32;
            *self.numbers.entry(heading.command.into()).or_insert(number)
        });
        let entry = self.by_id.entry(id);
        let (source, thread) = (entry.index(), entry.or_default());
        heading.command.clone_into(&mut thread.command);
        (thread.process, thread.sample_count) = (heading.process, thread.sample_count + 1);
        source
    }

    pub fn count(&self) -> usize {
        self.by_id.len()
    }

    pub fn sample_count(&self) -> u64 {
        self.by_id.values().map(|thread| thread.sample_count).sum()
    }

    pub fn are_told_by_name(&self) -> bool {
        self.numbers.len() > 1
    }

    pub fn working_processes(&self) -> Vec<u64> {
        let threads = self.by_id.values();
        working_processes(
            threads
                .filter_map(|own| Some((own.process?.into(), &own.command[..], own.sample_count))),
        )
    }

    pub fn sources(&self) -> Vec<Source> {
        let source = |(&id, thread): (&u32, &Thread)| {
            let kind = format!("{} thread", String::from_utf8_lossy(&thread.command));
            let process = thread.process.map(|id| ("process".into(), id.into()));
            Source(process.into_iter().chain([(kind.trim().into(), id.into())]).collect())
        };
        self.by_id.iter().map(source).collect()
    }
}

/// For each event, its metric and whether its samples have periods.
#[derive(Default)]
pub struct Events(FxHashMap<Box<[u8]>, (usize, bool)>);

impl Events {
    pub fn knows(&self, event: &[u8]) -> bool {
        self.0.contains_key(event)
    }

    /// `None` for a sample that would add a count to the periods of the others, or the reverse.
    pub fn metric(
        &mut self,
        event: &[u8],
        has_period: bool,
        samples: &mut Samples,
    ) -> Option<usize> {
        if let Some(&(metric, has_periods)) = self.0.get(event) {
            return (has_period == has_periods).then_some(metric);
        }
        let name = String::from_utf8_lossy(event);
        let unit = match has_period {
            true if name.starts_with("cpu-clock") || name.starts_with("task-clock") => Some("ns"),
            // Without the column `event`, the metric is called `samples`, also if it adds up periods.
            true if name == "samples" => Some("periods"),
            false if name != "samples" => Some("samples"),
            _ => None,
        };
        let metric = samples.metric(&name, unit);
        self.0.insert(event.into(), (metric, has_period));
        Some(metric)
    }
}
