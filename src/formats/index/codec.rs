//! What the sections of an index are made of: varints, texts and lists of numbers.

use crate::error::Defect;
use crate::formats::support::protobuf::varint;

pub type Decoded<T> = Result<T, Defect>;

pub fn malformed() -> Defect {
    Defect::Damaged("a section is malformed".to_owned())
}

#[derive(Default)]
pub struct Encoder(pub Vec<u8>);

impl Encoder {
    pub fn number(&mut self, mut number: u64) {
        while number > 0x7f {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub fn text(&mut self, text: &str) {
        self.raw_text(text.as_bytes());
    }

    /// Writes a text that need not be UTF-8.
    pub fn raw_text(&mut self, text: &[u8]) {
        self.count(text.len());
        self.0.extend_from_slice(text);
    }

    /// Writes each id as its difference from the one before, with the sign in the lowest bit.
    pub fn ids(&mut self, ids: impl Iterator<Item = u32>) {
        let (ids, mut previous) = (Vec::from_iter(ids), 0);
        self.count(ids.len());
        for id in ids {
            let step = id.wrapping_sub(previous) as i32;
            self.number(((step << 1) ^ (step >> 31)) as u32 as u64);
            previous = id;
        }
    }

    /// Writes values without loss. If all are counts, they are varints. Otherwise the first bytes
    /// of all doubles come first, then all second bytes, and so on.
    pub fn values(&mut self, values: impl Iterator<Item = f64>) {
        let values = Vec::from_iter(values);
        let are_counts = values.iter().all(|&value| value as u64 as f64 == value && value < 9e15);
        self.count(values.len());
        self.number(are_counts.into());
        match are_counts {
            true => values.iter().for_each(|&value| self.number(value as u64)),
            false => (0..8).for_each(|byte| {
                self.0.extend(values.iter().map(|value| value.to_le_bytes()[byte]))
            }),
        }
    }
}

pub struct Decoder<'a>(pub &'a [u8]);

impl<'a> Decoder<'a> {
    pub fn number(&mut self) -> Decoded<u64> {
        varint(&mut self.0).map_err(|_| malformed())
    }

    /// Reads a count of things that each take a byte or more. It is checked against the bytes that
    /// are left, so it may size an allocation.
    pub fn count(&mut self) -> Decoded<usize> {
        usize::try_from(self.number()?)
            .ok()
            .filter(|&count| count <= self.0.len())
            .ok_or_else(malformed)
    }

    fn bytes(&mut self, count: usize) -> Decoded<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(malformed)
    }

    pub fn text(&mut self) -> Decoded<&'a str> {
        str::from_utf8(self.raw_text()?).map_err(|_| malformed())
    }

    pub fn raw_text(&mut self) -> Decoded<&'a [u8]> {
        let length = self.count()?;
        self.bytes(length)
    }

    pub fn ids(&mut self) -> Decoded<Vec<u32>> {
        let (mut ids, mut previous) = (vec![0; self.count()?], 0u32);
        for id in &mut ids {
            let step = self.number()? as u32;
            previous = previous.wrapping_add((step >> 1) ^ (step & 1).wrapping_neg());
            *id = previous;
        }
        Ok(ids)
    }

    /// Reads exactly `count` ids, each below `limit`.
    pub fn ids_below(&mut self, count: usize, limit: usize) -> Decoded<Vec<u32>> {
        Some(self.ids()?)
            .filter(|ids| ids.len() == count && ids.iter().all(|&id| (id as usize) < limit))
            .ok_or_else(malformed)
    }

    /// Reads exactly `count` values, all finite.
    pub fn values(&mut self, count: usize) -> Decoded<Vec<f64>> {
        if self.count()? != count {
            return Err(malformed());
        }
        let mut values = vec![0.0; count];
        if self.number()? == 1 {
            values
                .iter_mut()
                .try_for_each(|value| self.number().map(|number| *value = number as f64))?;
        } else {
            let bytes = self.bytes(count.saturating_mul(8))?;
            let value = |position| {
                f64::from_le_bytes(std::array::from_fn(|byte| bytes[byte * count + position]))
            };
            values.iter_mut().enumerate().for_each(|(position, own)| *own = value(position));
        }
        Some(values)
            .filter(|values| values.iter().all(|value| value.is_finite()))
            .ok_or_else(malformed)
    }
}
