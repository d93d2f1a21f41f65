//! Every metric of a merged profile by name, with the formulas compiled.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::{Descriptors, Names, first_input, named};
use super::{Definition, MetricDefinition, Origin, compile, groups};
use crate::analysis::{Calculation, LOSS, MergedProfile};
use crate::language::syntax::Fault;
use crate::profile::{
    Metric, MetricDescriptor, Side, bytes_in, conversion, is_same_unit, seconds_in, unit_in,
};

pub struct MetricRegistry {
    merged: Arc<MergedProfile>,
    /// The measured metrics come first, each at its position in the profile.
    pub all: Vec<MetricDefinition>,
    by_name: FxHashMap<String, usize>,
    /// For each name without its run, the metric of each run that has it.
    pub(super) by_bare_name: FxHashMap<String, Vec<usize>>,
    pub(super) descriptors: Descriptors,
    /// For each of the user's definitions, why it has no column.
    pub faults: Vec<Option<Fault>>,
    /// Why formulas in the files have no column.
    pub notices: Vec<String>,
}

impl MetricRegistry {
    pub fn new(merged: Arc<MergedProfile>, definitions: &[Definition]) -> Self {
        let mut names = Names::new(&merged);
        let mut descriptors = groups::descriptors_of(&merged, &mut names);
        let file_count = names.defined.len();
        let mut faults: Vec<_> = definitions
            .iter()
            .map(|definition| names.add_from_user(definition, &descriptors).err())
            .collect();
        let mut registry = Self {
            merged: merged.clone(),
            all: Vec::new(),
            by_name: FxHashMap::default(),
            by_bare_name: FxHashMap::default(),
            descriptors: Descriptors::default(),
            faults: Vec::new(),
            notices: Vec::new(),
        };
        for (index, metric) in merged.profile.metrics.iter().enumerate() {
            registry.push(MetricDefinition::measured(
                index,
                metric,
                descriptors.get(metric.bare_name()),
            ));
        }
        let mut broken = Vec::new();
        for (name, defined) in &names.defined.as_slice()[..file_count] {
            match registry.derive(&names, &descriptors[name], defined.origin, None) {
                Ok(()) => {}
                Err(fault) => {
                    broken.push(format!("{name} ({})", fault.message.trim_end_matches('.')))
                }
            }
        }
        if let Some(first) = broken.first() {
            let more = if broken.len() > 1 {
                format!(", and {} more", broken.len() - 1)
            } else {
                String::new()
            };
            registry
                .notices
                .push(format!("A formula in the profile can't be computed: {first}{more}."));
        }
        for (definition, fault) in
            definitions.iter().zip(&mut faults).filter(|(_, fault)| fault.is_none())
        {
            let descriptor = groups::add_from_user(&mut descriptors, definition);
            *fault =
                registry.derive(&names, descriptor, Origin::User, Some(&definition.unit)).err();
        }
        (registry.descriptors, registry.faults) = (descriptors, faults);
        registry.find_parts();
        registry
    }

    fn push(&mut self, mut definition: MetricDefinition) {
        if definition.is_signed {
            definition.whole = self.magnitudes(&definition).total();
        }
        self.by_name.entry(definition.name.clone()).or_insert(self.all.len());
        self.by_bare_name
            .entry(definition.bare_name().to_owned())
            .or_default()
            .push(self.all.len());
        self.all.push(definition);
    }

    /// Adds the metric that a formula defines. A formula that depends on the run gives one metric
    /// for each run.
    fn derive(
        &mut self,
        names: &Names<'_>,
        descriptor: &MetricDescriptor,
        origin: Origin,
        unit: Option<&str>,
    ) -> Result<(), Fault> {
        let (metrics, mut derived) = (&names.merged.profile.metrics, Vec::new());
        for (run, run_name) in names.merged.runs.iter().map(|run| &*run.name).enumerate() {
            let [inclusive, exclusive] =
                Side::BOTH.map(|side| compile::compile(names, &descriptor.name, run, side));
            let ((inclusive, follows_run), (exclusive, _)) = (inclusive?, exclusive?);
            let read = inclusive.metrics();
            let mut definition =
                MetricDefinition::derived(descriptor, origin, [inclusive, exclusive], metrics);
            // In a user's `1000 * x`, the unit of x would be wrong.
            let common_unit =
                read.first().and_then(|&first| metrics[first].unit.as_deref()).filter(|&common| {
                    origin != Origin::User
                        && definition.is_additive
                        && read
                            .iter()
                            .all(|&metric| metrics[metric].unit.as_deref() == Some(common))
                });
            let percent = descriptor.format.ends_with("%%").then_some("%");
            let unit = unit
                .filter(|unit| !unit.is_empty())
                .or(unit_in(&descriptor.name))
                .or(percent)
                .or(common_unit);
            definition.unit = unit.map(str::to_owned);
            // A file's `%6.0f` would print 138 MB in nine digits.
            if origin == Origin::File
                && unit.is_some_and(|unit| bytes_in(unit).or(seconds_in(unit)).is_some())
            {
                definition.format.clear();
            }
            definition.formula = Some(names.defined[&descriptor.name].text.clone());
            if !follows_run {
                definition.run = read.last().map_or(0, |&metric| metrics[metric].run);
                derived.push(definition);
                break;
            }
            derived.push(definition.of_run(run, run_name));
        }
        derived.into_iter().for_each(|definition| self.push(definition));
        Ok(())
    }

