//! Holds each line to the file's layout, and gathers the samples.

use super::frame::{FrameText, Module, SourceLine, is_after_stack, without_last_columns};
use super::heading::Heading;
use super::layout::{Layout, Stacks, is_record};
use super::stacks::{Frame, StackBuilder};
use super::threads::{Events, Threads};
use super::words::{last_word, words};
use crate::formats::index::{Decoded, Decoder, Encoder};
use crate::formats::support::head::contains;
use crate::formats::support::lines::DamagedLines;
use crate::formats::support::samples::Samples;
use crate::profile::NodeId;

/// What the line before was.
#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    /// It ended a sample.
    #[default]
    Between,
    Heading,
    Frame,
    DamagedFrame,
    /// It was a `PERF_RECORD_` line, which may go on in indented ones.
    Record,
}

impl Place {
    fn is_in_stack(self) -> bool {
        matches!(self, Self::Heading | Self::Frame | Self::DamagedFrame)
    }
}

/// With more threads, samples are only listed until the file's end. Columns for each thread would
/// take gigabytes before a file with too many could be refused.
const CROWD: usize = 100_000;

#[derive(Clone, Copy)]
struct Sample {
    metric: usize,
    source: usize,
    weight: f64,
    seconds: Option<f64>,
}

#[derive(Default)]
pub struct Reader {
    pub samples: Samples,
    pub threads: Threads,
    /// Lines that were a part of a sample.
    pub damaged: DamagedLines,
    /// Lines that perf didn't write, such as the job's output.
    pub foreign: DamagedLines,
    /// How many records perf says that it lost.
    pub lost_count: u64,
    events: Events,
    pub stack: StackBuilder,
    open: Option<Sample>,
    /// The samples that are not yet in `samples`.
    closed: Vec<(Sample, NodeId)>,
    /// Whether a line was judged by the threads and events before it, which a helper doesn't know.
    has_doubted: bool,
    place: Place,
    /// A line that reads as a heading, but is one only if a frame follows, with its number.
    unconfirmed: Option<(u64, Vec<u8>)>,
    /// The number of the last line, if that is a frame which lacks its module.
    bare_frame: Option<u64>,
    /// Whether frames have followed the heading of the open sample.
    has_stack: bool,
    /// Whether a blank line has ended a call stack.
    has_blank_lines: bool,
    /// How many lines were neither a frame nor its source line.
    other_count: u64,
}

impl Reader {
    /// Within a sound stack, a number that stays the same while only its frames are taken.
    pub fn checkpoint(&self) -> Option<u64> {
        let is_sound =
            self.place == Place::Frame && self.open.is_some() && self.bare_frame.is_none();
        is_sound.then_some(self.other_count + self.damaged.count())
    }

    pub fn take(&mut self, layout: &Layout, number: u64, line: &[u8]) {
        // With `srcline`, the `(inlined)` that stands for the module moves to the next line.
        if let Some(number) = self.bare_frame.take()
            && !(line.starts_with(b"  ") && line.ends_with(b" (inlined)"))
        {
            self.stack.frames.pop();
            self.damaged.add(number);
            self.place = Place::DamagedFrame;
        }
        let parse = || {
            let text = layout.stacks.frame(line, layout.has_modules)?;
            Some(Frame::new(text, &mut self.samples))
        };
        let may_be_frame = layout.stacks == Stacks::Untabbed || line.starts_with(b"\t");
        match may_be_frame.then(|| self.stack.frame_on(line, parse)).flatten() {
            Some(frame) => self.take_frame(layout, number, frame),
            None => self.take_other(layout, number, without_last_columns(line)),
        }
    }

    fn take_frame(&mut self, layout: &Layout, number: u64, frame: Frame) {
        let is_doubtful = frame.is_bare && layout.has_modules;
        if is_doubtful && !self.place.is_in_stack() {
            return self.foreign.add(number);
        }
        let unconfirmed = self.unconfirmed.take();
        // Where headings have no columns, only a blank line parts two samples.
        let heading = unconfirmed.as_ref().map(|own| &own.1[..]);
        let heading = heading.or((self.place == Place::Between).then_some(b""));
        if let Some(heading) = heading.and_then(|line| layout.columns.parse(line)) {
            self.start(number, &heading);
        }
        if self.open.is_none() {
            return self.damaged.add(number);
        }
        if !self.has_stack {
            // What looked like a frame in the heading was the column `addr`.
            self.stack.frames.clear();
        }
        self.stack.frames.push(frame);
        (self.place, self.has_stack) = (Place::Frame, true);
        self.bare_frame = is_doubtful.then_some(number);
    }

