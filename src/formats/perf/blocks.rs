//! Takes the lines of a sample's callers as one block. Most samples repeat the callers of an earlier one, so
//! their lines are neither split nor parsed.

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::layout::{Layout, Stacks};
use super::reader::Reader;
use super::stacks::Callers;
use crate::formats::support::lines::lines;

/// The cache starts anew at this many bytes of text.
const MOST_CACHED: usize = 64 << 20;

#[derive(Default)]
pub struct Blocks {
    /// For a block's text, where it leads, and its number of lines.
    known: FxHashMap<Box<[u8]>, (Callers, u64)>,
    size: usize,
    /// How many lines of the file have been read.
    pub line_count: u64,
}

impl Blocks {
    pub fn read(&mut self, reader: &mut Reader, layout: &Layout, piece: &[u8]) {
        let mut start = 0;
        // Where a heading may be empty, a blank line doesn't show that a sample has ended.
        if layout.stacks == Stacks::Tabbed && layout.columns.is_marked() {
            for end in Finder::new(b"\n\n").find_iter(piece) {
                let is_closed = piece.get(end + 2).is_some_and(|next| !b"\t\n\r#".contains(next));
                if is_closed {
                    self.read_sample(reader, layout, &piece[start..=end]);
                    start = end + 1;
                }
            }
        }
        self.read_lines(reader, layout, &piece[start..]);
    }

    fn read_lines(&mut self, reader: &mut Reader, layout: &Layout, text: &[u8]) {
        for line in lines(text) {
            self.line_count += 1;
            reader.take(layout, self.line_count, line);
        }
    }

    fn read_sample(&mut self, reader: &mut Reader, layout: &Layout, text: &[u8]) {
        // The leaf's address differs from sample to sample, so the block starts at the second frame.
        let mut frames =
            memchr::memchr_iter(b'\n', text).filter(|&end| text.get(end + 1) == Some(&b'\t'));
        let (leaf, block) = text.split_at(frames.nth(1).map_or(text.len(), |end| end + 1));
        self.read_lines(reader, layout, leaf);
        let Some(before) =
            reader.checkpoint().filter(|_| reader.stack.frames.len() == 1 && !block.is_empty())
        else {
            return self.read_lines(reader, layout, block);
        };
        if let Some(&(callers, count)) = self.known.get(block) {
            reader.stack.callers = Some(callers);
            self.line_count += count;
            return;
        }
        let first = self.line_count;
        self.read_lines(reader, layout, block);
        if reader.checkpoint() == Some(before) && reader.stack.frames.len() > 1 {
            if self.size > MOST_CACHED {
                (self.known, self.size) = Default::default();
            }
            self.size += block.len();
            let callers = reader.stack.place_from(1, &mut reader.samples);
            self.known.insert(block.into(), (callers, self.line_count - first));
        }
    }
}
