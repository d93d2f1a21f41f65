//! A report as typed rows and columns. These are public items of the crate.

use std::borrow::Cow;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::MetricDefinition;
use crate::profile::{Kind, Mark, Side};
use crate::query::{self, SourceName};
use crate::views::{RowId, Rows};

/// The rows of a view, in preorder with the costliest child first. A table for each source has
/// those rows for one rank or thread after the other.
pub struct Table {
    pub(super) places: Places,
    pub(super) metrics: Vec<Metric>,
    /// Each column's title and values. The two sides of every metric come first.
    pub(super) values: Vec<(String, Vec<f64>)>,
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

/// What the rows of a view stand for.
pub struct Places {
    pub list: Vec<Place>,
    pub texts: Vec<String>,
}

/// Its name, file and module are positions in the texts.
pub struct Place {
    pub id: u32,
    pub parent: Option<u32>,
    /// The position of the row above it in this list.
    above: Option<u32>,
    pub depth: u32,
    pub kind: Kind,
    pub name: u32,
    pub file: Option<u32>,
    pub module: Option<u32>,
    pub line: Option<u32>,
    pub call_line: Option<u32>,
    pub is_incomplete: bool,
    pub is_apart: bool,
}

impl Places {
    /// `lines` are in preorder, each with its depth.
    pub fn new(rows: &Rows, lines: &[(RowId, u32)]) -> Self {
        let mut texts = IndexSet::<String, FxBuildHasher>::default();
        let (mut texts_of_scope, mut path) = (FxHashMap::default(), Vec::new());
        let places = (0..).zip(lines).map(|(position, &(row, depth))| {
            let own = query::Row::new(rows, row);
            let (name, [file, module]) = *texts_of_scope.entry(own.scope).or_insert_with(|| {
                let mut position = |text: String| texts.insert_full(text).0 as u32;
                let name = position(own.full_name());
                (name, [own.file(), own.module()].map(|text| Some(position(text?.to_owned()))))
            });
            path.truncate(depth as usize);
            let above = path.last().copied();
            path.push(position);
            Place {
                id: row.0,
                parent: above.map(|above| lines[above as usize].0.0),
                above,
                depth,
                kind: own.scope.kind,
                name,
                file,
                module,
                line: own.line(),
                call_line: own.call_line(),
                is_incomplete: own.has(Mark::Incomplete),
                is_apart: own.has(Mark::Apart),
            }
        });
        Self { list: places.collect(), texts: texts.into_iter().collect() }
    }

    pub fn text(&self, position: Option<u32>) -> Option<&str> {
        Some(&self.texts[position? as usize])
    }

    /// A root that stands for everything is left out of the paths below it.
    fn path<'a>(&'a self, place: &'a Place) -> Vec<&'a str> {
        let above = |own: &&Place| {
            Some(&self.list[own.above? as usize]).filter(|own| own.kind != Kind::Root)
        };
        let places = std::iter::successors(Some(place), above);
        let mut names = Vec::from_iter(places.map(|own| &*self.texts[own.name as usize]));
        names.reverse();
        names
    }
}

/// One column of a [`Table`], for building a data frame.
#[non_exhaustive]
pub enum Column<'a> {
    /// Ids, depths, lines, ranks and threads.
    Integers(Vec<Option<u64>>),
    /// A metric's values, unscaled. NaN stands for undefined.
    Numbers(&'a [f64]),
    /// Marks that a row has or lacks.
    Flags(Vec<bool>),
    /// Some texts, and for each row the position of its own among them.
    Texts(Cow<'a, [String]>, Vec<Option<u32>>),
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

    /// The columns with their titles, as in `name` and `CPUTIME (sec) inclusive`. Each is made when
    /// the iterator reaches it.
    pub fn columns(&self) -> impl Iterator<Item = (&str, Column<'_>)> {
        type Make = for<'a> fn(&'a Table) -> Column<'a>;
        let of_places: [(_, Make); 11] = [
            ("id", |own| own.integers(|row| Some(row.id()))),
            ("parent", |own| own.integers(|row| row.parent())),
            ("depth", |own| own.integers(|row| Some(row.depth()))),
            ("kind", |own| own.labels(|row| row.kind().name())),
            ("name", |own| own.texts(|place| Some(place.name))),
            ("file", |own| own.texts(|place| place.file)),
            ("line", |own| own.integers(|row| row.line())),
            ("call_line", |own| own.integers(|row| row.call_line())),
            ("module", |own| own.texts(|place| place.module)),
            ("incomplete", |own| Column::Flags(own.rows().map(Row::is_incomplete).collect())),
            ("apart", |own| Column::Flags(own.rows().map(Row::is_apart).collect())),
        ];
        let of_sources: [(_, Make); 4] = [
            ("run", |own| own.labels(|row| row.run().unwrap_or_default())),
            ("rank", |own| own.integers(|row| row.rank())),
            ("thread", |own| own.integers(|row| row.thread())),
            ("source", |own| own.labels(|row| row.source().unwrap_or_default())),
        ];
        let made = of_places
            .into_iter()
            .chain(of_sources.into_iter().filter(|_| self.per_source.is_some()));
        let values = self.values.iter().map(|(title, values)| (&**title, Column::Numbers(values)));
        made.map(|(title, make)| (title, make(self))).chain(values)
    }

    /// Each row's [path](Row::path), with `;` between the names.
    pub fn paths(&self) -> Column<'_> {
        let paths = self.places.list.iter().map(|place| self.places.path(place).join(";"));
        Column::Texts(paths.collect(), self.rows().map(|row| Some(row.place_position())).collect())
    }

