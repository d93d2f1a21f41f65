//! The hierarchy of the metrics. hpcprof lists its GPU metrics flat, so those are grouped by name.

use super::names::{Names, Taxa};
use super::{Definition, Origin};
use crate::analysis::MergedProfile;
use crate::language::formula::spelled;
use crate::profile::{Taxon, is_gpu_metric, unit_in};

pub const USERS: &str = "Your formulas";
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
