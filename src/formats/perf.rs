//! The text of `perf script`. Which columns it has depends on the options and the version.
//!
//! ```text
//! Jit thread pool 21796/21797 [001] 1410597.984841:     250000 cycles:u:
//!         7fbcb2a6704b _dl_start_final+0x25b (inlined)
//!         7fbcb2a6704b _dl_start+0x25b (/usr/lib/ld-2.31.so)
//!   rtld.c:559
//! ```

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::format::{Format, Found, Layout};
use super::support::head::contains;
use super::support::lines::{DamagedLines, for_each_line, lines, number, without_byte_order_mark};
use super::support::processes::working_processes;
use super::support::samples::{Position, Samples};
use crate::error::{Defect, Result};
use crate::profile::{DataWarning, Kind, NameId, Profile, Source};

pub const FORMAT: Format = Format {
    description: "the text of perf script",
    layout: Layout::File,
    recognises,
    read: |found| Box::pin(read(found)),
};

const EXPECTED: &str = "a sample's heading or one of its frames, as perf script prints them";

fn recognises(head: &[u8]) -> bool {
    let head = without_byte_order_mark(head);
    let sound: Vec<_> =
        lines(head).filter(|line| !line.is_empty() && !line.starts_with(b"#")).take(8).collect();
    let has_stack = |pair: &[&[u8]]| {
        heading(pair[0]).is_some_and(|heading| frame(pair[1]).or(frame(heading.rest)).is_some())
    };
    let is_one_line = sound.first().and_then(|line| frame(heading(line)?.rest)).is_some();
    // With --header, the comments can fill the whole head.
    sound.windows(2).any(has_stack)
        || is_one_line
        || (sound.is_empty() && contains(head, "# captured on"))
}

struct Heading<'a> {
    command: &'a [u8],
    process: Option<u64>,
    thread: u64,
    seconds: Option<f64>,
    period: Option<u64>,
    event: &'a [u8],
    /// The rest of the line: the only frame if there are no call stacks, or a tracepoint's data.
    rest: &'a [u8],
}

fn next_word<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let text = rest.trim_ascii_start();
    let word;
    (word, *rest) =
        text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    word
}

/// A command's name may have blanks and numbers, so each word is tried as the thread's id.
fn heading(line: &[u8]) -> Option<Heading<'_>> {
    const MOST_WORDS_IN_A_COMMAND: usize = 16;
    let mut rest = line;
    (0..MOST_WORDS_IN_A_COMMAND).find_map(|_| {
        let command = line[..line.len() - rest.len()].trim_ascii();
        let ids = next_word(&mut rest);
        let (process, thread) = match ids.iter().position(|&byte| byte == b'/') {
            Some(slash) => (Some(number::<i64>(&ids[..slash])?), &ids[slash + 1..]),
            None => (None, ids),
        };
        let (thread, mut rest) = (number::<i64>(thread)?, rest);
        let mut optional = |is_it: &dyn Fn(&[u8]) -> bool| {
            let mut after = rest;
            Some(next_word(&mut after)).filter(|word| is_it(word)).inspect(|_| rest = after)
        };
        let seconds = |word: &[u8]| word.strip_suffix(b":").and_then(number::<f64>);
        let is_time = |word: &[u8]| seconds(word).is_some();
        optional(&|word| word.starts_with(b"[") && word.ends_with(b"]"));
        let time = optional(&is_time);
        let period = optional(&|word| number::<u64>(word).is_some()).and_then(number);
        let event = optional(&|word| word.len() > 1 && word.ends_with(b":") && !is_time(word));
        let event = event.map(|word| &word[..word.len() - 1]).or(time.map(|_| &b"samples"[..]))?;
        // A thread that has ended has the id -1.
        let [process, thread] = [process, Some(thread)].map(|id| id.map(|id| id as u32 as u64));
        Some(Heading {
            command,
            process,
            thread: thread?,
            seconds: time.and_then(seconds),
            period,
            event,
            rest,
        })
    })
}

/// The address, the symbol and the module. An inlined frame has no module.
type FrameText<'a> = (u64, &'a [u8], Option<&'a [u8]>);

