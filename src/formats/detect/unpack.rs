//! Replaces archives by the files in them.

use super::recognise::{has_usual_name, is_hidden};
use crate::error::{Defect, Error};
use crate::formats::support::head::HEAD;
use crate::storage::{ARCHIVE_HEAD, Archive, Budget, InputFile, fetch, without_compression_ending};

/// Nesting is limited because an archive can contain itself.
const DEEPEST_NESTING: usize = 3;

/// Archives that can't be opened are added to `failures`.
pub async fn unpacked(files: Vec<InputFile>, failures: &mut Vec<Error>) -> Vec<InputFile> {
    unpack_level(files, &Budget::default(), DEEPEST_NESTING, failures).await
}

async fn unpack_level(
    files: Vec<InputFile>,
    budget: &Budget,
    levels_left: usize,
    failures: &mut Vec<Error>,
) -> Vec<InputFile> {
    // An archive that came with a database is more likely its backup than another profile.
    let databases = files.iter().filter(|file| has_usual_name(file));
    let with_database: rustc_hash::FxHashSet<_> =
        databases.map(|own| own.argument.clone()).collect();
    let may_be_archive = |file: &InputFile| {
        let has_database = with_database.contains(&file.argument);
        let inner = without_compression_ending(file.name());
        let is_packed_part = inner != file.name() && inner.ends_with(".db");
        !is_hidden(file) && (file.chosen || !has_database || is_packed_part)
    };
    let candidates = files.iter().filter(|file| may_be_archive(file));
    fetch(candidates.map(|file| (file, 0..HEAD))).await;

    let mut result = Vec::new();
    for file in files {
        let head = may_be_archive(&file).then(|| file.head(ARCHIVE_HEAD).unwrap_or_default());
        match head.and_then(|head| Archive::recognise(&head)) {
            None => result.push(file),
            Some(_) if levels_left == 0 => failures.push(file.error(Defect::Unsupported(
                "this archive lies within three others. Unpack them yourself, and open it then.",
            ))),
            Some(archive) => match archive.unpack(&file, budget).await {
                Ok(members) if members.is_empty() => failures.push(file.error(Defect::Empty)),
                Ok(members) => {
                    result.extend(
                        Box::pin(unpack_level(members, budget, levels_left - 1, failures)).await,
                    );
                }
                Err(error) => failures.push(error),
            },
        }
    }
    result
}
