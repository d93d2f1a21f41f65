//! Finds the profiles among files, and reads them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::cores::Cores;
use crate::analysis::{Input, RunOptions, Setup, natural_positions};
use crate::error::{Error, Result, skipped};
use crate::formats::index::{self, Index, preview};
use crate::formats::{Found, discover, meant_as_profile};
use crate::profile::{Profile, make_unique};
use crate::storage::{InputFile, WHOLE, fetch};

/// So many files are fetched at once, for each core.
const FILES_AHEAD: usize = 8;

/// Each growth of wasm's memory makes the browser collect garbage, so it should grow in few steps.
fn make_headroom() {
    const HEADROOM: usize = 32 << 20;
    let mut room = Vec::<u8>::new();
    // Near the limit, the next input may fit even if this doesn't.
    if room.try_reserve_exact(HEADROOM).is_ok() {
        std::hint::black_box(&room);
    }
}

/// It gets its id once all inputs are known.
fn input_of(found: &Found, position: usize, profile: Profile) -> Input {
    Input {
        id: String::new(),
        name: found.name().to_owned(),
        path: found.path().to_owned(),
        argument: found.argument().into(),
        position,
        is_database: found.is_database(),
        has_lost_peers: false,
        planned_rank: None,
        profile: Arc::new(profile),
        origins: found.files().map(|file| file.origin.clone()).collect(),
        shared_paths: found.files().map(|file| file.shared_path().clone()).collect(),
        copies: found.source_files().collect(),
    }
}

/// Puts the runs of each published study in its place. `names` has one for each position.
fn with_runs_of_studies(names: Vec<String>, inputs: Vec<Input>) -> (Vec<String>, Vec<Input>) {
    let mut names = Vec::from_iter(names.into_iter().map(|name| vec![name]));
    for study in inputs.iter().filter(|input| !input.profile.runs.is_empty()) {
        names[study.position] = study.profile.runs.iter().map(|run| run.title.clone()).collect();
    }
    let firsts = names.iter().scan(0, |next, own| Some(std::mem::replace(next, *next + own.len())));
    let (firsts, mut all) = (Vec::from_iter(firsts), Vec::new());
    for input in inputs {
        let first = firsts[input.position];
        all.extend((first..).zip(&input.profile.runs).map(|(position, run)| Input {
            name: run.title.clone(),
            path: format!("{}/{}", input.path, run.title),
            position,
            profile: run.clone(),
            ..input.clone()
        }));
        all.extend(input.profile.runs.is_empty().then_some(Input { position: first, ..input }));
    }
    (names.concat(), all)
}

fn distinct(notices: impl Iterator<Item = String>) -> Vec<String> {
    indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter(notices).into_iter().collect()
}

/// The errors of the files that were meant to be profiles, like those that were `read`, and the rest.
fn split_by_intent(failed: Vec<(&Found, Error)>, read: &[&Found]) -> (Vec<Error>, Vec<Error>) {
    let is_meant = meant_as_profile(read);
    let with_profile: FxHashSet<_> = read.iter().map(|found| found.argument()).collect();
    let (mut meant, mut strays) = (Vec::new(), Vec::new());
    for (found, error) in failed {
        match is_meant(&found.main, &error) || !with_profile.contains(found.argument()) {
            true => meant.push(error),
            false => strays.push(error),
        }
    }
    (meant, strays)
}

/// What `callscope publish` has written beside some of the profiles.
#[derive(Default)]
pub struct Indexes {
    pub files: Vec<InputFile>,
    /// Whether the first screen will do for now.
    pub previews: bool,
}

impl Indexes {
    /// Why an index could not be used is added to `unused`.
    async fn read(&self, found: &Found, unused: &mut Vec<Error>) -> Result<Profile> {
        if let Some(file) = self
            .files
            .iter()
            .find(|file| file.path().strip_suffix(index::ENDING) == Some(found.main.path()))
        {
            let read = async {
                let index = Index::open(file, found).await?;
                if self.previews {
                    index.decode(preview::SECTION, preview::read).await
                } else {
                    found.read(Some(index)).await
                }
            };
            match read.await {
                Ok(profile) => return Ok(profile),
                Err(error) => unused.push(error),
            }
        }
        found.read(None).await
    }
}

/// The profiles that have been read. Clones share them.
#[derive(Clone, Default)]
pub struct Inputs {
    /// They are in the host's order.
    pub list: Arc<[Input]>,
    /// The name of each profile that was found, by its position. One that could not be read keeps its
    /// place, so that no other gets its id.
    names: Vec<String>,
    pub notices: Vec<String>,
    /// Those of the notices that are about files that were left out.
    pub skipped: Vec<String>,
    /// The notices about those files that were meant to be profiles.
    pub lost: Vec<String>,
    /// Why one of those could not be read, if another try might succeed.
    pub unreadable: Option<String>,
    /// The setup of the first view.
    pub first_setup: Setup,
}

