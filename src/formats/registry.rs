//! The list of the formats that Callscope reads.

use serde::Serialize;

use super::format::{Format, Layout};

/// The formats, in the order in which they are tried: the one with the loosest check comes last.
pub const FORMATS: &[&Format] = &[
    &super::hpctoolkit::database::FORMAT,
    &super::hpctoolkit::xml::FORMAT,
    &super::hpctoolkit::measurements::FORMAT,
    &super::caliper::FORMAT,
    &super::cpuprofile::FORMAT,
    &super::speedscope::FORMAT,
    &super::tau::FORMAT,
    &super::callgrind::FORMAT,
    &super::pprof::FORMAT,
    &super::perf::FORMAT,
    &super::folded::FORMAT,
];

/// The names by which a database's files can be found in a folder that can't be listed.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DatabaseFiles {
    /// The main file of each format, the preferred format first.
    pub main: Vec<&'static str>,
    /// The files beside a main file that hold its values.
    pub companions: Vec<&'static str>,
}

pub fn database_files() -> DatabaseFiles {
    let mut files = DatabaseFiles::default();
    for format in FORMATS {
        if let Layout::Database { main, companions } = format.layout {
            files.main.push(main);
            files.companions.extend(companions);
        }
    }
    files
}
