//! A metric or a formula in each single run, and what follows for a cell: its interval, and whether a
//! difference is noise.

use crate::analysis::{
    Calculation, Difference, MergedProfile, MetricDefinition, Model, Noise, Origin, Reading, Sample,
};
use crate::profile::{Metric, Side};
use crate::views::{RowId, Rows};

use super::Query;

/// One side of a metric, for any single run.
#[derive(Clone, Copy)]
pub struct InRuns<'a> {
    merged: &'a MergedProfile,
    calculation: &'a Calculation,
    /// The run or configuration whose costs the calculation reads.
    run: usize,
}

impl<'a> InRuns<'a> {
    /// `None` unless the metric reads only measured costs of one run.
    pub fn new(query: &'a Query, metric: &'a MetricDefinition, side: Side) -> Option<Self> {
        let calculation = metric.on(side);
        Some(Self {
            merged: query.merged(),
            calculation,
            run: query.registry().sole_run(calculation)?,
        })
    }

    /// The row's value in one of all runs. It is NaN if that lacks a metric.
    pub fn value(&self, run: usize, rows: &Rows, row: RowId) -> f64 {
        let Calculation { program, terms } = self.calculation;
        program.run_once(&|term| {
            let Reading::Cost(metric, side) = terms[term].reading else { return f64::NAN };
            let row = if terms[term].at_root { RowId::ROOT } else { row };
            let own = self.merged.in_single_run(run, &self.merged.profile.metrics[metric]);
            own.map_or(f64::NAN, |(own, factor)| rows.cost(own, row, side) * factor)
        })
    }

    /// Over the repeats in which the value is defined.
    pub fn sample(&self, rows: &Rows, row: RowId) -> Sample {
        self.sample_of(self.run, rows, row)
    }

    /// The same in another configuration.
    pub fn sample_of(&self, run: usize, rows: &Rows, row: RowId) -> Sample {
        let values = self.merged.positions_of(run).map(|run| self.value(run, rows, row));
        Sample::of(&Vec::from_iter(values.filter(|value| !value.is_nan())))
    }
}

/// Tells which differences from the baseline are within the noise.
pub struct NoiseTest<'a> {
    /// Of the metric, or of the first that its formula reads.
    noise: Noise<'a>,
    side: Side,
    formula: Option<InRuns<'a>>,
}

impl<'a> NoiseTest<'a> {
    /// `None` where nothing is known of the noise.
    pub fn new(query: &'a Query, metric: &'a MetricDefinition, side: Side) -> Option<Self> {
        let (registry, in_runs) = (query.registry(), InRuns::new(query, metric, side)?);
        let measured = &registry.all[*metric.on(side).metrics().first()?];
        let (baseline, factor) = registry.in_baseline(measured)?;
        let steps = [registry.sample_size(baseline) * factor, registry.sample_size(measured)];
        let noise = query.merged().noise(measured.run, registry.columns(measured), steps);
        let formula = (metric.origin != Origin::Measured).then_some(in_runs);
        let is_known = noise.has_repeats() || (formula.is_none() && steps != [0.0; 2]);
        is_known.then_some(Self { noise, side, formula })
    }

    pub fn is_noise(&self, rows: &Rows, row: RowId) -> bool {
        let cost = |metric: &Metric| rows.cost(metric, row, self.side);
        let Some(formula) = self.formula else { return !self.noise.is_exceeded(&cost) };
        let samples =
            [formula.merged.baseline, formula.run].map(|run| formula.sample_of(run, rows, row));
        let difference = Difference::between(samples[0], samples[1]);
        difference.is_some_and(|own| own.probability() > self.noise.chance_for(&cost))
    }

    /// What a cell says of a difference that is noise.
    pub fn explanation(&self) -> &'static str {
        match self.noise.has_repeats() {
            true => "Within the noise of the repeats",
            false => "Sampling alone can explain this",
        }
    }
}

/// The model of a row, if `metric` is the prediction.
pub fn model_of(
    query: &Query,
    metric: &MetricDefinition,
    rows: &Rows,
    row: RowId,
    side: Side,
) -> Option<Model> {
    let is_it =
        metric.origin == Origin::Measured && query.registry().columns(metric).fitted.is_some();
    let predictor = query.merged().predictor.as_ref().filter(|_| is_it)?;
    Some(predictor.model(&rows.members_on(row, side), side))
}
