//! Standard output and standard error.

use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::host::Host;
use super::progress::{Amount, Progress};
use super::wording::printable_lines;
use crate::error::{Defect, Result};
use crate::host::{File, Monitor};
use crate::output::{Style, Tone};

pub struct Console {
    host: Arc<dyn Host>,
    output: Stream,
    errors: Stream,
    /// There is none unless standard error is a terminal.
    progress: Option<Mutex<Progress>>,
    said: Mutex<FxHashSet<String>>,
}

struct Stream {
    file: Box<dyn File>,
    is_terminal: bool,
    style: Style,
}

impl Stream {
    fn new(host: &dyn Host, descriptor: u8) -> Self {
        let file = host.files().standard(descriptor);
        let is_terminal = file.is_terminal();
        let is_coloured = is_terminal
            && host.variable("NO_COLOR").is_none()
            && host.variable("TERM").is_none_or(|own| own != "dumb");
        Self { file, is_terminal, style: if is_coloured { Style::Coloured } else { Style::Plain } }
    }
}

fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Console {
    pub fn new(host: Arc<dyn Host>) -> Self {
        let [output, errors] = [1, 2].map(|descriptor| Stream::new(&*host, descriptor));
        let progress = errors.is_terminal.then(|| Progress::new(host.now()).into());
        Self { host, output, errors, progress, said: Default::default() }
    }

    /// The style for standard output.
    pub fn style(&self) -> Style {
        self.output.style
    }

    /// Writes `text` to standard error as it is. Nobody is left to tell if that fails.
    pub fn tell(&self, text: &str) {
        let erasing = self.progress.as_ref().map(|progress| locked(progress).erasing());
        let _ = self.errors.file.write_all((erasing.unwrap_or_default() + text).as_bytes());
    }

    fn complain(&self, tone: Tone, message: &str) {
        self.tell(&format!(
            "{} {}\n",
            self.errors.style.paint(tone, "callscope:"),
            printable_lines(message)
        ));
    }

    pub fn fail(&self, message: &str) {
        self.complain(Tone::Hot, message);
    }

    pub fn warn_of_all(&self, messages: impl IntoIterator<Item = String>) {
        messages.into_iter().for_each(|message| self.warn(&message));
    }

    /// Prints some lines on standard output.
    pub fn say(&self, text: &str) -> Result<()> {
        let mut output = self.text_output();
        match writeln!(output, "{}", printable_lines(text)).and_then(|()| output.flush()) {
            // The work that the line tells of goes on, whoever reads it.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Defect::Io(error).into())
            }
            _ => Ok(()),
        }
    }

    /// Standard output for data. Files and pipes get the exact bytes. On a terminal, control
    /// characters are escaped.
    pub fn output(&self) -> impl Write {
        let unfinished = self.output.is_terminal.then(Vec::new);
        BufWriter::with_capacity(1 << 20, Output { console: self, unfinished })
    }

    /// Standard output for text that is escaped already, and may have colour.
    pub fn text_output(&self) -> impl Write {
        BufWriter::with_capacity(1 << 20, Output { console: self, unfinished: None })
    }

    pub fn show_progress(&self, task: &'static str, amount: Amount) {
        self.change_progress(|progress| (progress.task, progress.amount) = (task, amount));
    }

    fn change_progress(&self, change: impl FnOnce(&mut Progress)) {
        let Some(mut progress) = self.progress.as_ref().map(locked) else { return };
        change(&mut progress);
        if let Some(drawing) =
            progress.drawing(self.host.now()).filter(|_| !progress.task.is_empty())
        {
            let _ = self.errors.file.write_all(drawing.as_bytes());
        }
    }

    /// Reading shows no progress from now on, until [`Self::show_progress`].
    pub fn end_progress(&self) {
        self.progress.iter().for_each(|progress| locked(progress).task = "");
        self.tell("");
    }
}

impl Monitor for Console {
    /// Each message is given once.
    fn warn(&self, message: &str) {
        if locked(&self.said).insert(message.to_owned()) {
            self.complain(Tone::Warm, message);
        }
    }

    fn did_read(&self, count: usize) -> io::Result<()> {
        self.change_progress(|progress| {
            if let Amount::Bytes(done, _) = &mut progress.amount {
                *done += count as u64;
            }
        });
        Ok(())
    }
}

struct Output<'a> {
    console: &'a Console,
    /// If control characters are escaped: the start of a letter whose other bytes are yet to come.
    unfinished: Option<Vec<u8>>,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Stream { file, is_terminal, .. } = &self.console.output;
        if *is_terminal {
            self.console.end_progress();
        }
        let Some(held) = &mut self.unfinished else {
            return file.write_all(bytes).map(|()| bytes.len());
        };
        held.extend(bytes);
        let rest = held.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let whole = Vec::from_iter(held.drain(..held.len() - rest));
        file.write_all(printable_lines(&String::from_utf8_lossy(&whole)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
