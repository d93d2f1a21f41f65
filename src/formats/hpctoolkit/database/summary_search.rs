//! Finds single contexts in the summary profile, without reading all of it.

use std::ops::Range;

use super::profiles::{INDEX_SIZE, VALUE_SIZE, ValueBlock};
use super::section::Section;
use crate::error::{Defect, Result};
use crate::storage::{InputFile, fetch};

/// The index is read in pages of this many contexts.
const PAGE: u64 = 1024;

struct Page {
    number: u64,
    /// Each context's id and first record. The last entry is the next page's first, or the end.
    entries: Vec<(u64, u64)>,
}

pub struct SummarySearch<'a> {
    file: &'a InputFile,
    block: &'a ValueBlock,
    /// Those that were read, in their order.
    pages: Vec<Page>,
}

impl<'a> SummarySearch<'a> {
    pub fn new(file: &'a InputFile, block: &'a ValueBlock) -> Self {
        Self { file, block, pages: Vec::new() }
    }

    /// The numbers of a context's records, or else the page to read next. Ids are nearly evenly
    /// spread, so that page is found by interpolation.
    fn records_of(&self, id: u64) -> Result<Range<u64>, u64> {
        let after = self.pages.partition_point(|page| page.entries[0].0 <= id);
        let Some(before) = after.checked_sub(1).map(|position| &self.pages[position]) else {
            let is_known = self.pages.first().is_some_and(|first| first.number == 0);
            return if is_known || self.block.context_count() == 0 { Ok(0..0) } else { Err(0) };
        };
        let (entries, low) = (&before.entries, before.number + 1);
        let lowest = entries[entries.len() - 1].0;
        if id < lowest {
            let found = entries.binary_search_by_key(&id, |entry| entry.0);
            return Ok(found.map_or(0..0, |at| entries[at].1..entries[at + 1].1));
        }
        let Some(next) = self.pages.get(after) else {
            return Err((self.block.context_count() - 1) / PAGE);
        };
        Err(low + (id - lowest) * (next.number - low) / (next.entries[0].0 - lowest))
    }

    async fn read_pages(&mut self, mut numbers: Vec<u64>) -> Result<()> {
        numbers.sort_unstable();
        numbers.dedup();
        let ValueBlock { index, values } = self.block;
        let at = |entry: u64| index.end.min(index.start + entry * INDEX_SIZE as u64);
        let range = |number: u64| at(number * PAGE)..at((number + 1) * PAGE + 1);
        fetch(numbers.iter().map(|&number| (self.file, range(number)))).await;
        for number in numbers {
            let section = Section::read(self.file, range(number))?;
            let entry = |at| Ok((section.u32(at)?.into(), section.u64(at + 4)?));
            let mut entries: Vec<_> =
                range(number).step_by(INDEX_SIZE).map(entry).collect::<Result<_>>()?;
            let end = (u64::MAX, (values.end - values.start) / VALUE_SIZE as u64);
            entries.extend((entries.len() as u64 <= PAGE).then_some(end));
            let place = self.pages.partition_point(|page| page.number < number);
            // The search ends, and stays within the values, only if all that it has seen ascends.
            let before = place.checked_sub(1).and_then(|own| self.pages[own].entries.last());
            let after = self.pages.get(place).map_or(&end, |page| &page.entries[0]);
            let all = before.into_iter().chain(&entries).chain([after]);
            if !all.is_sorted_by(|a, b| a.0 <= b.0 && a.1 <= b.1)
                || !entries.is_sorted_by(|a, b| a.0 < b.0)
            {
                return Err(
                    section.fault(section.start(), "the index of the values is out of order")
                );
            }
            self.pages.insert(place, Page { number, entries });
        }
        Ok(())
    }

    /// The context ids, metric ids and values of `contexts`, in their order.
    pub async fn values(&mut self, contexts: &[u32]) -> Result<Vec<(u32, u16, f64)>> {
        loop {
            let missing = contexts.iter().filter_map(|&id| self.records_of(id.into()).err());
            match Vec::from_iter(missing) {
                none if none.is_empty() => break,
                pages => self.read_pages(pages).await?,
            }
        }
        let at = |record: u64| self.block.values.start + record * VALUE_SIZE as u64;
        let records = contexts.iter().map(|&id| self.records_of(id.into()).unwrap_or(0..0));
        let ranges = Vec::from_iter(records.map(|own| at(own.start)..at(own.end)));
        fetch(ranges.iter().map(|range| (self.file, range.clone()))).await;
        let mut all = Vec::new();
        for (&context, range) in contexts.iter().zip(ranges) {
            for &[a, b, value @ ..] in self.file.read(range)?.as_chunks::<VALUE_SIZE>().0 {
                all.push((context, u16::from_le_bytes([a, b]), f64::from_le_bytes(value)));
            }
        }
        if all.iter().all(|own| own.2.is_finite()) {
            return Ok(all);
        }
        Err(self.file.error(Defect::BadLayout("a value is no number".into())))
    }
}
