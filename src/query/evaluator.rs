//! Reads one column at any rows, whatever the column measures.

use std::sync::Arc;

use super::over_repeats::{InRuns, NoiseTest, model_of};
use super::source_reader::{Need, ReadFailures, Wanted};
use super::statistics_cache::SharedStatistics;
use super::{Cell, ColumnKey, Measure, Query};
use crate::analysis::{
    Calculation, LOSS, MetricDefinition, MetricRegistry, Model, Reading, Sample,
};
use crate::profile::Side;
use crate::profile::statistics::Statistic;
use crate::views::{RowId, Rows, SharedRows, percent, readable};

pub struct ColumnEvaluator<'a> {
    pub metric: &'a MetricDefinition,
    pub side: Side,
    pub measure: Measure,
    query: &'a Query,
    registry: &'a MetricRegistry,
    noise: Option<NoiseTest<'a>>,
    /// The baseline's form of `metric`, and the factor that converts it to `metric`'s unit.
    baseline: Option<(&'a MetricDefinition, f64)>,
    rows: SharedRows,
    per_source: Vec<PerSource<'a>>,
}

/// A calculation that the column needs for each source, and as much of it as has been done.
struct PerSource<'a> {
    calculation: &'a Arc<Calculation>,
    known: Option<SharedStatistics>,
    has_failed: bool,
}

impl<'a> ColumnEvaluator<'a> {
    /// `None` if there is no such metric. It is of use only at the `rows` that it is made for.
    pub fn new(query: &'a Query, rows: &SharedRows, key: &ColumnKey) -> Option<Self> {
        let (registry, &ColumnKey { side, measure, .. }) = (query.registry(), key);
        let metric = registry.get(&key.metric)?;
        let baseline =
            measure.is_against_baseline().then(|| registry.in_baseline(metric)).flatten();
        let own = metric.on(side);
        let calculations: Vec<_> = match measure {
            Measure::Of(_) => registry.sole_run(own).map(|_| own).into_iter().collect(),
            _ => own
                .inner()
                .chain(baseline.iter().flat_map(|base| base.0.on(side).inner()))
                .collect(),
        };
        let per_source = calculations.into_iter().map(|calculation| PerSource {
            calculation,
            known: query.statistics().get(rows, calculation),
            has_failed: false,
        });
        let (rows, per_source) = (rows.clone(), per_source.collect());
        let noise = baseline.and_then(|_| NoiseTest::new(query, metric, side));
        Some(Self { metric, side, measure, query, registry, noise, baseline, rows, per_source })
    }

    /// Values whose sources could not be read are undefined, instead of pending for ever.
    pub fn given(mut self, failures: &ReadFailures) -> Self {
        for own in &mut self.per_source {
            own.has_failed = own.known.as_ref().is_some_and(|known| failures.include(known));
        }
        self
    }

    pub fn reads_sources(&self) -> bool {
        !self.per_source.is_empty()
    }

