//! One module a format, each turning bytes into a [`Profile`](crate::profile::Profile).
//!
//! A format's module exports a `FORMAT`, which `registry` lists. `detect` finds the profiles among
//! files, `support` has what the readers share, `index` the published index, `handover` what passes between cores, and `writers` the
//! formats that are exported.

mod caliper;
mod callgrind;
mod cpuprofile;
mod cube;
mod detect;
mod folded;
mod format;
mod handover;
mod hpctoolkit;
pub mod index;
mod jobs;
mod otf2;
mod perf;
mod pprof;
mod pstats;
mod read;
mod registry;
mod speedscope;
pub mod study;
mod support;
mod tau;
mod trace_events;
pub mod writers;

pub use detect::{Discovery, discover, holds_source_code, meant_as_profile};
pub use format::Found;
pub use hpctoolkit::database::{
    OriginalMetric, Provenance, SourceNames, write_sections as write_v4_sections,
};
pub use jobs::do_job;
pub use registry::{anchor_stem, database_file_names, database_files, format_list};
