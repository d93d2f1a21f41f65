//! Decides which runs are the repeats of one configuration.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::analysis::Study;
use crate::analysis::runs::{Labels, RANKS, Run, RunPlan, listed, names_apart, value_of};
use crate::error::{Error, Result};
use crate::profile::make_unique;

/// The label in which repeats are meant to differ.
const REPEAT: &str = "repeat";

/// The values of the labels that group, and the argument if that does.
type Key<'a> = (Vec<Option<&'a str>>, Option<&'a str>);

/// The configurations in their order. `notices` gets what may surprise.
pub fn configurations(runs: &[Run], study: &Study, notices: &mut Vec<String>) -> Result<Vec<Run>> {
    let labels = Vec::from_iter(runs.iter().map(|run| run.plan.labels_with_ranks()));
    check_names(&labels, study)?;
    let is_no_run = |name: &&String| !runs.iter().any(|run| is_meant(run, name));
    notices.extend(study.left_out.iter().filter(is_no_run).map(|name| {
        let known = listed(runs.iter().map(|run| &*run.name));
        format!("There is no run {name} to leave out. There are: {known}.")
    }));
    let mut groups = IndexMap::<Key<'_>, Vec<_>, FxBuildHasher>::default();
    let mut left_out = Vec::new();
    for (position, (run, labels)) in runs.iter().zip(&labels).enumerate() {
        let values = study.keys().map(|name| value_of(labels, name).map(without_padding));
        let key = (values.collect(), study.repeats.then_some(&*run.plan.argument));
        match study.left_out.iter().any(|text| is_meant(run, text)) {
            true => left_out.push(&*run.name),
            false => groups.entry(key).or_default().push((position, run.clone())),
        }
    }
    if groups.is_empty() {
        return Err(Error::request("All runs are left out. Put one back."));
    }
    notices.extend(
        (!left_out.is_empty()).then(|| format!("Left out: {}.", listed(left_out.into_iter()))),
    );
    let number = |key: &Key<'_>| key.0.first().copied()??.parse::<f64>().ok();
    if !study.history && groups.keys().all(|key| number(key).is_some()) {
        groups.sort_by(|a, _, b, _| number(a).unwrap_or(0.0).total_cmp(&number(b).unwrap_or(0.0)));
    }
    let names = names_of(&groups, study);
    let mut ids =
        Vec::from_iter(groups.iter().map(|(key, repeats)| id_of(key, &repeats[0].1, runs, study)));
    make_unique(&mut ids);
    let plans = ids.into_iter().zip(names).zip(groups.values()).map(|((id, name), repeats)| {
        let plans = || repeats.iter().map(|own| &*own.1.plan);
        let labels = common(plans().map(|own| &own.labels));
        let metadata = common(plans().map(|own| &own.metadata));
        RunPlan { id, name, labels, metadata, ..RunPlan::clone(&repeats[0].1.plan) }
    });
    let plans = Vec::from_iter(plans);
    let all = groups.into_values().zip(plans);
    let all =
        Vec::from_iter(all.map(|(repeats, plan)| Run::mean_of(repeats.into(), Arc::new(plan))));
    notices.extend(all.iter().find_map(unlike_repeats));
    Ok(all)
}

/// The page knows a run by its id, which outlives renaming but may read like another run's name.
fn is_meant(run: &Run, text: &str) -> bool {
    text == run.name || text.strip_prefix("id:") == Some(&run.id)
}

/// `04` is the same as `4`.
fn without_padding(value: &str) -> &str {
    let is_padded = value.len() > 1 && value.bytes().all(|byte| byte.is_ascii_digit());
    let digits = value.trim_start_matches('0').len().max(1);
    if is_padded { &value[value.len() - digits..] } else { value.trim() }
}

fn check_names(labels: &[Labels], study: &Study) -> Result<()> {
    let is_unknown = |name: &&String| labels.iter().all(|own| value_of(own, name).is_none());
    if let Some(name) = study.keys().find(is_unknown) {
        let known = listed(labels.iter().flatten().map(|label| &*label.0));
        return Err(Error::request(format!(
            "No run has the label {name}. They have: {known}. A template gives them more."
        )));
    }
    Ok(())
}

/// It must not depend on where the files lie, nor on which repeats are left out.
fn id_of(key: &Key<'_>, repeat: &Run, runs: &[Run], study: &Study) -> String {
    let first = runs.iter().find(|run| study.repeats && run.plan.argument == repeat.plan.argument);
    let values = key.0.iter().map(|value| value.unwrap_or_default());
    Vec::from_iter(first.map(|run| &*run.id).into_iter().chain(values)).join(", ")
}

fn names_of<T>(groups: &IndexMap<Key<'_>, T, FxBuildHasher>, study: &Study) -> Vec<String> {
    let arguments = IndexSet::<_, FxBuildHasher>::from_iter(groups.keys().filter_map(|key| key.1));
    let folders = names_apart(&Vec::from_iter(arguments.iter().copied()));
    let name = |(values, argument): &Key<'_>| {
        let named = study.keys().zip(values).map(|(label, value)| match *value {
            None | Some("") => format!("no {label}"),
            Some(number) if number.parse::<f64>().is_ok() => format!("{label}={number}"),
            Some(text) => Vec::from_iter(text.split_whitespace()).join(" "),
        });
        let folder = argument.and_then(|own| Some(folders[arguments.get_index_of(own)?].clone()));
        let folder = folder.filter(|_| folders.len() > 1 || values.is_empty());
        Vec::from_iter(folder.into_iter().chain(named)).join(", ")
    };
    let mut names = Vec::from_iter(groups.keys().map(name));
    make_unique(&mut names);
    names
}

fn common<'a>(mut all: impl Iterator<Item = &'a Labels>) -> Labels {
    let mut common = all.next().cloned().unwrap_or_default();
    all.for_each(|labels| common.retain(|label| labels.contains(label)));
    common
}

/// What differs between repeats goes into their noise.
fn unlike_repeats(configuration: &Run) -> Option<String> {
    let labels = configuration.executions().flat_map(|run| &run.plan.labels).map(|own| &*own.0);
    let mut varying = labels
        .filter(|&name| name != REPEAT && value_of(&configuration.plan.labels, name).is_none());
    let has_other_ranks = configuration.executions().any(|own| own.ranks != configuration.ranks);
    let label = has_other_ranks.then_some(RANKS).or_else(|| varying.next())?;
    Some(format!(
        "The repeats of {} differ in {label}, which is taken for noise. Group or filter by it.",
        configuration.name
    ))
}
