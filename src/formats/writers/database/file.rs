//! What all files of a database share: a header that lists sections, and a footer.

use std::io;
use std::ops::Range;
use std::rc::Rc;

use crate::storage::{Appender, OutputFolder};

pub struct DatabaseFile {
    pub out: Appender,
    header: Vec<u8>,
}

impl DatabaseFile {
    /// The header is filled in last, so the sections may come after what they point at.
    pub fn new(
        folder: &Rc<dyn OutputFolder>,
        name: &'static str,
        format: &[u8; 4],
        section_count: usize,
    ) -> io::Result<Self> {
        let (mut out, header) =
            (Appender::new(folder, name), [&b"HPCTOOLKIT"[..], format, &[4, 0]].concat());
        out.put(&vec![0; header.len() + 16 * section_count])?;
        Ok(Self { out, header })
    }

    /// Pads the file to a multiple of 8 bytes, and returns its length.
    pub fn align(&mut self) -> io::Result<u64> {
        let position = self.out.position();
        self.out.put(&[0; 8][..(position.next_multiple_of(8) - position) as usize])?;
        Ok(self.out.position())
    }

    /// Most structures are written as words of 8 bytes, with their smaller fields shifted into place.
    pub fn words(&mut self, words: &[u64]) -> io::Result<()> {
        words.iter().try_for_each(|word| self.out.put(&word.to_le_bytes()))
    }

    /// Returns its position.
    pub fn string(&mut self, text: &str) -> io::Result<u64> {
        let position = self.out.position();
        self.out.put(text.replace('\0', " ").as_bytes())?;
        self.out.put(&[0]).map(|()| position)
    }

    /// `fill` gets the section's start.
    pub fn section(
        &mut self,
        fill: impl FnOnce(&mut Self, u64) -> io::Result<()>,
    ) -> io::Result<Range<u64>> {
        let start = self.align()?;
        fill(self, start).map(|()| start..self.out.position())
    }

    pub fn finish(mut self, sections: &[Range<u64>], footer: &[u8; 8]) -> io::Result<()> {
        self.align()?;
        self.out.put(footer)?;
        self.out.flush()?;
        let listed = sections.iter().flat_map(|own| [own.end - own.start, own.start]);
        self.header.extend(listed.flat_map(u64::to_le_bytes));
        self.out.folder.overwrite_start(self.out.name, &self.header)
    }
}

/// Where each of `texts` lies, if they are written one after the other from `start` on.
pub fn string_positions<'a>(start: u64, texts: impl IntoIterator<Item = &'a str>) -> Vec<u64> {
    let after =
        |next: &mut u64, text: &str| Some(std::mem::replace(next, *next + text.len() as u64 + 1));
    texts.into_iter().scan(start, after).collect()
}
