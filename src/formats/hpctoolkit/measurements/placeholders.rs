//! Frames that stand for no code. Their address is eight letters.

use super::addresses::ResolvedAddress;
use crate::formats::support::samples::Samples;
use crate::profile::{Kind, NameId};

pub const FAILED_UNWINDS: &str = "unknown entry";

pub const NO_ACTIVITY: u64 = u64::from_be_bytes(*b"NoActvty");

/// The placeholders' letters without their blanks, and the names that hpcprof gives them.
const ENTRIES: [(&str, &str); 3] =
    [("|Main", "main thread"), ("|Thread", "application thread"), ("^Partial", FAILED_UNWINDS)];
const STATES: [(&str, &str); 19] = [
    ("NoActvty", "no activity"),
    ("OMPIdle", "omp idle"),
    ("OMPOvrHd", "omp overhead"),
    ("OMPBarrW", "omp barrier wait"),
    ("OMPTaskW", "omp task wait"),
    ("OMPMtexW", "omp mutex wait"),
    ("OMPWork", "omp work"),
    ("OMPETask", "omp expl task"),
    ("OMPITask", "omp impl task"),
    ("OMPUresv", "omp region unresolved"),
    ("GPUCp?2?", "gpu copy"),
    ("GPUCpH2D", "gpu copyin"),
    ("GPUCpD2H", "gpu copyout"),
    ("GPUAlloc", "gpu alloc"),
    ("GPUDelte", "gpu delete"),
    ("GPUKernl", "gpu kernel"),
    ("GPUTrace", "gpu kernel"),
    ("GPUMemst", "gpu memset"),
    ("GPUSync", "gpu sync"),
];

pub fn code_of(address: u64, samples: &mut Samples) -> ResolvedAddress {
    let letters = String::from_utf8_lossy(&address.to_be_bytes()).replace([' ', '\0'], "");
    let find = |known: &[(&str, &'static str)]| {
        known.iter().find(|pair| pair.0 == letters).map(|pair| pair.1)
    };
    let (kind, name) = match find(&ENTRIES) {
        _ if letters == "^Primary" => return ResolvedAddress::default(),
        Some(name) => (Kind::Entry, name.to_owned()),
        None => (Kind::Function, format!("<{}>", find(&STATES).unwrap_or(&letters))),
    };
    let names = [samples.name(name.as_bytes()), NameId::NONE, NameId::NONE];
    ResolvedAddress::of_function(samples.scope(kind, names, 0))
}
