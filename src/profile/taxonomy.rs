//! What a file says about its metrics beyond their values: groups, descriptions and formulas.

use rustc_hash::FxHashMap;

use super::{Metric, Side};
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

impl Taxonomy {
    /// For metrics of which one counts calls. Only its exclusive side is shown at first, since the
    /// inclusive one has the calls of everything below too.
    pub fn with_calls(metrics: &mut [Metric], calls: &str) -> Self {
        metrics.iter_mut().for_each(|metric| metric.counts_calls = metric.name == calls);
        let described = |Metric { name, shown, .. }: &Metric| {
            let mut own = MetricDescriptor { name: name.clone(), ..MetricDescriptor::default() };
            own.shown = [*shown && name != calls, *shown];
            if name == calls {
                own.description =
                    "How often it was called. Inclusive adds the calls below it.".into();
            }
            own
        };
        Self { descriptors: metrics.iter().map(described).collect(), ..Self::default() }
    }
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
