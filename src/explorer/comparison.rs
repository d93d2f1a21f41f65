//! What differs between the baseline and the run that is looked at.

use serde::Serialize;

use super::{Explorer, cost};
use crate::profile::{Kind, Metric, NodeId, Side};
use crate::views::{RowId, Rows, percent};

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Change {
    New,
    Gone,
}

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub before: &'a Metric,
    /// Turns `before`'s values into `after`'s unit.
    pub factor: f64,
    pub after: &'a Metric,
}

impl Pair<'_> {
    pub fn change(&self, rows: &Rows, row: RowId) -> Option<Change> {
        match [self.before, self.after]
            .map(|metric| cost(metric, rows, row, Side::Inclusive) != 0.0)
        {
            [false, true] => Some(Change::New),
            [true, false] => Some(Change::Gone),
            _ => None,
        }
    }
}

impl Explorer {
    /// While the baseline's own metric leads, it is compared with the last other run.
    pub fn pair(&self) -> Option<Pair<'_>> {
        let (registry, cost) = (&self.registry, self.cost_quantity()?);
        let mut others = std::iter::once(cost.run).chain((0..self.merged.runs.len()).rev());
        let (after, _) =
            registry.counterpart(cost, others.find(|&run| run != self.merged.baseline)?)?;
        let (before, factor) = registry.in_baseline(after)?;
        Some(Pair { before: registry.columns(before), factor, after: registry.columns(after) })
    }

    /// The cost in contexts that only one of the two runs has.
    pub fn unmatched(&self) -> Option<String> {
        let (Pair { before, after, .. }, tree) = (self.pair()?, &self.profile.tree);
        let only_in = |one: &Metric, other: &Metric| {
            let alone = one
                .inclusive
                .entries()
                .map(|(node, _)| node)
                .filter(|&node| other.inclusive.get(node) == 0.0);
            // Which statements were sampled is chance.
            let alone: Vec<NodeId> = alone.filter(|&node| tree.kind(node) != Kind::Line).collect();
            Some(percent(one.over(tree, &alone, Side::Inclusive) / one.total()))
                .filter(|text| !text.is_empty())
                .unwrap_or("0%".into())
        };
        Some(format!(
            "Unmatched cost: {} gone, {} new",
            only_in(before, after),
            only_in(after, before)
        ))
    }
}
