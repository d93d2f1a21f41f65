//! One thing that a column can show, in one run.

use std::sync::Arc;
use std::sync::OnceLock;

use serde::Serialize;

use crate::analysis::{Calculation, Outcome, Reading};
use crate::profile::{Column, Metric, MetricDescriptor, NodeId, Profile, Side};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Measured,
    /// A formula in the profile.
    File,
    /// The sum of a group that we know by its members' names.
    Group,
    User,
}

pub struct MetricDefinition {
    /// Where runs are compared, the name starts with the run's name.
    pub name: String,
    prefix_len: usize,
    pub run: usize,
    pub origin: Origin,
    pub formula: Option<String>,
    pub unit: Option<String>,
    /// A `printf` format, or empty.
    pub format: String,
    /// For each side, whether the file asks for the metric to be shown.
    pub shown: [bool; 2],
    /// Whether a share of the total means something.
    pub is_additive: bool,
    pub has_values: bool,
    /// The value at the root. It is NaN where it is undefined, or needs the sources to be read.
    pub total: f64,
    /// Whether it adds up, and reads a metric to which a file has given negative values.
    pub is_signed: bool,
    /// What a percent is of: the total, or the sum of the magnitudes if the metric is signed.
    pub whole: f64,
    /// The positions in the registry of the metrics that this one can be drawn as a stack of.
    pub parts: Vec<usize>,
    pub(super) sample_size: OnceLock<f64>,
    sides: [Arc<Calculation>; 2],
    columns: OnceLock<Metric>,
    magnitudes: OnceLock<Metric>,
}

impl MetricDefinition {
    pub(super) fn measured(
        index: usize,
        metric: &Metric,
        descriptor: Option<&MetricDescriptor>,
    ) -> Self {
        let shown = [metric.shown, metric.shown && metric.is_summed()];
        Self {
            name: metric.name.clone(),
            prefix_len: metric.prefix_len,
            run: metric.run,
            origin: Origin::Measured,
            formula: None,
            unit: metric.unit.clone(),
            format: String::new(),
            shown: descriptor.map_or(shown, |descriptor| descriptor.shown),
            is_additive: metric.is_summed(),
            has_values: metric.has_values(),
            total: if metric.is_summed() {
                metric.total()
            } else {
                metric.value_of(&[NodeId::ROOT])
            },
            is_signed: metric.is_signed,
            whole: metric.total(),
            parts: Vec::new(),
            sides: Side::BOTH.map(|side| Calculation::of_cost(index, side)),
            sample_size: OnceLock::new(),
            columns: OnceLock::new(),
            magnitudes: OnceLock::new(),
        }
    }

    pub(super) fn derived(
        descriptor: &MetricDescriptor,
        origin: Origin,
        sides: [Calculation; 2],
        metrics: &[Metric],
    ) -> Self {
        let total = sides[0].at_nodes(metrics, &[NodeId::ROOT])[0];
        let read = sides[0].metrics();
        let reads_values = read.iter().any(|&metric| metrics[metric].has_values());
        let is_additive = read.iter().all(|&metric| metrics[metric].is_summed())
            && Side::BOTH.into_iter().all(|side| sides[side as usize].is_additive(side));
        Self {
            name: descriptor.name.clone(),
            prefix_len: 0,
            run: 0,
            origin,
            formula: None,
            unit: None,
            format: descriptor.format.clone(),
            // A formula that names its sides is the same in both columns.
            shown: match sides[0] == sides[1] {
                true => {
                    let is_exclusive = sides[0].costs().any(|cost| cost.1 == Some(Side::Exclusive))
                        && sides[0].costs().all(|cost| cost.1 != Some(Side::Inclusive));
                    [!is_exclusive, is_exclusive]
                        .map(|is_it| is_it && descriptor.shown != [false; 2])
                }
                false => descriptor.shown,
            },
            is_additive,
            has_values: origin == Origin::User
                || (reads_values && may_have_values(sides.each_ref(), total)),
            total,
            is_signed: is_additive && read.iter().any(|&metric| metrics[metric].is_signed),
            whole: total,
            parts: Vec::new(),
            sides: sides.map(Arc::new),
            sample_size: OnceLock::new(),
            columns: OnceLock::new(),
            magnitudes: OnceLock::new(),
        }
    }

