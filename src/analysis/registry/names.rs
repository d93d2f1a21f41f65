//! The names that a formula can use, with hpcviewer's numbers turned into names.

use std::cell::Cell;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Definition, Origin};
use crate::analysis::MergedProfile;
use crate::language::formula::{Expression, Function, Modifier, Sigil, parse};
use crate::language::syntax::{Fault, Span};
use crate::profile::{MetricDescriptor, Profile, Side, conversion, unit_in};

/// Formulas are limited because anyone can write a link, and each formula is compiled with all that
/// it uses.
const MOST_FORMULAS: usize = 25_000;

pub type Descriptors = IndexMap<String, MetricDescriptor, FxBuildHasher>;

pub struct Defined {
    pub origin: Origin,
    pub text: String,
    /// The parsed formula of each side.
    pub expressions: Result<[Expression; 2], Fault>,
}

pub struct Names<'a> {
    pub merged: &'a MergedProfile,
    /// The positions of the measured metrics, both by whole name and by name without the run.
    measured: FxHashMap<&'a str, Vec<usize>>,
    pub defined: IndexMap<String, Defined, FxBuildHasher>,
    /// How many parts of formulas have been compiled.
    pub steps: Cell<usize>,
}

/// What a name stands for in one run.
pub enum Meaning {
    /// A measured metric's position, and the factor to the unit that was named.
    Metric(usize, f64),
    /// A metric that only other runs have.
    Absent,
    Formula(usize),
}

impl<'a> Names<'a> {
    pub fn new(merged: &'a MergedProfile) -> Self {
        let mut measured = FxHashMap::<_, Vec<_>>::default();
        for (index, metric) in merged.profile.metrics.iter().enumerate() {
            measured.entry(metric.bare_name()).or_default().push(index);
            if metric.prefix_len > 0 {
                measured.entry(&*metric.name).or_default().push(index);
            }
        }
        Self { merged, measured, defined: IndexMap::default(), steps: Cell::new(0) }
    }

    pub fn is_measured(&self, name: &str) -> bool {
        self.measured.contains_key(name)
    }

    /// Adds a formula that a file defines. A side with no formula of its own takes the other
    /// side's, which is just as valid for a ratio of sums.
    pub fn add_from_file(
        &mut self,
        descriptor: &MetricDescriptor,
        origin: Origin,
        profile: &Profile,
    ) {
        let [inclusive, exclusive] = descriptor.formulas.each_ref().map(Option::as_deref);
        let (Some(first), Some(second)) = (inclusive.or(exclusive), exclusive.or(inclusive)) else {
            return;
        };
        if self.defined.len() < MOST_FORMULAS / 2 && !self.is_measured(&descriptor.name) {
            let expressions =
                named(first, profile).and_then(|first| Ok([first.0, named(second, profile)?.0]));
            let text = expressions.as_ref().map_or(first.to_owned(), |both| both[0].to_string());
            self.defined.insert(descriptor.name.clone(), Defined { origin, text, expressions });
        }
    }

    pub fn add_from_user(
        &mut self,
        definition: &Definition,
        descriptors: &Descriptors,
    ) -> Result<(), Fault> {
        let Definition { name, formula, .. } = definition;
        definition.check()?;
        if self.is_measured(name)
            || self.defined.contains_key(name)
            || descriptors.contains_key(name)
        {
            return Err(Fault::whole(format!("The name {name} is taken. Choose another.")));
        } else if self.defined.len() >= MOST_FORMULAS {
            return Err(Fault::whole("There are too many formulas."));
        }
        let expressions =
            named(formula, first_input(self.merged)).map(|(both, _)| [both.clone(), both]);
        self.defined.insert(
            name.clone(),
            Defined { origin: Origin::User, text: formula.clone(), expressions },
        );
        Ok(())
    }

