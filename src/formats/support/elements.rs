//! The tags of an XML file, with errors that say on which line.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use quick_xml::errors::SyntaxError;
use quick_xml::events::{BytesStart, Event};

use super::lines::piece_size;
use crate::error::{Defect, Error, Place, Result};
use crate::storage::InputFile;

const LONGEST_USUAL_TAG: u64 = 4096;

pub enum Tag<'a> {
    Open(Element<'a>),
    Close(&'a str),
}

pub struct Element<'a>(&'a BytesStart<'a>);

impl<'a> Element<'a> {
    pub fn new(start: &'a BytesStart<'a>) -> Self {
        Self(start)
    }

    pub fn name(&self) -> &'a str {
        self.0.name().0
    }

    /// The values of the attributes `keys`, as they are written. An absent one is empty.
    #[inline]
    pub fn attributes<const N: usize>(&self, keys: [&str; N]) -> Result<[&'a str; N], Defect> {
        let mut values = [""; N];
        let mut rest = self.0.attributes_raw().trim_ascii();
        while !rest.is_empty() {
            let (key, value) = next_attribute(&mut rest).ok_or_else(|| {
                Defect::Damaged(format!("an attribute of <{}> is malformed", self.name()))
            })?;
            // Nearly all keys are one letter, and a call to `memcmp` costs more than comparing
            // that.
            let is_it = |own: &&str| match (own.as_bytes(), key) {
                ([letter], [other]) => letter == other,
                (own, other) => own == other,
            };
            if let Some(index) = keys.iter().position(is_it) {
                values[index] = value;
            }
        }
        Ok(values)
    }
}

/// Takes the next `key="value"` off `rest`. With quick-xml's general iterator, attributes take a
/// fifth of the time of opening.
#[inline(always)]
fn next_attribute<'a>(rest: &mut &'a str) -> Option<(&'a [u8], &'a str)> {
    let bytes = rest.as_bytes();
    let opening = bytes.iter().position(|&byte| byte == b'"' || byte == b'\'')?;
    let closing =
        opening + 1 + bytes[opening + 1..].iter().position(|&byte| byte == bytes[opening])?;
    let key = bytes[..opening].trim_ascii().strip_suffix(b"=")?.trim_ascii_end();
    let value = rest.get(opening + 1..closing)?;
    *rest = rest.get(closing + 1..)?;
    (!key.iter().any(|&byte| byte == b'=' || byte.is_ascii_whitespace())).then_some((key, value))
}

/// An attribute's text. Entities that a DTD defines stay as they are written.
pub fn unescape(value: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(value).unwrap_or(Cow::Borrowed(value))
}

pub fn number<T: std::str::FromStr>(value: &str, what: &str) -> Result<T, Defect> {
    value.parse().map_err(|_| Defect::Damaged(format!("{what} is \"{value}\", which is no number")))
}

pub struct Elements<'a> {
    file: &'a InputFile,
    reader: quick_xml::Reader<BufReader<Box<dyn Read>>>,
    buffer: Vec<u8>,
    /// The offset up to which the file has been fetched. A host reads faster what it is told of in
    /// advance.
    fetched: u64,
    /// The name of an empty element whose opening has been handed over.
    unclosed: Option<String>,
}

impl<'a> Elements<'a> {
    pub fn new(file: &'a InputFile) -> Self {
        let mut reader = quick_xml::Reader::from_reader(BufReader::with_capacity(
            piece_size(file),
            file.stream(),
        ));
        reader.config_mut().trim_text_start = true;
        Self { file, reader, buffer: Vec::new(), fetched: 0, unclosed: None }
    }

    /// Visits tags until `visit` answers `false`. The file may not end before that.
    pub async fn read_while(
        &mut self,
        mut visit: impl FnMut(Tag<'_>) -> Result<bool, Defect>,
    ) -> Result<()> {
        let mut goes_on = self.unclosed.take().map_or(Ok(true), |name| visit(Tag::Close(&name)));
        while matches!(goes_on, Ok(true)) {
            if self.reader.buffer_position() + LONGEST_USUAL_TAG >= self.fetched {
                let start = self.fetched;
                self.fetched += self.reader.get_ref().capacity() as u64;
                self.file.fetch(start..self.fetched).await;
            }
            self.buffer.clear();
            goes_on = match self.reader.read_event_into(&mut self.buffer) {
                Ok(Event::Start(start)) => visit(Tag::Open(Element(&start))),
                Ok(Event::Empty(start)) => match visit(Tag::Open(Element(&start))) {
                    Ok(true) => visit(Tag::Close(start.name().0)),
                    stopped => {
                        self.unclosed = Some(start.name().0.to_owned());
                        stopped
                    }
                },
                Ok(Event::End(end)) => visit(Tag::Close(end.name().0)),
                Ok(Event::Eof) => Err(Defect::Truncated),
                Ok(_) => Ok(true),
                Err(error) => Err(defect_of(error)),
            };
        }
        goes_on.map(|_| ()).map_err(|defect| self.here(defect))
    }

    /// Reads what is left: a compressed file has its checksum at the end.
    pub fn finish(self) -> Result<()> {
        let rest = std::io::copy(&mut self.reader.into_inner(), &mut std::io::sink());
        rest.map(drop).map_err(|error| self.file.error(error))
    }

    /// An error at the current line. Lines are counted by reading the file again, so that a sound
    /// file doesn't pay for it.
    fn here(&self, defect: Defect) -> Error {
        let before = self.file.stream().take(self.reader.buffer_position());
        let mut before = BufReader::with_capacity(piece_size(self.file), before);
        let mut line = 1;
        loop {
            let len = match before.fill_buf() {
                Ok([]) => return self.file.error(defect).at(Place::Line(line)),
                Ok(piece) => {
                    line += memchr::memchr_iter(b'\n', piece).count() as u64;
                    piece.len()
                }
                // A pipe can't be read again.
                Err(_) => {
                    return self.file.error(defect).at(Place::Byte(self.reader.buffer_position()));
                }
            };
            before.consume(len);
        }
    }
}

pub fn defect_of(error: quick_xml::Error) -> Defect {
    match error {
        quick_xml::Error::Io(error) => std::io::Error::new(error.kind(), error.to_string()).into(),
        quick_xml::Error::Encoding(_) => Defect::NotUtf8,
        quick_xml::Error::Syntax(syntax) if syntax != SyntaxError::InvalidBangMarkup => {
            Defect::Truncated
        }
        quick_xml::Error::IllFormed(fault) => Defect::Damaged(fault.to_string()),
        other => Defect::Damaged(other.to_string()),
    }
}
