//! The metrics that hpcrun defines by a formula, such as `Bytes Leaked` by `#0-#1`.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::thread::{Formula, Thread};
use crate::profile::{MetricDescriptor, Taxonomy, is_gpu_metric};

#[derive(Default)]
pub struct Formulas {
    /// The metrics that formulas name. Each thread numbers them in its own way.
    operands: IndexSet<String, FxBuildHasher>,
    by_name: IndexMap<String, MetricDescriptor, FxBuildHasher>,
}

impl Formulas {
    pub fn add(&mut self, thread: &Thread) {
        for (position, name) in thread.metrics.iter().enumerate() {
            let Some(Formula { text, format, description }) = thread.formulas.get(&position) else {
                continue;
            };
            if self.by_name.contains_key(name) {
                continue;
            }
            let formula = Some(self.renumbered(text, &thread.metrics));
            let descriptor = MetricDescriptor {
                name: name.clone(),
                parent: None,
                description: description.clone(),
                shown: [!is_gpu_metric(name); 2],
                formulas: [formula.clone(), formula],
                format: format.clone(),
            };
            self.by_name.insert(name.clone(), descriptor);
        }
    }

    /// A number that is no metric's gets one that is no operand's, so the formula fails by name.
    fn renumbered(&mut self, text: &str, metrics: &[String]) -> String {
        let mut parts = text.split('#');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |done, part| {
            let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let position = part[..part.len() - rest.len()].parse::<usize>().ok();
            let name = position.and_then(|position| metrics.get(position));
            let number =
                name.map_or(u32::MAX, |name| self.operands.insert_full(name.clone()).0 as u32);
            format!("{done}#{number}{rest}")
        })
    }

    pub fn into_taxonomy(self) -> Taxonomy {
        let descriptors = self.by_name.into_values().collect();
        Taxonomy { descriptors, ordered: (0..).zip(self.operands).collect(), ..Taxonomy::default() }
    }
}
