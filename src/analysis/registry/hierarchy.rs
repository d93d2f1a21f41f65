//! The metrics and their groups as an indented list, for the user to choose from.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::groups::USERS;
use super::{MetricRegistry, Origin};

/// One line of the hierarchy.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Listed {
    depth: u32,
    name: String,
    description: String,
    /// Its position among the metrics. A mere heading has none.
    metric: Option<usize>,
}

impl MetricRegistry {
    /// In preorder, with the user's own first.
    pub fn hierarchy(&self) -> Vec<Listed> {
        let mut members = FxHashMap::<_, Vec<_>>::default();
        let (users, others): (Vec<_>, Vec<_>) =
            self.taxa.values().partition(|taxon| taxon.name == USERS);
        for taxon in users.into_iter().chain(others).rev() {
            members.entry(taxon.parent.as_deref()).or_default().push(taxon);
        }
        let mut below = |parent, depth| {
            members.remove(&parent).unwrap_or_default().into_iter().map(move |taxon| (taxon, depth))
        };
        let (mut pending, mut lines) = (Vec::from_iter(below(None, 0)), Vec::new());
        while let Some((taxon, depth)) = pending.pop() {
            let line = |metric: Option<usize>| {
                let quantity = metric.map(|index| &self.all[index]);
                let formula = quantity
                    .filter(|own| own.origin != Origin::Group)
                    .and_then(|own| own.formula.as_ref());
                let description = Some(&taxon.description)
                    .filter(|&text| !text.is_empty() && *text != taxon.name);
                Listed {
                    depth,
                    name: quantity.map_or(&taxon.name, |own| &own.name).clone(),
                    description: description.or(formula).cloned().unwrap_or_default(),
                    metric,
                }
            };
            match self.by_bare_name.get(&taxon.name) {
                Some(of_runs) => lines.extend(of_runs.iter().map(|&index| line(Some(index)))),
                None => lines.push(line(None)),
            }
            pending.extend(below(Some(&*taxon.name), depth + 1));
        }
        lines
    }
}
