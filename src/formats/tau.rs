//! TAU's profiles: a folder with one file a thread, or such a folder `MULTI__NAME` for each metric.
//!
//! ```text
//! 23 templated_functions_MULTI_TIME
//! # Name Calls Subrs Excl Incl ProfileCalls # <metadata>…
//! "main [{a.c} {3,1}-{9,1}] => MPI_Init()  " 1 0 17983 17983 0 GROUP="TAU_CALLPATH|MPI"
//! ```
//!
//! Each timer has a flat row, and with call paths on, a row for each path that ends in it. Those are
//! cut to their last few timers, by default two, which makes them a graph.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::format::{Format, Found, Layout};
use super::support::call_graph::CallGraph;
use super::support::elements::unescape;
use super::support::head::contains;
use super::support::lines::{DamagedLines, for_each_line, lines, number, without_byte_order_mark};
use super::support::samples::{Position, Samples};
use crate::error::{Defect, Result};
use crate::profile::{DataWarning, Kind, Labels, Mark, NameId, Profile, ScopeId, Sorting, Source};
use crate::storage::InputFile;

pub const FORMAT: Format = Format {
    description: "folders of TAU's profile.N.N.N",
    layout: Layout::PerThread {
        parts: &["profile."],
        subfolders: &["MULTI__"],
        thread_of: |name| Some(name),
    },
    recognises: |head| {
        lines(without_byte_order_mark(head))
            .find(|line| !is_comment(line))
            .and_then(first_line)
            .is_some()
    },
    read: |found| Box::pin(read(found)),
};

const CUT_PATHS: &str = "TAU has cut the call paths short. The totals of timers and calls are exact; deeper paths are estimates. Raise TAU_CALLPATH_DEPTH to measure them.";
const NO_PATHS: &str = "This TAU profile has no call paths, so all timers stand below the first, even if they ran within each other. The tables' values are exact; only the inverted flame graph adds up. Set TAU_CALLPATH=1 to record paths.";

fn is_comment(line: &[u8]) -> bool {
    line.trim_ascii().is_empty() || line.starts_with(b"#")
}

/// Parses a file's first line into the number of rows that follow, and the metric.
fn first_line(line: &[u8]) -> Option<(usize, &str)> {
    let (count, rest) = str::from_utf8(line).ok()?.split_once(' ')?;
    let metric = rest.trim().strip_prefix("templated_functions")?;
    Some((count.parse().ok()?, metric.strip_prefix("_MULTI_").unwrap_or("TIME")))
}

struct Row {
    /// The timers of the call path. A sample also has the line that it names.
    path: Vec<(ScopeId, Option<ScopeId>)>,
    is_sampled: bool,
    calls: f64,
    exclusive: f64,
    inclusive: f64,
}

/// Parses a timer such as `name [{file} {12,1}-{20,1}]`.
fn timer(text: &str, samples: &mut Samples) -> (ScopeId, Option<ScopeId>) {
    let sampled = text.strip_prefix("[SAMPLE] ").or(text.strip_prefix("[UNWIND] "));
    let text = sampled.or(text.strip_prefix("[CONTEXT] ")).unwrap_or(text);
    let (name, place) =
        text.rsplit_once("[{").filter(|pair| !pair.0.trim().is_empty()).unwrap_or((text, ""));
    let (file, line) = place.split_once("} {").unwrap_or_default();
    let line = line.split([',', '}']).next().and_then(|line| line.parse().ok()).unwrap_or(0);
    let names = [samples.name(name.trim().as_bytes()), samples.name(file.as_bytes()), NameId::NONE];
    let function = samples.scope(Kind::Function, names, if sampled.is_some() { 0 } else { line });
    (function, samples.line_in(function, if sampled.is_some() { line } else { 0 }))
}

