//! Long work that the host drives step by step.
//!
//! Readers are written as `async` functions only so that the compiler makes state machines of them.
//! There is no executor: a task runs inside [`Task::step`] and nowhere else, and dropping it
//! cancels it.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

pub struct Task<T>(Pin<Box<dyn Future<Output = T>>>);

impl<T> Task<T> {
    pub fn new(work: impl Future<Output = T> + 'static) -> Self {
        Self(Box::pin(work))
    }

    /// Works until the result is ready, or until bytes are needed that the host has yet to fetch.
    pub fn step(&mut self) -> Option<T> {
        match self.0.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Some(result),
            Poll::Pending => None,
        }
    }

    /// Runs the task to its end. It is only for files whose bytes are always at hand.
    pub fn finish(self) -> T {
        finish(self.0)
    }
}

/// As [`Task::finish`], for work that borrows.
pub fn finish<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// Ends the current step, so that the host can report progress, answer others, or cancel.
pub async fn pause() {
    let mut has_paused = false;
    std::future::poll_fn(|_| {
        if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}
