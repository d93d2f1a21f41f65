//! Makes one database of more files than memory holds: each share of them becomes a partial database, and those
//! are merged, level by level. The steps of a level are independent, so any scheduler can run them.

use std::cell::Cell;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::opening::Opening;
use super::session::Session;
use crate::analysis::{Input, NamedRank, common_path, named_ranks, natural_positions};
use crate::error::{Defect, Error, Result, skipped};
use crate::formats::{Found, discover};
use crate::host::{Access, DraftFolder, Reading};
use crate::output::database::{Stage, write_database};
use crate::output::{ReportFormat, ReportOptions};
use crate::profile::{Sorting, base_name};
use crate::storage::{InputFile, Task};

/// A share has at most so many profiles or threads, and unless one alone has more, so many bytes.
const MOST_IN_A_SHARE: usize = 256;
const BYTES_A_SHARE: u64 = 1 << 30;
/// A merge holds the trees of all its inputs.
const MOST_MERGED: usize = 16;

/// Reads some inputs, and writes them as one database.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Step {
    inputs: Vec<String>,
    /// The ranks that their paths name, by path.
    ranks: Vec<(String, NamedRank)>,
    /// Whether files of the run were passed over when it was divided.
    has_lost_files: bool,
    stage: Stage,
}

/// Hears how much of a step is done. An error ends it.
pub type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

/// Equal shares of `count` things, as ranges.
fn evenly(count: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let shares = count.div_ceil(most.max(1)) as u64;
    let bound = move |share: u64| (share * count as u64 / shares) as usize;
    (0..shares).map(move |share| bound(share)..bound(share + 1))
}

/// The first level, and notices of the files that no step will read. A lone step writes the whole database.
/// `most` overrides the size of a share.
pub fn first_steps(
    access: &Access,
    inputs: &[String],
    opening: &Opening,
    most: Option<usize>,
) -> Result<(Vec<Step>, Vec<String>)> {
    let whole = Ok((vec![Step { inputs: inputs.to_vec(), ..Step::default() }], Vec::new()));
    // Another process can find only files on disk.
    let is_plain = |file: &InputFile| {
        file.bytes().disk_id().is_some() && access.files.exists(&(*file.origin).into())
    };
    if !opening.files().iter().all(is_plain) {
        return whole;
    }
    let discovery = Task::new(discover(opening.files().to_vec())).finish()?;
    let paths = Vec::from_iter(discovery.profiles.iter().map(|own| [own.argument(), own.path()]));
    let mut profiles =
        Vec::from_iter(natural_positions(&paths).into_iter().zip(&discovery.profiles));
    profiles.order_by_key(|own| own.0);
    let profiles = Vec::from_iter(profiles.into_iter().map(|own| own.1));
    let (units, shared) = match profiles[..] {
        [only] => only.separable(),
        _ => (profiles.iter().map(|own| Vec::from_iter(own.files())).collect(), Vec::new()),
    };
    let size: u64 = units.iter().flatten().filter_map(|file| file.size()).sum();
    let fitting = (BYTES_A_SHARE * units.len() as u64 / size.max(1)).min(MOST_IN_A_SHARE as u64);
    let shares = Vec::from_iter(evenly(units.len(), most.unwrap_or(fitting as usize)));
    if shares.len() == 1 || units.iter().flatten().any(|file| file.is_archive_member()) {
        return whole;
    }
    if let Some(error) = discovery.failures.iter().find(|own| own.is_unreadable()) {
        return Err(unread(&error.to_string()));
    }
    let (names, has_several_inputs) = (names_of(&profiles), profiles.len() > 1);
    let title = has_several_inputs.then(|| title_of(&profiles));
    let stage = Stage { is_partial: true, joins_parts: false, has_several_inputs, title };
    let step = |share: Range<usize>| {
        let files: Vec<&InputFile> = match has_several_inputs {
            true => profiles[share.clone()].iter().flat_map(|own| files_to_name(own)).collect(),
            false => units[share.clone()].iter().flatten().chain(&shared).copied().collect(),
        };
        let named = profiles.iter().zip(&names).take(share.end).skip(share.start);
        Step {
            inputs: files.into_iter().map(|file| file.origin.to_string()).collect(),
            ranks: named
                .filter_map(|(found, rank)| Some((found.path().to_owned(), rank.clone()?)))
                .collect(),
            has_lost_files: !discovery.failures.is_empty(),
            stage: stage.clone(),
        }
    };
    let steps = shares.into_iter().map(step).collect();
    Ok((steps, [skipped(&discovery.failures), skipped(&discovery.strays)].concat()))
}

