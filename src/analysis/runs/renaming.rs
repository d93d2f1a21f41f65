//! Follows runs and inputs to their new names, in all the text that names them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arrangement::Arrangement;
use crate::analysis::registry::Definition;
use crate::analysis::setup::Setup;
use crate::language::formula::spelled;
use crate::profile::Sorting;

/// The old and the new name of each run and input whose name has changed.
#[derive(Default)]
pub struct Renaming(Vec<[String; 2]>);

/// The names of the runs and then of the inputs, each with whether it is a run's and its id.
fn names(arrangement: &Arrangement) -> impl Iterator<Item = ((bool, &str), &str)> {
    let runs = arrangement.runs.iter();
    let inputs = runs.clone().flat_map(|run| &run.parts).map(|part| &part.naming);
    runs.map(|run| ((true, &*run.id), &*run.name))
        .chain(inputs.map(|own| ((false, &*own.input_id), &*own.input_name)))
}

impl Renaming {
    pub fn between(old: &Arrangement, new: &Arrangement) -> Self {
        let now: FxHashMap<_, _> = names(new).collect();
        // Where a run and an input were called alike, the run is meant.
        let mut seen = FxHashSet::default();
        let old_names = names(old).filter(|&(_, name)| seen.insert(name));
        let pairs = old_names.filter_map(|(key, name)| Some([name, *now.get(&key)?]));
        let changed = pairs.filter(|pair| pair[0] != pair[1]);
        let mut pairs: Vec<_> = changed.map(|pair| pair.map(str::to_owned)).collect();
        pairs.order_by_key(|pair| std::cmp::Reverse(pair[0].len()));
        Self(pairs)
    }

    /// `text` with the new name, if it starts with an old one and `ends` holds for the rest.
    fn started(&self, text: &str, ends: fn(&str) -> bool) -> Option<String> {
        self.0.iter().find_map(|[old, new]| {
            text.strip_prefix(old).filter(|rest| ends(rest)).map(|rest| format!("{new}{rest}"))
        })
    }

    fn metric(&self, name: &str) -> Option<String> {
        self.started(name, |rest| rest.starts_with(": "))
    }

    /// The title of a trace's line.
    pub fn apply_to_title(&self, title: &mut String) {
        if let Some(new) = self.started(title, |rest| rest.is_empty() || rest.starts_with(' ')) {
            *title = new;
        }
    }

    pub fn apply_to_metric(&self, name: &mut String) {
        if let Some(new) = self.metric(name) {
            *name = new;
        }
    }

    pub fn apply_to_formulas(&self, formulas: &mut [Definition]) {
        for definition in formulas.iter_mut().filter(|_| !self.0.is_empty()) {
            definition.rename_within(&|name| self.metric(name));
        }
    }

    /// A pattern's conditions name a run's metric in braces.
    pub fn apply_to_pattern(&self, pattern: &mut String) {
        let opening =
            |name: &String| spelled(&format!("{name}: ")).strip_suffix('}').map(str::to_owned);
        let pairs = self.0.iter().filter_map(|[old, new]| opening(old).zip(opening(new)));
        let (pairs, mut renamed, mut rest) = (Vec::from_iter(pairs), String::new(), &**pattern);
        while let Some(brace) = rest.find('{') {
            let found = pairs.iter().find(|pair| rest[brace..].starts_with(&pair.0));
            let (old, new) = found.map_or(("{", "{"), |pair| (&pair.0, &pair.1));
            renamed = renamed + &rest[..brace] + new;
            rest = &rest[brace + old.len()..];
        }
        *pattern = renamed + rest;
    }

    pub fn apply_to_setup(&self, setup: &mut Setup) {
        for step in &mut setup.transforms {
            self.apply_to_pattern(&mut step.pattern);
            step.metrics.iter_mut().for_each(|name| self.apply_to_metric(name));
            self.apply_to_formulas(&mut step.formulas);
        }
        let ends = setup.excerpt.iter_mut().flat_map(|range| [&mut range.first, &mut range.last]);
        ends.for_each(|title| self.apply_to_title(title));
    }
}
