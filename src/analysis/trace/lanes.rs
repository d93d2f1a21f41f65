//! The traces of several inputs, and which of their lines are chosen.

use std::sync::Arc;

use super::extent::find_extent;
use crate::analysis::runs::{Choice, Part, SourceNaming};
use crate::analysis::{Mode, Setup};
use crate::error::{Error, Result, skipped};
use crate::profile::{Profile, Sorting, Source, Trace, TraceLine, make_unique};

pub struct TracedInput {
    pub profile: Arc<Profile>,
    naming: SourceNaming,
    /// The position of its run.
    run: usize,
    /// The run's name, where the lines of several runs are shown.
    run_name: Option<String>,
    may_share_clock: bool,
    pub trace: Option<Arc<Trace>>,
    /// The time, by the trace's own clock, that is shown as 0.
    origin: i64,
}

impl TracedInput {
    fn title(&self, source: &Source) -> String {
        match (&self.run_name, self.naming.label(source)) {
            (Some(run), label) if *run != label => format!("{run} {label}"),
            (_, label) => label,
        }
    }
}

pub struct Traces {
    pub inputs: Vec<TracedInput>,
    failures: Vec<Error>,
    /// For each run that has several traces, whether they are on one clock.
    pub share_clock: Vec<bool>,
}

/// A line of a trace, in its place among all that are shown.
#[derive(Clone)]
pub struct Lane {
    pub input: usize,
    pub trace: Arc<Trace>,
    pub line: usize,
    /// The time, by the trace's own clock, that is shown as 0.
    pub origin: i64,
    /// The title is unique among the lanes.
    pub title: String,
    /// The length of the start of the title that names the input, the node and the rank.
    pub group_len: usize,
}

impl Lane {
    pub fn own(&self) -> &TraceLine {
        &self.trace.lines[self.line]
    }
}

async fn open(profile: &Profile) -> Result<Option<Arc<Trace>>> {
    let Some(traced) = &profile.trace else { return Ok(None) };
    let Some(trace) = traced.open().await? else { return Ok(None) };
    find_extent(&trace).await?;
    Ok(Some(trace))
}

/// The earliest start, and whether the extents cover their time without a gap, as those on one clock do.
/// `None` unless there are several.
pub fn common_start(mut extents: Vec<[i64; 2]>) -> Option<(i64, bool)> {
    extents.order();
    let &[[start, mut end], _, ..] = &extents[..] else { return None };
    let overlap = extents.iter().all(|own| {
        let overlaps = own[0] <= end;
        end = end.max(own[1]);
        overlaps
    });
    Some((start, overlap))
}

/// Puts the traces of one run on one clock, if they seem to share it. Returns whether they do, if there are
/// several.
fn share_clock(run: &mut [TracedInput]) -> Option<bool> {
    let extents = run.iter().filter_map(|input| Some(input.trace.as_ref()?.extent()));
    let (start, overlap) = common_start(extents.collect())?;
    run.iter_mut().filter(|_| overlap).for_each(|input| input.origin = start);
    Some(overlap)
}

