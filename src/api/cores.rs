//! Reads several files at once, where there are threads.

use crate::error::Result;
use crate::formats::Found;
use crate::profile::Profile;

/// Its threads end with it, so a process that forks later, as Python's workers do, finds none missing.
pub struct Cores {
    #[cfg(unix)]
    pool: Option<rayon::ThreadPool>,
}

#[cfg(unix)]
impl Cores {
    pub fn new(file_count: usize) -> Self {
        Self {
            pool: (file_count > 1).then(|| rayon::ThreadPoolBuilder::new().build().ok()).flatten(),
        }
    }

    pub fn count(&self) -> usize {
        self.pool.as_ref().map_or(1, rayon::ThreadPool::current_num_threads)
    }

    /// The profiles that are single files, which must have been fetched. The others are left to the caller.
    pub fn read(&self, batch: &[Found]) -> Vec<Option<Result<Profile>>> {
        use rayon::prelude::*;
        let read = |found: &Found| {
            (!found.is_database()).then(|| crate::storage::finish(found.read(None)))
        };
        self.pool
            .iter()
            .flat_map(|pool| pool.install(|| Vec::from_par_iter(batch.par_iter().map(read))))
            .collect()
    }
}

#[cfg(not(unix))]
impl Cores {
    pub fn new(_file_count: usize) -> Self {
        Self {}
    }

    pub fn count(&self) -> usize {
        1
    }

    pub fn read(&self, _batch: &[Found]) -> Vec<Option<Result<Profile>>> {
        Vec::new()
    }
}
