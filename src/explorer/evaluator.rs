//! Reads one column at any rows, whatever the column measures.

use std::sync::Arc;

use crate::query::Measure;

use super::cost;
use super::measuring::{Measured, Measuring};
use crate::analysis::{Calculation, LOSS, MetricDefinition, MetricRegistry, Reading};
use crate::profile::Side;
use crate::profile::statistics::Statistic;
use crate::query::Cell;
use crate::query::ColumnKey;
use crate::views::{RowId, Rows, Shape, percent};

pub struct ColumnEvaluator<'a> {
    pub quantity: &'a MetricDefinition,
    pub side: Side,
    pub measure: Measure,
    registry: &'a MetricRegistry,
    /// With the factor to `quantity`'s unit.
    baseline: Option<(&'a MetricDefinition, f64)>,
    /// What must be computed for each source, and as much of it as has been.
    pub needs: Vec<(&'a Arc<Calculation>, Option<&'a Measured>)>,
}

impl<'a> ColumnEvaluator<'a> {
    pub fn new(
        registry: &'a MetricRegistry,
        measuring: &'a Measuring,
        shape: Shape,
        key: &ColumnKey,
    ) -> Option<Self> {
        let quantity = registry.get(&key.metric)?;
        let (own, is_compared) =
            (quantity.on(key.side), !matches!(key.measure, Measure::Sum | Measure::Of(_)));
        let baseline = is_compared.then(|| registry.in_baseline(quantity)).flatten();
        let needs: Vec<_> = match key.measure {
            Measure::Of(_) => registry.sole_run(own).map(|_| own).into_iter().collect(),
            _ => own
                .inner()
                .chain(baseline.iter().flat_map(|base| base.0.on(key.side).inner()))
                .collect(),
        };
        let needs = needs.into_iter().map(|need| (need, measuring.table(shape, need))).collect();
        Some(Self { quantity, side: key.side, measure: key.measure, registry, baseline, needs })
    }

    fn statistic(&self, of: &Arc<Calculation>, statistic: Statistic, row: RowId) -> f64 {
        let table = self.needs.iter().find(|need| Arc::ptr_eq(need.0, of)).and_then(|need| need.1);
        table.and_then(|table| table.statistics(row)).map_or(f64::NAN, |all| all.get(statistic))
    }

    /// The formula comes after the sums, so a ratio is never added up.
    fn compute(&self, quantity: &MetricDefinition, rows: &Rows, wanted: &[RowId]) -> Vec<f64> {
        let Calculation { program, terms } = &**quantity.on(self.side);
        program.run(wanted.len(), &mut |term, first, target| {
            for (value, &row) in target.iter_mut().zip(&wanted[first..]) {
                let row = if terms[term].at_root { RowId::ROOT } else { row };
                *value = match &terms[term].reading {
                    Reading::Cost(metric, side) => {
                        cost(&self.registry.metrics()[*metric], rows, row, *side)
                    }
                    Reading::OverSources(statistic, of) => self.statistic(of, *statistic, row),
                };
            }
        })
    }

    /// NaN where a value is undefined, or not yet known.
    pub fn values(&self, rows: &Rows, wanted: &[RowId]) -> Vec<f64> {
        if let Measure::Of(statistic) = self.measure {
            return wanted
                .iter()
                .map(|&row| self.statistic(self.quantity.on(self.side), statistic, row))
                .collect();
        }
        let mut values = self.compute(self.quantity, rows, wanted);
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

    /// NaN unless a share of it means something.
    fn baseline_total(&self) -> f64 {
        self.baseline
            .filter(|base| base.0.is_additive)
            .map_or(f64::NAN, |(baseline, factor)| baseline.total * factor)
    }

    /// NaN where it is undefined, and `None` while the sources are being read.
    pub fn value(&self, rows: &Rows, row: RowId) -> Option<f64> {
        if let Some((metric, side)) =
            self.quantity.on(self.side).as_cost().filter(|_| self.measure.is_sum())
        {
            return Some(cost(&self.registry.metrics()[metric], rows, row, side));
        }
        let has = |table: &Measured| {
            [row, RowId::ROOT].into_iter().all(|row| table.statistics(row).is_some())
        };
        self.needs.iter().all(|need| need.1.is_some_and(has)).then(|| self.values(rows, &[row])[0])
    }

    pub fn unit(&self) -> Option<&str> {
        match self.measure {
            Measure::Percent | Measure::Of(Statistic::Rstddev) => Some("%"),
            Measure::Ratio | Measure::Of(Statistic::Imbalance) => Some("×"),
            Measure::Of(Statistic::Cv | Statistic::N) => None,
            _ => self.quantity.unit.as_deref(),
        }
    }

    /// Whether values lie on either side of "no change".
    pub fn is_signed(&self) -> bool {
        self.quantity.name == LOSS || !matches!(self.measure, Measure::Sum | Measure::Of(_))
    }

    /// A statistic sorts and colours only once every row has it: half of that would mislead.
    pub fn is_complete(&self) -> bool {
        self.needs.iter().all(|need| need.1.is_some_and(Measured::has_had_a_pass))
    }

    /// Whether 1, not 0, means that there is nothing to see.
    pub fn is_ratio(&self) -> bool {
        matches!(self.measure, Measure::Ratio | Measure::Of(Statistic::Imbalance))
    }

    pub fn cell(&self, rows: &Rows, row: RowId) -> Cell {
        let Some(value) = self.value(rows, row) else { return Cell::pending() };
        let is_in_own_unit = !self.is_ratio()
            && self.unit() == self.quantity.unit.as_deref()
            && self.measure != Measure::Of(Statistic::N);
        let cell = Cell::plain(
            value,
            self.unit(),
            if is_in_own_unit { &self.quantity.format } else { "" },
        );
        match self.measure {
            Measure::Sum if self.quantity.name == LOSS => cell.signed(value, value / 100.0),
            Measure::Sum => self.stacked(Cell::new(self.quantity, value), value, rows, row),
            Measure::Percent => cell.signed(value, value / 100.0),
            Measure::Difference => {
                let share = value / self.baseline_total();
                cell.with_share(share).signed(value, share)
            }
            _ => cell,
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &MetricDefinition> {
        let is_stack = self.measure.is_sum() && !self.quantity.parts.is_empty();
        self.quantity.parts.iter().filter(move |_| is_stack).map(|&part| &self.registry.all[part])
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
