//! Runs the core without the GIL, and turns its errors into exceptions.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use callscope::{Error, Interrupt};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

const SIGNALS_EVERY: Duration = Duration::from_millis(30);
/// After Ctrl+C, the work has this long to remove a half-written file before Python may exit.
const TIME_TO_CLEAN_UP: Duration = Duration::from_millis(500);

/// `kind` is the name of an `ErrorKind`.
fn exception(py: Python<'_>, kind: &str, message: &str) -> PyErr {
    let made =
        py.import("callscope._errors").and_then(|own| own.call_method1("of_kind", (kind, message)));
    made.map_or_else(|error| error, PyErr::from_value)
}

/// Python hears a signal only in its main thread, and only while that runs Python. So `job` has a
/// thread of its own, and the calling one looks for signals meanwhile.
pub fn work<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(&Interrupt) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let (interrupt, (sender, mut outcome)) = (Interrupt::default(), mpsc::channel());
    let own = interrupt.clone();
    start(py, move || drop(sender.send(job(&own))));
    let awaited = wait_for(py, &mut outcome).inspect_err(|_| {
        interrupt.raise();
        drop(py.detach(move || outcome.recv_timeout(TIME_TO_CLEAN_UP)));
    });
    awaited?.map_err(|error| exception(py, &format!("{:?}", error.kind()), &error.to_string()))
}

/// Starts `job` in a new thread. At a login node's limit of threads, it is done here, and Ctrl+C has
/// to wait for its end.
pub fn start(py: Python<'_>, job: impl FnOnce() + Send + 'static) {
    let job = Arc::new(Mutex::new(Some(job)));
    let run = move || job.lock().ok()?.take().map(|job| job());
    if thread::Builder::new().spawn(run.clone()).is_err() {
        py.detach(run);
    }
}

/// Waits without the GIL for what another thread sends, or for Ctrl+C.
pub fn wait_for<T: Send>(py: Python<'_>, outcome: &mut Receiver<T>) -> PyResult<T> {
    loop {
        py.check_signals()?;
        let outcome = &mut *outcome;
        match py.detach(move || outcome.recv_timeout(SIGNALS_EVERY)) {
            Ok(outcome) => return Ok(outcome),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                let message = "Callscope's core stopped. This is a fault in Callscope.";
                return Err(exception(py, "", message));
            }
        }
    }
}

/// Options cross as JSON, in the form in which the crate reads them.
pub fn parsed<T: DeserializeOwned>(py: Python<'_>, json: &str) -> PyResult<T> {
    // An error of a parsed value has no line and column, which would mean nothing to the user.
    serde_json::from_str(json).and_then(serde_json::from_value).map_err(|error| {
        exception(py, "InvalidRequest", &format!("An option has a wrong value: {error}."))
    })
}
