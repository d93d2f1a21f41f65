//! Upgrades the setup of a link of version 1, in which each input was a run or a set of sources.

use rustc_hash::FxHashMap;

use super::input::Input;
use crate::analysis::setup::{InputSetup, Mode, Setup};
use crate::profile::make_unique;

/// Spells out all that version 1 left to its own rules. `inputs` are in the host's order, by which
/// that version numbered namesakes.
pub fn upgrade_from_version_1(setup: &mut Setup, inputs: &[Input]) {
    if matches!(inputs, [only] if only.profile.sources.processes.is_empty() && only.id == only.name)
    {
        return;
    }
    let mut old_ids: Vec<_> = inputs.iter().map(|input| input.name.clone()).collect();
    make_unique(&mut old_ids);
    let new_ids: FxHashMap<_, _> = old_ids.iter().zip(inputs.iter().map(|own| &own.id)).collect();
    let mut unlisted = new_ids.clone();
    let all = setup.inputs.drain(..).chain(old_ids.iter().map(|id| InputSetup::of(id)));
    let upgraded = all.filter_map(|old| {
        let id = unlisted.remove(&old.id)?.clone();
        Some(InputSetup { run: Some(id.clone()), id, name: old.name.or(Some(old.id)), ..old })
    });
    setup.inputs = upgraded.collect();
    setup.baseline = setup.baseline.take().and_then(|id| new_ids.get(&id).map(|&id| id.clone()));

    let has_several = |input: &Input| input.is_database || input.profile.sources.list.len() > 1;
    let are_runs = inputs.len() == 2 || (inputs.len() > 2 && inputs.iter().any(has_several));
    let mode = setup.mode.unwrap_or(if are_runs { Mode::Compare } else { Mode::Pool });
    (setup.mode, setup.is_literal) = (Some(mode), true);
    setup.replace_labels_by_ids();
}
