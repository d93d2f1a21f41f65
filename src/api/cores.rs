//! Reads several files, or slices of one, at once, where there are threads.

#[cfg(unix)]
use std::sync::{Arc, mpsc};

use crate::error::Result;
use crate::formats::Found;
use crate::profile::Profile;
#[cfg(unix)]
use crate::storage::{Handover, Helpers, InputFile, Job, finish};

/// Its threads end with it, so a process that forks later, as Python's workers do, finds none missing.
pub struct Cores {
    #[cfg(unix)]
    pool: Option<Arc<rayon::ThreadPool>>,
}

#[cfg(unix)]
struct Threads(Arc<rayon::ThreadPool>, InputFile);

#[cfg(unix)]
impl Helpers for Threads {
    fn count(&self) -> usize {
        self.0.current_num_threads()
    }

    fn start(&self, job: Job) -> Handover {
        let ((sender, receiver), file) = (mpsc::channel(), self.1.clone());
        self.0.spawn_fifo(move || drop(sender.send(finish(crate::formats::do_job(file, job)))));
        Box::pin(async move { receiver.recv().ok().flatten() })
    }
}

#[cfg(unix)]
impl Cores {
    /// A file gets helpers if its slices keep more cores busy than the files would.
    pub fn new(profiles: &mut [Found]) -> Self {
        let count = profiles.len();
        let is_large = |found: &Found| {
            found.slice_count() > count as u64 && found.main.bytes().disk_id().is_some()
        };
        let is_needed = count > 1 || profiles.iter().any(is_large);
        let pool =
            is_needed.then(|| rayon::ThreadPoolBuilder::new().build().ok()).flatten().map(Arc::new);
        if let Some(pool) = pool.as_ref().filter(|pool| count < pool.current_num_threads()) {
            for found in profiles.iter_mut().filter(|found| is_large(found)) {
                found.main.helpers = Some(Arc::new(Threads(pool.clone(), found.main.clone())));
            }
        }
        Self { pool }
    }

    pub fn count(&self) -> usize {
        self.pool.as_deref().map_or(1, rayon::ThreadPool::current_num_threads)
    }

    /// The profiles that are single files without helpers, which must have been fetched. The others
    /// are left to the caller.
    pub fn read(&self, batch: &[Found]) -> Vec<Option<Result<Profile>>> {
        use rayon::prelude::*;
        let read = |found: &Found| {
            (!found.is_database() && found.main.helpers.is_none()).then(|| finish(found.read(None)))
        };
        self.pool
            .iter()
            .flat_map(|pool| pool.install(|| Vec::from_par_iter(batch.par_iter().map(read))))
            .collect()
    }
}

#[cfg(not(unix))]
impl Cores {
    pub fn new(_profiles: &mut [Found]) -> Self {
        Self {}
    }

    pub fn count(&self) -> usize {
        1
    }

    pub fn read(&self, _batch: &[Found]) -> Vec<Option<Result<Profile>>> {
        Vec::new()
    }
}