    pub fn metrics(&self) -> &[Metric] {
        &self.merged.profile.metrics
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<&MetricDefinition> {
        Some(&self.all[self.position(name)?])
    }

    /// The metrics with this name in any run, in the order of their runs.
    pub fn namesakes(&self, bare_name: &str) -> impl DoubleEndedIterator<Item = &MetricDefinition> {
        self.by_bare_name.get(bare_name).into_iter().flatten().map(|&index| &self.all[index])
    }

    /// The same metric in `run`, and the factor that converts its values to `definition`'s unit.
    pub fn counterpart<'a>(
        &'a self,
        definition: &MetricDefinition,
        run: usize,
    ) -> Option<(&'a MetricDefinition, f64)> {
        let converted = |other: &'a MetricDefinition| {
            let [from, to] = [other, definition].map(|own| (own.bare_name(), own.unit.as_deref()));
            Some((other, conversion(from, to)?))
        };
        let (first, own) = self.merged.profile.metrics_of_run(run);
        let count = if definition.origin == Origin::Measured { own.len() } else { 0 };
        let namesakes = self.namesakes(definition.bare_name());
        let namesakes = namesakes.filter(|other| other.run == run && other.name != LOSS);
        namesakes.chain(&self.all[first..first + count]).find_map(converted)
    }

    /// The cost of one sample of a measured metric, or zero if that is unknown.
    pub fn sample_size(&self, definition: &MetricDefinition) -> f64 {
        let find = || self.merged.sample_size(definition.run, self.columns(definition));
        *definition.sample_size.get_or_init(find)
    }

    pub fn in_baseline(&self, definition: &MetricDefinition) -> Option<(&MetricDefinition, f64)> {
        self.counterpart(definition, self.merged.baseline)
    }

    /// The metric that gives boxes their widths: `definition` itself, unless its values don't add
    /// up, as for a ratio. Then it is the first cost that its formula names, or else that its run has.
    pub fn cost_behind<'a>(
        &'a self,
        definition: &'a MetricDefinition,
    ) -> Option<&'a MetricDefinition> {
        if definition.is_additive {
            return Some(definition);
        }
        let named = definition.on(Side::Inclusive).metrics();
        let measured = self.all[..self.metrics().len()].iter();
        let of_run = measured.filter(|own| !named.is_empty() && own.run == definition.run);
        named.iter().map(|&metric| &self.all[metric]).chain(of_run).find(|own| own.is_additive)
    }

    /// The values of an additive metric at every node.
    pub fn columns<'a>(&'a self, definition: &'a MetricDefinition) -> &'a Metric {
        definition.columns(&self.merged.profile)
    }

    /// As [`Self::columns`], but gains and losses don't cancel. It is what ranks and draws.
    pub fn magnitudes<'a>(&'a self, definition: &'a MetricDefinition) -> &'a Metric {
        definition.magnitudes(&self.merged.profile)
    }

    /// The run whose sources `calculation` can be done for, if it reads the costs of only one run.
    pub fn sole_run(&self, calculation: &Calculation) -> Option<usize> {
        compile::sole_run(self.metrics(), calculation)
    }

    /// Fills in `parts`. A group is drawn as a stack of its additive members that have its run and
    /// unit.
    fn find_parts(&mut self) {
        for part in 0..self.all.len() {
            let own = &self.all[part];
            let group = self
                .descriptors
                .get(own.bare_name())
                .and_then(|descriptor| self.by_bare_name.get(descriptor.parent.as_ref()?));
            let fits = |&&whole: &&usize| {
                let whole = &self.all[whole];
                whole.is_additive
                    && own.is_additive
                    && own.has_values
                    && whole.run == own.run
                    && is_same_unit(whole.unit.as_deref(), own.unit.as_deref())
            };
            if let Some(&whole) = group.into_iter().flatten().find(fits) {
                self.all[whole].parts.push(part);
            }
        }
    }

    /// The definition as it is saved. A column's number means something else in the next profile,
    /// so it is replaced by the column's name.
    pub fn stored_form(&self, definition: &Definition) -> Definition {
        let [name, mut formula, unit] = [&definition.name, &definition.formula, &definition.unit]
            .map(|text| text.trim().to_owned());
        if let Ok((expression, true)) = named(&formula, first_input(&self.merged)) {
            formula = expression.to_string();
        }
        Definition { name, formula, unit, format: definition.format.clone() }
    }
}
