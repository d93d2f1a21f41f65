//! Finds the profiles among files, and reads them.

use std::sync::Arc;

use crate::analysis::Input;
use crate::error::{Error, Result, skipped};
use crate::formats::index::{self, Index, preview};
use crate::formats::{Found, discover};
use crate::profile::{Profile, make_unique};
use crate::storage::{InputFile, WHOLE, fetch};

/// So many files are fetched at once.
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

fn input_of(found: &Found, profile: Profile) -> Input {
    Input {
        id: found.name().to_owned(),
        is_database: found.is_database(),
        profile: Arc::new(profile),
        copies: found.source_files().collect(),
    }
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
#[derive(Clone)]
pub struct Inputs {
    pub list: Arc<[Input]>,
    /// The paths of the host's files that they were read from.
    pub origins: Vec<Arc<str>>,
    pub notices: Vec<String>,
    /// Those of the notices that are about inputs that were left out.
    pub skipped: Vec<String>,
}

impl Inputs {
    pub fn of(found: &Found, profile: Profile) -> Self {
        Self {
            list: [input_of(found, profile)].into(),
            origins: Vec::new(),
            notices: Vec::new(),
            skipped: Vec::new(),
        }
    }

    /// A profile that is broken is skipped, with a notice, unless all are.
    pub async fn load(files: Vec<InputFile>, mut indexes: Indexes) -> Result<Self> {
        let discovery = discover(files).await?;
        let (mut inputs, mut origins, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        indexes.previews &= discovery.profiles.len() == 1;
        let mut unused = Vec::new();
        let batches: Vec<_> = discovery.profiles.chunks(FILES_AHEAD).collect();
        let single_files = |batch: usize| {
            let profiles = batches.get(batch).into_iter().copied().flatten();
            profiles
                .filter(|found| !found.is_database() && !indexes.previews)
                .map(|found| (&found.main, WHOLE))
        };
        for (position, &batch) in batches.iter().enumerate() {
            fetch(single_files(position)).await;
            single_files(position + 1).for_each(|(file, range)| file.announce(range));
            for found in batch {
                if !inputs.is_empty() {
                    make_headroom();
                }
                match indexes.read(found, &mut unused).await {
                    Ok(profile) => {
                        inputs.push(input_of(found, profile));
                        origins.extend(found.files().map(|file| file.origin.clone()));
                    }
                    Err(error) => failures.push(error),
                }
            }
        }
        failures.extend(discovery.failures);
        if inputs.is_empty() {
            return Err(failures.remove(0));
        }
        make_unique(inputs.iter_mut().map(|input| &mut input.id));
        // Many inputs of one format would all say the same.
        let unused = unused
            .iter()
            .map(|error| format!("The index is not used, so opening takes longer. {error}"));
        let notices = skipped(&failures)
            .into_iter()
            .chain(unused)
            .chain(inputs.iter().flat_map(|input| input.profile.notices.clone()));
        let notices = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter(notices)
            .into_iter()
            .collect();
        Ok(Self { list: inputs.into(), origins, notices, skipped: skipped(&failures) })
    }
}
