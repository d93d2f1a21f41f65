//! What has been computed from the sources of one merged profile, within a limit in bytes.
//!
//! Only results get here. A failed read leaves no trace, so asking again reads again.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::{Calculation, Distributions};
use crate::profile::statistics::Accumulator;
use crate::views::{RowId, Shape, SharedRows};

/// What a view or an export is using stays even beyond this: dropping it would only read it again.
const BYTE_LIMIT: usize = 256 << 20;
/// Each has a value for every source, and the table that holds them may be in use for long.
const DISTRIBUTIONS_KEPT: usize = 16;

/// The results of one calculation over the sources, by row.
#[derive(Default)]
pub struct RowStatistics {
    /// By row id, for all the rows that existed at the last pass over all rows.
    dense: Vec<Accumulator>,
    /// For rows that were read one screenful at a time.
    sparse: FxHashMap<RowId, Accumulator>,
    pub sparklines: FxHashMap<RowId, Vec<f32>>,
    /// The latest comes last.
    distributions: VecDeque<(RowId, Rc<Distributions>)>,
    /// A notice, if the sources turned out not to add up to the total.
    pub shortfall: Option<String>,
}

impl RowStatistics {
    /// The rows with smaller ids than this all have their statistics.
    pub fn dense_len(&self) -> usize {
        self.dense.len()
    }

    pub fn get(&self, row: RowId) -> Option<&Accumulator> {
        self.dense.get(row.index()).or_else(|| self.sparse.get(&row))
    }

    pub fn distribution(&self, row: RowId) -> Option<Rc<Distributions>> {
        self.distributions.iter().find(|known| known.0 == row).map(|known| known.1.clone())
    }

    /// `statistics` are of consecutive rows. Another reader may have added some of them meanwhile.
    pub fn add_dense(&mut self, first: RowId, statistics: Vec<Accumulator>) {
        match self.dense.len() {
            0 => self.dense = statistics,
            known => self.dense.extend(statistics.into_iter().skip(known - first.index())),
        }
    }

    pub fn add_sparse(&mut self, rows: &[RowId], statistics: &[Accumulator]) {
        self.sparse.extend(rows.iter().copied().zip(statistics.iter().copied()));
    }

    pub fn add_distribution(&mut self, row: RowId, distribution: Distributions) {
        if self.distributions.len() == DISTRIBUTIONS_KEPT {
            self.distributions.pop_front();
        }
        self.distributions.push_back((row, Rc::new(distribution)));
    }

    fn byte_size(&self) -> usize {
        /// With its 32 bars and its place in the map.
        const SPARKLINE_BYTES: usize = 160;
        let members: usize = self.distributions.iter().map(|known| known.1.population.len()).sum();
        size_of::<Self>()
            + self.dense.capacity() * size_of::<Accumulator>()
            + self.sparse.capacity() * size_of::<(RowId, Accumulator)>()
            + self.sparklines.len() * SPARKLINE_BYTES
            + members * size_of::<(usize, f64)>()
    }
}

/// While one of these is held outside the cache, its statistics are in use and are not dropped.
pub type SharedStatistics = Rc<RefCell<RowStatistics>>;

struct Entry {
    statistics: SharedStatistics,
    shape: Shape,
    last_use: u64,
}

impl Entry {
    fn is_in_use(&self) -> bool {
        Rc::strong_count(&self.statistics) > 1
    }
}

pub struct StatisticsCache {
    /// By the id of the rows, and the calculation. The key has no name in it, so the statistics of a
    /// formula stay when it is renamed, and serve all formulas that compute the same.
    entries: FxHashMap<(u32, Arc<Calculation>), Entry>,
    byte_limit: usize,
    use_count: u64,
    /// Grows with each pass over all rows, after which orders and colours may be others.
    pub pass_count: u32,
}

impl Default for StatisticsCache {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), byte_limit: BYTE_LIMIT, use_count: 0, pass_count: 0 }
    }
}

impl StatisticsCache {
    pub fn get(&self, rows: &SharedRows, of: &Arc<Calculation>) -> Option<SharedStatistics> {
        Some(self.entries.get(&(rows.id(), of.clone()))?.statistics.clone())
    }

    /// Makes an empty entry if there is none, and marks it as the last to be dropped.
    pub fn acquire(&mut self, rows: &SharedRows, of: &Arc<Calculation>) -> SharedStatistics {
        let empty = || Entry { statistics: Rc::default(), shape: rows.shape(), last_use: 0 };
        let entry = self.entries.entry((rows.id(), of.clone())).or_insert_with(empty);
        self.use_count += 1;
        entry.last_use = self.use_count;
        entry.statistics.clone()
    }

    pub fn byte_size(&self) -> usize {
        self.entries.values().map(|entry| entry.statistics.borrow().byte_size()).sum()
    }

    /// Drops what has been unused for longest, until `bytes` more fit within the limit. This comes
    /// before a read, not after it, since wasm's memory never shrinks from its peak.
    pub fn make_room(&mut self, bytes: usize) {
        // The rows of a source file are made anew for each listing, so these can't be found again.
        self.entries.retain(|_, entry| entry.shape != Shape::Lines || entry.is_in_use());
        let mut excess = self.byte_size().saturating_add(bytes).saturating_sub(self.byte_limit);
        while excess > 0 {
            let unused = self.entries.iter().filter(|(_, entry)| !entry.is_in_use());
            let Some((key, oldest)) = unused.min_by_key(|(_, entry)| entry.last_use) else { break };
            excess = excess.saturating_sub(oldest.statistics.borrow().byte_size());
            self.entries.remove(&key.clone());
        }
    }

    #[cfg(test)]
    pub fn set_byte_limit(&mut self, bytes: usize) {
        self.byte_limit = bytes;
    }
}
