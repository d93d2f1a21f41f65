//! One metric's values: `ID.data` has a row for each call node that `ID.index` lists, and in it a
//! value for each location.

use std::io::Read;
use std::ops::Range;

use crate::error::{Defect, Result};
use crate::profile::Aggregation;
use crate::storage::{InputFile, fetch, pause};

/// About this many bytes are read at once.
const PIECE: u64 = 4 << 20;
/// A gap up to this size between two rows is read too, since that costs less than another read.
const LARGEST_GAP: u64 = 64 << 10;
const MOST_READS_AT_ONCE: usize = 64;
/// A counter that has stepped back wraps around to this or more. Cube takes that for 0.
const WRAPPED: u64 = u64::MAX - 1023;

#[derive(Clone, Copy, PartialEq)]
pub enum ValueType {
    Double(Aggregation),
    Signed(usize),
    Unsigned(usize),
    /// TAU's count, minimum, maximum, sum and sum of squares, of which the sum is taken.
    TauAtomic,
}

impl ValueType {
    /// `None` for histograms, rates and other values that are no single number.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "DOUBLE" | "FLOAT" => Self::Double(Aggregation::Sum),
            "MINDOUBLE" => Self::Double(Aggregation::Least),
            "MAXDOUBLE" => Self::Double(Aggregation::Greatest),
            "INT64" | "INTEGER" | "SIGNED INTEGER" => Self::Signed(8),
            "INT32" | "INT" | "SIGNED INT" => Self::Signed(4),
            "INT16" | "SHORT INT" | "SIGNED SHORT INT" => Self::Signed(2),
            "INT8" => Self::Signed(1),
            "UINT64" | "UNSIGNED INTEGER" => Self::Unsigned(8),
            "UINT32" | "UNSIGNED INT" => Self::Unsigned(4),
            "UINT16" | "UNSIGNED SHORT INT" => Self::Unsigned(2),
            "UINT8" | "CHAR" => Self::Unsigned(1),
            "TAU_ATOMIC" => Self::TauAtomic,
            _ => return None,
        })
    }

    pub fn aggregation(self) -> Aggregation {
        if let Self::Double(aggregation) = self { aggregation } else { Aggregation::Sum }
    }

    fn size(self) -> usize {
        match self {
            Self::Double(_) => 8,
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::TauAtomic => 36,
        }
    }
}

pub struct Rows {
    file: InputFile,
    is_big_endian: bool,
    value_type: ValueType,
    location_count: usize,
    /// Each row's call node, by its position in preorder.
    pub call_nodes: Vec<usize>,
    /// The bytes of each row.
    places: Vec<Range<u64>>,
    is_compressed: bool,
}

fn whole_number(bytes: &[u8], is_big_endian: bool) -> u64 {
    let add = |sum: u64, &byte: &u8| sum << 8 | u64::from(byte);
    if is_big_endian { bytes.iter().fold(0, add) } else { bytes.iter().rfold(0, add) }
}

impl Rows {
    /// `walk` has the call nodes in the order that the index counts them in.
    pub async fn open(
        file: &InputFile,
        [index, data]: [Range<u64>; 2],
        value_type: ValueType,
        walk: &[usize],
        location_count: usize,
    ) -> Result<Self> {
        let damaged = |what: &str| file.error(Defect::Damaged(format!("a metric's {what}")));
        let misfit = || damaged("data doesn't fit its index and the locations");
        let head = data.start..data.end.min(data.start + 19);
        if index.end - index.start > 22 + 4 * walk.len() as u64 {
            return Err(damaged("index has more call paths than there are"));
        }
        fetch([(file, index.clone()), (file, head.clone())]).await;
        let (index, head) = (file.read(index)?, file.read(head)?);
        let Some([first, _, _, _, _, _, _, list @ ..]) = index.strip_prefix(b"CUBEX.INDEX") else {
            return Err(damaged("index doesn't start as Cube's do"));
        };
        let is_big_endian = *first == 0;
        let number = |bytes: &[u8]| whole_number(bytes, is_big_endian);
        // An index without a list stands for all call nodes.
        let call_nodes = list.get(4..).map_or(Some(walk.to_vec()), |list| {
            list.chunks(4).map(|own| walk.get(number(own) as usize).copied()).collect()
        });
        let call_nodes = call_nodes.ok_or_else(|| damaged("index has an unknown call path"))?;

        let row_size = location_count as u64 * value_type.size() as u64;
        let (start, sizes) = match head.strip_prefix(b"ZCUBEX.DATA") {
            None if head.starts_with(b"CUBEX.DATA") => {
                (data.start + 10, vec![row_size; call_nodes.len()])
            }
            Some(count) if number(count) <= walk.len() as u64 => {
                let table = data.start + 19..data.start + 19 + 24 * number(count);
                file.fetch(table.clone()).await;
                let sizes = Vec::from_iter(
                    file.read(table.clone())?.chunks(24).map(|own| number(&own[16..])),
                );
                (table.end, sizes.into_iter().filter(|&size| size > 0).collect())
            }
            _ => return Err(damaged("data doesn't start as Cube's does")),
        };
        let mut end = start;
        let places = Vec::from_iter(sizes.into_iter().map(|size| {
            let start = end;
            end = end.saturating_add(size);
            start..end
        }));
        let is_compressed = head.starts_with(b"Z");
        if places.len() != call_nodes.len() || end > data.end || (end < data.end && !is_compressed)
        {
            return Err(misfit());
        }
        Ok(Self {
            file: file.clone(),
            is_big_endian,
            value_type,
            location_count,
            call_nodes,
            places,
            is_compressed,
        })
    }

