//! The line that shows on a terminal how far long work has come.

use std::time::Duration;

use super::wording::size_in_words;

/// Work that is over sooner than this shows no progress.
const LONG_WORK: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const BAR_WIDTH: usize = 20;

#[derive(Clone, Copy)]
pub enum Amount {
    /// The bytes that have been read, and how many there will be, if that is known.
    Bytes(u64, Option<u64>),
    /// From 0 to 1.
    Share(f64),
}

pub struct Progress {
    pub task: &'static str,
    pub amount: Amount,
    next_drawing: Duration,
    /// The width of what is on screen.
    drawn: usize,
}

impl Progress {
    pub fn new(now: Duration) -> Self {
        Self {
            task: "Reading",
            amount: Amount::Bytes(0, None),
            next_drawing: now + LONG_WORK,
            drawn: 0,
        }
    }

    /// What to write to the terminal, if it is time to draw. Every terminal understands it, since it
    /// has no escape sequence.
    pub fn drawing(&mut self, now: Duration) -> Option<String> {
        if now < self.next_drawing {
            return None;
        }
        self.next_drawing = now + REDRAW;
        let state = match self.amount {
            Amount::Bytes(done, Some(total @ 1..)) => {
                format!("{} of {}", bar(done as f64 / total as f64), size_in_words(total))
            }
            Amount::Bytes(done, _) => size_in_words(done),
            Amount::Share(share) => bar(share),
        };
        let line = format!("{} {state}", self.task);
        self.drawn = self.drawn.max(line.len());
        Some(format!("\r{line:0$}", self.drawn))
    }

    /// What to write before anything else goes to the terminal.
    pub fn erasing(&mut self) -> String {
        match std::mem::take(&mut self.drawn) {
            0 => String::new(),
            width => format!("\r{:width$}\r", ""),
        }
    }
}

fn bar(share: f64) -> String {
    let share = share.clamp(0.0, 1.0);
    let filled = "#".repeat((share * BAR_WIDTH as f64) as usize);
    format!("[{filled:-<BAR_WIDTH$}] {:3.0}%", (100.0 * share).floor())
}
