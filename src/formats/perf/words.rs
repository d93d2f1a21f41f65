//! The words of a line. perf pads its columns, so a word's width says which column it is.

use crate::formats::support::lines::number;

/// An address is padded to 16 letters, and a blank comes before it.
pub const ADDRESS_WIDTH: usize = 17;

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a [u8],
    /// The word's length with the blanks before it.
    pub width: usize,
    /// The line up to those blanks.
    pub before: &'a [u8],
    pub after: &'a [u8],
}

/// The words of `line` from byte `start` on.
pub fn words(line: &[u8], mut start: usize) -> impl Iterator<Item = Word<'_>> {
    std::iter::from_fn(move || {
        let rest = Some(line[start..].trim_ascii_start()).filter(|rest| !rest.is_empty())?;
        let (text, after) =
            rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
        let (before, end) = (&line[..start], line.len() - after.len());
        let word = Word { text, width: end - start, before, after };
        start = end;
        Some(word)
    })
}

pub fn first_word(line: &[u8]) -> Option<Word<'_>> {
    words(line, 0).next()
}

pub fn last_word(line: &[u8]) -> Option<Word<'_>> {
    let line = line.trim_ascii_end();
    let start = line.iter().rposition(u8::is_ascii_whitespace).map_or(0, |blank| blank + 1);
    words(line, line[..start].trim_ascii_end().len()).next()
}

pub fn is_decimal(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

impl Word<'_> {
    pub fn decimal(self) -> Option<u64> {
        is_decimal(self.text).then(|| number(self.text))?
    }

    pub fn address(self) -> Option<u64> {
        let digit =
            |sum: u64, &byte: &u8| Some(sum << 4 | u64::from(char::from(byte).to_digit(16)?));
        self.text.iter().try_fold(0, digit).filter(|_| self.text.len() <= 16)
    }

    pub fn is_padded_address(self) -> bool {
        self.width >= ADDRESS_WIDTH && self.address().is_some()
    }

    /// For a time such as `1410597.984841:`, its seconds and the number of its decimals.
    pub fn time(self) -> Option<(f64, usize)> {
        let digits = self.text.strip_suffix(b":")?;
        let point = digits.iter().position(|&byte| byte == b'.')?;
        let (whole, decimals) = (&digits[..point], &digits[point + 1..]);
        (is_decimal(whole) && is_decimal(decimals))
            .then(|| Some((number(digits)?, decimals.len())))?
    }

    /// Whether the word is like `cycles:u:`.
    pub fn is_event(self) -> bool {
        self.text.len() > 1 && self.text.ends_with(b":") && self.time().is_none()
    }
}