impl Traces {
    /// What [`Self::open`] needs of some runs. Each has its name and its inputs.
    pub fn inputs<'a>(
        runs: impl Iterator<Item = (&'a str, Vec<&'a Part>)>,
        setup: &Setup,
    ) -> Vec<TracedInput> {
        let runs: Vec<_> = runs.collect();
        let is_compared = runs.len() > 1 && setup.mode == Some(Mode::Compare);
        let of_run = |(run, (name, parts)): (usize, (&'a str, Vec<&'a Part>))| {
            let may_share_clock = !setup.is_literal;
            parts.into_iter().map(move |part| TracedInput {
                profile: part.profile.clone(),
                naming: part.naming.clone(),
                run,
                run_name: is_compared.then(|| name.to_owned()),
                may_share_clock,
                trace: None,
                origin: 0,
            })
        };
        runs.into_iter().enumerate().flat_map(of_run).collect()
    }

    pub async fn open(mut inputs: Vec<TracedInput>) -> Self {
        let mut failures = Vec::new();
        for input in &mut inputs {
            input.trace = open(&input.profile)
                .await
                .map_err(|error| failures.push(error))
                .unwrap_or_default();
            input.origin = input.trace.as_ref().map_or(0, |trace| trace.extent()[0]);
        }
        let runs = inputs.chunk_by_mut(|a, b| a.run == b.run);
        let share_clock =
            runs.filter(|run| run[0].may_share_clock).filter_map(share_clock).collect();
        Self { inputs, failures, share_clock }
    }

    /// Sums over the traces are kept, so they must not lack one that may be readable another time.
    pub fn all_readable(mut self) -> Result<Self> {
        match self.failures.iter().position(Error::is_unreadable) {
            Some(position) => Err(self.failures.swap_remove(position)),
            None => Ok(self),
        }
    }

    pub fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    /// Whether a trace is left out whose file may be readable another time.
    pub fn lacks_unreadable(&self) -> bool {
        self.failures.iter().any(Error::is_unreadable)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Trace>> {
        self.inputs.iter().filter_map(|input| input.trace.as_ref())
    }

    /// The length of the longest run, in nanoseconds. Each run starts at 0.
    pub fn duration(&self) -> i64 {
        let length = |input: &TracedInput| Some(input.trace.as_ref()?.extent()[1] - input.origin);
        self.inputs.iter().filter_map(length).max().unwrap_or(0)
    }

    /// The lines of the chosen sources that `filter` admits too, sorted by input, node and rank.
    pub fn lanes(&self, setup: &Setup, filter: &str, with_empty: bool) -> Vec<Lane> {
        let choices = [Choice::new(&setup.sources, &setup.excluded), Choice::new(filter, &[])];
        let (mut lanes, mut position, mut last_run) = (Vec::new(), 0, 0);
        for (input, own) in self.inputs.iter().enumerate() {
            let &TracedInput { ref naming, run, origin, .. } = own;
            position = if std::mem::replace(&mut last_run, run) == run { position } else { 0 };
            let Some(trace) = &own.trace else {
                position += own.profile.sources.list.len();
                continue;
            };
            let mut lines: Vec<_> = trace.lines.iter().enumerate().collect();
            lines.order_by_key(|&(_, line)| (naming.rank(&line.source), &line.source));
            lines.retain(|(_, TraceLine { source, count, .. })| {
                let is_chosen = choices.iter().all(|choice| {
                    choice.lists(naming, source, position) && !choice.excludes(naming, source)
                });
                position += 1;
                is_chosen && (with_empty || *count > 0)
            });
            lines.order_by_key(|(_, TraceLine { source, is_gpu, .. })| {
                (
                    ["node", "rank", "process"].map(|kind| source.id(kind)),
                    *is_gpu,
                    source.id("thread"),
                )
            });
            lanes.extend(lines.into_iter().map(|(line, TraceLine { source, .. })| {
                let title = own.title(source);
                let source = naming.shown(source);
                let in_group =
                    source.0.iter().rposition(|id| matches!(&*id.0, "node" | "rank" | "process"));
                let rest = Source(source.0[in_group.map_or(0, |last| last + 1)..].to_vec());
                Lane {
                    input,
                    trace: trace.clone(),
                    line,
                    origin,
                    group_len: title.len() - rest.label().len(),
                    title,
                }
            }));
        }
        make_unique(lanes.iter_mut().map(|lane| &mut lane.title));
        lanes
    }

    /// What is wrong with the traces, as far as they have been read.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = skipped(&self.failures);
        for trace in self.all() {
            let (Trace { file, lines, notices: own, .. }, defects) = (&**trace, trace.defects());
            notices.extend(own.iter().cloned());
            if defects.has_wrong_range {
                notices.push(format!(
                    "{file}: the time range in the header is wrong. That of the records is used."
                ));
            } else if defects.exceeds_range {
                notices.push(format!(
                    "{file}: some records lie outside the trace's time range, and are not drawn."
                ));
            }
            if let Some(&line) = defects.disordered_lines.iter().min() {
                let others = match defects.disordered_lines.len() - 1 {
                    0 => String::new(),
                    count => format!(" and in {count} more"),
                };
                let label = Some(lines[line].source.label()).filter(|label| !label.is_empty());
                let label = label.as_deref().unwrap_or("its line");
                notices.push(format!(
                    "{file}: records that are out of order were left out, in {label}{others}."
                ));
            }
            if let Some(id) = defects.least_unknown_id {
                notices.push(format!("{file}: some records name a context that the profile lacks, such as {id}. They show as unknown."));
            }
        }
        notices
    }
}
