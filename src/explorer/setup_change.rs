//! What the user can change about how the inputs are put together. A change applies to the setup
//! as it was asked for, so all that it doesn't touch stays inferred.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::patch::Patch;
use super::view_model::ViewModel;
use crate::analysis::{
    Arrangement, Choice, Input, InputSetup, MergedProfile, Mode, RankOrigin, RunPlan, RunSetup,
    Scaling, Setup, Study,
};
use crate::error::{Error, Result};
use crate::profile::make_unique;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum SetupChange {
    Patch {
        #[cfg_attr(target_arch = "wasm32", tsify(type = "Patch<Setup>"))]
        changes: Patch,
    },
    Mode {
        mode: Mode,
    },
    /// Starts or ends a scaling study of the leading metric.
    Scaling {
        scaling: Option<Scaling>,
    },
    /// Changes some fields of the study.
    Study {
        #[cfg_attr(target_arch = "wasm32", tsify(type = "Patch<Study>"))]
        changes: Patch,
    },
    /// Shows one run alone.
    OpenRun {
        run: String,
    },
    /// Ticks or unticks a source or a rank.
    Choose {
        id: String,
        is_chosen: bool,
    },
    /// An empty name, or no count, goes back to what was inferred.
    RenameRun {
        run: String,
        name: String,
    },
    RenameInput {
        input: String,
        name: String,
    },
    Ranks {
        run: String,
        ranks: Option<u32>,
    },
    MoveRun {
        run: String,
        by: isize,
    },
    Remove {
        inputs: Vec<String>,
        is_removed: bool,
    },
    /// Without a run to go into, the inputs become a new one.
    Regroup {
        inputs: Vec<String>,
        into: Option<String>,
    },
    /// Groups all inputs anew, by this template if it isn't empty.
    Infer {
        labels: String,
    },
}

impl SetupChange {
    /// `now` is the arrangement of `inputs` that `setup` gives.
    pub fn apply(
        self,
        setup: &mut Setup,
        now: &Arrangement,
        inputs: &[Input],
        view: &ViewModel,
    ) -> Result<()> {
        let typed = |name: String| Some(name.trim().to_owned()).filter(|name| !name.is_empty());
        if matches!(self, Self::Mode { .. } | Self::Regroup { .. } | Self::Infer { .. }) {
            untick_by_lasting_ids(setup, now);
        }
        match self {
            Self::Patch { changes } => changes.apply(setup).map_err(Error::request)?,
            Self::Mode { mode } => set_mode(setup, mode, inputs)?,
            Self::Scaling { scaling } => {
                if setup.scaling.is_none() {
                    setup.scaled.clone_from(&view.settings.metric);
                }
                (setup.scaling, setup.baseline) = (scaling, None);
            }
            Self::Study { changes } => change_study(setup, changes, now, view)?,
            Self::OpenRun { run } => {
                setup.inputs.clone_from(&now.setup.inputs);
                setup
                    .inputs
                    .iter_mut()
                    .for_each(|own| own.removed |= own.run.as_ref() != Some(&run));
                (setup.study, setup.scaling, setup.mode) =
                    (Study::default(), None, Some(Mode::Pool));
            }
            Self::Choose { id, is_chosen } => choose(setup, &id, is_chosen, view.query.merged()),
            Self::RenameRun { run, name } => {
                only_input(setup, now, &run).into_iter().for_each(|input| input.name = None);
                run_setup(setup, run).name = typed(name);
            }
            Self::Ranks { run, ranks } => {
                only_input(setup, now, &run).into_iter().for_each(|input| input.ranks = None);
                run_setup(setup, run).ranks = ranks;
            }
            Self::RenameInput { input, name } => {
                listed(setup, now, &[input]).for_each(|input| input.name = typed(name.clone()));
            }
            Self::Remove { inputs, is_removed } => {
                listed(setup, now, &inputs).for_each(|input| input.removed = is_removed);
            }
            Self::MoveRun { run, by } => move_run(setup, now, &run, by),
            Self::Regroup { inputs: moved, into } => {
                regroup(setup, now, &moved, into);
                keep_names(setup, now, &Arrangement::new(inputs, setup)?);
            }
            Self::Infer { labels } => {
                let typed = std::mem::take(&mut setup.runs);
                setup.infer_runs_anew();
                setup.study = Study {
                    repeats: setup.study.repeats,
                    history: setup.study.history,
                    ..Study::default()
                };
                (setup.labels, setup.conditions) = (labels.trim().to_owned(), Vec::new());
                setup.runs = of_unchanged_runs(typed, now, &Arrangement::new(inputs, setup)?);
            }
        }
        Ok(())
    }
}

