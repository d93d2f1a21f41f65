//! Protobuf's wire format, one field at a time, so that a file of any size can stream through.

use std::io::Read;

use super::lines::piece_size;
use crate::error::{Defect, Place, Result};
use crate::storage::{InputFile, WHOLE};

const LARGEST_FIELD: usize = 256 << 20;

#[derive(Clone, Copy)]
pub enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

pub enum WireError {
    /// The bytes end within the field.
    Short,
    Invalid,
}

impl From<WireError> for Defect {
    fn from(_: WireError) -> Self {
        Self::Damaged("a message is malformed".to_owned())
    }
}

#[inline(always)]
pub fn varint(rest: &mut &[u8]) -> Result<u64, WireError> {
    let mut value = 0;
    for shift in (0..70).step_by(7) {
        let byte = *rest.split_off_first().ok_or(WireError::Short)?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(WireError::Invalid)
}

#[inline(always)]
pub fn field<'a>(rest: &mut &'a [u8]) -> Result<(u64, Field<'a>), WireError> {
    let key = varint(rest)?;
    let length = match key & 7 {
        0 => return Ok((key >> 3, Field::Number(varint(rest)?))),
        1 => 8,
        2 => usize::try_from(varint(rest)?)
            .ok()
            .filter(|&length| length <= LARGEST_FIELD)
            .ok_or(WireError::Invalid)?,
        5 => 4,
        _ => return Err(WireError::Invalid),
    };
    Ok((key >> 3, Field::Bytes(rest.split_off(..length).ok_or(WireError::Short)?)))
}

/// The fields 1 to N of a message, where they are numbers. An absent field is 0.
pub fn numbers<const N: usize>(mut message: &[u8]) -> Result<[u64; N], WireError> {
    let mut numbers = [0; N];
    while !message.is_empty() {
        if let (id @ 1.., Field::Number(value)) = field(&mut message)?
            && id <= N as u64
        {
            numbers[id as usize - 1] = value;
        }
    }
    Ok(numbers)
}

/// Visits the top-level fields of a file that is one message.
pub async fn for_each_field(
    file: &InputFile,
    mut visit: impl FnMut(u64, Field<'_>) -> Result<(), Defect>,
) -> Result<()> {
    file.fetch(WHOLE).await;
    let (mut stream, mut buffer, mut offset) = (file.stream(), Vec::new(), 0);
    loop {
        // The buffer doubles, so that a field longer than a piece is not parsed anew for each
        // piece.
        let wanted = piece_size(file).max(buffer.len()) as u64;
        buffer.reserve(wanted as usize + 1);
        let count = stream
            .by_ref()
            .take(wanted)
            .read_to_end(&mut buffer)
            .map_err(|error| file.error(error))?;
        let mut rest = &buffer[..];
        let fault = loop {
            let mut after = rest;
            match field(&mut after).map(|(id, field)| visit(id, field)) {
                Ok(Ok(())) => rest = after,
                Ok(Err(defect)) => break Some(defect),
                Err(WireError::Short) => {
                    break (count == 0 && !rest.is_empty()).then_some(Defect::Truncated);
                }
                Err(invalid) => break Some(invalid.into()),
            }
        };
        let used = buffer.len() - rest.len();
        offset += used as u64;
        match fault {
            Some(defect) => return Err(file.error(defect).at(Place::Byte(offset))),
            None if count == 0 => return Ok(()),
            None => drop(buffer.drain(..used)),
        }
    }
}