    fn take_other(&mut self, layout: &Layout, number: u64, line: &[u8]) {
        self.other_count += 1;
        if line.is_empty() {
            self.has_blank_lines |= self.has_stack;
            self.place = Place::Between;
            return;
        }
        if let Some((number, line)) = self.unconfirmed.take() {
            self.skip(number, &line);
        }
        if is_record(line) {
            let count = last_word(line).filter(|_| contains(line, "PERF_RECORD_LOST"));
            self.lost_count += count.and_then(|count| count.decimal()).unwrap_or(0);
            self.close();
            self.place = Place::Record;
            return;
        }
        let is_in_sample = matches!(self.place, Place::Heading | Place::Frame);
        let heading = layout.columns.parse(line).filter(|heading| {
            layout.columns.is_marked() || !heading.rest.is_empty() || self.place != Place::Frame
        });
        if let Some(heading) = heading {
            self.take_heading(layout, number, line, &heading);
        } else if let Some((frame, source)) =
            self.stack.frames.last_mut().filter(|_| is_in_sample).zip(SourceLine::parse(line))
        {
            frame.locate(&source, &mut self.samples);
            self.other_count -= 1;
        } else if self.open.is_some() && is_after_stack(line) {
            self.place = Place::Between;
        } else if !(self.place == Place::Record && line[0].is_ascii_whitespace()) {
            self.skip(number, line);
        }
    }

    fn take_heading(&mut self, layout: &Layout, number: u64, line: &[u8], heading: &Heading<'_>) {
        // The column `metric` puts a line of its own below a sample.
        if heading.event == Some(b"metric") {
            return;
        }
        let frame = FrameText::in_heading(heading.rest, layout.has_modules);
        let is_known = self.events.knows(event_of(heading))
            && (layout.columns.is_marked() || self.threads.knows(heading));
        let frame = frame.filter(|frame| frame.module != Module::Absent || !layout.has_modules);
        if is_known || heading.has_exact_time || frame.is_some() {
            self.start(number, heading);
            let frame = frame.filter(|_| self.open.is_some());
            self.stack.frames.extend(frame.map(|frame| Frame::new(frame, &mut self.samples)));
        } else {
            (self.unconfirmed, self.has_doubted) = (Some((number, line.to_vec())), true);
            self.place = Place::Heading;
        }
    }

    /// Leaves out a line that is neither a heading nor a frame.
    fn skip(&mut self, number: u64, line: &[u8]) {
        if line.starts_with(b"#") {
            return;
        }
        let is_heading = words(line, 0).any(|word| {
            word.time().is_some_and(|(_, decimals)| decimals >= 6)
                || (word.is_event() && self.events.knows(&word.text[..word.text.len() - 1]))
        });
        let is_in_stack = self.place.is_in_stack();
        let is_its_line = self.place == Place::DamagedFrame && SourceLine::parse(line).is_some();
        let is_frame =
            is_its_line || (is_in_stack && (line.starts_with(b"\t") || contains(line, "+0x")));
        if is_frame {
            self.place = Place::DamagedFrame;
        }
        let skipped = if is_heading || is_frame { &mut self.damaged } else { &mut self.foreign };
        skipped.add(number);
        // The frames after a damaged heading must not go to the sample before.
        if is_heading || !is_in_stack {
            self.close();
        }
    }

    fn start(&mut self, number: u64, heading: &Heading<'_>) {
        self.close();
        self.place = Place::Heading;
        let has_period = heading.period.is_some();
        let Some(metric) = self.events.metric(event_of(heading), has_period, &mut self.samples)
        else {
            return self.damaged.add(number);
        };
        let (source, weight) = (self.threads.add(heading), heading.period.unwrap_or(1) as f64);
        self.open = Some(Sample { metric, source, weight, seconds: heading.seconds });
    }

    fn close(&mut self) {
        self.has_stack = false;
        let Some(sample) = self.open.take() else { return };
        self.closed.push((sample, self.stack.finish(&mut self.samples)));
    }

