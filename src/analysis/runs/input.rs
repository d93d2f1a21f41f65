//! A profile that has been read, and where it came from.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::rank_names::NamedRank;
use crate::profile::{Profile, Sorting};
use crate::storage::InputFile;

#[derive(Clone)]
pub struct Input {
    /// Unique among the inputs. Links know the input by it.
    pub id: String,
    /// The name of its file, or of a database's folder.
    pub name: String,
    /// The path that ends in `name`.
    pub path: String,
    /// The file, folder or archive that the user gave, and that it was found in.
    pub argument: Arc<str>,
    /// Its place in the order of the arguments, and within one in natural order.
    pub position: usize,
    pub is_database: bool,
    /// Whether a profile that was given with it could not be read.
    pub has_lost_peers: bool,
    /// Where only some of a run's files are open: the rank that its path names among all of them, if any.
    pub planned_rank: Option<Option<NamedRank>>,
    pub profile: Arc<Profile>,
    /// The paths of the host's files that it was read from.
    pub origins: Arc<[Arc<str>]>,
    /// The [`InputFile::shared_path`] of each of its files.
    pub shared_paths: Arc<[Arc<str>]>,
    /// A database's copies of source files, each with its path within the database.
    pub copies: Arc<[(String, InputFile)]>,
}

impl Input {
    /// Whether it holds a whole run, whatever lies beside it.
    pub fn is_whole_run(&self) -> bool {
        self.is_database || self.profile.sources.is_whole_run
    }

    /// Whether the user gave this very profile, and not a folder or an archive around it.
    pub fn is_loose(&self) -> bool {
        *self.path == *self.argument
    }
}

/// The position of each profile, given its argument and its path. It doesn't depend on the order in
/// which a host lists a folder.
pub fn natural_positions(profiles: &[[&str; 2]]) -> Vec<usize> {
    let arguments: IndexSet<_, FxBuildHasher> = profiles.iter().map(|own| own[0]).collect();
    let mut order = Vec::from_iter(0..profiles.len());
    order.order_by(|&a, &b| {
        let [place_a, place_b] = [a, b].map(|own| arguments.get_index_of(profiles[own][0]));
        let by_path = || alphanumeric_sort::compare_str(profiles[a][1], profiles[b][1]);
        place_a.cmp(&place_b).then_with(by_path)
    });
    let mut positions = vec![0; profiles.len()];
    order.into_iter().enumerate().for_each(|(position, own)| positions[own] = position);
    positions
}
