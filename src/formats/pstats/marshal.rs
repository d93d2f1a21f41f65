//! The part of Python's `marshal` format that a pstats file uses.

use std::rc::Rc;

use crate::error::Defect;

/// A type's byte has this bit if later objects may refer to the object.
pub const IS_REFERRED: u8 = 0x80;
/// A pstats file nests four deep. The limit also bounds the recursion of [`Reader::object`].
const DEEPEST: usize = 8;

#[derive(Clone)]
pub enum Object<'a> {
    Number(f64),
    Text(&'a [u8]),
    Tuple(Rc<[Self]>),
    Dictionary(Rc<[[Self; 2]]>),
}

pub struct Reader<'a> {
    rest: &'a [u8],
    /// An object has its number before its content is read, and is `None` until then.
    referred: Vec<Option<Object<'a>>>,
    /// Python 2 numbers its interned strings apart.
    interned: Vec<&'a [u8]>,
}

fn damaged(what: &str) -> Defect {
    Defect::Damaged(what.to_owned())
}

pub fn parse(bytes: &[u8]) -> Result<Object<'_>, Defect> {
    Reader { rest: bytes, referred: Vec::new(), interned: Vec::new() }.object(0)
}

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Defect> {
        self.rest.split_off(..count).ok_or(Defect::Truncated)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Defect> {
        Ok(*self.bytes(N)?.first_chunk().ok_or(Defect::Truncated)?)
    }

    fn size(&mut self, is_short: bool) -> Result<usize, Defect> {
        Ok(if is_short {
            self.array::<1>()?[0].into()
        } else {
            u32::from_le_bytes(self.array()?) as usize
        })
    }

    fn sized(&mut self, is_short: bool) -> Result<&'a [u8], Defect> {
        self.size(is_short).and_then(|size| self.bytes(size))
    }

    fn object(&mut self, depth: usize) -> Result<Object<'a>, Defect> {
        let [first] = self.array()?;
        if depth > DEEPEST {
            return Err(damaged("its objects are nested deeper than those of pstats"));
        }
        let slot = (first & IS_REFERRED != 0).then_some(self.referred.len());
        self.referred.extend(slot.map(|_| None));
        let object = self.content(first & !IS_REFERRED, depth)?;
        // Each function has callers of its own. Shared ones would let a small file mean a huge graph.
        if let Some(slot) = slot.filter(|_| !has_entries(&object)) {
            self.referred[slot] = Some(object.clone());
        }
        Ok(object)
    }

    fn content(&mut self, kind: u8, depth: usize) -> Result<Object<'a>, Defect> {
        let dangling = || damaged("it refers to an object that it lacks");
        Ok(match kind {
            b'i' => Object::Number(i32::from_le_bytes(self.array()?).into()),
            b'I' => Object::Number(i64::from_le_bytes(self.array()?) as f64),
            b'g' => Object::Number(f64::from_le_bytes(self.array()?)),
            b'l' => {
                // Its digits have 15 bits each, and the least comes first.
                let count = i32::from_le_bytes(self.array()?);
                let digits = self.bytes((count.unsigned_abs() as usize).saturating_mul(2))?;
                let digits = digits.as_chunks().0.iter().map(|&own| u16::from_le_bytes(own));
                let size = digits.rfold(0.0, |size, digit| size * 32768.0 + f64::from(digit));
                Object::Number(size.copysign(count.into()))
            }
            b'z' | b'Z' => Object::Text(self.sized(true)?),
            b'a' | b'A' | b'u' | b's' => Object::Text(self.sized(false)?),
            b't' => {
                let text = self.sized(false)?;
                self.interned.push(text);
                Object::Text(text)
            }
            b'R' => {
                let number = self.size(false)?;
                Object::Text(self.interned.get(number).ok_or_else(dangling)?)
            }
            b'r' => {
                let number = self.size(false)?;
                self.referred.get(number).cloned().flatten().ok_or_else(dangling)?
            }
            b'(' | b')' => {
                let members = (0..self.size(kind == b')')?).map(|_| self.object(depth + 1));
                Object::Tuple(members.collect::<Result<_, _>>()?)
            }
            b'{' => {
                let mut entries = Vec::new();
                while self.rest.first() != Some(&b'0') {
                    entries.push([self.object(depth + 1)?, self.object(depth + 1)?]);
                }
                self.bytes(1)?;
                Object::Dictionary(entries.into())
            }
            _ => return Err(damaged("it has an object of a type that pstats doesn't write")),
        })
    }
}

fn has_entries(object: &Object<'_>) -> bool {
    match object {
        Object::Dictionary(entries) => !entries.is_empty(),
        Object::Tuple(members) => {
            members.iter().any(|own| !matches!(own, Object::Number(_) | Object::Text(_)))
        }
        _ => false,
    }
}
