//! Plans the runs of an experiment from its inputs and a `Setup`. Nothing is read or merged here.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grouping::{Evidence, evidence, group};
use super::input::Input;
use super::labels::{Template, meet};
use super::names::{common_path, names_apart, sounds_like_baseline, steps};
use super::placing::plan;
use super::plan::{RankOrigin, RunPlan};
use crate::analysis::setup::{Grouping, InputSetup, Mode, Setup};
use crate::error::{Error, Result};
use crate::profile::{Sorting, make_unique};

pub struct Arrangement {
    /// The setup with nothing left open: every input is listed with its run.
    pub setup: Setup,
    /// The runs in their order, also those that are left out. A pool is one run.
    pub runs: Vec<Arc<RunPlan>>,
    /// The names of the runs that lack the wanted labels.
    pub filtered_out: Vec<String>,
    /// For each of the setup's inputs, the number of ranks in its data.
    pub input_ranks: Vec<u32>,
    /// How many runs the inputs would be if they were not pooled.
    pub group_count: usize,
    /// What was assumed, or looks wrong.
    pub notices: Vec<String>,
    /// Why the runs may not be what the user takes them for.
    pub doubts: Vec<String>,
}

struct Grouped<'a> {
    inputs: Vec<&'a Evidence<'a>>,
    plan: RunPlan,
}

impl Arrangement {
    pub fn new(inputs: &[Input], asked: &Setup) -> Result<Self> {
        let template = Template::parse(&asked.labels)?;
        let all = evidence(listed(inputs, asked), template.as_ref());
        let mut notices = Vec::from_iter(unlabelled(&all, template.and(Some(&asked.labels)))?);
        let groups = named(&all, asked);
        let ordered =
            groups.iter().flat_map(|group| group.inputs.iter().map(move |own| (group, own)));
        let listed = ordered.map(|(group, own)| {
            let setup = InputSetup { run: Some(group.plan.id.clone()), ..own.setup.clone() };
            (setup, own.input.profile.rank_count())
        });
        let (listed, input_ranks) = listed.unzip();

        let (kept, filtered_out) = filtered(groups, &asked.conditions)?;
        if kept.iter().all(|group| group.plan.parts.is_empty()) {
            return Err(Error::request("All inputs of the wanted runs are removed. Put one back."));
        }
        let inferred = if kept.len() > 1 { Mode::Compare } else { Mode::Pool };
        let mode = if asked.study.is_on() { Mode::Compare } else { asked.mode.unwrap_or(inferred) };
        let unequal = unequal_folders(&kept).filter(|_| !asked.study.is_on());
        let (group_count, doubts) = (kept.len(), Vec::from_iter(unequal));
        let runs = match mode {
            Mode::Pool if kept.len() > 1 => vec![pooled(&kept, asked, &mut notices)],
            _ => kept,
        };
        notices.extend(runs.iter().filter(|_| !asked.is_literal).flat_map(assumptions));
        if asked.scaling.is_some() && group_count == 1 {
            let name = &runs[0].plan.name;
            notices.push(format!("Scaling needs two runs or more, and {name} is one."));
        }
        let runs: Vec<_> = runs.into_iter().map(|group| Arc::new(group.plan)).collect();
        let is_spread = |run: &Arc<RunPlan>| {
            run.parts.iter().any(|part| part.has_inferred_ranks())
                && (run.counted > 1 || run.origin == RankOrigin::Processes)
        };
        let grouping = asked.grouping.or(runs.iter().any(is_spread).then_some(Grouping::Rank));
        let setup = Setup { mode: Some(mode), inputs: listed, grouping, ..asked.clone() };
        Ok(Self { setup, runs, filtered_out, input_ranks, group_count, notices, doubts })
    }

    /// The setup for flags that need several runs, such as `--scaling`, where `--compare` isn't given.
    /// Each argument is a run, unless that would take the ranks of one run for runs.
    pub fn with_several_runs(inputs: &[Input], asked: Setup, is_stored: bool) -> Setup {
        let inferred = Setup { mode: None, ..asked };
        let Ok(found) = Self::new(inputs, &inferred) else { return inferred };
        let is_lone_argument = inputs.iter().all(|input| input.argument == inputs[0].argument);
        let has_ranks = |run: &Arc<RunPlan>| run.parts.len() > 1 && run.origin < RankOrigin::Files;
        let (are_several, has_ranks) = (found.group_count > 1, found.runs.iter().any(has_ranks));
        if is_lone_argument && (are_several || has_ranks) {
            inferred
        } else if are_several && (is_stored || (has_ranks && inputs.iter().all(Input::is_loose))) {
            let in_order = listed(inputs, &inferred).into_iter().map(|pair| pair.1).collect();
            Setup { inputs: in_order, ..inferred }
        } else {
            Setup { mode: Some(Mode::Compare), ..inferred }
        }
    }

