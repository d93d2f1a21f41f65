//! `trace.db`: one line after the other.

use std::io;
use std::rc::Rc;

use super::file::DatabaseFile;
use crate::storage::OutputFolder;

pub struct TraceDb {
    file: DatabaseFile,
    /// Each line's profile, its start and its end.
    lines: Vec<[u64; 3]>,
    extent: [u64; 2],
    is_idle: bool,
}

impl TraceDb {
    pub fn new(folder: &Rc<dyn OutputFolder>) -> io::Result<Self> {
        let file = DatabaseFile::new(folder, "trace.db", b"trce", 1)?;
        Ok(Self { file, lines: Vec::new(), extent: [u64::MAX, 0], is_idle: false })
    }

    pub fn start_line(&mut self, profile: usize) -> io::Result<()> {
        let start = self.file.align()?;
        self.lines.push([profile as u64, start, start]);
        self.is_idle = false;
        Ok(())
    }

    /// Without a context, the line is idle from then on. The format forbids saying that twice, so only
    /// the header may show when a trace ends.
    pub fn add(&mut self, time: u64, context: Option<u32>) -> io::Result<()> {
        self.extent = [self.extent[0].min(time), self.extent[1].max(time)];
        if std::mem::replace(&mut self.is_idle, context.is_none()) && self.is_idle {
            return Ok(());
        }
        self.file.out.put(&time.to_le_bytes())?;
        self.file.out.put(&context.unwrap_or(0).to_le_bytes())?;
        self.lines.last_mut().into_iter().for_each(|line| line[2] += 12);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        let [first, last] = self.extent;
        let headers = self.file.section(|file, start| {
            file.words(&[start + 32, self.lines.len() as u64 | 24 << 32, first.min(last), last])?;
            file.words(self.lines.as_flattened())
        })?;
        self.file.finish(&[headers], b"trace.db")
    }
}