impl Inputs {
    pub fn of(found: &Found, profile: Profile) -> Self {
        let names = vec![found.name().to_owned()];
        Self { names, ..Self::default() }.listing(vec![input_of(found, 0, profile)])
    }

    /// `options` say how the first view groups the inputs.
    pub fn grouped(self, options: RunOptions) -> Self {
        Self { first_setup: options.applied_to(Setup::default()), ..self }
    }

    fn listing(self, mut list: Vec<Input>) -> Self {
        let mut ids = self.names.clone();
        make_unique(&mut ids);
        for input in &mut list {
            input.id.clone_from(&ids[input.position]);
            input.has_lost_peers = !self.lost.is_empty();
        }
        Self { list: list.into(), ..self }
    }

    /// These inputs and then `more`, as if all had been opened at once.
    pub fn joined(&self, more: &Self) -> Self {
        let moved =
            |own: &Input| Input { position: self.names.len() + own.position, ..own.clone() };
        let list = self.list.iter().cloned().chain(more.list.iter().map(moved)).collect();
        let both =
            |field: fn(&Self) -> &Vec<String>| field(self).iter().chain(field(more)).cloned();
        let joined = Self {
            names: both(|own| &own.names).collect(),
            notices: distinct(both(|own| &own.notices)),
            skipped: both(|own| &own.skipped).collect(),
            lost: both(|own| &own.lost).collect(),
            ..self.clone()
        };
        joined.listing(list)
    }

    /// A profile that is broken is skipped, with a notice, unless all are.
    pub async fn load(files: Vec<InputFile>, mut indexes: Indexes) -> Result<Self> {
        let mut discovery = discover(files).await?;
        let (mut inputs, mut failures) = (Vec::new(), Vec::new());
        let paths = discovery.profiles.iter().map(|found| [found.argument(), found.path()]);
        let mut positions = natural_positions(&Vec::from_iter(paths)).into_iter();
        let mut names = vec![String::new(); discovery.profiles.len()];
        indexes.previews &= discovery.profiles.len() == 1;
        let (mut unused, mut read, mut other_json) = (Vec::new(), Vec::new(), Vec::new());
        let cores =
            Cores::new(if indexes.files.is_empty() { &mut discovery.profiles } else { &mut [] });
        let are_many = discovery.profiles.len() > 1;
        let batches: Vec<_> = discovery.profiles.chunks(FILES_AHEAD * cores.count()).collect();
        // Starts on the profiles of a batch: a helper reads each, or else the host fetches it.
        let start = |batch: usize| {
            let profiles = batches.get(batch).into_iter().copied().flatten();
            let handed_out = Vec::from_iter(
                profiles.clone().map(|found| are_many.then(|| found.hand_out()).flatten()),
            );
            let own = profiles.zip(&handed_out).filter(|(found, helper)| {
                helper.is_none() && !found.is_database() && !indexes.previews
            });
            (Vec::from_iter(own.map(|(found, _)| (&found.main, WHOLE))), handed_out)
        };
        let mut next = start(0);
        for (number, &batch) in batches.iter().enumerate() {
            let (own, handed_out) = next;
            fetch(own).await;
            next = start(number + 1);
            next.0.iter().for_each(|(file, range)| file.announce(range.clone()));
            let mut read_at_once = cores.read(batch).into_iter();
            for ((found, helper), position) in batch.iter().zip(handed_out).zip(&mut positions) {
                found.name().clone_into(&mut names[position]);
                if !inputs.is_empty() {
                    make_headroom();
                }
                let mut outcome = read_at_once.next().flatten();
                if let Some(helper) = helper {
                    outcome = helper.await.map(Ok);
                }
                let outcome = match outcome {
                    Some(outcome) => outcome,
                    None => indexes.read(found, &mut unused).await,
                };
                match outcome {
                    Ok(profile) => {
                        inputs.push(input_of(found, position, profile));
                        read.push(found);
                    }
                    // A job's settings in JSON can have the keys by which a profile is recognised.
                    Err(error) if error.is_other_json() && !found.main.chosen => {
                        other_json.push((found, error));
                    }
                    Err(error) => failures.push(error),
                }
            }
        }
        let (meant, strays) = split_by_intent(other_json, &read);
        failures.extend(meant);
        failures.extend(discovery.failures);
        if inputs.is_empty() {
            return Err(failures.remove(0));
        }
        let lost = skipped(&failures);
        let unreadable = failures.iter().find(|own| own.is_unreadable()).map(Error::to_string);
        failures.extend(discovery.strays.into_iter().chain(strays));
        // Many inputs of one format would all say the same.
        let unused = unused
            .iter()
            .map(|error| format!("The index is not used, so opening takes longer. {error}"));
        let notices = skipped(&failures)
            .into_iter()
            .chain(unused)
            .chain(inputs.iter().flat_map(|input| input.profile.notices.clone()));
        let (notices, skipped) = (distinct(notices), skipped(&failures));
        let (names, inputs) = with_runs_of_studies(names, inputs);
        Ok(Self { names, notices, skipped, lost, unreadable, ..Self::default() }.listing(inputs))
    }
}