fn files_to_name(found: &Found) -> impl Iterator<Item = &InputFile> {
    let (own, shared) = found.separable();
    own.into_iter().flatten().chain(shared)
}

/// Where two files name the same thread, the names are of several runs, and the ranks are counted off.
fn names_of(profiles: &[&Found]) -> Vec<Option<NamedRank>> {
    let (names, mut seen) =
        (named_ranks(&Vec::from_iter(profiles.iter().map(|own| own.path()))), FxHashSet::default());
    let are_distinct =
        names.iter().all(|own| own.as_ref().is_some_and(|own| seen.insert((own.rank, own.thread))));
    names.into_iter().map(|own| own.filter(|_| are_distinct && profiles.len() > 1)).collect()
}

/// The name of the folder that holds them all.
fn title_of(profiles: &[&Found]) -> String {
    let folder = common_path(profiles.iter().map(|own| own.path()));
    base_name(folder.trim_end_matches('/')).to_owned()
}

fn unread(why: &str) -> Error {
    Defect::Io(io::Error::other(format!("{why} No database is written without it."))).into()
}

impl Step {
    /// Whether it writes the whole database.
    pub fn is_last(&self) -> bool {
        !self.stage.is_partial
    }

    /// The level after that of this step, all of whose steps have written `parts`, in their order.
    pub fn next_steps(&self, parts: &[String]) -> Vec<Self> {
        let stage = Stage {
            is_partial: parts.len() > MOST_MERGED,
            joins_parts: true,
            ..self.stage.clone()
        };
        let step = |share: Range<usize>| Self {
            inputs: parts[share].to_vec(),
            stage: stage.clone(),
            ..Self::default()
        };
        evenly(parts.len(), MOST_MERGED).map(step).collect()
    }

    /// Returns the readers' notices, and what the database lacks.
    pub fn run(
        &self,
        access: &Access,
        folder: DraftFolder,
        progress: Progress<'_>,
    ) -> Result<Vec<String>> {
        let mut inputs = Opening::find(access, &self.inputs, None, Reading::Freely)?.load()?;
        progress(0.0)?;
        if let Some(why) = inputs.lost.first().filter(|_| self.stage.joins_parts) {
            return Err(unread(why));
        }
        let planned = |input: &Input| Input {
            planned_rank: self.stage.is_partial.then(|| {
                self.ranks.iter().find(|own| own.0 == input.path).map(|own| own.1.clone())
            }),
            has_lost_peers: input.has_lost_peers || self.has_lost_files,
            ..input.clone()
        };
        inputs.list = inputs.list.iter().map(planned).collect();
        // A partial database repeats what its step has reported.
        let mut notices = if self.stage.joins_parts { Vec::new() } else { inputs.notices.clone() };
        let title = inputs
            .list
            .first()
            .map(|own| own.profile.title.clone())
            .filter(|_| self.stage.joins_parts);
        let mut session = Session::new(inputs)?;
        session.prepare_database(ReportOptions::default());
        session.finish(|session| progress(session.progress()))?;
        let stage = Stage { title: self.stage.title.clone().or(title), ..self.stage.clone() };
        notices.extend(session.write_database(stage, folder, progress)?);
        Ok(notices)
    }
}

impl Session {
    /// The view is ready for [`Self::write_database`] once there is no more work.
    pub fn prepare_database(&mut self, options: ReportOptions) {
        // JSON has every metric, so those that a reader has put off are read too.
        self.prepare_report(ReportOptions {
            format: ReportFormat::Json,
            ..options.for_data_alone()
        });
    }

    /// Places the folder, and returns what the database lacks.
    pub fn write_database(
        &self,
        stage: Stage,
        folder: DraftFolder,
        progress: Progress<'_>,
    ) -> Result<Vec<String>> {
        if let Some(why) = &self.inputs.unreadable {
            return Err(unread(why));
        }
        let (folder, done) = (Rc::new(folder), Rc::<Cell<f64>>::default());
        let mut task = Task::new(write_database(
            self.explorer.view.query.clone(),
            stage,
            folder.clone(),
            done.clone(),
        ));
        loop {
            progress(done.get())?;
            if let Some(notices) = task.step().transpose()? {
                return folder.place().map(|()| notices);
            }
        }
    }
}
