//! What a file says about its metrics beyond their values: groups, descriptions and formulas.

use rustc_hash::FxHashMap;

use super::Side;
use crate::profile::statistics::Statistic;

#[derive(Default)]
pub struct Taxonomy {
    /// A group comes before its members.
    pub descriptors: Vec<MetricDescriptor>,
    /// What hpcviewer's `$n` and `@n` stand for.
    pub columns: FxHashMap<u32, NumberedColumn>,
    /// The metrics that a file's `#n` stands for.
    pub ordered: FxHashMap<u32, String>,
    /// Whether the file with the taxonomy was looked for and not found.
    pub is_missing: bool,
}

/// Describes the measured metric of this name. If there is none, it defines a derived metric, or
/// without a formula only a group.
#[derive(Clone, Default)]
pub struct MetricDescriptor {
    pub name: String,
    /// The name of the metric's group.
    pub parent: Option<String>,
    pub description: String,
    /// For each side, whether it is shown at first. `formulas` is by side too.
    pub shown: [bool; 2],
    pub formulas: [Option<String>; 2],
    /// A `printf` format, or empty.
    pub format: String,
}

pub struct NumberedColumn {
    pub metric: String,
    pub side: Option<Side>,
    pub statistic: Option<Statistic>,
}
