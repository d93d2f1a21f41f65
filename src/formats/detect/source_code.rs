//! Tells a folder of source code from a profile, by the names of its files alone.

use rustc_hash::FxHashSet;

use crate::formats::registry::database_files;
use crate::profile::{Scopes, base_name};

const ENDINGS: [&str; 20] = [
    "c", "cc", "cpp", "cxx", "h", "hh", "hpp", "cu", "cuh", "hip", "cl", "f", "f90", "f95", "f03",
    "py", "rs", "go", "jl", "java",
];

/// Whether some of `paths` is code, or a file that `scopes` name. A database has copies of its source
/// files, which don't count, and a project's folder may well hold a database.
pub fn holds_source_code(paths: &[String], scopes: &Scopes) -> bool {
    let formats = database_files();
    let folder_of_database = |path: &'_ String| {
        let name = base_name(path);
        formats.iter().any(|format| format.main == name).then(|| path.len() - name.len())
    };
    let databases: FxHashSet<_> =
        paths.iter().filter_map(|path| Some(&path[..folder_of_database(path)?])).collect();
    let named: FxHashSet<_> =
        scopes.iter().map(|scope| base_name(scopes.name(scope.file))).collect();
    paths.iter().any(|path| {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..=at]).chain([""]);
        let ending = path.rsplit_once('.').map(|pair| pair.1.to_lowercase()).unwrap_or_default();
        let is_code = ENDINGS.contains(&&*ending) || named.contains(base_name(path));
        is_code && !folders.any(|folder| databases.contains(folder))
    })
}
