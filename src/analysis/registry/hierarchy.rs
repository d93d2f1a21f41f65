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
    /// The metric's position in the registry. A mere heading has none.
    metric: Option<usize>,
}

impl MetricRegistry {
    /// The groups and metrics in preorder, with the user's formulas first.
    pub fn hierarchy(&self) -> Vec<Listed> {
        let mut members = FxHashMap::<_, Vec<_>>::default();
        let (users, others): (Vec<_>, Vec<_>) =
            self.descriptors.values().partition(|descriptor| descriptor.name == USERS);
        for descriptor in users.into_iter().chain(others).rev() {
            members.entry(descriptor.parent.as_deref()).or_default().push(descriptor);
        }
        let mut below = |parent, depth| {
            members
                .remove(&parent)
                .unwrap_or_default()
                .into_iter()
                .map(move |descriptor| (descriptor, depth))
        };
        let (mut pending, mut lines) = (Vec::from_iter(below(None, 0)), Vec::new());
        while let Some((descriptor, depth)) = pending.pop() {
            let line = |metric: Option<usize>| {
                let definition = metric.map(|index| &self.all[index]);
                let formula = definition
                    .filter(|own| own.origin != Origin::Group)
                    .and_then(|own| own.formula.as_ref());
                let description = Some(&descriptor.description)
                    .filter(|&text| !text.is_empty() && *text != descriptor.name);
                Listed {
                    depth,
                    name: definition.map_or(&descriptor.name, |own| &own.name).clone(),
                    description: description.or(formula).cloned().unwrap_or_default(),
                    metric,
                }
            };
            match self.by_bare_name.get(&descriptor.name) {
                Some(of_runs) => lines.extend(of_runs.iter().map(|&index| line(Some(index)))),
                None => lines.push(line(None)),
            }
            pending.extend(below(Some(&*descriptor.name), depth + 1));
        }
        lines
    }
}
