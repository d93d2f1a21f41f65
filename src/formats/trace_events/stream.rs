//! Reads a JSON file of any size one value at a time. serde_json parses each from a buffer, which
//! is several times faster than from a reader.

use std::io::Read;

use serde::Deserialize;

use crate::error::{Defect, Error, Place, Result};
use crate::formats::support::lines::{piece_size, read_more};
use crate::storage::InputFile;

const LARGEST_VALUE: usize = 256 << 20;

pub struct JsonStream<'a> {
    file: &'a InputFile,
    source: Box<dyn Read>,
    /// It ends in a comma or with the file, so never within a number or a letter.
    text: String,
    /// What has been read after `text`.
    ahead: Vec<u8>,
    position: usize,
    /// Where `text` starts in the file.
    start: u64,
    has_more: bool,
    /// Whether bytes that are not UTF-8 were replaced by `?`.
    pub has_replaced: bool,
}

/// The value that `text` starts with, and its length.
pub fn first_value<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_str(""))?;
    Ok((value, values.byte_offset()))
}

impl<'a> JsonStream<'a> {
    pub async fn new(file: &'a InputFile, start: u64) -> Result<Self> {
        let (source, (text, ahead)) = (file.stream_from(start).await?, Default::default());
        Ok(Self {
            file,
            source,
            text,
            ahead,
            position: 0,
            start,
            has_more: true,
            has_replaced: false,
        })
    }

    pub fn offset(&self) -> u64 {
        self.start + self.position as u64
    }

    pub fn error(&self, defect: Defect) -> Error {
        self.file.error(defect).at(Place::Byte(self.offset()))
    }

    async fn read_on(&mut self) -> Result<()> {
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.drain(..self.position);
        (self.start, self.position) = (self.offset(), 0);
        bytes.append(&mut self.ahead);
        if bytes.len() > LARGEST_VALUE {
            return Err(
                self.error(Defect::Unsupported("a value is longer than the limit of 256 MiB."))
            );
        }
        let (from, count) =
            (self.start + bytes.len() as u64, piece_size(self.file).max(bytes.len()));
        self.file.fetch(from..from + count as u64).await;
        self.has_more = read_more(&mut self.source, &mut bytes, count)
            .map_err(|error| self.file.error(error))?;
        if self.has_more {
            self.ahead
                .extend(bytes.drain(memchr::memrchr(b',', &bytes).map_or(0, |comma| comma + 1)..));
        }
        // One byte stands for one byte, so that offsets stay those of the file.
        self.text = String::from_utf8(bytes).unwrap_or_else(|error| {
            self.has_replaced = true;
            let chunks = error.as_bytes().utf8_chunks();
            chunks.map(|own| own.valid().to_owned() + &"?".repeat(own.invalid().len())).collect()
        });
        Ok(())
    }

    /// The next byte after blanks, without taking it. `None` at the end of the file.
    pub async fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let rest = self.text[self.position..].trim_ascii_start();
            let rest = rest.strip_prefix('\u{feff}').map_or(rest, str::trim_ascii_start);
            self.position = self.text.len() - rest.len();
            if !rest.is_empty() || !self.has_more {
                return Ok(rest.bytes().next());
            }
            self.read_on().await?;
        }
    }

    /// Takes the next byte, if it is `mark`.
    pub async fn skip(&mut self, mark: u8) -> Result<bool> {
        let is_next = self.peek().await? == Some(mark);
        self.position += usize::from(is_next);
        Ok(is_next)
    }

    /// `take` parses the value that its text starts with, as [`first_value`] does. It is called
    /// again with a longer text if that one ends within the value.
    pub async fn value<T>(
        &mut self,
        mut take: impl FnMut(&str) -> serde_json::Result<(T, usize)>,
    ) -> Result<T> {
        loop {
            let error = match take(&self.text[self.position..]) {
                Ok((value, length)) => {
                    self.position += length;
                    return Ok(value);
                }
                Err(error) => error,
            };
            if error.is_eof() && self.has_more {
                self.read_on().await?;
                continue;
            }
            let is_cut =
                error.is_eof() || (!self.has_more && !self.text.trim_end().ends_with([']', '}']));
            // serde_json's line and column count from the start of the value.
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            return Err(self.error(match is_cut {
                true => Defect::Truncated,
                false => {
                    Defect::Damaged(format!("the value that starts here is malformed: {cause}"))
                }
            }));
        }
    }
}