    /// The runs that take part.
    pub fn used(&self) -> impl Iterator<Item = &Arc<RunPlan>> {
        self.runs.iter().filter(|run| !run.parts.is_empty())
    }
}

/// Every input with its settings: first those that the setup lists, and in that order.
fn listed<'a>(inputs: &'a [Input], setup: &Setup) -> Vec<(&'a Input, InputSetup)> {
    let mut unlisted: FxHashMap<_, _> = inputs.iter().map(|input| (&*input.id, input)).collect();
    let known =
        setup.inputs.iter().filter_map(|own| Some((unlisted.remove(&*own.id)?, own.clone())));
    let mut all: Vec<_> = known.collect();
    let mut rest: Vec<_> = unlisted.into_values().collect();
    rest.order_by_key(|input| input.position);
    all.extend(rest.into_iter().map(|input| (input, InputSetup::of(&input.id))));
    all[0].1.removed &= all.iter().any(|(_, setup)| !setup.removed);
    all
}

/// A notice on the inputs that `template` doesn't fit. It is an error if it fits none.
fn unlabelled(all: &[Evidence<'_>], template: Option<&String>) -> Result<Option<String>> {
    let mut unfit = all.iter().filter(|own| own.labelled.is_none());
    let Some((template, first)) = template.zip(unfit.next()) else { return Ok(None) };
    let (steps, count) = (steps(&first.input.path), 1 + unfit.count());
    let example = steps[steps.len().saturating_sub(template.split('/').count() + 1)..].join("/");
    if count == all.len() {
        return Err(Error::request(format!(
            "The template {template} fits the end of no path, such as {example}."
        )));
    }
    let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
    Ok(Some(format!("The template doesn't fit {example}{others}, so no labels are taken there.")))
}

/// The groups of inputs in their order, each with its id and its name.
fn named<'a>(all: &'a [Evidence<'a>], asked: &Setup) -> Vec<Grouped<'a>> {
    let grouped = |positions: Vec<usize>| {
        let inputs: Vec<_> = positions.into_iter().map(|position| &all[position]).collect();
        Grouped { plan: plan(&inputs, !asked.is_literal), inputs }
    };
    let mut groups: Vec<_> = group(all, asked).into_iter().map(grouped).collect();
    for (names, group) in names_apart_of(&groups).into_iter().zip(&mut groups) {
        let first =
            group.inputs.iter().min_by_key(|own| own.input.position).unwrap_or(&group.inputs[0]);
        group.plan.id = first.setup.run.clone().unwrap_or_else(|| first.input.id.clone());
        group.plan.name = names;
        group.plan.argument = first.input.argument.to_string();
    }
    let (chosen, free): (Vec<_>, Vec<_>) =
        groups.iter_mut().partition(|group| group.inputs[0].setup.run.is_some());
    make_unique(chosen.into_iter().chain(free).map(|group| &mut group.plan.id));
    // The alphabet would put "after" before "before". Only the order of arguments to compare is meant.
    let is_lone_argument = all.iter().all(|own| own.input.argument == all[0].input.argument);
    if asked.inputs.is_empty() && !asked.study.is_on() && (is_lone_argument || asked.mode.is_none())
    {
        groups.order_by_key(|group| !sounds_like_baseline(&group.plan.name));
    }
    groups.iter_mut().for_each(|group| apply_settings(group, asked));
    make_unique(groups.iter_mut().map(|group| &mut group.plan.name));
    groups
}

fn names_apart_of(groups: &[Grouped<'_>]) -> Vec<String> {
    let are_single = groups.iter().all(|group| group.inputs.len() == 1);
    let folder = |Grouped { inputs, .. }: &Grouped<'_>| -> String {
        match &inputs[..] {
            [only] if are_single || only.named.is_none() => {
                let is_whole_folder = !are_single && only.folder() == &*only.input.argument;
                if is_whole_folder && !only.input.is_database {
                    only.folder()
                } else {
                    &only.input.path
                }
            }
            _ => common_path(inputs.iter().map(|own| own.folder())),
        }
        .to_owned()
    };
    let mut paths: Vec<_> = groups.iter().map(folder).collect();
    let mut uses = FxHashMap::<_, usize>::default();
    paths.iter().for_each(|path| *uses.entry(path.clone()).or_default() += 1);
    // Runs that share a folder, or have none, go by their files.
    for (path, Grouped { inputs, .. }) in paths.iter_mut().zip(groups) {
        if uses[path] > 1 || steps(path).is_empty() {
            let first = &inputs[0].input.path;
            let stem = inputs[0].named.as_ref().map(|named| named.stem.clone());
            *path = match inputs.len() {
                1 => first.clone(),
                count => stem.unwrap_or_else(|| format!("{first} and {} more", count - 1)),
            };
        }
    }
    names_apart(&Vec::from_iter(paths.iter().map(String::as_str)))
}

/// Takes the name and the count that the user has typed, for the run or else for its only input.
fn apply_settings(Grouped { inputs, plan }: &mut Grouped<'_>, asked: &Setup) {
    let own = asked.runs.iter().find(|run| run.id == plan.id);
    let only = Some(&inputs[0].setup).filter(|_| inputs.len() == 1);
    if let Some(name) =
        own.and_then(|run| run.name.as_ref()).or(only.and_then(|own| own.name.as_ref()))
    {
        plan.name.clone_from(name);
    }
    let ranks = own.and_then(|run| run.ranks).or(only.and_then(|input| input.ranks));
    plan.corrected = ranks.filter(|&ranks| ranks > 0);
    // A source without ids is called after its input, which here is all that the run has.
    if let ([only], 1) = (&mut plan.parts[..], inputs.len()) {
        only.naming.input_name.clone_from(&plan.name);
    }
}

/// The groups that meet `conditions`, and the names of the others.
fn filtered<'a>(
    groups: Vec<Grouped<'a>>,
    conditions: &[String],
) -> Result<(Vec<Grouped<'a>>, Vec<String>)> {
    if conditions.is_empty() {
        return Ok((groups, Vec::new()));
    }
    let labels = Vec::from_iter(groups.iter().map(|group| group.plan.labels_with_ranks()));
    let mut are_met = meet(conditions, &labels)?.into_iter();
    let (kept, others): (Vec<_>, Vec<_>) =
        groups.into_iter().partition(|_| are_met.next() == Some(true));
    Ok((kept, others.into_iter().map(|group| group.plan.name).collect()))
}

fn pooled<'a>(groups: &[Grouped<'a>], asked: &Setup, notices: &mut Vec<String>) -> Grouped<'a> {
    let inputs: Vec<_> = groups.iter().flat_map(|group| group.inputs.iter().copied()).collect();
    let mut pool = Grouped { plan: plan(&inputs, !asked.is_literal), inputs };
    let used: Vec<_> = groups.iter().filter(|group| !group.plan.parts.is_empty()).collect();
    pool.plan.name = match &used[..] {
        [only] => only.plan.name.clone(),
        _ => format!("{} and {} more", used[0].plan.name, used.len() - 1),
    };
    apply_settings(&mut pool, asked);
    // Whoever names each profile, and doesn't compare, means to add them up.
    let is_named =
        |group: &&Grouped<'_>| matches!(group.inputs[..], [only] if only.input.is_loose());
    if used.len() > 1 && !asked.is_literal && !used.iter().all(is_named) {
        notices.push(format!(
            "{} runs are added up as one: {}. To keep them apart, choose Compare, or give --compare.",
            used.len(),
            pool.plan.name
        ));
    }
    pool
}

