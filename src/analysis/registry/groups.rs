//! The hierarchy of the metrics. hpcprof lists its GPU metrics flat, so those are grouped by name.

use super::names::{Descriptors, Names};
use super::{Definition, Origin};
use crate::analysis::MergedProfile;
use crate::language::formula::spelled;
use crate::profile::gpu_metrics::gpu_group;
use crate::profile::{MetricDescriptor, is_same_unit, unit_in};

pub const USERS: &str = "Your formulas";

/// A descriptor for every measured metric, and for the groups and formulas that the files define.
/// The formulas are also added to `names`.
pub fn descriptors_of(merged: &MergedProfile, names: &mut Names<'_>) -> Descriptors {
    let mut descriptors = Descriptors::default();
    for part in merged.runs.iter().flat_map(|run| &run.parts) {
        for descriptor in &part.profile.taxonomy.descriptors {
            if !descriptors.contains_key(&descriptor.name) {
                names.add_from_file(descriptor, Origin::File, &part.profile);
                let mut descriptor = descriptor.clone();
                if let [first, second] = descriptor.formulas.each_ref().map(Option::is_some)
                    && first != second
                {
                    descriptor.shown = [first, second]
                        .map(|is_defined| is_defined && descriptor.shown != [false; 2]);
                }
                descriptors.insert(descriptor.name.clone(), descriptor);
            }
        }
    }
    for metric in &merged.profile.metrics {
        let name = metric.bare_name().to_owned();
        descriptors.entry(name.clone()).or_insert(MetricDescriptor {
            name,
            shown: [metric.shown; 2],
            ..MetricDescriptor::default()
        });
    }
    let (listed, mut descriptors, mut sums) =
        (descriptors, Descriptors::default(), Descriptors::default());
    for mut descriptor in listed.values().cloned() {
        let family = gpu_group(&descriptor.name)
            .filter(|family| descriptor.parent.is_none() && !listed.contains_key(family.0));
        if let Some((title, adds_up)) = family {
            let group = MetricDescriptor { name: title.to_owned(), ..MetricDescriptor::default() };
            descriptors.entry(title.to_owned()).or_insert(group.clone());
            descriptor.parent = Some(title.to_owned());
            if adds_up
                && is_same_unit(unit_in(title), unit_in(&descriptor.name))
                && names.is_measured(&descriptor.name)
            {
                let sum = &mut sums.entry(title.to_owned()).or_insert(group).formulas[0];
                *sum = Some(
                    sum.take().map_or(String::new(), |sum| sum + " + ")
                        + &spelled(&descriptor.name),
                );
            }
        }
        descriptors.insert(descriptor.name.clone(), descriptor);
    }
    sums.values().for_each(|sum| names.add_from_file(sum, Origin::Group, &merged.profile));
    descriptors
}

pub fn add_from_user<'a>(
    descriptors: &'a mut Descriptors,
    definition: &Definition,
) -> &'a MetricDescriptor {
    descriptors.entry(USERS.to_owned()).or_insert_with(|| MetricDescriptor {
        name: USERS.to_owned(),
        ..MetricDescriptor::default()
    });
    descriptors.entry(definition.name.clone()).or_insert(MetricDescriptor {
        name: definition.name.clone(),
        parent: Some(USERS.to_owned()),
        shown: [true; 2],
        format: definition.format.clone(),
        ..MetricDescriptor::default()
    })
}
