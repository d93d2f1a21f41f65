//! A tree table: the open rows of a view, in the order of a column.

use super::{ColumnEvaluator, ColumnKey, LeadingMetric, Measure, Query, Sort};
use crate::profile::Side;
use crate::views::{Order, Outline, Shape, SortKey};

#[derive(Clone)]
pub struct Table {
    pub outline: Outline,
    /// All that the orders which the outline keeps depend on: the query's revision, its count of
    /// passes over the sources, the leading metric, and the sort.
    sorted_by: Option<(u32, u32, String, Sort)>,
}

impl Table {
    /// Only the root is open.
    pub fn new(query: &Query, shape: Shape) -> Self {
        Self { outline: Outline::new(query.rows(shape)), sorted_by: None }
    }

    /// Calls `visit` with the outline and the order of its rows. `metric` is the leading one.
    pub fn sorted<T>(
        &mut self,
        query: &Query,
        metric: &str,
        sort: Sort,
        visit: impl FnOnce(&mut Outline, &Order<'_>) -> T,
    ) -> T {
        let sorted_by = Some((query.revision(), query.pass_count(), metric.to_owned(), sort));
        if sorted_by != self.sorted_by {
            self.outline.forget_order();
            self.sorted_by = sorted_by;
        }
        let keys = sort.column(metric).map(|column| {
            let evaluators = sort_keys(query, column)
                .filter_map(|key| ColumnEvaluator::new(query, &self.outline.rows, &key))
                .filter(ColumnEvaluator::is_complete);
            evaluators.take(2).map(as_sort_key).collect()
        });
        visit(&mut self.outline, &Order { keys, ascending: sort.ascending })
    }
}

fn as_sort_key(evaluator: ColumnEvaluator<'_>) -> SortKey<'_> {
    Box::new(move |rows, siblings| {
        let mut values = evaluator.values(rows, siblings);
        if evaluator.metric.is_signed && evaluator.measure == Measure::Sum {
            values.iter_mut().for_each(|value| *value = value.abs());
        }
        values
    })
}

/// The column that sorts, and those that break its ties or stand in while its statistics are read.
fn sort_keys(query: &Query, column: ColumnKey) -> impl Iterator<Item = ColumnKey> {
    let tie_side = match (column.measure, column.side) {
        (Measure::Sum, Side::Inclusive) => Side::Exclusive,
        (Measure::Sum, Side::Exclusive) => Side::Inclusive,
        (_, side) => side,
    };
    let cost = LeadingMetric::new(query, &column.metric).cost_definition();
    let tie_break = ColumnKey::sum(&column.metric, tie_side);
    let last_resort = cost.map(|cost| ColumnKey::sum(&cost.name, Side::Inclusive));
    [column, tie_break].into_iter().chain(last_resort)
}
