//! Tells files that should have been profiles from the logs that lie beside them.

use rustc_hash::FxHashSet;

use super::likeness::Likeness;
use crate::error::{Defect, Error};
use crate::formats::format::Found;
use crate::storage::{InputFile, without_compression_ending};

/// A test of whether a file that gave `error` was meant to be one more of `profiles`.
pub fn meant_as_profile(profiles: &[&Found]) -> impl Fn(&InputFile, &Error) -> bool + use<> {
    let files = profiles.iter().filter(|own| !own.is_database()).map(|own| &own.main);
    let likeness = Likeness::to(files);
    move |file, error| {
        // What can't be read may be anything.
        error.is_unreadable()
            || without_compression_ending(file.name()) == "profile.db"
            || likeness.of_name(file)
            || (error.is_advice() && likeness.of_missing_rank(file))
    }
}

/// An error for each folder or archive that gave no profile, unless one of `failures` says why.
pub fn empty_arguments(files: &[InputFile], profiles: &[Found], failures: &[Error]) -> Vec<Error> {
    let failed: FxHashSet<_> = failures.iter().filter_map(Error::file).collect();
    let used = profiles.iter().flat_map(|found| found.companions.iter().chain([&found.main]));
    let explained = used.chain(files.iter().filter(|file| failed.contains(file.path())));
    let mut seen: FxHashSet<_> = explained.map(|file| &file.argument).collect();
    let empty = files.iter().filter(|file| !file.chosen && seen.insert(&file.argument));
    empty.map(|file| Error::in_file(&file.argument, Defect::NoProfile)).collect()
}
