//! The text of `perf script`. Which columns it has depends on the options and the version.
//!
//! ```text
//! Jit thread pool 21796/21797 [001] 1410597.984841:     250000 cycles:u:
//!         7fbcb2a6704b _dl_start_final+0x25b (inlined)
//!         7fbcb2a6704b _dl_start+0x25b (/usr/lib/ld-2.31.so)
//!   rtld.c:559
//! ```
//!
//! A `Layout` is decided from the first samples, and never changes. A `Reader` needs nothing else
//! from the text before, so it could start at any sample.

mod blocks;
mod frame;
mod heading;
mod layout;
mod reader;
mod stacks;
mod text;
mod threads;
mod words;

use super::format::{self, Format, Found};
use super::handover::read_in_slices;
use super::support::head::contains;
use super::support::lines::{lines, without_byte_order_mark};
use crate::error::{Defect, Result};
use crate::profile::{DataWarning, Profile, check_source_count};
use layout::{Layout, is_record};
use reader::Reader;
pub use text::read_slice;
use text::{Text, is_remark};

pub const FORMAT: Format = Format {
    description: "the text of perf script",
    layout: format::Layout::File,
    recognises,
    read: |found| Box::pin(read(found)),
};

const EXPECTED: &str = "a sample's heading or one of its frames, with the columns of the others";
const NO_SAMPLES: &str =
    "it has no samples. Record for longer, or at a higher rate with perf record -F.";

fn recognises(head: &[u8]) -> bool {
    let head = without_byte_order_mark(head);
    // With --header or --show-mmap-events, the first sample can lie beyond the head.
    let has_header = contains(head, "# captured on") && lines(head).all(is_remark);
    !head.contains(&0) && (has_header || lines(head).any(is_record) || Layout::of(head).is_some())
}

async fn read(found: &Found) -> Result<Profile> {
    let (file, mut text) = (&found.main, Text::default());
    read_in_slices(found, &mut text).await?;
    let Text { mut reader, layout, header, unfinished, .. } = text;
    let no_samples = || file.error(Defect::Unsupported(NO_SAMPLES));
    let layout = layout.ok_or_else(no_samples)?;
    check_source_count(reader.threads.count()).map_err(|defect| file.error(defect))?;
    let is_cut = reader.finish(&layout, &unfinished);
    let Reader { mut samples, threads, damaged, foreign, lost_count, .. } = reader;
    samples.sources =
        Some(threads.sources()).filter(|all| !all.is_empty()).ok_or_else(no_samples)?;
    let has_clock = samples.timeline.is_mostly_ascending();
    if !has_clock {
        samples.timeline = Default::default();
    }
    samples.timeline.add_pauses();
    let mut profile =
        samples.finish(found.name(), "perf script").map_err(|defect| file.error(defect))?;
    profile.set_labels(header.unwrap_or_default());
    profile.sample_count = (profile.metrics.len() == 1).then(|| threads.sample_count() as f64);
    profile.sources.processes = threads.working_processes().into();

    let about = |applies: bool, text: &str| applies.then(|| format!("{}: {text}", file.path()));
    profile.warn(DataWarning::SkippedLines, damaged.notice(file, EXPECTED));
    profile.warn(
        DataWarning::MissingFiles,
        about(is_cut, "it is cut short, in the middle of a sample."),
    );
    let notices = [
        foreign.notice_with(file, "No sample is lost by that: perf didn't write such text."),
        about(
            profile.tree.len() == 1,
            "its samples name no functions. Record with perf record -g.",
        ),
        about(
            layout.is_period_guessed,
            "the last number of each heading is taken for the period, which is a guess. With the \
             times, as from perf script -F +time, there is no doubt.",
        ),
        about(
            threads.are_told_by_name(),
            "it has no thread ids, so threads of one name count as one.",
        ),
        about(!has_clock, "its times don't ascend, as with --deltatime, so there is no trace."),
        about(lost_count > 0, &format!("perf lost {lost_count} records while it was recording.")),
    ];
    profile.notices.extend(notices.into_iter().flatten());
    Ok(profile)
}