    /// What `name` means in `run`. Also returns the run that the name itself chooses, if it does.
    pub fn resolve(&self, name: &str, run: usize) -> Option<(Meaning, Option<usize>)> {
        let metrics = &self.merged.profile.metrics;
        let namesakes = self.measured.get(name).map_or(&[][..], Vec::as_slice);
        let is_whole_name = |&&index: &&usize| metrics[index].name == name;
        if let Some(&index) = namesakes.iter().find(is_whole_name) {
            return Some((Meaning::Metric(index, 1.0), Some(metrics[index].run)));
        } else if let Some(index) = self.defined.get_index_of(name) {
            return Some((Meaning::Formula(index), None));
        } else if let Some(&index) = namesakes.iter().find(|&&index| metrics[index].run == run) {
            return Some((Meaning::Metric(index, 1.0), None));
        }
        self.steps.set(self.steps.get() + (metrics.len() + self.merged.runs.len()) / 16);
        let runs = || self.merged.runs.iter().enumerate();
        let by_name = runs().map(|(run, own)| (run, &own.name));
        for (run, run_name) in by_name.chain(runs().map(|(run, own)| (run, &own.id))) {
            let bare = name.strip_prefix(run_name).and_then(|rest| rest.strip_prefix(": "));
            if let Some(index) = bare.and_then(|bare| self.defined.get_index_of(bare)) {
                return Some((Meaning::Formula(index), Some(run)));
            }
        }
        let renamed =
            self.merged.metric_by_run_id(name).filter(|renamed| self.is_measured(renamed));
        if let Some(&index) = renamed.and_then(|renamed| self.measured[&*renamed].first()) {
            return Some((Meaning::Metric(index, 1.0), Some(metrics[index].run)));
        }
        let unit = namesakes.first().map_or(unit_in(name), |&index| metrics[index].unit.as_deref());
        let mut convertible = metrics.iter().enumerate().filter_map(|(index, metric)| {
            Some((index, conversion((metric.bare_name(), metric.unit.as_deref()), (name, unit))?))
        });
        let exists = convertible.clone().next().is_some();
        let own = convertible.find(|&(index, _)| metrics[index].run == run);
        exists.then(|| {
            (own.map_or(Meaning::Absent, |(index, factor)| Meaning::Metric(index, factor)), None)
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        let metrics = self.merged.profile.metrics.iter();
        metrics
            .flat_map(|metric| [metric.bare_name(), &metric.name])
            .chain(self.defined.keys().map(String::as_str))
    }
}

/// The input whose column numbers a user's `$n` refers to.
pub fn first_input(merged: &MergedProfile) -> &Profile {
    &merged.runs[0].parts[0].profile
}

/// Parses, and replaces numbered columns by names. Also returns whether there were any.
pub fn named(text: &str, profile: &Profile) -> Result<(Expression, bool), Fault> {
    let (mut expression, mut had_numbers) = (parse(text)?, false);
    expression.for_each_reference(&mut |reference| {
        if let Expression::Numbered(sigil, number, span) = reference {
            let unknown =
                || Fault::at(text, span, format!("No metric here has the number {number}."));
            (*reference, had_numbers) =
                (column(profile, *sigil, *number, span).ok_or_else(unknown)?, true);
        }
        Ok(())
    })?;
    Ok((expression, had_numbers))
}

fn column(profile: &Profile, sigil: Sigil, number: u32, span: &Span) -> Option<Expression> {
    let taxonomy = &profile.taxonomy;
    let (metric, side, statistic) = match sigil {
        Sigil::Ordered => (taxonomy.ordered.get(&number)?, None, None),
        // Formats that hpcviewer doesn't read count their columns from the left.
        _ if taxonomy.columns.is_empty() => (
            &profile.metrics.get(number as usize / 2)?.name,
            Some(Side::BOTH[number as usize % 2]),
            None,
        ),
        _ => taxonomy
            .columns
            .get(&number)
            .map(|column| (&column.metric, column.side, column.statistic))?,
    };
    let modifier = match (sigil, side) {
        (Sigil::AtRoot, _) => Some(Modifier::Total),
        (_, Some(Side::Inclusive)) => Some(Modifier::Inclusive),
        (_, Some(Side::Exclusive)) => Some(Modifier::Exclusive),
        (_, None) => None,
    };
    let functions = statistic.map(Function::Of).into_iter().chain(modifier.map(Function::With));
    let name = Expression::Name(metric.clone(), span.clone());
    Some(
        functions
            .fold(name, |inner, function| Expression::Call(function, vec![inner], span.clone())),
    )
}