fn change_study(
    setup: &mut Setup,
    changes: Patch,
    now: &Arrangement,
    view: &ViewModel,
) -> Result<()> {
    let before = setup.study.clone();
    changes.apply(&mut setup.study).map_err(Error::request)?;
    // Files that were only guessed to be ranks become runs, in the order in which they are shown.
    if setup.study.is_on() && !before.is_on() {
        untick_by_lasting_ids(setup, now);
        setup.mode = None;
        if now.runs.iter().any(|run| run.origin == RankOrigin::Files) {
            list(setup, now.setup.inputs.iter().cloned());
            setup.infer_runs_anew();
        }
    }
    let study = &mut setup.study;
    if study.model.is_some() && before.model.is_none() {
        let measured = view.leading().measured_position();
        setup.scaled =
            measured.map(|own| view.query.profile().metrics[own].name.clone()).unwrap_or_default();
    }
    study.predict.take_if(|_| {
        study.model.is_none() || (study.model != before.model && before.model.is_some())
    });
    if !study.groups() {
        study.left_out.clear();
    }
    Ok(())
}

/// Compare goes back to the inferred runs, if there are several. Else it splits the only one.
fn set_mode(setup: &mut Setup, mode: Mode, inputs: &[Input]) -> Result<()> {
    (setup.mode, setup.singled_out, setup.study) = Default::default();
    if mode == Mode::Pool {
        setup.mode = Some(mode);
    } else if Arrangement::new(inputs, setup)?.group_count == 1 {
        setup.inputs.iter_mut().for_each(|input| input.run = None);
        setup.runs.clear();
        setup.mode = Some(mode);
    }
    Ok(())
}

fn choose(setup: &mut Setup, id: &str, is_chosen: bool, merged: &MergedProfile) {
    if !is_chosen {
        setup.excluded.retain(|other| other != id);
        return setup.excluded.push(id.to_owned());
    }
    let all = merged
        .parts()
        .flat_map(|part| part.profile.sources.list.iter().map(|source| (&part.naming, source)));
    let before = Choice::new("", &setup.excluded);
    let unticked = all.filter(|&(naming, source)| before.excludes(naming, source));
    let (ticked, others): (Vec<_>, Vec<_>) =
        unticked.partition(|(naming, source)| naming.ids(source).iter().any(|own| own == id));
    let ticked: FxHashSet<_> =
        ticked.iter().flat_map(|(naming, source)| naming.ids(source)).collect();
    setup.excluded.retain(|other| other != id && !ticked.contains(other));
    // Ticking one thread of an unticked rank leaves the rank's other threads out.
    let after = Choice::new("", &setup.excluded);
    let freed = others.into_iter().filter(|&(naming, source)| !after.excludes(naming, source));
    let freed: Vec<_> = freed.map(|(naming, source)| naming.id(source)).collect();
    setup.excluded.extend(freed);
}

/// The id of a rank depends on the other inputs of its run, so it can't outlast a new grouping.
fn untick_by_lasting_ids(setup: &mut Setup, now: &Arrangement) {
    let choice = Choice::new("", &setup.excluded);
    let parts = now.runs.iter().flat_map(|run| run.parts.iter().chain(&run.removed));
    let sources =
        parts.flat_map(|part| part.profile.sources.list.iter().map(|own| (&part.naming, own)));
    let unticked = sources.filter(|&(naming, source)| choice.excludes(naming, source));
    setup.excluded = unticked.map(|(naming, source)| naming.lasting_id(source)).collect();
}

/// A run's inferred name follows from its files. It should not change as the user moves one.
fn keep_names(setup: &mut Setup, before: &Arrangement, after: &Arrangement) {
    let names: FxHashMap<_, _> = after.runs.iter().map(|run| (&run.id, &run.name)).collect();
    for run in &before.runs {
        if before.group_count > 1 && names.get(&run.id).is_some_and(|&name| *name != run.name) {
            run_setup(setup, run.id.clone()).name = Some(run.name.clone());
        }
    }
}

/// What was typed for the runs that have the same inputs afterwards, with their ids there.
fn of_unchanged_runs(
    typed: Vec<RunSetup>,
    before: &Arrangement,
    after: &Arrangement,
) -> Vec<RunSetup> {
    let inputs_of = |run: &RunPlan| {
        let parts = run.parts.iter().chain(&run.removed);
        BTreeSet::from_iter(parts.map(|part| part.naming.input_id.clone()))
    };
    let ids: FxHashMap<_, _> = after.runs.iter().map(|run| (inputs_of(run), &run.id)).collect();
    let carried = |own: RunSetup| {
        let run = before.runs.iter().find(|run| run.id == own.id)?;
        Some(RunSetup { id: (*ids.get(&inputs_of(run))?).clone(), ..own })
    };
    typed.into_iter().filter_map(carried).collect()
}