    /// What [`Self::has_values`] was before a step of the transforms.
    pub fn had_values(&self, step: &Outcome) -> bool {
        let Calculation { program, terms } = &*self.sides[0];
        let total = program.run_once(&|term| match terms[term].reading {
            Reading::Cost(metric, _) => step.totals.get(metric).copied().unwrap_or(0.0),
            Reading::OverSources(..) => f64::NAN,
        });
        let had = |&metric: &usize| step.had_values.get(metric) == Some(&true);
        self.sides[0].metrics().iter().any(had)
            && (self.origin == Origin::Measured
                || may_have_values([&self.sides[0], &self.sides[1]], total))
    }

    pub(super) fn of_run(self, run: usize, run_name: &str) -> Self {
        let (name, prefix_len) = crate::profile::in_run(run_name, &self.name);
        Self { name, prefix_len, run, ..self }
    }

    pub fn bare_name(&self) -> &str {
        &self.name[self.prefix_len..]
    }

    /// The name without its run. A unit that the user gave apart from the name is appended.
    pub fn title(&self) -> String {
        match self
            .unit
            .as_deref()
            .filter(|unit| self.origin == Origin::User && !self.name.contains(&format!("({unit})")))
        {
            Some(unit) => format!("{} ({unit})", self.bare_name()),
            None => self.bare_name().to_owned(),
        }
    }

    pub fn on(&self, side: Side) -> &Arc<Calculation> {
        &self.sides[side as usize]
    }

    /// Whether a cell shows its percent of the total. A percent of a percent would only confuse.
    pub fn has_share(&self) -> bool {
        self.is_additive && self.unit.as_deref() != Some("%")
    }

    pub(super) fn magnitudes<'a>(&'a self, profile: &'a Profile) -> &'a Metric {
        let columns = self.columns(profile);
        match self.is_signed {
            true => {
                self.magnitudes.get_or_init(|| columns.magnitudes(&profile.tree, profile.rounding))
            }
            false => columns,
        }
    }

    pub(super) fn columns<'a>(&'a self, profile: &'a Profile) -> &'a Metric {
        if self.origin == Origin::Measured
            && let Some((metric, _)) = self.sides[0].as_cost()
        {
            return &profile.metrics[metric];
        }
        self.columns.get_or_init(|| {
            let [inclusive, exclusive] = self.sides.each_ref().map(|calculation| {
                let mut values =
                    calculation.program.run(profile.tree.len(), &mut |term, first, target| {
                        let term = &calculation.terms[term];
                        match term.reading {
                            Reading::Cost(metric, _) if term.at_root => {
                                target.fill(profile.metrics[metric].total())
                            }
                            Reading::Cost(metric, side) => {
                                profile.metrics[metric].column(side).copy_from(first, target)
                            }
                            Reading::OverSources(..) => target.fill(f64::NAN),
                        }
                    });
                values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
                Column::from_dense(values)
            });
            let metric = Metric::new(&self.name, inclusive, exclusive);
            let (unit, is_signed) = (self.unit.clone(), self.is_signed);
            Metric { unit, is_signed, run: self.run, prefix_len: self.prefix_len, ..metric }
        })
    }
}

/// A GPU database derives many metrics from counters that were not measured. Their total tells, unless
/// the formula needs the sources or names its sides.
fn may_have_values([inclusive, exclusive]: [&Calculation; 2], total: f64) -> bool {
    total.abs() > 0.0 || inclusive.inner().count() > 0 || inclusive == exclusive
}
