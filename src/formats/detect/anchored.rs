//! Formats in which an anchor file stands for the files of the same name.

use rustc_hash::FxHashMap;

use super::recognise::{is_hidden, recognise};
use crate::formats::format::{Found, Layout};
use crate::formats::registry::anchor_stem;
use crate::storage::InputFile;

/// A profile for each anchor among `files`. Its other files are known by their names alone.
pub async fn anchored(files: &[InputFile]) -> Vec<Found> {
    let shown = || files.iter().filter(|file| !is_hidden(file));
    let (mut profiles, mut by_stem) = (Vec::new(), FxHashMap::default());
    for (main, format) in recognise(shown().filter(|file| anchor_stem(file.path()).is_some())).await
    {
        let Some(format) = format.ok().filter(|own| matches!(own.layout, Layout::Anchored { .. }))
        else {
            continue;
        };
        by_stem.extend(anchor_stem(main.path()).map(|stem| (stem, profiles.len())));
        profiles.push(Found {
            format,
            folder: main.folder().to_owned(),
            main: main.clone(),
            companions: Vec::new(),
        });
    }
    for file in shown().filter(|_| !by_stem.is_empty()) {
        let stems = [file.path().strip_suffix(".def"), file.folder().strip_suffix('/')];
        if let Some(&position) = stems.into_iter().flatten().find_map(|stem| by_stem.get(stem)) {
            profiles[position].companions.push(file.clone());
        }
    }
    profiles
}
