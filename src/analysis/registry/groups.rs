//! The hierarchy of the metrics. hpcprof lists its GPU metrics flat, so those are grouped by name.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::names::Names;
use super::{Definition, MetricRegistry, Origin, Taxa};
use crate::analysis::MergedProfile;
use crate::language::formula::spelled;
use crate::profile::{Taxon, is_gpu_metric, unit_in};

const USERS: &str = "Your formulas";
const OPERATIONS: &str = "GPU time by operation (sec)";

/// The start of a member's name, the group, and whether those of the group's unit add up to a whole.
const FAMILIES: [(&str, &str, bool); 11] = [
    ("GINS:STL_ANY", "GPU instructions", false),
    ("GINS:STL_NONE", "GPU instructions", false),
    ("GINS:STL_", "GPU stall reasons", true),
    ("GINS", "GPU instructions", false),
    ("GSAMP:", "GPU samples", false),
    ("GKER:", "GPU kernels", false),
    ("GXCOPY:", "GPU explicit copies (B)", true),
    ("GICOPY:", "GPU implicit copies", false),
    ("GMEM:", "GPU allocations (B)", true),
    ("GMSET:", "GPU memory sets (B)", true),
    ("GSYNC:", "GPU synchronisation (sec)", true),
];

fn family_of(name: &str) -> Option<(&'static str, bool)> {
    let family = FAMILIES.iter().find(|family| name.starts_with(family.0));
    let is_operation =
        is_gpu_metric(name) && unit_in(name) == Some("sec") && !name.starts_with("GPUOP");
    family.map(|family| (family.1, family.2)).or(is_operation.then_some((OPERATIONS, true)))
}

/// A taxon for every metric, and for what the files define. `names` learns of the formulas.
pub fn taxa_of(merged: &MergedProfile, names: &mut Names<'_>) -> Taxa {
    let mut taxa = Taxa::default();
    for part in merged.runs.iter().flat_map(|run| &run.parts) {
        for taxon in &part.profile.taxonomy.taxa {
            if !taxa.contains_key(&taxon.name) {
                names.add_files(taxon, Origin::File, &part.profile);
                let mut taxon = taxon.clone();
                if let [first, second] = taxon.formulas.each_ref().map(Option::is_some)
                    && first != second
                {
                    taxon.shown =
                        [first, second].map(|is_defined| is_defined && taxon.shown != [false; 2]);
                }
                taxa.insert(taxon.name.clone(), taxon);
            }
        }
    }
    for metric in &merged.profile.metrics {
        let name = metric.bare_name().to_owned();
        taxa.entry(name.clone()).or_insert(Taxon {
            name,
            shown: [metric.shown; 2],
            ..Taxon::default()
        });
    }
    let (listed, mut taxa, mut sums) = (taxa, Taxa::default(), Taxa::default());
    for mut taxon in listed.values().cloned() {
        let family = family_of(&taxon.name)
            .filter(|family| taxon.parent.is_none() && !listed.contains_key(family.0));
        if let Some((title, adds_up)) = family {
            let group = Taxon { name: title.to_owned(), ..Taxon::default() };
            taxa.entry(title.to_owned()).or_insert(group.clone());
            taxon.parent = Some(title.to_owned());
            if adds_up && unit_in(title) == unit_in(&taxon.name) && names.is_measured(&taxon.name) {
                let sum = &mut sums.entry(title.to_owned()).or_insert(group).formulas[0];
                *sum = Some(
                    sum.take().map_or(String::new(), |sum| sum + " + ") + &spelled(&taxon.name),
                );
            }
        }
        taxa.insert(taxon.name.clone(), taxon);
    }
    sums.values().for_each(|sum| names.add_files(sum, Origin::Group, &merged.profile));
    taxa
}

pub fn add_users<'a>(taxa: &'a mut Taxa, definition: &Definition) -> &'a Taxon {
    taxa.entry(USERS.to_owned())
        .or_insert_with(|| Taxon { name: USERS.to_owned(), ..Taxon::default() });
    taxa.entry(definition.name.clone()).or_insert(Taxon {
        name: definition.name.clone(),
        parent: Some(USERS.to_owned()),
        shown: [true; 2],
        format: definition.format.clone(),
        ..Taxon::default()
    })
}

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
    /// A group is drawn as a stack of those of its members that are of its own kind.
    pub(super) fn find_parts(&mut self) {
        for part in 0..self.all.len() {
            let own = &self.all[part];
            let group = self
                .taxa
                .get(own.bare_name())
                .and_then(|taxon| self.by_bare_name.get(taxon.parent.as_ref()?));
            let fits = |&&whole: &&usize| {
                let whole = &self.all[whole];
                whole.is_additive
                    && own.is_additive
                    && own.has_values
                    && (whole.run, &whole.unit) == (own.run, &own.unit)
            };
            if let Some(&whole) = group.into_iter().flatten().find(fits) {
                self.all[whole].parts.push(part);
            }
        }
    }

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