fn row(line: &[u8], samples: &mut Samples) -> Option<Option<Row>> {
    let end = memchr::memmem::rfind(line, b" GROUP=\"").unwrap_or(line.len());
    let quoted = line[..end].strip_prefix(b"\"")?;
    let closer = quoted.iter().rposition(|&byte| byte == b'"')?;
    let mut numbers = quoted[closer + 1..]
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .map(number::<f64>);
    let [calls, exclusive, inclusive] = [numbers.next()??, numbers.nth(1)??, numbers.next()??];
    let name = String::from_utf8_lossy(&quoted[..closer]);
    let steps: Vec<_> = name.split("=>").map(str::trim).collect();
    // These rows only sum the samples below them, and a context repeats the timer before it.
    let is_sum = |step: &str| {
        ["[CONTEXT]", "[SUMMARY]", "[UNWIND]"].iter().any(|mark| step.starts_with(mark))
    };
    let frames = steps.iter().enumerate().filter(|&(index, step)| {
        !step.starts_with("[SUMMARY]") && (index == 0 || !step.starts_with("[CONTEXT]"))
    });
    let last = steps.last()?;
    // TAU can also list a timer's time by call site, and by the value of a parameter.
    let is_repeat =
        steps.iter().any(|step| step.starts_with("[CALLSITE]") || step.contains("> = <"))
            || ["TAU_CALLSITE", "TAU_PARAM"].iter().any(|group| contains(&line[end..], group));
    let row = (!is_sum(last) && !is_repeat).then(|| Row {
        path: frames.map(|(_, step)| timer(step, samples)).collect(),
        is_sampled: last.starts_with("[SAMPLE]"),
        calls,
        exclusive,
        inclusive,
    });
    [calls, exclusive, inclusive].iter().all(|value| value.is_finite()).then_some(row)
}

/// Parses `<attribute><name>CPU Cores</name><value>16</value></attribute>` and its fellows.
fn metadata(line: &[u8]) -> Labels {
    let item = |text: &str| {
        let (name, rest) = text.split_once("</name><value>")?;
        Some((unescape(name).into_owned(), unescape(rest.split_once("</value>")?.0).into_owned()))
    };
    String::from_utf8_lossy(line).split("<attribute><name>").filter_map(item).collect()
}

/// `labels` are taken from the first file that has metadata.
async fn read_rows(
    file: &InputFile,
    samples: &mut Samples,
    labels: &mut Labels,
    notices: &mut Vec<String>,
) -> Result<(String, Vec<Row>)> {
    let (mut header, mut rows, mut count, mut damaged) =
        (None, Vec::new(), 0, DamagedLines::default());
    for_each_line(file, &mut |number, line| match &header {
        _ if is_comment(line) && labels.is_empty() => *labels = metadata(line),
        _ if is_comment(line) => {}
        None => header = Some(first_line(line).map(|(count, metric)| (count, metric.to_owned()))),
        // User events follow, and are no timers.
        Some(Some((expected, _))) if count < *expected && !line.ends_with(b" aggregates") => {
            count += 1;
            row(line, samples).map_or_else(|| damaged.add(number), |row| rows.extend(row));
        }
        Some(_) => {}
    })
    .await?;
    match header {
        None => Err(file.error(Defect::Empty)),
        Some(None) => Err(file.error(Defect::Damaged("its first line is not TAU's".to_owned()))),
        Some(Some((expected, _))) if count < expected => Err(file.error(Defect::Truncated)),
        Some(Some((_, metric))) => {
            notices.extend(damaged.notice(file, "a timer's name in quotes, and then its calls, subroutines, exclusive and inclusive value"));
            Ok((metric, rows))
        }
    }
}

/// Adds rows with call paths, as a graph. Each vertex is what a row knows of a stack: the whole
/// path, or its end. Returns whether any path was cut, so that the tree is an estimate.
fn add_paths(rows: &[Row], samples: &mut Samples, metric: usize, source: usize) -> bool {
    let paths: Vec<Vec<_>> =
        rows.iter().map(|row| row.path.iter().map(|step| step.0).collect()).collect();
    let longest = paths.iter().map(Vec::len).max().unwrap_or(0);
    let callers: FxHashSet<_> = paths.iter().map(|path| &path[..path.len() - 1]).collect();
    let called: FxHashSet<_> =
        paths.iter().filter(|path| path.len() > 1).filter_map(|path| path.last()).collect();
    let (mut graph, mut vertices, mut is_cut) =
        (CallGraph::default(), IndexSet::<_, FxBuildHasher>::default(), false);
    let mut entries = FxHashMap::<usize, u32>::default();
    for (path, row) in
        paths.iter().zip(rows).filter(|(path, _)| path.len() > 1 || !called.contains(&path[0]))
    {
        let goes_on_cut = path.len() == longest && longest > 1 && callers.contains(&path[1..]);
        let own = vertices.insert_full(&path[usize::from(goes_on_cut)..]).0;
        graph.add((own, None, None), &[row.exclusive]);
        if path.len() > 1 {
            let call = (vertices.insert_full(&path[..path.len() - 1]).0, None, Some(own));
            graph.add(call, &[row.inclusive]);
            graph.count(call, row.calls);
            // A cut path is still known exactly if only one call leads to it.
            is_cut |= *entries.entry(own).and_modify(|count| *count += 1).or_insert(1) > 1;
        } else {
            graph.count((own, None, None), row.calls);
        }
    }
    graph.functions = vertices.into_iter().map(|path| path[path.len() - 1]).collect();
    graph.unfold(samples, &[metric], source) || is_cut
}

