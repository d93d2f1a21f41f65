//! The traces of several inputs, and which of their lines are chosen.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::extent::find_extent;
use crate::analysis::run::label_in_run;
use crate::analysis::selection::Selection;
use crate::analysis::{Mode, Setup};
use crate::error::{Result, skipped};
use crate::profile::{Profile, Source, Trace, TraceLine, make_unique};

pub struct TracedInput {
    name: String,
    source_count: usize,
    pub trace: Option<Arc<Trace>>,
}

pub struct Traces {
    pub inputs: Vec<TracedInput>,
    failures: Vec<String>,
}

/// A line of a trace, in its place among all that are shown.
#[derive(Clone)]
pub struct Lane {
    pub input: usize,
    pub trace: Arc<Trace>,
    pub line: usize,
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

impl Traces {
    pub async fn open(profiles: Vec<(String, Arc<Profile>)>) -> Self {
        let (mut inputs, mut failures) = (Vec::new(), Vec::new());
        for (name, profile) in profiles {
            let trace =
                open(&profile).await.map_err(|error| failures.push(error)).unwrap_or_default();
            inputs.push(TracedInput { name, source_count: profile.sources.list.len(), trace });
        }
        Self { inputs, failures: skipped(&failures) }
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Trace>> {
        self.inputs.iter().filter_map(|input| input.trace.as_ref())
    }

    /// The length of the longest trace, in nanoseconds. Each trace starts at 0: the clocks of two
    /// inputs have nothing in common.
    pub fn duration(&self) -> i64 {
        self.all().map(|trace| trace.extent()[1] - trace.extent()[0]).max().unwrap_or(0)
    }

    /// The lines of the chosen sources that `filter` admits too, sorted by input, node and rank.
    pub fn lanes(&self, setup: &Setup, filter: &str, with_empty: bool) -> Vec<Lane> {
        let (selections, excluded) = (
            [&*setup.sources, filter].map(Selection::parse),
            FxHashSet::from_iter(&setup.excluded),
        );
        let (is_pool, mut lanes, mut position) = (setup.mode != Some(Mode::Compare), Vec::new(), 0);
        for (input, TracedInput { name, source_count, trace }) in self.inputs.iter().enumerate() {
            position = if is_pool { position } else { 0 };
            let Some(trace) = trace else {
                position += source_count;
                continue;
            };
            let mut lines: Vec<_> = trace.lines.iter().enumerate().collect();
            lines.sort_by_cached_key(|&(_, line)| (line.source.id("rank"), &line.source));
            lines.retain(|(_, line)| {
                let label = label_in_run(name, &line.source, is_pool && self.inputs.len() > 1);
                let is_chosen = selections
                    .iter()
                    .all(|selection| selection.admits(&line.source, &label, position));
                position += 1;
                is_chosen && !excluded.contains(&label) && (with_empty || line.count > 0)
            });
            lines.sort_by_cached_key(|(_, TraceLine { source, is_gpu, .. })| {
                (
                    ["node", "rank", "process"].map(|kind| source.id(kind)),
                    *is_gpu,
                    source.id("thread"),
                )
            });
            lanes.extend(lines.into_iter().map(|(line, TraceLine { source, .. })| {
                let title = label_in_run(name, source, self.inputs.len() > 1);
                let in_group =
                    source.0.iter().rposition(|id| matches!(&*id.0, "node" | "rank" | "process"));
                let own = Source(source.0[in_group.map_or(0, |last| last + 1)..].to_vec());
                Lane {
                    input,
                    trace: trace.clone(),
                    line,
                    group_len: title.len() - own.label().len(),
                    title,
                }
            }));
        }
        make_unique(lanes.iter_mut().map(|lane| &mut lane.title));
        lanes
    }

    /// What is wrong with the traces, as far as they have been read.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = self.failures.clone();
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
                let label = label_in_run("its line", &lines[line].source, false);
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
