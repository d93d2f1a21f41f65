//! A report as typed rows. These are public items of the crate.

use std::borrow::Cow;

use super::places::{Place, Places};
use crate::analysis::MetricDefinition;
use crate::profile::{Kind, Scope, Side};
use crate::query::SourceName;

/// The rows of a view, in preorder with the costliest child first. A table for each source has
/// those rows for one rank or thread after the other.
pub struct Table {
    pub(super) places: Places,
    pub(super) metrics: Vec<Metric>,
    /// Each column's title and values. The two sides of every metric come first.
    pub(super) values: Vec<(String, Vec<f64>)>,
    /// The same for the formulas of a prediction.
    pub(super) texts: Vec<(String, Vec<String>)>,
    pub(super) per_source: Option<PerSource>,
    pub(crate) notices: Vec<String>,
}

/// What each row of a table for each source is of.
#[derive(Default)]
pub struct PerSource {
    pub sources: Vec<SourceName>,
    /// For each row, its position in `sources` and among the places.
    pub rows: Vec<[u32; 2]>,
}

/// What a table's values are of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Metric {
    /// Where runs are compared it is `RUN: METRIC`, except in a table for each source.
    pub name: String,
    /// As the file spells it.
    pub unit: Option<String>,
    /// Present for a derived metric.
    pub formula: Option<String>,
    /// Whether the values of rows add up, as costs do and ratios don't.
    pub is_additive: bool,
}

impl Metric {
    pub(super) fn new(name: &str, definition: &MetricDefinition) -> Self {
        let MetricDefinition { unit, formula, is_additive, .. } = definition;
        Self {
            name: name.to_owned(),
            unit: unit.clone(),
            formula: formula.clone(),
            is_additive: *is_additive,
        }
    }
}

impl Table {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.per_source.as_ref().map_or(self.places.list.len(), |own| own.rows.len())
    }

    /// Only a table for each source can be empty, since any other has its root.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All rows, in their order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.len()).map(|position| Row { table: self, position })
    }

    /// The metrics that have values.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    /// What the table lacks, or why its totals differ from the file's, as sentences for the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }
}

/// One row of a [`Table`].
#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    position: usize,
}

impl<'a> Row<'a> {
    pub(super) fn place_position(self) -> usize {
        self.table
            .per_source
            .as_ref()
            .map_or(self.position, |own| own.rows[self.position][1] as usize)
    }

    pub(super) fn place(self) -> &'a Place {
        &self.table.places.list[self.place_position()]
    }

    fn scope(self) -> Scope {
        self.table.places.scope(self.place())
    }

    fn source_name(self) -> Option<&'a SourceName> {
        self.table.per_source.as_ref().map(|own| &own.sources[own.rows[self.position][0] as usize])
    }

    /// A row has the same id in all tables of one view and tree, whatever chooses and sorts them.
    pub fn id(self) -> u64 {
        self.place().id
    }

    /// The id of the row above this one. The first row has none.
    pub fn parent(self) -> Option<u64> {
        Some(self.table.places.parent(self.place())?.id)
    }

    /// The first row is at depth 0.
    pub fn depth(self) -> u32 {
        self.place().depth
    }

    /// What the row stands for.
    pub fn kind(self) -> Kind {
        self.scope().kind
    }

    /// In the profile's own spelling.
    pub fn name(self) -> Cow<'a, str> {
        self.table.places.name(self.place())
    }

    /// The names of the rows above this one, without `<total>`, and then its own.
    pub fn path(self) -> Vec<Cow<'a, str>> {
        self.table.places.path(self.place())
    }

    /// The file of the definition.
    pub fn file(self) -> Option<&'a str> {
        self.table.places.text(self.scope().file)
    }

    /// The line of the definition.
    pub fn line(self) -> Option<u32> {
        self.table.places.line(self.place())
    }

    /// The line of the call site. In the bottom-up view, it is a line of this row's function.
    pub fn call_line(self) -> Option<u32> {
        self.place().call_line()
    }

    /// The executable or library.
    pub fn module(self) -> Option<&'a str> {
        self.table.places.text(self.scope().module)
    }

    /// Whether it is a failed unwind, or has had children pruned.
    pub fn is_incomplete(self) -> bool {
        self.place().is_incomplete
    }

    /// Whether it is an artificial root, whose cost is not in the total.
    pub fn is_apart(self) -> bool {
        self.place().is_apart
    }

    /// The name of the run, in a table for each source.
    pub fn run(self) -> Option<&'a str> {
        Some(&self.source_name()?.run)
    }

    /// A label such as `rank 3 thread 1`, in a table for each source.
    pub fn source(self) -> Option<&'a str> {
        Some(&self.source_name()?.label)
    }

    /// The source's rank. A profile that names no ranks is rank 0.
    pub fn rank(self) -> Option<u64> {
        self.source_name()?.rank
    }

    /// The source's thread, if it is one.
    pub fn thread(self) -> Option<u64> {
        self.source_name()?.thread
    }

    /// The row's own cost and all below it. `None` if that is undefined, or the table lacks `metric`.
    pub fn inclusive(self, metric: &str) -> Option<f64> {
        self.value(metric, Side::Inclusive.name())
    }

    /// As [`Self::inclusive`], but without what the row calls.
    pub fn exclusive(self, metric: &str) -> Option<f64> {
        self.value(metric, Side::Exclusive.name())
    }

    /// The `n`, `mean`, `min`, `max` or `stddev` of the inclusive cost over the ranks or threads. The
    /// table has them if it was made with `stats`. With repeats, `low` and `high` are the ends of
    /// its 95% interval.
    pub fn statistic(self, metric: &str, statistic: &str) -> Option<f64> {
        self.value(metric, &format!("inclusive {statistic}"))
    }

    fn value(self, metric: &str, what: &str) -> Option<f64> {
        let is_it =
            |title: &str| title.strip_prefix(metric)?.strip_prefix(' ').map(|rest| rest == what);
        let (_, values) = self.table.values.iter().find(|own| is_it(&own.0) == Some(true))?;
        Some(values[self.position]).filter(|value| !value.is_nan())
    }
}