    pub fn store_unless_crowded(&mut self) {
        if self.threads.count() <= CROWD {
            self.store();
        }
    }

    fn store(&mut self) {
        for (Sample { metric, source, weight, seconds }, node) in self.closed.drain(..) {
            self.samples.add(metric, source, node, weight);
            if let Some(seconds) = seconds {
                self.samples.timeline.add(source, seconds, node);
            }
        }
    }

    /// Does to the open sample what the next heading would.
    fn end_sample(&mut self) {
        if let Some(number) = self.bare_frame.take() {
            self.stack.frames.pop();
            self.damaged.add(number);
        }
        if let Some((number, line)) = self.unconfirmed.take() {
            self.skip(number, &line);
        }
        self.close();
    }

    /// Writes what a helper has read. Returns `false` if the file's reader might have read it otherwise.
    pub fn hand_over(mut self, out: &mut Encoder) -> bool {
        self.end_sample();
        self.events.write(out);
        self.threads.write(out);
        out.number(self.lost_count);
        out.number(self.has_blank_lines.into());
        self.stack.write(&self.samples, out);
        let samples = || self.closed.iter().map(|own| own.0);
        out.count(self.closed.len());
        out.ids(samples().map(|own| own.metric as u32));
        out.ids(samples().map(|own| own.source as u32));
        out.ids(self.closed.iter().map(|own| own.1.0));
        out.values(samples().map(|own| own.weight));
        out.values(samples().filter_map(|own| own.seconds));
        self.damaged.count() + self.foreign.count() == 0
            && !self.has_doubted
            && self.threads.have_ids()
            && self.events.are_distinct()
            && samples().all(|own| own.seconds.is_some_and(f64::is_finite))
    }

    pub fn absorb(&mut self, part: &mut Decoder<'_>) -> Decoded<bool> {
        let events = Events::read(part)?;
        if !events.iter().all(|&(event, has_period)| self.events.fits(event, has_period)) {
            return Ok(false);
        }
        self.end_sample();
        let metric = |(event, has_period)| self.events.metric(event, has_period, &mut self.samples);
        let metrics = Vec::from_iter(events.into_iter().filter_map(metric));
        let sources = self.threads.absorb(part)?;
        self.lost_count += part.number()?;
        self.has_blank_lines |= part.number()? == 1;
        let (nodes, count) = (self.stack.absorb(part, &mut self.samples)?, part.count()?);
        let [of_metrics, of_sources, of_nodes] =
            [metrics.len(), sources.len(), nodes.len()].map(|limit| part.ids_below(count, limit));
        let (of_metrics, of_sources, of_nodes) = (of_metrics?, of_sources?, of_nodes?);
        let (weights, times) = (part.values(count)?, part.values(count)?);
        self.closed.extend((0..count).map(|at| {
            let (metric, source) =
                (metrics[of_metrics[at] as usize], sources[of_sources[at] as usize]);
            let sample = Sample { metric, source, weight: weights[at], seconds: Some(times[at]) };
            (sample, nodes[of_nodes[at] as usize])
        }));
        self.place = Place::Between;
        self.store_unless_crowded();
        Ok(true)
    }

    /// Ends the last sample, and returns whether the file is cut short. `unfinished` is what
    /// follows its last line end.
    pub fn finish(&mut self, layout: &Layout, unfinished: &[u8]) -> bool {
        // perf ends each call stack with a blank line. An editor may have trimmed the last, so the
        // stack must also stop where no other does.
        let is_in_stack = self.open.is_some() && self.place != Place::Between;
        let is_stack_cut = self.has_blank_lines && is_in_stack && !self.stack.looks_whole();
        let is_line_cut = match unfinished.trim_ascii() {
            [] => unfinished.starts_with(b"\t"),
            text if self.place == Place::Between || layout.stacks == Stacks::Absent => {
                let frame = |own: Heading<'_>| FrameText::in_heading(own.rest, true).is_some();
                self.threads.could_start(text)
                    && !layout.columns.parse(unfinished).is_some_and(frame)
            }
            _ => false,
        };
        self.end_sample();
        self.store();
        is_stack_cut || is_line_cut
    }
}

fn event_of<'a>(heading: &Heading<'a>) -> &'a [u8] {
    heading.event.unwrap_or(b"samples")
}