    fn integers<T: Into<u64>>(&self, of: impl Fn(Row<'_>) -> Option<T>) -> Column<'_> {
        Column::Integers(self.rows().map(|row| of(row).map(Into::into)).collect())
    }

    fn texts(&self, of: impl Fn(&Place) -> Option<u32>) -> Column<'_> {
        Column::Texts(
            self.places.texts[..].into(),
            self.rows().map(|row| of(row.place())).collect(),
        )
    }

    fn labels<'a>(&'a self, of: impl Fn(Row<'a>) -> &'a str) -> Column<'a> {
        let mut labels = IndexSet::<_, FxBuildHasher>::default();
        let positions = self.rows().map(|row| Some(labels.insert_full(of(row)).0 as u32)).collect();
        Column::Texts(labels.into_iter().map(str::to_owned).collect(), positions)
    }
}

/// One row of a [`Table`].
#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    position: usize,
}

impl<'a> Row<'a> {
    fn place_position(self) -> u32 {
        self.table
            .per_source
            .as_ref()
            .map_or(self.position as u32, |own| own.rows[self.position][1])
    }

    fn place(self) -> &'a Place {
        &self.table.places.list[self.place_position() as usize]
    }

    fn source_name(self) -> Option<&'a SourceName> {
        self.table.per_source.as_ref().map(|own| &own.sources[own.rows[self.position][0] as usize])
    }

    /// A row has the same id in the tables of one experiment and view, whatever sorts them and however
    /// deep they go. Only in the top-down view does that hold for a hot path and a selection too.
    pub fn id(self) -> u32 {
        self.place().id
    }

    /// The id of the row above this one. The first row has none.
    pub fn parent(self) -> Option<u32> {
        self.place().parent
    }

    /// The first row is at depth 0.
    pub fn depth(self) -> u32 {
        self.place().depth
    }

    /// What the row stands for.
    pub fn kind(self) -> Kind {
        self.place().kind
    }

    /// In the profile's own spelling.
    pub fn name(self) -> &'a str {
        &self.table.places.texts[self.place().name as usize]
    }

    /// The names of the rows above this one, without `<total>`, and then its own.
    pub fn path(self) -> Vec<&'a str> {
        self.table.places.path(self.place())
    }

    /// The file of the definition.
    pub fn file(self) -> Option<&'a str> {
        self.table.places.text(self.place().file)
    }

    /// The line of the definition.
    pub fn line(self) -> Option<u32> {
        self.place().line
    }

    /// The line of the call site. In the bottom-up view, it is a line of this row's function.
    pub fn call_line(self) -> Option<u32> {
        self.place().call_line
    }

    /// The executable or library.
    pub fn module(self) -> Option<&'a str> {
        self.table.places.text(self.place().module)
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
    /// table has them if it was made with `stats`.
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
