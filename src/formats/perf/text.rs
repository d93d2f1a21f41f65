//! A file's text, piece by piece, and the slices of it that helpers read.

use super::blocks::Blocks;
use super::frame::without_last_columns;
use super::layout::{Layout, Stacks, is_record};
use super::reader::Reader;
use crate::formats::handover::{Slice, SlicedReader};
use crate::formats::index::{Decoded, Decoder, Encoder};
use crate::formats::support::lines::lines;
use crate::profile::MOST_SOURCES;

#[derive(Default)]
pub struct Text {
    pub reader: Reader,
    pub layout: Option<Layout>,
    pub header: Option<Vec<(String, String)>>,
    /// What follows the last line end.
    pub unfinished: Vec<u8>,
    blocks: Blocks,
}

pub fn is_remark(line: &[u8]) -> bool {
    line.is_empty() || line.starts_with(b"#") || is_record(line)
}

/// `# hostname : node17`, as `perf script --header` prints it.
fn header_item(line: &[u8]) -> Option<(String, String)> {
    let text = String::from_utf8_lossy(line.strip_prefix(b"# ")?);
    let (name, value) = text.split_once(": ").filter(|item| !item.0.starts_with(' '))?;
    Some((name.to_owned(), value.to_owned()))
}

impl Text {
    /// Past the limit, the file is refused whatever follows.
    fn is_refused(&self) -> bool {
        self.reader.threads.count() > MOST_SOURCES
    }
}

impl SlicedReader for Text {
    fn take(&mut self, piece: &[u8]) {
        if self.header.is_none() {
            let remarks = lines(piece).take_while(|line| is_remark(line));
            self.header = Some(Vec::from_iter(remarks.filter_map(header_item)));
        }
        self.layout = self.layout.take().or_else(|| Layout::of(piece));
        match &self.layout {
            _ if self.is_refused() => {}
            Some(layout) => self.blocks.read(&mut self.reader, layout, piece),
            None => lines(piece).for_each(|line| {
                self.blocks.line_count += 1;
                if !is_remark(line) {
                    self.reader.foreign.add(self.blocks.line_count);
                }
            }),
        }
        self.reader.store_unless_crowded();
        let end = memchr::memrchr2(b'\n', b'\r', piece).map_or(0, |last| last + 1);
        piece[end..].clone_into(&mut self.unfinished);
    }

    /// Only a time marks a heading beyond doubt, and only a tab a frame.
    fn setting(&self) -> Option<String> {
        let layout = self.layout.as_ref();
        let layout = layout.filter(|own| own.columns.has_time && own.stacks != Stacks::Untabbed)?;
        serde_json::to_string(layout).ok()
    }

    fn absorb(&mut self, part: &mut Decoder<'_>) -> Decoded<bool> {
        let line_count = part.number()?;
        let fits = self.is_refused() || self.reader.absorb(part)?;
        self.blocks.line_count += if fits { line_count } else { 0 };
        Ok(fits)
    }
}

pub fn read_slice(slice: &Slice, setting: &str) -> Option<Encoder> {
    let layout: Layout = serde_json::from_str(setting).ok()?;
    let starts_sample = |line: &[u8]| {
        let is_heading = || {
            let heading = layout.columns.parse(without_last_columns(line));
            heading.is_some_and(|own| own.has_exact_time && own.event != Some(b"metric"))
        };
        !line.starts_with(b"\t") && !line.contains(&b'\r') && !is_remark(line) && is_heading()
    };
    let (text, mut out) = slice.samples(&starts_sample)?;
    let (mut reader, mut blocks) = (Reader::default(), Blocks::default());
    blocks.read(&mut reader, &layout, text);
    out.number(blocks.line_count);
    reader.hand_over(&mut out).then_some(out)
}