fn add_flat(rows: &[Row], samples: &mut Samples, metric: usize, source: usize) {
    let mut caller = Position::TOP;
    for (index, row) in rows.iter().enumerate() {
        let node = samples.call(caller, row.path[0].0);
        samples.add(metric, source, node, row.exclusive);
        let calls = samples.calls_metric("calls");
        samples.add(calls, source, node, row.calls);
        if index == 0 {
            caller = Position(node, None);
        } else if row.inclusive > row.exclusive {
            samples.add_unplaced(metric, source, node, row.inclusive - row.exclusive);
            samples.tree.mark(node, Mark::Incomplete);
        }
    }
}

/// A file is called `profile.NODE.CONTEXT.THREAD`. One that was renamed counts as a rank of its
/// own.
fn source_of(file: &InputFile, position: usize) -> Source {
    match Vec::from_iter(file.name().split('.').filter_map(|part| part.parse().ok()))[..] {
        [rank, 0, thread] => Source::of_thread(rank, thread),
        [rank, context, thread] => Source(vec![
            ("rank".into(), rank),
            ("context".into(), context),
            ("thread".into(), thread),
        ]),
        _ => Source(vec![("file".into(), position as u64)]),
    }
}

async fn read(found: &Found) -> Result<Profile> {
    let (mut samples, mut notices, mut failures) = (Samples::default(), Vec::new(), Vec::new());
    let (mut repeated, mut labels) = (Vec::new(), Labels::new());
    let (mut sources, mut caveats) = (
        IndexMap::<_, FxHashSet<usize>, FxBuildHasher>::default(),
        IndexSet::<_, FxBuildHasher>::default(),
    );
    let mut files: Vec<_> = found.files().collect();
    // Time becomes the first metric, whatever the folders are called.
    files.order_by_key(|file| !file.folder().contains("TIME"));
    for (position, file) in files.into_iter().enumerate() {
        let (name, mut rows) = match read_rows(file, &mut samples, &mut labels, &mut notices).await
        {
            Ok(read) => read,
            Err(error) => {
                failures.push(error);
                continue;
            }
        };
        let unit = (name.contains("TIME") || name.contains("WALL_CLOCK")).then_some("usec");
        let (metric, entry) =
            (samples.metric(&name, unit), sources.entry(source_of(file, position)));
        let source = entry.index();
        let metrics = entry.or_default();
        // The file of each metric has the same counts.
        if !metrics.is_empty() {
            rows.iter_mut().for_each(|row| row.calls = 0.0);
        }
        if !metrics.insert(metric) {
            repeated
                .push(format!("Skipped {}: another file has this thread's {name}.", file.path()));
            continue;
        }
        let (sampled, timed): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.is_sampled);
        if timed.len() > 1 && timed.iter().all(|row| row.path.len() == 1) {
            add_flat(&timed, &mut samples, metric, source);
            caveats.insert(NO_PATHS);
        } else if add_paths(&timed, &mut samples, metric, source) {
            caveats.insert(CUT_PATHS);
        }
        // The timers' exclusive values already hold the sampled time, so samples get a metric of
        // their own.
        let has_paths = sampled.iter().any(|row| row.path.len() > 1);
        for row in sampled.iter().filter(|row| has_paths == (row.path.len() > 1)) {
            let leaf = row.path.iter().fold(Position::TOP, |caller, &(function, line)| {
                Position(samples.call(caller, function), line)
            });
            let (metric, node) =
                (samples.metric(&format!("{name}, sampled"), unit), samples.statement(leaf));
            samples.add(metric, source, node, row.exclusive);
        }
    }
    if sources.is_empty() {
        return Err(failures.remove(0));
    }
    samples.sources = sources.into_keys().collect();
    let mut profile =
        samples.finish(found.name(), "TAU").map_err(|defect| found.main.error(defect))?;
    profile.notices = caveats.into_iter().map(str::to_owned).collect();
    profile.set_labels(labels);
    profile.warn(DataWarning::MissingFiles, [crate::error::skipped(&failures), repeated].concat());
    profile.warn(DataWarning::SkippedLines, notices);
    Ok(profile)
}
