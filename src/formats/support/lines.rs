//! Streams a text file line by line, and keeps count of the lines that made no sense.

use std::io::Read;
use std::ops::Range;

use crate::error::{Defect, Place, Result};
use crate::storage::{InputFile, WHOLE};

/// A line of this length holds a stack of a million frames.
const LONGEST_LINE: usize = 256 << 20;

pub fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// The lines of `text`, without their line ends and trailing blanks.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let unfinished = text.last().filter(|last| !b"\r\n".contains(last)).map(|_| text.len());
    let mut start = 0;
    let ends =
        memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
    ends.chain(unfinished).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line.trim_ascii_end()
    })
}

/// Hands over the file in pieces that each hold whole lines.
pub async fn for_each_piece(file: &InputFile, mut visit: impl FnMut(&[u8])) -> Result<()> {
    for_each_piece_in(file, WHOLE, &mut visit).await.map(drop)
}

/// As [`for_each_piece`], for the lines that end within `range`. Returns where the last one ends.
pub async fn for_each_piece_in(
    file: &InputFile,
    range: Range<u64>,
    visit: &mut dyn FnMut(&[u8]),
) -> Result<u64> {
    let stream =
        if range.start == 0 { file.stream() } else { file.stream_from(range.start).await? };
    let mut stream = stream.take(range.end - range.start);
    let mut buffer =
        vec![0; piece_size(file).min((range.end - range.start).try_into().unwrap_or(usize::MAX))];
    let (mut filled, mut offset) = (0, range.start);
    loop {
        file.fetch(offset + filled as u64..range.end.min(offset + buffer.len() as u64)).await;
        let count = stream.read(&mut buffer[filled..]).map_err(|error| file.error(error))?;
        filled += count;
        if count > 0 && filled < buffer.len() {
            continue;
        }
        // A `\r` at the very end may be half of a `\r\n`.
        let ended = buffer[..filled].strip_suffix(b"\r").unwrap_or(&buffer[..filled]);
        let whole_lines = memchr::memrchr2(b'\n', b'\r', ended).map(|last| last + 1);
        match if count == 0 && range.end == WHOLE.end { Some(filled) } else { whole_lines } {
            Some(end) => {
                let piece = &buffer[..end];
                visit(if offset == 0 { without_byte_order_mark(piece) } else { piece });
                buffer.copy_within(end..filled, 0);
                filled -= end;
                offset += end as u64;
            }
            None if count == 0 => {}
            None if buffer.len() < LONGEST_LINE => buffer.resize(buffer.len() * 2, 0),
            None => {
                let defect = Defect::Unsupported("a line is longer than the limit of 256 MiB.");
                return Err(file.error(defect).at(Place::Byte(offset)));
            }
        }
        if count == 0 {
            return Ok(offset);
        }
    }
}

/// Visits each line with its number, which counts from 1.
pub async fn for_each_line(file: &InputFile, visit: &mut dyn FnMut(u64, &[u8])) -> Result<()> {
    file.fetch(WHOLE).await;
    let mut numbers = 1..;
    for_each_piece(file, |piece| {
        lines(piece).zip(&mut numbers).for_each(|(line, number)| visit(number, line))
    })
    .await
}

pub fn number<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

#[derive(Default)]
pub struct DamagedLines {
    count: u64,
    first: Vec<u64>,
}

impl DamagedLines {
    pub fn add(&mut self, number: u64) {
        self.count += 1;
        if self.first.len() < 5 {
            self.first.push(number);
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn first(&self) -> Option<u64> {
        self.first.first().copied()
    }

    /// `expected` completes "A line should be …".
    pub fn notice(&self, file: &InputFile, expected: &str) -> Option<String> {
        self.notice_with(file, &format!("A line should be {expected}."))
    }

    pub fn notice_with(&self, file: &InputFile, explanation: &str) -> Option<String> {
        let numbers = self.first.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
        let skipped = match self.count {
            0 => return None,
            1 => format!("line {numbers} was"),
            2..=5 => format!("{} lines ({numbers}) were", self.count),
            _ => format!("{} lines ({numbers} and more) were", self.count),
        };
        Some(format!("{}: {skipped} skipped. {explanation}", file.path()))
    }
}

/// Appends `count` bytes to `buffer`, or all that are left. Returns whether there were that many.
pub fn read_more(
    stream: &mut dyn Read,
    buffer: &mut Vec<u8>,
    count: usize,
) -> std::io::Result<bool> {
    // `read_to_end` would start with small reads, and each call to the host has a fixed cost.
    let mut filled = buffer.len();
    buffer.resize(filled + count, 0);
    while filled < buffer.len() {
        match stream.read(&mut buffer[filled..])? {
            0 => {
                buffer.truncate(filled);
                return Ok(false);
            }
            more => filled += more,
        }
    }
    Ok(true)
}

/// Text is read in large pieces: each call to the host has a fixed cost.
pub fn piece_size(file: &InputFile) -> usize {
    file.size().map_or(1 << 20, |size| size.saturating_add(1).min(4 << 20) as usize)
}