fn frame(line: &[u8]) -> Option<FrameText<'_>> {
    let mut rest = line;
    let address = u64::from_str_radix(str::from_utf8(next_word(&mut rest)).ok()?, 16).ok()?;
    if !line.first()?.is_ascii_whitespace() {
        return None;
    }
    // Both the symbol and the module may have parentheses: `f(int) (/lib/a.so (deleted))`.
    let mut depth = 0;
    let opener = rest.iter().rposition(|&byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth <= 0
    });
    let (symbol, module) =
        match opener.filter(|&at| rest[..=at].ends_with(b" (") && rest.ends_with(b")")) {
            Some(at) => (rest[..at].trim_ascii(), &rest[at + 1..rest.len() - 1]),
            None => (Some(rest.trim_ascii()).filter(|symbol| !symbol.is_empty())?, &b""[..]),
        };
    let offset = memchr::memmem::rfind(symbol, b"+0x")
        .filter(|&at| symbol[at + 3..].iter().all(u8::is_ascii_hexdigit));
    let symbol = Some(&symbol[..offset.unwrap_or(symbol.len())])
        .filter(|symbol| !symbol.is_empty())
        .unwrap_or(b"[unknown]");
    Some((
        address,
        symbol,
        (module != b"inlined").then_some(if module == b"[unknown]" { b"" } else { module }),
    ))
}

#[derive(Clone, Copy)]
struct Frame {
    address: u64,
    name: NameId,
    module: Option<NameId>,
    place: Option<(NameId, u32)>,
}

#[derive(Default)]
struct Reader {
    samples: Samples,
    sample_count: f64,
    /// For each thread's id, its process and its latest command.
    threads: IndexMap<u64, (Option<u64>, Vec<u8>), FxBuildHasher>,
    /// The metric, source, weight and time of the current sample. `stack` has its frames, the leaf
    /// first.
    open: Option<(usize, usize, f64, Option<f64>)>,
    stack: Vec<Frame>,
    /// The file of each function, by name and module. It is that of the function's first known
    /// line.
    files: FxHashMap<(NameId, NameId), NameId>,
    /// The number of samples of each of `threads`.
    counts: Vec<u64>,
    /// The outermost frames of the samples so far.
    outermost: FxHashSet<NameId>,
}

impl Reader {
    /// Returns whether the line made sense.
    fn take(&mut self, line: &[u8]) -> bool {
        if line.is_empty() || line.starts_with(b"#") {
            return true;
        }
        // A heading is indented too where there are no call stacks, but never by a tab.
        if let Some(heading) = heading(line).filter(|_| !line.starts_with(b"\t")) {
            self.close();
            let event = String::from_utf8_lossy(heading.event);
            let is_time = heading.period.is_some()
                && ["cpu-clock", "task-clock"].iter().any(|clock| event.starts_with(clock));
            let source = self
                .threads
                .insert_full(heading.thread, (heading.process, heading.command.to_vec()))
                .0;
            self.open = Some((
                self.samples.metric(&event, is_time.then_some("ns")),
                source,
                heading.period.unwrap_or(1) as f64,
                heading.seconds,
            ));
            let only = frame(heading.rest)
                .filter(|(.., module)| module.is_some_and(|module| !module.is_empty()));
            only.into_iter().for_each(|frame| self.push(frame));
            return true;
        }
        match frame(line) {
            Some(frame) if self.open.is_some() => self.push(frame),
            _ => return line.starts_with(b" ") && self.take_source_line(line.trim_ascii()),
        }
        true
    }

    fn push(&mut self, (address, symbol, module): FrameText) {
        let (name, module) =
            (self.samples.name(symbol), module.map(|module| self.samples.name(module)));
        self.stack.push(Frame { address, name, module, place: None });
    }

    /// Reads a frame's source line: `main.c:12`, or where perf knows no line, `libc.so.6[891f5]` or
    /// `??:0`.
    fn take_source_line(&mut self, text: &[u8]) -> bool {
        let Some(frame) = self.stack.last_mut() else { return false };
        let inlined = text.strip_suffix(b" (inlined)");
        frame.module = frame.module.filter(|_| inlined.is_none());
        let text = inlined.unwrap_or(text);
        let place = text
            .iter()
            .rposition(|&byte| byte == b':')
            .and_then(|colon| Some((&text[..colon], number::<u32>(&text[colon + 1..])?)));
        frame.place =
            place.filter(|place| place.1 > 0).map(|(file, line)| (self.samples.name(file), line));
        place.is_some() || text.ends_with(b"]") || text.starts_with(b"??") || !text.contains(&b' ')
    }

