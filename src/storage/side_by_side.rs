//! Does two pieces of work at once, where there are threads.

use std::panic::resume_unwind;
use std::thread;

use super::{InputFile, finish};
use crate::error::Result;

/// Does `second` beside `first`. Without a thread, as in WebAssembly or at a login node's limit, it
/// comes afterwards.
pub fn side_by_side<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if cfg!(not(unix)) {
        return (first(), second());
    }
    let mut second = Some(second);
    let mut run_second = || second.take().map(|own| own());
    let (first, done) = thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, &mut run_second).ok();
        (first(), thread.and_then(|own| own.join().unwrap_or_else(|panic| resume_unwind(panic))))
    });
    (first, done.or_else(run_second).expect("one of the two threads has run it"))
}

/// The same for reading, if all `files` are on disk. If both fail, it gives the error of `first`.
pub async fn read_side_by_side<A, B: Send, F: Future<Output = Result<B>>>(
    files: &[&InputFile],
    first: impl Future<Output = Result<A>>,
    second: impl FnOnce() -> F + Send,
) -> Result<(A, B)> {
    if cfg!(not(unix)) || files.iter().any(|file| file.bytes().disk_id().is_none()) {
        return Ok((first.await?, second().await?));
    }
    let (first, second) = side_by_side(|| finish(first), || finish(second()));
    Ok((first?, second?))
}
