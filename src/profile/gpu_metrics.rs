//! The names of HPCToolkit's GPU metrics. Its releases have renamed many: `GKER (sec)` became
//! `GKER (s)`, and `GINS:STL_GMEM` became `GCYCLES:STL:GMEM`. No other file spells them.

use super::metric::{bytes_in, seconds_in, unit_in};

#[derive(Clone, Copy, PartialEq)]
pub enum GpuMetric {
    AllOperations,
    Kernels,
    ExplicitCopies,
    ImplicitCopies,
    Synchronisation,
    /// All that PC sampling has seen: cycles, or formerly instructions.
    Sampled,
    /// The part of that in which no instruction was issued, for whatever reason.
    Stalled,
    /// The part of the stalls in which other work ran, so that they cost nothing.
    Hidden,
    ActiveWarps,
    AvailableWarps,
}

/// Each metric's names without their units. Where a profile has several, the first is meant: beside
/// `GCYCLES`, `GINS` counts executed instructions.
const NAMES: [(GpuMetric, &[&str]); 10] = [
    (GpuMetric::AllOperations, &["GPUOP"]),
    (GpuMetric::Kernels, &["GKER"]),
    (GpuMetric::ExplicitCopies, &["GXCOPY"]),
    (GpuMetric::ImplicitCopies, &["GICOPY"]),
    (GpuMetric::Synchronisation, &["GSYNC"]),
    (GpuMetric::Sampled, &["GCYCLES", "GINS"]),
    (GpuMetric::Stalled, &["GCYCLES:STL", "GINS:STL_ANY"]),
    (GpuMetric::Hidden, &["GCYCLES:STL:HID"]),
    (GpuMetric::ActiveWarps, &["GKER:WARP_ACT_ACUMU", "GKER:FGP_ACT_ACUMU"]),
    (GpuMetric::AvailableWarps, &["GKER:WARP_AVL_ACUMU", "GKER:FGP_MAX_ACUMU"]),
];

const STALL_PREFIXES: [&str; 2] = ["GCYCLES:STL:", "GINS:STL_"];
const NO_STALLS: [&str; 4] = ["ANY", "NONE", "HID", "INV"];
/// The code of each reason for a stall, and what the instruction waits for.
const STALL_REASONS: [(&str, &str); 11] = [
    ("MEM", "memory"),
    ("GMEM", "global memory"),
    ("MTHR", "a full queue for global memory"),
    ("TMEM", "a full queue for texture memory"),
    ("CMEM", "constant memory"),
    ("IFET", "fetching instructions"),
    ("IDEP", "results of earlier instructions"),
    ("SYNC", "synchronisation"),
    ("PIPE", "busy compute units"),
    ("NSEL", "the scheduler"),
    ("SLP", "sleep"),
];

pub const TIME_BY_OPERATION: &str = "GPU time by operation (sec)";
const SAMPLE_FIELDS: &str = "GPU sample fields, whose sums mean nothing";
/// The start of a metric's name, its group, and whether the members that have the group's unit add
/// up to a whole.
const GROUPS: [(&str, &str, bool); 15] = [
    ("GCYCLES:TIMESTAMP", SAMPLE_FIELDS, false),
    ("GCYCLES:WGRP_", SAMPLE_FIELDS, false),
    ("GCYCLES:WAVE_IN_GRP", SAMPLE_FIELDS, false),
    ("GCYCLES:ISU:", "GPU issued cycles by kind", true),
    ("GCYCLES", "GPU cycles", false),
    ("GINS", "GPU instructions", false),
    ("GPIPE:", "GPU pipelines", false),
    ("GPAGE:", "GPU paging", false),
    ("GSAMP:", "GPU samples", false),
    ("GKER:", "GPU kernels", false),
    ("GXCOPY:", "GPU explicit copies (B)", true),
    ("GICOPY:", "GPU implicit copies", false),
    ("GMEM:", "GPU allocations (B)", true),
    ("GMSET:", "GPU memory sets (B)", true),
    ("GSYNC:", "GPU synchronisation (sec)", true),
];

fn without_unit(name: &str) -> &str {
    name.split_once(" (").map_or(name, |(stem, _)| stem)
}

fn is_time(name: &str) -> bool {
    unit_in(name).and_then(seconds_in).is_some()
}

impl GpuMetric {
    fn names(self) -> &'static [&'static str] {
        NAMES.iter().find(|own| own.0 == self).map_or(&[], |own| own.1)
    }

    pub fn find_position(self, all: &[String]) -> Option<usize> {
        self.names().iter().find_map(|&name| all.iter().position(|own| without_unit(own) == name))
    }

    /// The one of `all` that is this metric.
    pub fn find<T: Copy>(self, all: &[T], name_of: impl Fn(&T) -> &str) -> Option<T> {
        let named = |&name: &&str| all.iter().find(|own| without_unit(name_of(own)) == name);
        self.names().iter().find_map(named).copied()
    }
}

/// Whether a name is like those of HPCToolkit's GPU metrics.
pub fn is_gpu_metric(name: &str) -> bool {
    let family = name.split([':', ' ']).next().unwrap_or(name);
    family.starts_with('G') && family.bytes().all(|letter| letter.is_ascii_uppercase())
}

/// What the sampled metric `name` counts.
pub fn sampled_noun(name: &str) -> &'static str {
    if name.starts_with("GCYCLES") { "cycles" } else { "instructions" }
}

/// If the metric counts the stalls for one reason, its code and what is waited for.
pub fn stall_reason(name: &str) -> Option<(&str, &'static str)> {
    let code = STALL_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let words = STALL_REASONS.iter().find(|own| own.0 == code).map_or("other causes", |own| own.1);
    (!NO_STALLS.contains(&code)).then_some((code, words))
}

/// Whether the metric counts the bytes of one kind of explicit copy.
pub fn is_copied_bytes(name: &str) -> bool {
    name.starts_with("GXCOPY:") && unit_in(name).and_then(bytes_in).is_some()
}

fn is_all_operations(name: &str) -> bool {
    GpuMetric::AllOperations.names().contains(&without_unit(name))
}

/// The metric's group, and whether the members that have the group's unit add up to a whole.
pub fn gpu_group(name: &str) -> Option<(&'static str, bool)> {
    let listed = GROUPS.iter().find(|own| name.starts_with(own.0)).map(|own| (own.1, own.2));
    let is_operation = is_gpu_metric(name) && is_time(name) && !is_all_operations(name);
    let stalls = stall_reason(name).map(|_| ("GPU stall reasons", true));
    stalls.or(listed).or(is_operation.then_some((TIME_BY_OPERATION, true)))
}

/// A key that puts the CPU before the GPU, times before counts, and sums before their parts.
pub fn metric_order(name: &str) -> [bool; 5] {
    let is_field = gpu_group(name).is_some_and(|group| group.0 == SAMPLE_FIELDS);
    [name.starts_with('G'), is_field, name.contains(':'), !is_time(name), !is_all_operations(name)]
}