fn assumptions(Grouped { inputs, plan }: &Grouped<'_>) -> Vec<String> {
    let (name, count, is_pool) = (&plan.name, plan.parts.len(), plan.id.is_empty());
    let is_guess = plan.origin == RankOrigin::Files && plan.corrected.is_none() && count > 1;
    let guess = (is_guess && !is_pool && inputs.iter().any(|own| !own.input.is_loose())).then(|| {
        format!(
            "{name}: its {count} files are taken for the ranks of one run, and are added up. Their \
             names don't say so. If each is a run, compare them, or choose Repeats or give --repeats."
        )
    });
    let stems: FxHashSet<_> =
        plan.parts.iter().map(|part| part.naming.namespace_number()).collect();
    let is_twice = (plan.origin == RankOrigin::Names && stems.len() > 1) || plan.has_copies();
    let twice = (is_twice && !is_pool).then(|| {
        format!(
            "{name} has several files for one rank, which are added up. It may be several runs."
        )
    });
    let stated =
        plan.labelled_ranks().filter(|&ranks| ranks != plan.counted && plan.removed.is_empty());
    let differs = stated.filter(|_| plan.origin != RankOrigin::Label && plan.missing.is_empty());
    let differs = differs
        .map(|ranks| format!("{name} is labelled with {ranks} ranks, but has {}.", plan.counted));
    let is_telling = count > 1 || plan.labelled_ranks().is_some();
    let missing = plan.missing_notice().filter(|_| is_telling);
    [guess, twice, differs, missing].into_iter().flatten().collect()
}

/// Folders of whole runs may be repeats, and then their numbers would have to agree.
fn unequal_folders(groups: &[Grouped<'_>]) -> Option<String> {
    let mut counts = indexmap::IndexMap::<_, usize, rustc_hash::FxBuildHasher>::default();
    for first in groups.iter().map(|group| group.inputs[0]).filter(|own| !own.input.is_loose()) {
        *counts.entry(&*first.input.argument).or_default() += usize::from(first.labelled.is_none());
    }
    counts.retain(|_, count| *count > 0);
    let (first, count) = counts.first()?;
    let (other, other_count) = counts.iter().find(|other| other.1 != count)?;
    let names = names_apart(&[first, other]);
    Some(format!(
        "{} holds {count} runs and {} holds {other_count}, which may be repeats. If so, give --repeats.",
        names[0], names[1]
    ))
}
