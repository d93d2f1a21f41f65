//! The command as a process of its own.

use std::process::{Command, ExitCode, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use super::listener::serve;
use super::signals::DeferredSignals;
use crate::api::Page;
use crate::command::dispatch::{Outcome, run};
use crate::command::host::Host;
use crate::error::Result;
use crate::host::{FileSystem, Http, NativeFiles, NativeHttp};

#[derive(Default)]
struct NativeHost {
    signals: OnceLock<DeferredSignals>,
}

impl Host for NativeHost {
    fn files(&self) -> Arc<dyn FileSystem> {
        Arc::new(NativeFiles)
    }

    fn http(&self) -> Arc<dyn Http> {
        Arc::new(NativeHttp::default())
    }

    fn page(&self) -> Result<Page> {
        Page::embedded()
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok().filter(|value| !value.is_empty())
    }

    fn now(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn sleep(&self, time: Duration) {
        std::thread::sleep(time);
    }

    fn random(&self) -> u64 {
        getrandom::u64().expect("the system has random numbers")
    }

    fn defer_interrupts(&self) {
        self.signals.get_or_init(DeferredSignals::start);
    }

    fn is_interrupted(&self) -> bool {
        self.signals.get().is_some_and(DeferredSignals::has_caught_one)
    }

    fn show_in_browser(&self, address: &str) {
        let mut opener = Command::new(if cfg!(target_os = "macos") { "open" } else { "xdg-open" });
        opener.arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, the browser outlives a Ctrl+C that is meant for the server.
        std::os::unix::process::CommandExt::process_group(&mut opener, 0);
        // On a machine with no desktop, the printed address is all there is.
        std::thread::spawn(move || opener.status());
    }
}

/// The `main` of the `callscope` program. It may change in any release.
pub fn run_natively() -> ExitCode {
    let host = Arc::new(NativeHost::default());
    let arguments = std::env::args_os().skip(1).map(|own| own.to_string_lossy().into_owned());
    let status = match run(host.clone(), arguments.collect()) {
        Outcome::Exit(status) => status,
        Outcome::Serve(serving) => serve(&serving),
    };
    host.signals.get().into_iter().for_each(DeferredSignals::end_by_caught_one);
    status.into()
}
