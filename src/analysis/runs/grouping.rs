//! Decides which inputs are one run.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::input::Input;
use super::labels::{Labelled, Labels, Template};
use super::names::{common_path, parent};
use super::rank_names::{NamedRank, named_ranks};
use crate::analysis::setup::{InputSetup, Mode, Setup};

/// An input, with all that its path and its content say of where it belongs.
pub struct Evidence<'a> {
    pub input: &'a Input,
    pub setup: InputSetup,
    pub labelled: Option<Labelled>,
    pub named: Option<NamedRank>,
    /// The ranks that the profile itself states, ascending.
    pub stated: Vec<u64>,
}

pub fn evidence<'a>(
    listed: Vec<(&'a Input, InputSetup)>,
    template: Option<&Template>,
) -> Vec<Evidence<'a>> {
    let paths: Vec<_> = listed.iter().map(|(input, _)| &*input.path).collect();
    let is_alone = listed.len() == 1;
    let with_name = |((input, setup), named): ((&'a Input, _), Option<NamedRank>)| {
        let labelled = template.and_then(|template| template.apply(&input.path));
        let told = labelled.as_ref().and_then(|own| own.rank.clone());
        let told = told.map(|(rank, place)| NamedRank::new(&input.path, rank, place));
        let named = input.planned_rank.clone().unwrap_or(named.filter(|_| !is_alone));
        let named = told.or(named).filter(|_| !input.is_whole_run());
        Evidence { input, setup, labelled, named, stated: input.profile.stated_ranks() }
    };
    listed.into_iter().zip(named_ranks(&paths)).map(with_name).collect()
}

impl<'a> Evidence<'a> {
    /// The folder that the input's run would be, by its path alone.
    pub fn folder(&self) -> &'a str {
        let path = &self.input.path;
        parent(&path[..self.named.as_ref().map_or(path.len(), |named| named.start)])
    }

    /// The argument, unless that is only one rank's. Its fellows then lie in the same folder.
    fn scope(&self) -> &'a str {
        let argument = &*self.input.argument;
        let is_of_one_rank = self.named.as_ref().is_some_and(|named| named.start < argument.len());
        if is_of_one_rank || self.input.is_loose() { self.folder() } else { argument }
    }

    /// The least rank that it holds, and its thread, where it says so.
    fn place(&self) -> Option<(u64, Option<u64>)> {
        let named = self.named.as_ref().map(|named| (named.rank, named.thread));
        named.or(self.stated.first().map(|&rank| (rank, None)))
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Chosen(&'a str),
    Alone(usize),
    /// The scope, the path before the template, and the labels.
    Labelled(&'a str, &'a str, &'a Labels),
    /// The scope, and a folder or a stem within it.
    Together(&'a str, &'a str),
    LooseFiles,
}

/// What the inputs of one scope say together.
#[derive(Default)]
struct Fellows {
    places: FxHashSet<(u64, Option<u64>)>,
    placed_count: usize,
}

impl Fellows {
    fn are_distinct_ranks(&self) -> bool {
        self.places.len() == self.placed_count
    }
}

/// The positions in `all` of each run's inputs.
pub fn group(all: &[Evidence<'_>], asked: &Setup) -> Vec<Vec<usize>> {
    let (compares, study) = (asked.mode == Some(Mode::Compare), &asked.study);
    let free = || all.iter().filter(|own| own.setup.run.is_none());
    let mut fellows = FxHashMap::<_, Fellows>::default();
    for own in free().filter(|own| !own.input.is_whole_run()) {
        let fellows = fellows.entry(own.scope()).or_default();
        fellows.placed_count += usize::from(own.place().is_some());
        fellows.places.extend(own.place());
    }
    let holds_run = |own: &Evidence<'_>| {
        let is_one_of_ranks = || {
            let fellows = &fellows[own.scope()];
            let is_named = own.named.is_some() && own.stated.len() == 1;
            is_named || (fellows.are_distinct_ranks() && fellows.placed_count > 1)
        };
        own.input.is_whole_run() || (!own.stated.is_empty() && !is_one_of_ranks())
    };
    let is_lone_argument = all.iter().all(|own| own.input.argument == all[0].input.argument);
    let top = common_path(all.iter().map(|own| parent(&own.input.path)));
    // Two files are mostly a before and an after. Many files of one thread each are one run.
    let is_plain = |own: &Evidence<'_>| {
        let sources = &own.input.profile.sources;
        let is_one_thread = sources.list.len() == 1 || sources.are_label_sets;
        own.input.is_loose() && own.place().is_none() && is_one_thread
    };
    let pools_loose = all.len() > 2 && free().filter(|own| is_plain(own)).count() == all.len();

    let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for (position, own) in all.iter().enumerate() {
        let (Input { path, argument, .. }, scope) = (own.input, own.scope());
        let key = match (&own.setup.run, &own.labelled) {
            (Some(run), _) => Key::Chosen(run),
            _ if holds_run(own) => Key::Alone(position),
            (_, Some(Labelled { start, labels, .. })) => {
                let scope = if scope.len() < argument.len() { "" } else { scope };
                Key::Labelled(scope, &path[..*start], labels)
            }
            _ if compares && !is_lone_argument && !study.repeats => Key::Together(argument, ""),
            // In a study, a file is a run unless its name or a folder of its own says otherwise.
            _ if study.is_on() => match own.place() {
                Some(_) if fellows[scope].are_distinct_ranks() => Key::Together(scope, "*"),
                Some(_) => {
                    Key::Together(scope, own.named.as_ref().map_or(own.folder(), |own| &own.stem))
                }
                None if own.folder().len() > argument.len() && !own.input.is_loose() => {
                    Key::Together(scope, own.folder())
                }
                None => Key::Alone(position),
            },
            _ if compares => match path[top.len()..].trim_start_matches('/').split_once('/') {
                Some((subfolder, _)) => Key::Together(top, subfolder),
                None => Key::Alone(position),
            },
            _ if own.place().is_some() => match &own.named {
                Some(named) if !fellows[scope].are_distinct_ranks() => {
                    Key::Together(scope, &named.stem)
                }
                _ => Key::Together(scope, "*"),
            },
            _ if pools_loose => Key::LooseFiles,
            _ if own.input.is_loose() => Key::Alone(position),
            _ => Key::Together(scope, own.folder()),
        };
        groups.entry(key).or_default().push(position);
    }
    groups.into_values().collect()
}
