//! A sample's first line. perf prints its columns in this order, and any of them may be absent.
//!
//! ```text
//! command      pid/tid     cpu   misc   time of day                time            period event
//! pool 3     21796/21797 [001] U     2026-03-01 09:15:02.984841 1410597.984841: 250000 cycles:u:
//! ```
//!
//! A command may be any text. So the time or the event is found first, the columns before it are
//! read from the right, and what is left is the command.

use serde::{Deserialize, Serialize};

use super::words::{Word, first_word, is_decimal, last_word, words};
use crate::formats::support::lines::number;

/// A period is padded to 10 letters, and an id to 5 or 7.
pub const PERIOD_WIDTH: usize = 10;
/// A command has at most 15 letters. Before a sample with no call stack, it is padded to 16.
const COMMAND_WIDTH: usize = 16;
/// perf prints microseconds or nanoseconds.
const LEAST_DECIMALS: usize = 6;

/// A column between the command and the time, or the event if there is no time.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Column {
    /// A period that is known by its padding. A tracepoint in the same file may lack it.
    PaddedPeriod,
    Period,
    TimeOfDay,
    Misc,
    Cpu,
    /// With `--latency`, the CPU has no brackets.
    BareCpu,
    Ids,
}

#[derive(Clone, Copy, Default)]
pub struct Heading<'a> {
    pub command: &'a [u8],
    pub process: Option<u32>,
    pub thread: Option<u32>,
    pub seconds: Option<f64>,
    /// Whether the time has all the decimals that perf prints, which a line of a log hardly has.
    pub has_exact_time: bool,
    pub period: Option<u64>,
    pub event: Option<&'a [u8]>,
    /// The rest of the line: a tracepoint's fields, and the frame if there is no call stack.
    pub rest: &'a [u8],
}

/// A thread that has ended has the id -1.
fn id(text: &[u8]) -> Option<u32> {
    if text == b"-1" { Some(u32::MAX) } else { is_decimal(text).then(|| number(text))? }
}

pub fn is_padded_period(word: Word<'_>) -> bool {
    // A first word that is this wide is a padded command, or follows an empty one.
    let has_command = word.before.is_empty() && word.width >= COMMAND_WIDTH;
    let width = word.width - if has_command { COMMAND_WIDTH } else { 0 };
    width >= PERIOD_WIDTH && word.decimal().is_some()
}

/// Whether the word is at least as wide as a padded id.
pub fn is_as_wide_as_id(word: Word<'_>) -> bool {
    word.width - usize::from(!word.before.is_empty()) >= 5
}

impl Column {
    /// Takes this column off the end of the heading's command, or returns `None` if it isn't there.
    pub fn take(self, mut heading: Heading<'_>) -> Option<Heading<'_>> {
        let last = last_word(heading.command);
        if self == Self::PaddedPeriod && !last.is_some_and(is_padded_period) {
            return Some(heading);
        }
        let mut word = last?;
        match self {
            Self::Period | Self::PaddedPeriod => heading.period = Some(word.decimal()?),
            Self::TimeOfDay => {
                let has = |word: Word<'_>, mark| word.text.split(|&b| b == mark).count() == 3;
                word = last_word(word.before).filter(|&day| has(day, b'-') && has(word, b':'))?;
            }
            Self::Misc => word.text.iter().all(|flag| b"KUHGgMESpC".contains(flag)).then_some(())?,
            Self::Cpu => drop(id(word.text.strip_prefix(b"[")?.strip_suffix(b"]")?)?),
            Self::BareCpu => {
                let ids = last_word(word.before).filter(|&ids| is_as_wide_as_id(ids));
                ids.filter(|_| word.text.len() <= 3 && word.decimal().is_some())?;
                Self::Ids.take(Heading { command: word.before, ..heading })?;
            }
            Self::Ids => {
                let mut ids = word.text.rsplitn(2, |&byte| byte == b'/');
                heading.thread = Some(id(ids.next()?)?);
                heading.process = ids.next().map_or(Some(None), |text| id(text).map(Some))?;
            }
        }
        Some(Heading { command: word.before, ..heading })
    }
}

/// The columns that a file's headings have.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Columns {
    pub has_time: bool,
    pub has_event: bool,
    /// Whether a number after the time is the period, in a file with no events.
    pub has_period_after_time: bool,
    /// From right to left.
    pub leading: Vec<Column>,
    pub has_command: bool,
}