    /// What a [`super::SourceReader`] must read before the `wanted` rows have their values.
    pub fn needs(&self, wanted: &Wanted) -> Vec<Need> {
        let need = |own: &PerSource<'_>| Need {
            rows: self.rows.clone(),
            calculation: own.calculation.clone(),
            wanted: wanted.clone(),
        };
        self.per_source.iter().map(need).collect()
    }

    fn statistic(&self, of: &Arc<Calculation>, statistic: Statistic, row: RowId) -> f64 {
        let own = self.per_source.iter().find(|own| Arc::ptr_eq(own.calculation, of));
        let value = own.and_then(|own| Some(own.known.as_ref()?.borrow().get(row)?.get(statistic)));
        value.unwrap_or(f64::NAN)
    }

    /// The formula comes after the sums, so a ratio is never added up.
    fn compute(&self, metric: &MetricDefinition, rows: &Rows, wanted: &[RowId]) -> Vec<f64> {
        let Calculation { program, terms } = &**metric.on(self.side);
        // The mean of ratios is not the ratio of means, and a share of the total is a ratio too.
        let is_ratio = !metric.is_additive || terms.iter().any(|term| term.at_root);
        if let Some(in_runs) = self.in_repeats(metric).filter(|_| is_ratio) {
            return wanted.iter().map(|&row| in_runs.sample(rows, row).mean).collect();
        }
        if let Some((cost, side)) = metric.on(self.side).as_cost() {
            return rows.costs(&self.registry.metrics()[cost], wanted, side);
        }
        program.run(wanted.len(), &mut |term, first, target| {
            for (value, &row) in target.iter_mut().zip(&wanted[first..]) {
                let row = if terms[term].at_root { RowId::ROOT } else { row };
                *value = match &terms[term].reading {
                    Reading::Cost(metric, side) => {
                        rows.cost(&self.registry.metrics()[*metric], row, *side)
                    }
                    Reading::OverSources(statistic, of) => self.statistic(of, *statistic, row),
                };
            }
        })
    }

    fn in_repeats<'b>(&'b self, metric: &'b MetricDefinition) -> Option<InRuns<'b>> {
        self.query
            .merged()
            .repeats
            .as_ref()
            .and_then(|_| InRuns::new(self.query, metric, self.side))
    }

    /// The row's value over the repeats, if the metric is of a configuration.
    pub fn repeats(&self, rows: &Rows, row: RowId) -> Option<Sample> {
        Some(self.in_repeats(self.metric)?.sample(rows, row))
    }

    /// The row's model, if the metric is the prediction.
    pub fn model(&self, rows: &Rows, row: RowId) -> Option<Model> {
        model_of(self.query, self.metric, rows, row, self.side)
    }

    /// The 95% interval of a mean or a prediction. Its ends are NaN for a single repeat.
    pub fn interval(&self, rows: &Rows, row: RowId) -> Option<[f64; 2]> {
        let of_mean = |own: Sample| [own.mean - own.margin(), own.mean + own.margin()];
        let predicted = self.model(rows, row).zip(self.query.merged().predictor.as_ref());
        let predicted = predicted.map(|(model, predictor)| model.interval(predictor.x));
        predicted.or_else(|| self.repeats(rows, row).map(of_mean))
    }

    /// Why a difference from the baseline may be chance, if it may.
    pub fn noise(&self, rows: &Rows, row: RowId) -> Option<&'static str> {
        let test = self.noise.as_ref()?;
        test.is_noise(rows, row).then(|| test.explanation())
    }

    /// NaN where a value is undefined, or not yet known.
    pub fn values(&self, rows: &Rows, wanted: &[RowId]) -> Vec<f64> {
        if let Measure::Low | Measure::High = self.measure {
            let end = |ends: [f64; 2]| ends[usize::from(self.measure == Measure::High)];
            return wanted
                .iter()
                .map(|&row| self.interval(rows, row).map_or(f64::NAN, end))
                .collect();
        }
        if let Measure::Of(statistic) = self.measure {
            return wanted
                .iter()
                .map(|&row| self.statistic(self.metric.on(self.side), statistic, row))
                .collect();
        }
        let mut values = self.compute(self.metric, rows, wanted);
        match self.baseline {
            _ if self.measure.is_sum() => {}
            None => values.fill(f64::NAN),
            Some((baseline, factor)) => {
                for (own, base) in values.iter_mut().zip(self.compute(baseline, rows, wanted)) {
                    // Converting a unit leaves an error in the last digit.
                    let difference = Some(*own - base * factor)
                        .filter(|d| d.is_nan() || d.abs() > own.abs() * 1e-14)
                        .unwrap_or(0.0);
                    *own = match self.measure {
                        Measure::Ratio => *own / (base * factor),
                        Measure::Percent => 100.0 * difference / self.baseline_total(),
                        _ => difference,
                    };
                }
            }
        }
        values
    }

    /// NaN unless the metric adds up, since only then does a share of its total mean something.
    fn baseline_total(&self) -> f64 {
        self.baseline
            .filter(|base| base.0.is_additive)
            .map_or(f64::NAN, |(baseline, factor)| baseline.whole * factor)
    }

    /// NaN where it is undefined, and `None` while the sources are being read.
    pub fn value(&self, rows: &Rows, row: RowId) -> Option<f64> {
        if let Some((metric, side)) =
            self.metric.on(self.side).as_cost().filter(|_| self.measure.is_sum())
        {
            return Some(rows.cost(&self.registry.metrics()[metric], row, side));
        }
        // A formula's `total` reads the root.
        let is_settled = |own: &PerSource<'_>| {
            let has =
                |row| own.known.as_ref().is_some_and(|known| known.borrow().get(row).is_some());
            own.has_failed || (has(row) && has(RowId::ROOT))
        };
        self.per_source.iter().all(is_settled).then(|| self.values(rows, &[row])[0])
    }

    pub fn unit(&self) -> Option<&str> {
        match self.measure {
            Measure::Percent | Measure::Of(Statistic::Rstddev) => Some("%"),
            Measure::Ratio | Measure::Of(Statistic::Imbalance) => Some("×"),
            Measure::Of(Statistic::Cv | Statistic::N) => None,
            _ => self.metric.unit.as_deref(),
        }
    }

    /// Whether values lie on either side of "no change".
    pub fn is_signed(&self) -> bool {
        self.metric.name == LOSS || self.measure.is_against_baseline()
    }

    /// A statistic sorts and colours only once every row has it: half of that would mislead.
    pub fn is_complete(&self) -> bool {
        let has_had_a_pass = |known: &SharedStatistics| known.borrow().dense_len() > 0;
        self.per_source.iter().all(|own| own.known.as_ref().is_some_and(has_had_a_pass))
    }

    /// Whether 1, not 0, means that there is nothing to see.
    pub fn is_ratio(&self) -> bool {
        matches!(self.measure, Measure::Ratio | Measure::Of(Statistic::Imbalance))
    }

    pub fn cell(&self, rows: &Rows, row: RowId) -> Cell {
        let Some(value) = self.value(rows, row) else { return Cell::pending() };
        let is_in_own_unit = !self.is_ratio()
            && self.unit() == self.metric.unit.as_deref()
            && self.measure != Measure::Of(Statistic::N);
        let cell =
            Cell::plain(value, self.unit(), if is_in_own_unit { &self.metric.format } else { "" });
        let cell = match self.measure {
            Measure::Sum if self.metric.name == LOSS => cell.signed(value, value / 100.0),
            Measure::Sum => self.stacked(Cell::new(self.metric, value), value, rows, row),
            Measure::Percent => cell.signed(value, value / 100.0),
            Measure::Difference => {
                let share = value / self.baseline_total();
                cell.with_share(share).signed(value, share)
            }
            _ => cell,
        };
        match self.noise(rows, row) {
            Some(why) => cell.within_noise(why),
            None if self.measure.is_sum() => self.with_interval(cell, value, rows, row),
            None => cell,
        }
    }

    fn with_interval(&self, mut cell: Cell, value: f64, rows: &Rows, row: RowId) -> Cell {
        let Some([low, high]) = self.interval(rows, row).filter(|own| own[0] <= own[1]) else {
            return cell;
        };
        let [from, to] = [low, high].map(|end| readable(end, self.unit()));
        cell.remark = format!("95% interval: {from} to {to}");
        cell.margin = match 100.0 * (high - value).max(value - low) / value.abs() {
            margin @ ..9.95 => format!("±{margin:.1}%"),
            margin @ ..999.5 => format!("±{margin:.0}%"),
            _ if value == 0.0 => String::new(),
            _ => "±>999%".to_owned(),
        };
        if let Some((model, predictor)) =
            self.model(rows, row).zip(self.query.merged().predictor.as_ref())
        {
            cell.remark += &format!("\n{}", model.formula(&predictor.label));
            cell.remark += &model.caveat().map(|text| format!("\n{text}")).unwrap_or_default();
            cell.margin.extend(model.is_poor().then_some('?'));
        }
        cell
    }

    pub fn parts(&self) -> impl Iterator<Item = &MetricDefinition> {
        let is_stack = self.measure.is_sum() && !self.metric.parts.is_empty();
        self.metric.parts.iter().filter(move |_| is_stack).map(|&part| &self.registry.all[part])
    }

    fn stacked(&self, mut cell: Cell, whole: f64, rows: &Rows, row: RowId) -> Cell {
        for part in self.parts().filter(|_| whole > 0.0) {
            let share = self.compute(part, rows, &[row])[0] / whole;
            cell.parts.push(share.clamp(0.0, 1.0) as f32);
            if share > 0.0 {
                cell.exact += &format!("\n{} {}", percent(share), part.bare_name());
            }
        }
        cell
    }
}
