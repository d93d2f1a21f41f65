//! Decides a file's columns once, from many samples. One line alone is ambiguous: a number may end
//! the command, or be an id or a period.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::frame::{FrameText, Module, SourceLine, is_after_stack, without_last_columns};
use super::heading::{
    Column, Columns, Heading, PERIOD_WIDTH, after_padded_command, is_as_wide_as_id,
    is_padded_period,
};
use super::words::{ADDRESS_WIDTH, first_word, last_word, words};
use crate::formats::support::head::contains;
use crate::formats::support::lines::lines;

/// Linux has no higher id for a thread.
const HIGHEST_ID: u64 = 1 << 22;
/// The columns are decided from this many samples, spread over the text.
const MOST_VOTES: usize = 1000;

/// How the frames of call stacks are set off from the headings.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stacks {
    /// By a tab, as perf does.
    Tabbed,
    /// By blanks or by nothing, as after Android's simpleperf or an editor.
    Untabbed,
    /// The samples have no call stacks.
    Absent,
}

#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub columns: Columns,
    pub stacks: Stacks,
    pub has_modules: bool,
    /// Whether nothing but the number of the columns speaks for a period.
    pub is_period_guessed: bool,
}

/// Whether the line reports something other than a sample, as with `--show-mmap-events`.
pub fn is_record(line: &[u8]) -> bool {
    line.starts_with(b"PERF_RECORD_") || contains(line, " PERF_RECORD_")
}

impl Stacks {
    pub fn frame(self, line: &[u8], has_modules: bool) -> Option<FrameText<'_>> {
        let is_set_off = match self {
            Self::Tabbed => line.starts_with(b"\t") && !contains(line, "\tinsn:"),
            // A command such as `dd` looks like an address.
            Self::Untabbed => {
                let mut later = words(line, 0).skip(1);
                !line.ends_with(b":")
                    && !later.any(|own| own.time().is_some() || own.is_padded_address())
            }
            Self::Absent => false,
        };
        is_set_off.then(|| FrameText::of_line(line, has_modules))?
    }

    /// The headings of the samples in `text`. A line counts as one only if a frame vouches for it,
    /// or a time to the microsecond, so that a log has no say.
    fn headings(self, text: &[u8]) -> Vec<&[u8]> {
        let (mut headings, mut above) = (Vec::new(), Some(&b""[..]));
        for line in lines(text) {
            if self.frame(line, false).is_some() {
                headings.extend(above.take());
                continue;
            }
            let line = without_last_columns(line);
            if self == Self::Absent {
                headings
                    .extend((!line.starts_with(b"\t") && is_whole_sample(line)).then_some(line));
            } else if line.is_empty() || is_after_stack(line) {
                // A blank line is a heading only in a file whose headings have no columns.
                above = above.or(Some(b""));
            } else if above.is_some() || SourceLine::parse(line).is_none() {
                above = Some(line);
            }
        }
        headings.retain(|line| !is_record(line));
        headings
    }
}

fn is_whole_sample(line: &[u8]) -> bool {
    let has_symbol = |frame: FrameText<'_>| frame.symbol.iter().any(u8::is_ascii_alphabetic);
    let forms = [(true, true), (true, false), (false, true), (false, false)];
    forms.into_iter().any(|(has_time, has_event)| {
        let columns = Columns { has_time, has_event, ..Columns::default() };
        columns.readings(line).take(2).any(|heading| {
            let frame = FrameText::in_heading(heading.rest, false);
            let is_bare = heading.rest.trim_ascii().is_empty();
            let is_padded = words(heading.rest, 0).any(|word| word.is_padded_address());
            (heading.has_exact_time && has_event && (is_bare || is_ids_before(heading)))
                || frame.is_some_and(|frame| {
                    has_time
                        || frame.module != Module::Absent
                        || (is_padded && (has_event || has_symbol(frame)))
                })
                || (has_time && heading.rest.ends_with(b")") && is_ids_before(heading))
        })
    })
}

fn is_ids_before(heading: Heading<'_>) -> bool {
    let skipped = [Column::TimeOfDay, Column::Misc, Column::Cpu].into_iter();
    Column::Ids.take(skipped.fold(heading, |rest, own| own.take(rest).unwrap_or(rest))).is_some()
}

fn is_usual<T>(all: &[T], test: impl Fn(&T) -> bool) -> bool {
    all.iter().filter(|own| test(own)).count() * 2 > all.len()
}

impl Layout {
    /// `None` if the text has no samples.
    pub fn of(text: &[u8]) -> Option<Self> {
        /// A log may have a line or two that pass for frames.
        const CONVINCING: usize = 3;
        let mut best: Option<(Self, usize)> = None;
        for stacks in [Stacks::Tabbed, Stacks::Untabbed, Stacks::Absent] {
            let count = best.as_ref().map_or(0, |best| best.1);
            if count < CONVINCING {
                // A heading above a call stack also passes for a sample without one.
                best = Self::with(stacks, text).filter(|own| own.1 > 2 * count).or(best);
            }
        }
        best.map(|(layout, _)| layout)
    }