/// Where the words start that can't be the command's.
pub fn after_padded_command(line: &[u8]) -> usize {
    match line.get(..=COMMAND_WIDTH) {
        Some([b' ', .., last, b' ']) if *last != b' ' => COMMAND_WIDTH,
        // A thread's name may be empty. No other column has so much padding.
        Some(start) if start.trim_ascii().is_empty() => COMMAND_WIDTH,
        _ => 0,
    }
}

impl Columns {
    /// Whether a heading has a time or an event, by which it differs from any other text.
    pub fn is_marked(&self) -> bool {
        self.has_time || self.has_event
    }

    pub fn parse<'a>(&self, line: &'a [u8]) -> Option<Heading<'a>> {
        // A thread's name may be empty. The blank that follows it then starts the line.
        let may_lack_name = self.has_command && line.first().is_none_or(|&first| first == b' ');
        let mut headings = self.readings(line).filter_map(|reading| {
            let heading =
                self.leading.iter().try_fold(reading, |rest, column| column.take(rest))?;
            let command = heading.command.trim_ascii();
            let fits = command.is_empty() != self.has_command
                || heading.thread.is_some()
                || (may_lack_name && heading.has_exact_time == self.has_time);
            fits.then_some(Heading { command, ..heading })
        });
        // A command may itself look like a time, but hardly like one with all its decimals.
        let first = headings.next()?;
        let is_doubtful = self.has_time && !first.has_exact_time;
        is_doubtful.then(|| headings.find(|own| own.has_exact_time)).flatten().or(Some(first))
    }

    /// The ways to read the time, the period and the event, the likeliest first. All that comes
    /// before them is left in `command`.
    pub fn readings<'a>(&self, line: &'a [u8]) -> impl Iterator<Item = Heading<'a>> {
        let start = after_padded_command(line);
        // Most lines without a time end in their event, and a command may have a colon too.
        let last = last_word(line).filter(|_| self.has_event && !self.has_time && start == 0);
        let has_one_event = |word: &Word<'_>| {
            !words(word.before, 0).any(|own| own.is_event() && own.before.len() >= COMMAND_WIDTH)
        };
        // After an empty command, other columns may happen to end where a padded command would.
        let early = words(line, 0).take_while(move |word| word.after.len() + start >= line.len());
        let early = self.is_marked().then_some(early).into_iter().flatten();
        let marked = last.filter(has_one_event).into_iter().chain(words(line, start)).chain(early);
        let whole = (!self.is_marked()).then_some(Heading { command: line, ..Heading::default() });
        marked.filter_map(|word| self.reading_at(line, word)).chain(whole)
    }

    fn reading_at<'a>(&self, line: &'a [u8], word: Word<'a>) -> Option<Heading<'a>> {
        let mut heading = Heading { command: word.before, ..Heading::default() };
        heading.rest = if self.has_time {
            let (seconds, decimals) = word.time()?;
            (heading.seconds, heading.has_exact_time) = (Some(seconds), decimals >= LEAST_DECIMALS);
            let period = first_word(word.after);
            let period = period.filter(|_| self.has_event || self.has_period_after_time);
            heading.period = period.and_then(Word::decimal);
            period.filter(|_| heading.period.is_some()).unwrap_or(word).after
        } else if self.has_event {
            word.after
        } else {
            let rest = &line[word.before.len()..];
            return word.is_padded_address().then_some(Heading { rest, ..heading });
        };
        if self.has_event {
            let event = if self.has_time { first_word(heading.rest)? } else { word };
            heading.event = event.is_event().then(|| &event.text[..event.text.len() - 1]);
            heading.rest = heading.event.and(Some(event.after))?;
        }
        Some(heading)
    }
}
