//! One module a format, each turning bytes into a [`Profile`], and the writers.

mod caliper;
mod callgrind;
mod cpuprofile;
mod detect;
mod folded;
mod format;
mod hpctoolkit;
pub mod index;
mod perf;
mod pprof;
mod read;
mod registry;
mod speedscope;
mod support;
mod tau;
pub mod writers;

pub use detect::discover;
pub use format::Found;
pub use hpctoolkit::database::write_sections as write_v4_sections;
pub use registry::database_files;