    fn close(&mut self) {
        let Some((metric, source, weight, seconds)) = self.open.take() else { return };
        self.counts.resize(self.threads.len(), 0);
        self.counts[source] += 1;
        self.outermost.extend(self.stack.last().map(|frame| frame.name));
        let (mut position, mut module, mut address) = (Position::TOP, NameId::NONE, 0);
        for frame in self.stack.drain(..).rev() {
            // perf may leave out the function that code is inlined into. The caller is that
            // function only if it has the same address.
            module = frame.module.unwrap_or(if frame.address == address {
                module
            } else {
                NameId::NONE
            });
            address = frame.address;
            let kind = if frame.module.is_none() && position.0 != Position::TOP.0 {
                Kind::Inlined
            } else {
                Kind::Function
            };
            let file = *self
                .files
                .entry((frame.name, module))
                .or_insert(frame.place.map_or(NameId::NONE, |place| place.0));
            let function = self.samples.scope(kind, [frame.name, file, module], 0);
            let line = frame.place.map(|(file, line)| {
                self.samples.scope(Kind::Line, [NameId::NONE, file, module], line)
            });
            position = Position(self.samples.call(position, function), line);
        }
        let node = self.samples.statement(position);
        self.samples.add(metric, source, node, weight);
        self.sample_count += 1.0;
        seconds.into_iter().for_each(|seconds| self.samples.timeline.add(source, seconds, node));
    }
}

async fn read(found: &Found) -> Result<Profile> {
    let (file, mut reader, mut damaged) = (&found.main, Reader::default(), DamagedLines::default());
    let (mut has_blank_lines, mut ends_blank) = (false, false);
    for_each_line(file, &mut |number, line| {
        ends_blank = line.is_empty();
        has_blank_lines |= ends_blank && reader.open.is_some();
        if !reader.take(line) {
            damaged.add(number);
            // The damaged line may have been a heading. The frames after it then don't belong to
            // the sample before.
            if !line[0].is_ascii_whitespace() {
                reader.close();
            }
        }
    })
    .await?;
    // perf ends each call stack with a blank line. An editor may have trimmed the last, so the
    // stack must also stop where no other does.
    let is_whole = |frame: &Frame| reader.outermost.contains(&frame.name);
    let is_cut = has_blank_lines
        && !ends_blank
        && reader.open.is_some()
        && !reader.stack.last().is_some_and(is_whole);
    reader.close();
    if reader.threads.is_empty() {
        return Err(file.error(Defect::Unsupported(
            "it has no samples. Record for longer, or at a higher rate with perf record -F.",
        )));
    }
    let source = |(thread, (process, command)): (u64, (Option<u64>, Vec<u8>))| {
        let kind = format!("{} thread", String::from_utf8_lossy(&command));
        Source(
            process
                .map(|id| ("process".into(), id))
                .into_iter()
                .chain([(kind.trim().into(), thread)])
                .collect(),
        )
    };
    let threads = reader.threads.values().zip(&reader.counts);
    let processes =
        working_processes(threads.filter_map(|(own, &count)| Some((own.0?, &own.1[..], count))));
    reader.samples.timeline.add_pauses();
    reader.samples.sources = reader.threads.into_iter().map(source).collect();
    let mut profile =
        reader.samples.finish(found.name(), "perf script").map_err(|defect| file.error(defect))?;
    profile.sample_count = (profile.metrics.len() == 1).then_some(reader.sample_count);
    profile.sources.processes = processes.into();
    profile.warn(DataWarning::SkippedLines, damaged.notice(file, EXPECTED));
    let cut = format!("{}: it is cut short, in the middle of a call stack.", file.path());
    profile.warn(DataWarning::MissingFiles, is_cut.then_some(cut));
    Ok(profile)
}