fn run_setup(setup: &mut Setup, id: String) -> &mut RunSetup {
    let position = setup.runs.iter().position(|run| run.id == id).unwrap_or_else(|| {
        setup.runs.push(RunSetup { id, ..RunSetup::default() });
        setup.runs.len() - 1
    });
    &mut setup.runs[position]
}

/// The settings of a run's only input. They stand for the run's where that has none.
fn only_input<'a>(
    setup: &'a mut Setup,
    now: &Arrangement,
    run: &str,
) -> Option<&'a mut InputSetup> {
    let mut inputs = now.setup.inputs.iter().filter(|input| input.run.as_deref() == Some(run));
    let only = inputs.next().filter(|_| inputs.next().is_none())?;
    setup.inputs.iter_mut().find(|input| input.id == only.id)
}

/// Lists `order` as the setup's inputs. An input whose run was inferred stays so.
fn list(setup: &mut Setup, order: impl Iterator<Item = InputSetup>) {
    let chosen = setup.inputs.drain(..).filter(|input| input.run.is_some());
    let chosen: FxHashSet<_> = chosen.map(|input| input.id).collect();
    setup.inputs.extend(order.map(|mut input| {
        input.run.take_if(|_| !chosen.contains(&input.id));
        input
    }));
}

/// The settings of the inputs that have `ids`.
fn listed<'a>(
    setup: &'a mut Setup,
    now: &Arrangement,
    ids: &[String],
) -> impl Iterator<Item = &'a mut InputSetup> + use<'a> {
    list(setup, now.setup.inputs.iter().cloned());
    let ids: FxHashSet<_> = ids.iter().cloned().collect();
    setup.inputs.iter_mut().filter(move |input| ids.contains(&input.id))
}

fn move_run(setup: &mut Setup, now: &Arrangement, run: &str, by: isize) {
    let mut runs: Vec<_> = now.setup.inputs.chunk_by(|a, b| a.run == b.run).collect();
    let place = |id: &str| runs.iter().position(|inputs| inputs[0].run.as_deref() == Some(id));
    // The runs that are filtered out are not on screen, so the move passes over them.
    let shown = now.runs.iter().position(|own| own.id == run);
    let target = shown.and_then(|shown| now.runs.get(shown.checked_add_signed(by)?));
    if let Some((from, to)) = place(run).zip(target.and_then(|target| place(&target.id))) {
        let moved = runs.remove(from);
        runs.insert(to, moved);
        list(setup, runs.into_iter().flatten().cloned());
    }
}

fn regroup(setup: &mut Setup, now: &Arrangement, inputs: &[String], into: Option<String>) {
    setup.inputs.clone_from(&now.setup.inputs);
    if setup.mode == Some(Mode::Pool) {
        let pool = setup.inputs[0].run.clone();
        setup.inputs.iter_mut().for_each(|input| input.run.clone_from(&pool));
    }
    let mut ids: Vec<_> = setup.inputs.iter().filter_map(|input| input.run.clone()).collect();
    ids.dedup();
    ids.extend(inputs.first().cloned());
    make_unique(&mut ids);
    let into = into.or(ids.pop());
    let moved: FxHashSet<_> = inputs.iter().collect();
    let (mut all, moved): (Vec<_>, Vec<_>) =
        setup.inputs.drain(..).partition(|input| !moved.contains(&input.id));
    // A typed count was of the runs as they were.
    let is_changed = |id: &String| {
        moved.iter().map(|own| &own.run).chain([&into]).flatten().any(|own| own == id)
    };
    setup.runs.iter_mut().filter(|run| is_changed(&run.id)).for_each(|run| run.ranks = None);
    all.extend(moved.into_iter().map(|input| InputSetup { run: into.clone(), ..input }));
    (setup.inputs, setup.mode, setup.singled_out, setup.is_literal) = (all, None, None, false);
}

/// Keeps the runs as they are while `more` inputs are added. Loose files may still join the only run.
pub fn ready_for_more(setup: &mut Setup, now: &Arrangement, more: &[Input]) {
    let may_join = now.group_count == 1 && more.iter().all(Input::is_loose);
    if setup.mode != Some(Mode::Pool)
        && setup.labels.is_empty()
        && !may_join
        && !setup.study.is_on()
    {
        setup.inputs.clone_from(&now.setup.inputs);
    }
    setup.is_literal = false;
}