    /// The layout if the file has such `stacks`, and how many samples it then has.
    fn with(stacks: Stacks, text: &[u8]) -> Option<(Self, usize)> {
        let all = stacks.headings(text);
        let votes = Vec::from_iter(all.iter().copied().step_by(all.len() / MOST_VOTES + 1));
        let (columns, is_period_guessed) = decide_columns(&votes);
        let headings = Vec::from_iter(votes.iter().filter_map(|line| columns.parse(line)));
        let frames = |has_modules| -> Vec<_> {
            let own =
                headings.iter().filter_map(|own| FrameText::in_heading(own.rest, has_modules));
            let below = lines(text).filter_map(|line| stacks.frame(line, has_modules));
            let mut frames = match stacks {
                Stacks::Absent => Vec::from_iter(own),
                _ => below.take(10 * MOST_VOTES).collect(),
            };
            frames.retain(|frame| frame.module != Module::Inlined);
            frames
        };
        let has_path = |frame: &FrameText<'_>| frame.module != Module::Absent;
        let has_modules = is_usual(&frames(true), has_path);
        let is_padded = |line: &[u8]| first_word(line).is_some_and(|w| w.width == ADDRESS_WIDTH);
        let is_perf = match stacks {
            _ if columns.has_time || (columns.has_event && has_modules) => true,
            Stacks::Tabbed => {
                is_usual(&frames(false), has_path)
                    || lines(text).any(|line| line.starts_with(b"\t") && is_padded(line))
            }
            Stacks::Untabbed => false,
            Stacks::Absent => true,
        };
        let layout = Self { columns, stacks, has_modules, is_period_guessed };
        (is_perf && !headings.is_empty()).then_some((layout, all.len()))
    }
}

/// Also returns whether the period is a guess.
fn decide_columns(votes: &[&[u8]]) -> (Columns, bool) {
    let reads = |columns: &Columns| is_usual(votes, |line| columns.readings(line).next().is_some());
    let has_time = is_usual(votes, |line| {
        let mut own = words(line, after_padded_command(line));
        own.any(|word| word.time().is_some())
    });
    let mut columns = Columns { has_time, has_event: true, ..Columns::default() };
    columns.has_event = reads(&columns);
    // A command may itself look like a time, but hardly like one with all its decimals.
    let reading = |columns: &Columns, line| {
        let exact = columns.readings(line).find(|heading| heading.has_exact_time);
        exact.or_else(|| columns.readings(line).next())
    };
    let headings = Vec::from_iter(votes.iter().filter_map(|line| reading(&columns, line)));
    columns.has_period_after_time = has_time && is_usual(&headings, starts_with_period);

    let mut is_period_guessed = false;
    let period = if has_time { None } else { decide_period(&headings, &mut is_period_guessed) };
    let (leading, rests) = decide_leading(period, &headings);
    columns.leading = leading;
    columns.has_command = is_usual(&rests, |rest| !rest.command.trim_ascii().is_empty());
    (columns, is_period_guessed)
}

/// Whether the rest of a heading starts with a period, and not with an address.
fn starts_with_period(heading: &Heading<'_>) -> bool {
    first_word(heading.rest).is_some_and(|word| {
        let is_alone = first_word(word.after).is_none_or(|next| next.address().is_some());
        word.decimal().is_some()
            && word.width < ADDRESS_WIDTH
            && (is_alone || word.width > PERIOD_WIDTH)
    })
}

/// Without a time, the last number before the event may be the period or the thread's id.
fn decide_period(headings: &[Heading<'_>], is_guessed: &mut bool) -> Option<Column> {
    let numbers = headings.iter().filter_map(|heading| last_word(heading.command));
    let numbers = Vec::from_iter(numbers.filter(|word| word.decimal().is_some()));
    if numbers.iter().any(|&word| is_padded_period(word)) {
        return Some(Column::PaddedPeriod);
    }
    // The padding is lost, or else it is an id's.
    if numbers.len() < headings.len() || numbers.iter().any(|w| w.width > w.text.len() + 1) {
        return None;
    }
    let (others, rests) = decide_leading(Some(Column::Period), headings);
    let is_certain = numbers.iter().any(|word| word.decimal() > Some(HIGHEST_ID))
        || others.contains(&Column::Cpu)
        || (others.contains(&Column::Ids) && others.len() > 2)
        || rests.iter().any(|rest| rest.process.is_some());
    // No thread has only a sample or two, but hardly two periods are the same.
    let distinct = FxHashSet::from_iter(numbers.iter().map(|word| word.text)).len();
    let varies = numbers.len() >= 20 && distinct * 2 > numbers.len();
    *is_guessed = !is_certain && (varies || others.contains(&Column::Ids));
    (is_certain || *is_guessed).then_some(Column::Period)
}

/// The columns from `period` leftwards, and what they leave of the headings.
fn decide_leading<'a>(
    period: Option<Column>,
    headings: &[Heading<'a>],
) -> (Vec<Column>, Vec<Heading<'a>>) {
    let optional = [Column::TimeOfDay, Column::Misc, Column::Cpu, Column::BareCpu, Column::Ids];
    let (mut columns, mut rests) = (Vec::new(), headings.to_vec());
    for column in period.into_iter().chain(optional) {
        let taken = Vec::from_iter(rests.iter().filter_map(|&rest| column.take(rest)));
        // A short number with no padding may end the names of some threads, such as `pool 3`.
        let is_wide = |rest: &Heading<'_>| last_word(rest.command).is_some_and(is_as_wide_as_id);
        let needs_all = column == Column::BareCpu
            || (column == Column::Ids
                && columns.is_empty()
                && !rests.iter().any(|rest| column.take(*rest).is_some() && is_wide(rest)));
        let is_after_cpu = column == Column::BareCpu && columns.contains(&Column::Cpu);
        let has_enough =
            taken.len() == rests.len() || (!needs_all && taken.len() * 2 > rests.len());
        if has_enough && !is_after_cpu {
            columns.push(column);
            rests = taken;
        }
    }
    (columns, rests)
}
