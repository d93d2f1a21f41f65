//! The threads and events of a file.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::heading::Heading;
use crate::formats::index::{Decoded, Decoder, Encoder};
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

    pub fn write(&self, out: &mut Encoder) {
        out.count(self.by_id.len());
        for (&id, Thread { process, command, sample_count }) in &self.by_id {
            let numbers = [id.into(), process.map_or(0, |id| u64::from(id) + 1), *sample_count];
            numbers.into_iter().for_each(|number| out.number(number));
            out.raw_text(command);
        }
    }

    /// Adds the threads that a helper has written, and returns the source of each.
    pub fn absorb(&mut self, part: &mut Decoder<'_>) -> Decoded<Vec<usize>> {
        let count = part.count()?;
        let source = |_| {
            let entry = self.by_id.entry(part.number()? as u32);
            let (source, thread) = (entry.index(), entry.or_default());
            thread.process = part.number()?.checked_sub(1).map(|id| id as u32);
            thread.sample_count += part.number()?;
            part.raw_text()?.clone_into(&mut thread.command);
            Ok(source)
        };
        (0..count).map(source).collect()
    }

    pub fn have_ids(&self) -> bool {
        self.numbers.is_empty()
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
pub struct Events(IndexMap<Box<[u8]>, (usize, bool), FxBuildHasher>);

impl Events {
    pub fn knows(&self, event: &[u8]) -> bool {
        self.0.contains_key(event)
    }

    pub fn fits(&self, event: &[u8], has_period: bool) -> bool {
        self.0.get(event).is_none_or(|known| known.1 == has_period)
    }

    pub fn write(&self, out: &mut Encoder) {
        out.count(self.0.len());
        for (event, &(_, has_periods)) in &self.0 {
            out.raw_text(event);
            out.number(has_periods.into());
        }
    }

    /// Whether no two share a metric, as two names that aren't UTF-8 can.
    pub fn are_distinct(&self) -> bool {
        self.0.values().enumerate().all(|(position, own)| own.0 == position)
    }

    pub fn read<'a>(part: &mut Decoder<'a>) -> Decoded<Vec<(&'a [u8], bool)>> {
        (0..part.count()?).map(|_| Ok((part.raw_text()?, part.number()? == 1))).collect()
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