    /// Visits `rows`, which ascend, each with the values of `locations`.
    pub async fn read(
        &self,
        rows: impl Iterator<Item = usize>,
        locations: Range<usize>,
        visit: &mut dyn FnMut(usize, &[f64]),
    ) -> Result<()> {
        let size = self.value_type.size();
        let within = locations.start * size..locations.end * size;
        let place = |row: usize| match &self.places[row] {
            whole if self.is_compressed => whole.clone(),
            whole => whole.start + within.start as u64..whole.start + within.end as u64,
        };
        let mut pieces = Vec::<(Range<u64>, Vec<usize>)>::new();
        for (row, bytes) in rows.map(|row| (row, place(row))) {
            match pieces.last_mut() {
                Some((piece, rows))
                    if bytes.start - piece.end <= LARGEST_GAP
                        && bytes.end - piece.start <= PIECE =>
                {
                    piece.end = bytes.end;
                    rows.push(row);
                }
                _ => pieces.push((bytes, vec![row])),
            }
        }
        let largest = pieces.iter().map(|own| own.0.end - own.0.start).max().unwrap_or(1);
        let at_once = (4 * PIECE / largest.max(1)).clamp(1, MOST_READS_AT_ONCE as u64) as usize;
        let (mut unpacked, mut values) =
            (vec![0; if self.is_compressed { self.location_count * size } else { 0 }], Vec::new());
        for batch in pieces.chunks(at_once) {
            fetch(batch.iter().map(|own| (&self.file, own.0.clone()))).await;
            for (piece, rows) in batch {
                let bytes = self.file.read(piece.clone())?;
                for &row in rows {
                    let Range { start, end } = place(row);
                    let mut own =
                        &bytes[(start - piece.start) as usize..(end - piece.start) as usize];
                    if self.is_compressed {
                        let read = flate2::bufread::ZlibDecoder::new(own).read_exact(&mut unpacked);
                        read.map_err(|_| {
                            self.file.error(Defect::Damaged("a compressed row is garbled".into()))
                        })?;
                        own = &unpacked[within.clone()];
                    }
                    self.decode(own, &mut values);
                    visit(row, &values);
                }
            }
            pause().await;
        }
        Ok(())
    }

    fn decode(&self, bytes: &[u8], values: &mut Vec<f64>) {
        let number = |bytes: &[u8]| whole_number(bytes, self.is_big_endian);
        let (words, parts) =
            (bytes.as_chunks::<8>().0.iter(), bytes.chunks(self.value_type.size()));
        let count = |value: u64| if value < WRAPPED { value as f64 } else { 0.0 };
        values.clear();
        // Nearly all bytes of nearly all files are of the first two kinds, which get loops of their own.
        match (self.value_type, self.is_big_endian) {
            (ValueType::Double(_), false) => {
                values.extend(words.map(|&own| f64::from_le_bytes(own)))
            }
            (ValueType::Unsigned(8), false) => {
                values.extend(words.map(|&own| count(u64::from_le_bytes(own))))
            }
            (ValueType::Double(_), true) => {
                values.extend(words.map(|&own| f64::from_be_bytes(own)))
            }
            (ValueType::Unsigned(_), _) => values.extend(parts.map(|own| count(number(own)))),
            (ValueType::Signed(size), _) => {
                let unused = 64 - 8 * size;
                values.extend(parts.map(|own| ((number(own) << unused) as i64 >> unused) as f64));
            }
            (ValueType::TauAtomic, _) => {
                values.extend(parts.map(|own| f64::from_bits(number(&own[20..28]))))
            }
        }
    }
}
