//! The indexes that `publish` writes beside the profiles.

use rustc_hash::FxHashMap;

use crate::api::{SharedFile, write_index};
use crate::command::context::Context;
use crate::command::progress::Amount;
use crate::error::Result;
use crate::formats::{discover, index};
use crate::host::Monitor;
use crate::storage::Task;

/// A profile of fewer bytes than this opens as fast without an index.
const SMALLEST_INDEXED: u64 = 1_000_000;

pub fn indexes_of(
    context: &Context,
    files: &[SharedFile],
    says_so: bool,
) -> Result<Vec<SharedFile>> {
    let profiles =
        Task::new(discover(files.iter().map(SharedFile::as_input).collect())).finish()?.profiles;
    let sizes: FxHashMap<_, _> =
        files.iter().map(|own| (&*own.entry.path, own.entry.size)).collect();
    let (is_alone, mut indexes) = (profiles.len() == 1, Vec::new());
    for found in profiles {
        let size: u64 = found.files().filter_map(|file| sizes.get(&*file.origin)).sum();
        // The page shows no preview of several profiles.
        if size < SMALLEST_INDEXED || !(is_alone || found.has_full_index()) {
            continue;
        }
        let (name, path) =
            (found.name().to_owned(), format!("{}{}", found.main.path(), index::ENDING));
        if says_so {
            context.console.say(&format!("Writing an index of {name}."))?;
        }
        context.console.show_progress("Reading", Amount::Bytes(0, None));
        let writing = Task::new(async move {
            let mut bytes = Vec::new();
            write_index(&found, &mut bytes).await.map(|()| bytes)
        });
        match writing.finish() {
            Ok(bytes) => indexes.push(SharedFile::in_memory(path, bytes)),
            Err(error) => {
                context.console.warn(&format!("{name} is published without an index. {error}"))
            }
        }
    }
    Ok(indexes)
}
