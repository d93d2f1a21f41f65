//! The messages of a pprof file, decoded but with their ids not yet resolved.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::error::{Defect, Result};
use crate::formats::support::ids::IdMap;
use crate::formats::support::protobuf::{Field, field, numbers, varint};

// The field numbers of the message `Profile`.
pub const SAMPLE_TYPE: u64 = 1;
const SAMPLE: u64 = 2;
const MAPPING: u64 = 3;
const LOCATION: u64 = 4;
pub const FUNCTION: u64 = 5;
pub const STRING: u64 = 6;
const TIME: u64 = 9;
const DURATION: u64 = 10;
pub const PERIOD_TYPE: u64 = 11;
const PERIOD: u64 = 12;
const COMMENT: u64 = 13;
const DEFAULT_SAMPLE_TYPE: u64 = 14;

pub struct Location {
    pub mapping: u64,
    pub address: u64,
    /// The location's range in `Document::lines`.
    pub lines: Range<usize>,
}

pub struct ById<T> {
    pub items: Vec<T>,
    pub positions: IdMap,
}

impl<T> Default for ById<T> {
    fn default() -> Self {
        Self { items: Vec::new(), positions: IdMap::default() }
    }
}

impl<T> ById<T> {
    fn insert(&mut self, id: u64, item: T) {
        self.positions.insert(id, self.items.len() as u32);
        self.items.push(item);
    }

    #[inline]
    pub fn position(&self, id: u64, what: &str) -> Result<usize, Defect> {
        let position = self.positions.get(id).map(|position| position as usize);
        position.ok_or_else(|| Defect::Damaged(format!("{what} {id} is used but not described")))
    }
}

#[derive(Default)]
pub struct Document {
    /// For each sample type, the positions of its name and its unit among the strings.
    pub sample_types: Vec<[u64; 2]>,
    pub default_type: u64,
    /// For stack `n`, entry `n - 1` is its callers' stack, and that of `leaves` is its last
    /// location. Stack 0 is the empty one. The same stack may occur more than once.
    pub callers: Vec<u32>,
    pub leaves: Vec<u64>,
    /// The stack of each sample. `values` has the samples' values, in the same order.
    pub samples: Vec<u32>,
    pub values: Vec<i64>,
    /// The distinct sets of labels. A label is the strings of its key and its text, and its number.
    pub label_sets: IndexSet<Vec<[u64; 3]>, FxBuildHasher>,
    /// Each sample's position in `label_sets`.
    pub labelled: Vec<u32>,
    pub start_nanoseconds: u64,
    pub duration_nanoseconds: u64,
    pub period: u64,
    pub period_type: [u64; 2],
    pub comments: Vec<u64>,
    /// Each mapping's start, file offset and file name.
    pub mappings: ById<[u64; 3]>,
    pub locations: ById<Location>,
    /// The function and line number of each line. A location's innermost line comes first.
    pub lines: Vec<[u64; 2]>,
    /// Each function's name, system name, file and first line.
    pub functions: ById<[u64; 4]>,
    /// Each string's range in `text`.
    pub strings: Vec<Range<usize>>,
    pub text: Vec<u8>,
    /// The last sample's location ids, as packed varints. `path` has, for each of its frames from
    /// the root, how many of those bytes lead to the frame, and its stack.
    previous: Vec<u8>,
    path: Vec<(usize, u32)>,
    scratch: (Vec<u8>, Vec<(usize, u64)>),
}

impl Document {
    // Inlined into the reader, which is called once, a browser would never optimise this.
    #[inline(never)]
    pub fn take(&mut self, id: u64, content: Field<'_>) -> Result<(), Defect> {
        match (id, content) {
            (SAMPLE, Field::Bytes(message)) => self.add_sample(message)?,
            (SAMPLE_TYPE, Field::Bytes(message)) => self.sample_types.push(numbers(message)?),
            (MAPPING, Field::Bytes(message)) => {
                let [id, start, _, offset, name] = numbers(message)?;
                self.mappings.insert(id, [start, offset, name]);
            }
            (LOCATION, Field::Bytes(mut message)) => {
                let (mut head, first) = ([0; 3], self.lines.len());
                while !message.is_empty() {
                    match field(&mut message)? {
                        (id @ 1..=3, Field::Number(value)) => head[id as usize - 1] = value,
                        (4, Field::Bytes(line)) => self.lines.push(numbers(line)?),
                        _ => {}
                    }
                }
                let [id, mapping, address] = head;
                self.locations
                    .insert(id, Location { mapping, address, lines: first..self.lines.len() });
            }
            (FUNCTION, Field::Bytes(message)) => {
                let [id, rest @ ..] = numbers::<5>(message)?;
                self.functions.insert(id, rest);
            }
            (STRING, Field::Bytes(text)) => {
                self.strings.push(self.text.len()..self.text.len() + text.len());
                self.text.extend_from_slice(text);
            }
            (DEFAULT_SAMPLE_TYPE, Field::Number(name)) => self.default_type = name,
            (TIME, Field::Number(time)) => self.start_nanoseconds = time,
            (DURATION, Field::Number(time)) => self.duration_nanoseconds = time,
            (PERIOD, Field::Number(period)) => self.period = period,
            (PERIOD_TYPE, Field::Bytes(message)) => self.period_type = numbers(message)?,
            (COMMENT, Field::Number(text)) => self.comments.push(text),
            (COMMENT, Field::Bytes(mut texts)) => {
                while !texts.is_empty() {
                    self.comments.push(varint(&mut texts)?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A list of ids or values may be packed or not, even within one sample.
    fn add_sample(&mut self, mut message: &[u8]) -> Result<(), Defect> {
        let ((packed, frames), value_count) = (&mut self.scratch, self.values.len());
        let mut labels = Vec::new();
        packed.clear();
        while !message.is_empty() {
            let before = message;
            match field(&mut message)? {
                (1, Field::Bytes(ids)) => packed.extend_from_slice(ids),
                (1, Field::Number(_)) => {
                    packed.extend_from_slice(&before[1..before.len() - message.len()])
                }
                (2, Field::Number(value)) => self.values.push(value as i64),
                (2, Field::Bytes(mut values)) => {
                    while !values.is_empty() {
                        self.values.push(varint(&mut values)? as i64);
                    }
                }
                (3, Field::Bytes(label)) => labels.push(numbers(label)?),
                _ => {}
            }
        }
        self.labelled.push(self.label_sets.insert_full(labels).0 as u32);
        if (self.values.len() - value_count) * self.samples.len() != value_count {
            return Err(Defect::Damaged(
                "a sample has another number of values than those before".to_owned(),
            ));
        }
        // Samples are mostly in order, so the callers that this one shares with the last aren't
        // decoded.
        let shared =
            packed.iter().rev().zip(self.previous.iter().rev()).take_while(|(a, b)| a == b).count();
        self.path.truncate(self.path.partition_point(|&(length, _)| length <= shared));
        self.path.pop_if(|&mut (length, _)| {
            packed[..packed.len() - length].last().is_some_and(|&byte| byte >= 0x80)
        });
        let (known, mut stack) = self.path.last().copied().unwrap_or_default();
        let mut rest = &packed[..packed.len() - known];
        while !rest.is_empty() {
            frames.push((known + rest.len(), varint(&mut rest)?));
        }
        for (length, location) in frames.drain(..).rev() {
            self.callers.push(stack);
            self.leaves.push(location);
            stack = self.leaves.len() as u32;
            self.path.push((length, stack));
        }
        self.samples.push(stack);
        std::mem::swap(packed, &mut self.previous);
        Ok(())
    }
}
