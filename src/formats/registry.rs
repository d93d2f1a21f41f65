//! The list of the formats that Callscope reads.

use serde::Serialize;

use super::format::{Format, Layout};
use super::hpctoolkit::{database, measurements, xml};
use super::{caliper, callgrind, cpuprofile, folded, perf, pprof, speedscope, tau};

/// The formats, in the order in which they are tried: the one with the loosest check comes last.
pub const FORMATS: &[&Format] = &[
    &database::FORMAT,
    &xml::FORMAT,
    &measurements::FORMAT,
    &caliper::FORMAT,
    &cpuprofile::FORMAT,
    &speedscope::FORMAT,
    &tau::FORMAT,
    &callgrind::FORMAT,
    &pprof::FORMAT,
    &perf::FORMAT,
    &folded::FORMAT,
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
