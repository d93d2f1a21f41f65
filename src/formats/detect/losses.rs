//! Tells files that should have been profiles from the logs that lie beside them.

use rustc_hash::FxHashSet;

use super::recognise::known_formats;
use crate::error::{Defect, Error};
use crate::formats::format::Found;
use crate::storage::InputFile;

/// Logs and notes have these endings too.
const COMMON_ENDINGS: [&str; 5] = ["txt", "log", "out", "err", "json"];

fn without_digits(name: &str) -> String {
    name.replace(|letter: char| letter.is_ascii_digit(), "")
}

fn telling_ending(name: &str) -> Option<&str> {
    Some(name.rsplit_once('.')?.1).filter(|ending| !COMMON_ENDINGS.contains(ending))
}

/// A test of whether a file is called like one of `profiles`, as the file of another rank would be.
pub fn like_profiles(profiles: &[Found]) -> impl Fn(&InputFile) -> bool + use<> {
    let names = || profiles.iter().filter(|own| !own.is_database()).map(|own| own.main.name());
    let shapes: FxHashSet<_> = names().map(without_digits).collect();
    let endings: FxHashSet<_> = names().filter_map(telling_ending).map(str::to_owned).collect();
    move |file| {
        let name = file.name().trim_end_matches(".gz");
        name == "profile.db"
            || shapes.contains(&without_digits(name))
            || telling_ending(name).is_some_and(|ending| endings.contains(ending))
    }
}

/// An error for each folder or archive that gave no profile, unless one of `failures` says why.
pub fn empty_arguments(files: &[InputFile], profiles: &[Found], failures: &[Error]) -> Vec<Error> {
    let failed: FxHashSet<_> = failures.iter().filter_map(Error::file).collect();
    let used = profiles.iter().flat_map(|found| found.companions.iter().chain([&found.main]));
    let explained = used.chain(files.iter().filter(|file| failed.contains(file.path())));
    let mut seen: FxHashSet<_> = explained.map(|file| &file.argument).collect();
    let empty = files.iter().filter(|file| !file.chosen && seen.insert(&file.argument));
    empty.map(|file| Error::in_file(&file.argument, Defect::NoProfile(known_formats()))).collect()
}
