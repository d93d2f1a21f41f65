//! The list of the formats that Callscope reads.

use super::format::{DatabaseFiles, Format, Layout};
use crate::profile::Sorting;

/// The formats, in the order in which they are tried: the one with the loosest check comes last.
pub const FORMATS: &[&Format] = &[
    &super::hpctoolkit::database::FORMAT,
    &super::hpctoolkit::xml::FORMAT,
    &super::hpctoolkit::measurements::FORMAT,
    &super::study::FORMAT,
    &super::otf2::FORMAT,
    &super::cube::FORMAT,
    &super::caliper::stream::FORMAT,
    &super::caliper::json_split::FORMAT,
    &super::trace_events::FORMAT,
    &super::cpuprofile::FORMAT,
    &super::speedscope::FORMAT,
    &super::pstats::FORMAT,
    &super::tau::FORMAT,
    &super::callgrind::FORMAT,
    &super::pprof::FORMAT,
    &super::perf::FORMAT,
    &super::folded::FORMAT,
];

/// The file names of each format of databases, the preferred format first.
pub fn database_files() -> Vec<DatabaseFiles> {
    let files_of = |format: &&Format| match format.layout {
        Layout::Database(files) => Some(files),
        Layout::File | Layout::PerThread { .. } | Layout::Anchored { .. } => None,
    };
    FORMATS.iter().filter_map(files_of).collect()
}

/// The main files, and then the files of values. A user may name a database by any of them.
pub fn database_file_names() -> Vec<&'static str> {
    let formats = database_files();
    let values = formats.iter().flat_map(|own| own.required.iter().chain(own.optional).copied());
    formats.iter().map(|own| own.main).chain(values).collect()
}

/// `path` without its ending, if that is the ending of an anchor file.
pub fn anchor_stem(path: &str) -> Option<&str> {
    FORMATS.iter().find_map(|format| match format.layout {
        Layout::Anchored { ending } => path.strip_suffix(ending),
        _ => None,
    })
}

/// One line a format, in alphabetical order.
pub fn format_list() -> String {
    let mut lines =
        Vec::from_iter(FORMATS.iter().map(|format| format!("  {}\n", format.description)));
    lines.order_by_key(|line| line.trim_start_matches([' ', '.']).to_lowercase());
    format!(
        "Callscope opens:\n{}All also in zip and tar files, and compressed with gzip, bzip2, xz or zstd.",
        lines.concat()
    )
}
