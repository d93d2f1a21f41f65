//! A map from a file's ids. They may be any numbers, but nearly always count from 0 or 1, if with
//! gaps, and those need no hashing.

use rustc_hash::FxHashMap;

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct IdMap {
    small: Vec<u32>,
    others: FxHashMap<u64, u32>,
    count: u64,
}

impl IdMap {
    /// `value` must be below `u32::MAX`.
    pub fn insert(&mut self, id: u64, value: u32) {
        self.count += 1;
        if id < 1024 + 16 * self.count {
            self.small.resize(self.small.len().max(id as usize + 1), NONE);
            self.small[id as usize] = value;
        } else {
            self.others.insert(id, value);
        }
    }

    #[inline]
    pub fn get(&self, id: u64) -> Option<u32> {
        let small = usize::try_from(id).ok().and_then(|id| self.small.get(id));
        small.filter(|&&value| value != NONE).or_else(|| self.others.get(&id)).copied()
    }
}
