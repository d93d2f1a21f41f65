//! Puts off Ctrl+C and its like until the command has cleaned up.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// It holds the number of the signal that was caught, or 0.
pub struct DeferredSignals(Arc<AtomicUsize>);

impl DeferredSignals {
    pub fn start() -> Self {
        let (caught, ignored) = (Arc::<AtomicUsize>::default(), ignored_signals().unwrap_or(0));
        for signal in
            [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|own| ignored >> (own - 1) & 1 == 0)
        {
            // If this fails, the signal ends the process at once, as a kill would.
            let _ = signal_hook::flag::register_usize(signal, caught.clone(), signal as usize);
        }
        Self(caught)
    }

    pub fn has_caught_one(&self) -> bool {
        self.0.load(Relaxed) != 0
    }

    /// A shell stops its script only if the process has died of the signal.
    pub fn end_by_caught_one(&self) {
        if self.has_caught_one() {
            let _ = signal_hook::low_level::emulate_default_handler(self.0.load(Relaxed) as i32);
        }
    }
}

/// A bit for each signal that must stay ignored, as under `nohup`. Only Linux tells them.
fn ignored_signals() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}
