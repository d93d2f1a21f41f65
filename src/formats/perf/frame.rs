//! A frame, and what perf prints after it.
//!
//! ```text
//!         7fbcb2a6704b _dl_start+0x25b (/usr/lib/ld-2.31.so)
//!   rtld.c:559
//!  ABI:2    AX:0x0  ilen: 3 insn: 48 89 e7
//! ```

use super::words::{ADDRESS_WIDTH, Word, first_word, last_word, words};
use crate::formats::support::lines::number;

#[derive(Clone, Copy, PartialEq)]
pub enum Module<'a> {
    /// The path is empty where perf doesn't know the module.
    Path(&'a [u8]),
    /// perf writes `(inlined)` in the module's place.
    Inlined,
    Absent,
}

#[derive(Clone, Copy)]
pub struct FrameText<'a> {
    pub address: u64,
    /// The symbol is empty without the column `sym`.
    pub symbol: &'a [u8],
    pub module: Module<'a>,
}

fn without_offset(text: &[u8]) -> &[u8] {
    let digits = text.iter().rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
    text[..text.len() - digits].strip_suffix(b"+0x").unwrap_or(text)
}

/// Splits off the parentheses at the end. Both the symbol and the module may have more of them:
/// `f(int) (/lib/a.so (deleted))`.
fn split_module(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (text, mut depth) = (text.strip_suffix(b")")?, 1);
    let opener = text.iter().rposition(|&byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    });
    let (symbol, module) = text.split_at(opener?);
    symbol.last().is_some_and(u8::is_ascii_whitespace).then_some((symbol, &module[1..]))
}

impl<'a> FrameText<'a> {
    /// `has_modules` says whether the file has that column. Else parentheses belong to the symbol.
    fn new(address: Word<'a>, rest: &'a [u8], has_modules: bool) -> Option<Self> {
        let (symbol, module) = match split_module(rest) {
            Some((symbol, b"inlined")) => (symbol, Module::Inlined),
            Some((symbol, b"[unknown]")) => (symbol, Module::Path(b"")),
            Some((symbol, path)) if has_modules || matches!(path, [b'/' | b'[', ..]) => {
                (symbol, Module::Path(without_offset(path)))
            }
            _ => (rest, Module::Absent),
        };
        let symbol = without_offset(symbol.trim_ascii());
        Some(Self { address: address.address()?, symbol, module })
    }

    /// A line of a call stack.
    pub fn of_line(line: &'a [u8], has_modules: bool) -> Option<Self> {
        let address = first_word(line)?;
        Self::new(address, address.after, has_modules)
    }

    /// The frame of a sample without a call stack. It ends the heading, after such columns as a
    /// tracepoint's fields, `addr` and `weight`, and before branches and `phys_addr`.
    pub fn in_heading(rest: &'a [u8], has_modules: bool) -> Option<Self> {
        let candidate = |word: Word<'a>| {
            let is_padded = word.is_padded_address();
            if !is_padded && !word.before.is_empty() {
                return None;
            }
            let mut own = words(word.after, 0);
            let end = own.find(|next| next.is_padded_address() || is_branch(next.text));
            let frame = Self::new(word, end.map_or(word.after, |next| next.before), has_modules)?;
            let is_likely = is_padded || frame.module != Module::Absent || word.text.len() >= 6;
            Some(frame).filter(|_| is_likely)
        };
        // Of equally complete ones, the last is taken.
        let frames = words(rest, 0).filter_map(candidate);
        frames.max_by_key(|frame| (frame.module != Module::Absent, !frame.symbol.is_empty()))
    }
}

/// Whether the word is like `0x4004c0/0x4004d8/P/-/-/0`.
fn is_branch(word: &[u8]) -> bool {
    let is_flags = |flags: &[u8]| {
        matches!(flags, [b'/', b'P' | b'M' | b'-', b'/', b'X' | b'-', b'/', b'A' | b'-', b'/'])
    };
    word.windows(7).any(is_flags)
}

fn is_page_size(word: &[u8]) -> bool {
    word == b"N/A" || matches!(word, [b'0'..=b'9', .., b'K' | b'M' | b'G'])
}

/// The line without the registers, the instruction, the physical address and the page sizes, which
/// perf prints after a sample's frames.
pub fn without_last_columns(line: &[u8]) -> &[u8] {
    const LABELS: [&[u8]; 5] = [b" ABI", b" ilen", b" insn", b"\tinsn", b" IPC"];
    let start = memchr::memchr_iter(b':', line)
        .find_map(|colon| LABELS.iter().find_map(|label| line[..colon].strip_suffix(*label)));
    let mut line = start.map_or(line, <[u8]>::trim_ascii_end);
    // Unlike the other addresses, the physical one has no blank before its padding.
    let is_physical = |word: &Word<'_>| word.width == ADDRESS_WIDTH - 1 && word.address().is_some();
    while let Some(last) =
        last_word(line).filter(|last| is_page_size(last.text) || is_physical(last))
    {
        line = last.before;
    }
    line
}

/// Whether the line holds a sample's branches, or the code that `srccode` quotes.
pub fn is_after_stack(line: &[u8]) -> bool {
    matches!(line, [b'|', b'0'..=b'9', ..])
        || first_word(line).is_some_and(|word| is_branch(word.text))
}

/// What `srcline` prints below a frame.
pub struct SourceLine<'a> {
    /// The file and the line, if perf knows them.
    pub place: Option<(&'a [u8], u32)>,
    pub is_inlined: bool,
}

impl<'a> SourceLine<'a> {
    /// Reads `main.c:12`, or where perf knows no line, `libc.so.6[891f5]`, `main+24` or `??:0`.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let text = line.strip_prefix(b"  ")?;
        let inlined = text.strip_suffix(b" (inlined)");
        let text = inlined.unwrap_or(text).trim_ascii();
        let ending = |mark: u8| {
            let at = text.iter().rposition(|&byte| byte == mark)?;
            Some((&text[..at], number::<u32>(&text[at + 1..])?))
        };
        let is_one = ending(b':').or(ending(b'+')).is_some()
            || text.ends_with(b"]")
            || !text.contains(&b' ');
        let place = ending(b':').filter(|place| place.1 > 0);
        is_one.then_some(Self { place, is_inlined: inlined.is_some() })
    }
}
