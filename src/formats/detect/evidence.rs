//! Keeps files that only resemble a profile from being read as one.
//!
//! Two formats have no mark of their own. Any log whose lines end in numbers is valid folded stacks,
//! and a few bytes of another tool's binary file can be valid pprof. A file that the user chose is
//! taken at their word. One that came with a folder or an archive needs more.

use rustc_hash::FxHashMap;

use super::likeness::Likeness;
use super::recognise::{Recognised, is_hidden};
use crate::error::Defect;
use crate::formats::format::Format;
use crate::formats::support::head::HEAD;
use crate::formats::{folded, pprof};
use crate::storage::InputFile;

/// Why the file may well be something else, or `None` if there is evidence for `format`.
fn doubt(file: &InputFile, format: &Format) -> Option<Defect> {
    let head = || file.head(HEAD).unwrap_or_default();
    if file.chosen || file.is_listed {
        None
    } else if format.description == folded::FORMAT.description {
        if [".csv", ".tsv"].iter().any(|ending| file.name().ends_with(ending)) {
            return Some(Defect::Unproven(
                "it is named as a table. If it is folded stacks, open it by its name.",
            ));
        }
        let is_evident = folded::has_telling_name(file) || folded::has_call_paths(&head());
        (!is_evident).then_some(Defect::Unproven(
            "its lines end in numbers, but most have no call path, so it is taken for a log or a \
             table. If it is folded stacks, open it by its name, or let that end in .folded.",
        ))
    } else if format.description == pprof::FORMAT.description {
        (!pprof::is_evident(&head())).then_some(Defect::Stray)
    } else {
        None
    }
}

/// Turns the format of each doubtful file into an error. Being named like a sure profile, as the
/// file of another rank is, removes the doubt. So does being the only file of what the user gave.
pub fn refuse_doubtful(recognised: &mut [Recognised<'_>], files: &[InputFile]) {
    let doubts =
        Vec::from_iter(recognised.iter().map(|(file, format)| doubt(file, format.as_ref().ok()?)));
    let sure =
        recognised.iter().zip(&doubts).filter(|(own, doubt)| own.1.is_ok() && doubt.is_none());
    let likeness = Likeness::to(sure.map(|(own, _)| own.0));
    let mut counts = FxHashMap::<&str, usize>::default();
    for file in files.iter().filter(|file| !is_hidden(file)) {
        *counts.entry(&file.argument).or_default() += 1;
    }
    for ((file, format), doubt) in recognised.iter_mut().zip(doubts) {
        let is_alone = counts.get(&*file.argument) == Some(&1);
        if let Some(doubt) = doubt.filter(|_| !is_alone && !likeness.of_name(file)) {
            *format = Err(file.error(doubt));
        }
    }
}
