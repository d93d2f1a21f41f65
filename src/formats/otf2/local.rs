//! A location's own definitions: how its ids and its clock translate to the archive's.

use rustc_hash::FxHashMap;

use super::encoding::Fields;

const MAPPING_TABLE: u8 = 5;
const CLOCK_OFFSET: u8 = 6;

/// The kinds of ids, numbered as in the file.
#[derive(Clone, Copy)]
pub enum Mapping {
    String = 0,
    Region = 3,
    Metric = 5,
    Communicator = 6,
    Parameter = 7,
    CallingContext = 10,
}

#[derive(Default)]
pub struct Local {
    mappings: [FxHashMap<u64, u64>; Mapping::CallingContext as usize + 1],
    /// A time, and what must be added to it. They ascend.
    offsets: Vec<(i64, i64)>,
}

impl Local {
    pub fn add(&mut self, kind: u8, mut fields: Fields<'_>) -> Option<()> {
        match kind {
            MAPPING_TABLE => {
                let (kind, count, is_dense) =
                    (fields.byte()?, fields.number()?, fields.byte()? == 0);
                let Some(mapping) = self.mappings.get_mut(usize::from(kind)) else {
                    return Some(());
                };
                for position in 0..count {
                    mapping.insert(
                        if is_dense { position } else { fields.number()? },
                        fields.number()?,
                    );
                }
            }
            CLOCK_OFFSET => {
                let (time, offset) = (fields.fixed(8)? as i64, fields.number()? as i64);
                let is_later = self.offsets.last().is_none_or(|last| last.0 < time);
                self.offsets.extend(is_later.then_some((time, offset)));
            }
            _ => {}
        }
        Some(())
    }

    /// An id that no table has stays as it is.
    #[inline]
    pub fn global(&self, mapping: Mapping, id: u64) -> u64 {
        self.mappings[mapping as usize].get(&id).copied().unwrap_or(id)
    }

    /// As in the OTF2 library, offsets are interpolated, the outer lines go on, and one alone does nothing.
    #[inline]
    pub fn corrected(&self, time: i64) -> i64 {
        let Some(last) = self.offsets.len().checked_sub(2) else { return time };
        let first = self.offsets[1..].partition_point(|own| own.0 < time).min(last);
        let [(from, early), (to, late)] = [self.offsets[first], self.offsets[first + 1]];
        let share = time.wrapping_sub(from) as f64 / to.wrapping_sub(from) as f64;
        time.wrapping_add(early)
            .wrapping_add((share * late.wrapping_sub(early) as f64).round() as i64)
    }
}
