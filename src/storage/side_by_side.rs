//! Does two pieces of reading at once, where there are threads.

use super::{InputFile, finish};
use crate::error::Result;

/// Does `second` after `first`, or beside it if all `files` are on disk. If both fail, it gives the
/// error of `first`.
pub async fn side_by_side<A, B: Send, F: Future<Output = Result<B>>>(
    files: &[&InputFile],
    first: impl Future<Output = Result<A>>,
    second: impl Fn() -> F + Sync,
) -> Result<(A, B)> {
    if cfg!(not(unix)) || files.iter().any(|file| file.bytes().disk_id().is_none()) {
        return Ok((first.await?, second().await?));
    }
    let run_second = || finish(second());
    std::thread::scope(|scope| {
        // A login node may limit the number of threads.
        let Ok(thread) = std::thread::Builder::new().spawn_scoped(scope, run_second) else {
            return Ok((finish(first)?, run_second()?));
        };
        let first = finish(first)?;
        Ok((first, thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?))
    })
}
