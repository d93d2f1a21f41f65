//! Valgrind's callgrind format. It is a call graph: costs of lines and of calls, but of no longer path.
//!
//! ```text
//! fn=(312) main
//! 16 20 3
//! cfn=(314) malloc
//! calls=1 2916
//! +2 59533 40
//! ```

mod lines;
mod stated;

use super::format::{Format, Found, Layout};
use super::support::lines::{DamagedLines, for_each_line, lines, without_byte_order_mark};
use crate::error::{Defect, Result};
use crate::profile::{DataWarning, Profile};
use lines::Reader;
use stated::Recursion;

pub const FORMAT: Format = Format {
    description: "callgrind",
    layout: Layout::File,
    recognises: |head| {
        let has_line =
            |start: &[u8]| lines(without_byte_order_mark(head)).any(|line| line.starts_with(start));
        // YAML has `version:` and `events:` too, but a list of events doesn't stand on their line.
        let names_events = |line: &[u8]| {
            let names = line.strip_prefix(b"events:").map(<[u8]>::trim_ascii_start);
            names.is_some_and(|names| names.first().is_some_and(u8::is_ascii_alphabetic))
        };
        let marks: [&[u8]; 5] = [b"fn=", b"fl=", b"ob=", b"positions:", b"summary:"];
        has_line(b"# callgrind format")
            || (lines(without_byte_order_mark(head)).any(names_events)
                && marks.into_iter().any(has_line))
    },
    read: |found| Box::pin(read(found)),
};

const ESTIMATES: &str = "A callgrind file holds a call graph. The totals of functions, lines and calls are its own; deeper paths are estimates, and so is all inclusive cost after a transform.";
const RECURSION: &str = " It counts the cost of a recursion once for each level, so for the functions and calls within a cycle, inclusive costs are rough estimates, which may be far too low.";
const LEVELS: &str = " A call within a recursion has the cost that the file states for the outermost level, which is too low if the recursion can also go round by other calls.";
const UNSHARED: &str = " It has negative values or too many paths, so all that a function calls stands below only one of its callers.";

async fn read(found: &Found) -> Result<Profile> {
    let (file, mut reader, mut damaged) = (&found.main, Reader::default(), DamagedLines::default());
    for_each_line(file, &mut |number, line| {
        reader.take(line.trim_ascii_start()).unwrap_or_else(|| damaged.add(number))
    })
    .await?;
    if reader.metric_count == 0 {
        return Err(file.error(Defect::Truncated));
    }
    let (graph, mut samples) = (&reader.graph, std::mem::take(&mut reader.samples));
    let is_unshared = graph.unfold(&mut samples, &Vec::from_iter(0..reader.metric_count), 0);
    let title = reader.title.as_deref().unwrap_or(found.name());
    let mut profile = samples.finish(title, "callgrind").map_err(|defect| file.error(defect))?;
    profile.set_labels(std::mem::take(&mut reader.labels));
    let recursion = match stated::correct(&mut profile, &reader) {
        Recursion::Exact => "",
        Recursion::ByOutermostLevel => LEVELS,
        Recursion::Unseparated => RECURSION,
    };
    profile.notices.push([ESTIMATES, recursion, if is_unshared { UNSHARED } else { "" }].concat());
    profile.warn(
        DataWarning::SkippedLines,
        damaged.notice(file, "a name such as fn=main, or a position and its costs"),
    );
    if let Some((warning, text)) = shortfall(&reader, profile.metrics[0].total()) {
        profile.warn(warning, [format!("{}: {text}", file.path())]);
    }
    Ok(profile)
}

/// What the file's own totals and its last line say about `total`, the sum of its first event.
fn shortfall(reader: &Reader, total: f64) -> Option<(DataWarning, String)> {
    // Some writers put 0 there, and Xdebug measures it apart from the lines.
    let summary = reader.summary.filter(|&summary| summary != 0.0);
    let lacks_last_line = match reader.creator.as_str() {
        "callgrind" => summary.is_none_or(|summary| summary > total),
        "xdebug" | "cachegrind" => reader.summary.is_none(),
        _ => summary.is_some_and(|summary| summary > 1.01 * total),
    };
    let sum = format!("its costs add up to {total}");
    match (reader.totals, summary) {
        (Some(stated), _) => ((stated - total).abs() > 1e-9 * stated.abs())
            .then(|| (DataWarning::Totals, format!("{sum}, but it states a total of {stated}."))),
        _ if !lacks_last_line && reader.call.is_none() => None,
        (_, Some(promised)) => Some((
            DataWarning::MissingFiles,
            format!("it is cut short: {sum}, of the {promised} that its summary states."),
        )),
        (_, None) => {
            Some((DataWarning::MissingFiles, "it is cut short, before its totals.".to_owned()))
        }
    }
}
