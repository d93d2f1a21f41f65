//! The big-endian numbers and the strings of hpcrun's files.

use crate::error::Defect;

pub struct Section<'a>(pub &'a [u8]);

pub fn damaged(what: &str) -> Defect {
    Defect::Damaged(what.to_owned())
}

impl<'a> Section<'a> {
    pub fn bytes(&mut self, count: u64) -> Result<&'a [u8], Defect> {
        usize::try_from(count)
            .ok()
            .and_then(|count| self.0.split_off(..count))
            .ok_or_else(|| damaged("a section is shorter than its content"))
    }

    pub fn number(&mut self, size: u64) -> Result<u64, Defect> {
        Ok(self.bytes(size)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    pub fn text(&mut self) -> Result<String, Defect> {
        let length = self.number(4)?;
        Ok(String::from_utf8_lossy(self.bytes(length)?).into_owned())
    }
}
