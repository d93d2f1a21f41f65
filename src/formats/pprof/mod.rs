//! Google's `profile.proto`. It has no loops, and its labels are not threads.
//!
//! Samples mostly come before the locations, functions and strings that they name.

mod resolving;

use std::ops::Range;

use super::support::ids::IdMap;
use super::support::protobuf::{Field, Misread, field, for_each_field, numbers, varint};
use super::{Format, Found, Layout};
use crate::error::{Defect, Result};
use crate::profile::Profile;

pub const FORMAT: Format = Format {
    description: "pprof",
    layout: Layout::File,
    recognises,
    read: |found| Box::pin(read(found)),
};

// The fields of a `Profile`.
const SAMPLE_TYPE: u64 = 1;
const SAMPLE: u64 = 2;
const MAPPING: u64 = 3;
const LOCATION: u64 = 4;
const FUNCTION: u64 = 5;
const STRING: u64 = 6;
const PERIOD_TYPE: u64 = 11;
const DEFAULT_SAMPLE_TYPE: u64 = 14;

/// It has no magic number, but text doesn't pass for several well-formed messages in a row.
fn recognises(mut head: &[u8]) -> bool {
    let mut message_count = 0;
    loop {
        match field(&mut head) {
            Ok((
                SAMPLE_TYPE..=FUNCTION | PERIOD_TYPE,
                Field::Bytes(message @ [0x08..=0x28, ..]),
            )) if numbers::<0>(message).is_ok() => {
                message_count +=
                    usize::from(message.iter().any(|&byte| byte < 9 || (14..32).contains(&byte)));
            }
            Ok((STRING, Field::Bytes(text))) => message_count += usize::from(text.is_empty()),
            Ok(
                (SAMPLE_TYPE, Field::Bytes([]))
                | (13, _)
                | (7..=10 | 12 | 14 | 15, Field::Number(_)),
            ) => {}
            Err(Misread::Short) => return message_count > 0,
            _ => return message_count > 3,
        }
    }
}

struct Location {
    mapping: u64,
    address: u64,
    /// Among all locations' lines.
    lines: Range<usize>,
}

struct ById<T> {
    items: Vec<T>,
    positions: IdMap,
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
    fn position(&self, id: u64, what: &str) -> Result<usize, Defect> {
        let position = self.positions.get(id).map(|position| position as usize);
        position.ok_or_else(|| Defect::Damaged(format!("{what} {id} is used but not described")))
    }
}

#[derive(Default)]
struct Document {
    /// Positions among the strings: a name and a unit.
    sample_types: Vec<[u64; 2]>,
    default_type: u64,
    /// For each stack but the empty one, 0: its callers' stack, and its last location. One may recur.
    callers: Vec<u32>,
    leaves: Vec<u64>,
    /// For each sample: its stack, and then in `values` its values.
    samples: Vec<u32>,
    values: Vec<i64>,
    /// By id: start, file offset and file name.
    mappings: ById<[u64; 3]>,
    locations: ById<Location>,
    /// Functions and lines, a location's innermost first.
    lines: Vec<[u64; 2]>,
    /// By id: name, system name, file and first line.
    functions: ById<[u64; 4]>,
    /// Among the bytes of `text`.
    strings: Vec<Range<usize>>,
    text: Vec<u8>,
    /// The last sample's locations as packed, and for each frame from the root: how many of those
    /// bytes lead to it, and its stack.
    previous: Vec<u8>,
    path: Vec<(usize, u32)>,
    scratch: (Vec<u8>, Vec<(usize, u64)>),
}

impl Document {
    fn take(&mut self, id: u64, content: Field<'_>) -> Result<(), Defect> {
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
            _ => {}
        }
        Ok(())
    }

    /// A list may be packed or not, even within one sample.
    fn add_sample(&mut self, mut message: &[u8]) -> Result<(), Defect> {
        let ((packed, frames), value_count) = (&mut self.scratch, self.values.len());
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
                _ => {}
            }
        }
        if (self.values.len() - value_count) * self.samples.len() != value_count {
            return Err(Defect::Damaged(
                "a sample has another number of values than those before".to_owned(),
            ));
        }
        // Samples are mostly in order, so the callers that this one shares with the last aren't decoded.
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

async fn read(found: &Found) -> Result<Profile> {
    let mut document = Document::default();
    for_each_field(&found.main, |id, content| document.take(id, content)).await?;
    document.into_profile(found.name()).map_err(|defect| found.main.error(defect))
}
