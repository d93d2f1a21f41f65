//! The queries of recent setups, so that undoing a transform or a choice of sources merges nothing
//! anew, and finds its statistics again.

use super::Query;
use crate::analysis::Setup;

/// For the queries that are not in use, with their merged profiles and their caches.
const BYTE_LIMIT: usize = 256 << 20;
const MOST_KEPT: usize = 64;

#[derive(Clone)]
struct Entry {
    /// The setup as it was asked for, without its transforms. The merged profile has those.
    asked: Setup,
    query: Query,
}

impl Entry {
    /// Whether more transforms, or none, turn this entry's profile into that of `setup`.
    fn leads_to(&self, setup: &Setup) -> bool {
        let merged = self.query.merged();
        setup.transforms.starts_with(&merged.setup.transforms)
            && (self.asked == untransformed(setup) || merged.is_merged_as(setup))
    }

    fn step_count(&self) -> usize {
        self.query.merged().setup.transforms.len()
    }
}

#[derive(Clone)]
pub struct QueryStore {
    /// The one that was used last comes last.
    entries: Vec<Entry>,
    byte_limit: usize,
}

impl Default for QueryStore {
    fn default() -> Self {
        Self::with_byte_limit(BYTE_LIMIT)
    }
}

impl QueryStore {
    pub fn with_byte_limit(byte_limit: usize) -> Self {
        Self { entries: Vec::new(), byte_limit }
    }

    /// The query of `setup`, or else of the most of its first transforms.
    pub fn nearest(&self, setup: &Setup) -> Option<&Query> {
        let entries = self.entries.iter().filter(|entry| entry.leads_to(setup));
        entries.max_by_key(|entry| entry.step_count()).map(|entry| &entry.query)
    }

    /// The query without transforms that was used last.
    pub fn latest_base(&self) -> Option<&Query> {
        self.entries.iter().rfind(|entry| entry.step_count() == 0).map(|entry| &entry.query)
    }

    pub fn of_generation(&self, generation: u32) -> Option<&Query> {
        self.entries.iter().map(|entry| &entry.query).find(|query| query.generation() == generation)
    }

    /// Puts `query`, which was made from `setup`, in use. It stays whatever its size, and so does its
    /// untransformed form, since changing a transform must not merge the inputs anew.
    pub fn insert(&mut self, setup: &Setup, query: &Query) {
        self.entries.retain(|entry| entry.query.generation() != query.generation());
        let is_base = |entry: &Entry| entry.step_count() == 0 && entry.leads_to(setup);
        let (mut in_use, mut unused): (Vec<_>, Vec<_>) = self.entries.drain(..).partition(is_base);
        // A read that has failed must be tried again when the user comes back to it.
        unused.retain(|entry| !entry.query.merged().has_trace_defects);
        let mut room = self.byte_limit;
        for entry in unused.into_iter().rev().take(MOST_KEPT) {
            if let Some(left) = room.checked_sub(entry.query.byte_size()) {
                room = left;
                self.entries.insert(0, entry);
            }
        }
        in_use.push(Entry { asked: untransformed(setup), query: query.clone() });
        self.entries.extend(in_use);
    }
}

fn untransformed(setup: &Setup) -> Setup {
    Setup { transforms: Vec::new(), ..setup.clone() }
}
