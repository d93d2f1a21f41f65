//! A table's columns, for building a data frame. These are public items of the crate.

use rustc_hash::FxHashMap;

use super::table::{Row, Table};
use crate::profile::{NameId, Scope};

const OF_PLACES: [&str; 11] = [
    "id",
    "parent",
    "depth",
    "kind",
    "name",
    "file",
    "line",
    "call_line",
    "module",
    "incomplete",
    "apart",
];
const OF_SOURCES: [&str; 4] = ["run", "rank", "thread", "source"];

/// The titles of the columns that come before the metrics' values.
pub fn leading_titles(is_per_source: bool) -> impl Iterator<Item = &'static str> {
    OF_PLACES.into_iter().chain(OF_SOURCES.into_iter().filter(move |_| is_per_source))
}

/// One value for each row.
type Values<'a, T> = Box<dyn ExactSizeIterator<Item = T> + 'a>;

/// One column of a [`Table`].
#[non_exhaustive]
pub enum Column<'a> {
    /// Ids, depths, lines, ranks and threads.
    Integers(Values<'a, Option<u64>>),
    /// A metric's values, unscaled. NaN stands for undefined.
    Numbers(&'a [f64]),
    /// Marks that a row has or lacks.
    Flags(Values<'a, bool>),
    /// Some texts, and for each row the position of its own among them.
    Texts(Texts, Values<'a, Option<u32>>),
}

/// A list of texts in one buffer. A text may be in it more than once.
#[derive(Default)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    /// Returns the position of the text that `write` appends.
    fn push(&mut self, write: impl FnOnce(&mut String)) -> u32 {
        write(&mut self.joined);
        self.ends.push(self.joined.len());
        self.ends.len() as u32 - 1
    }

    /// Panics if there is no such position.
    pub fn get(&self, position: u32) -> &str {
        let position = position as usize;
        &self.joined
            [position.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[position]]
    }

    /// All texts, in their order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len() as u32).map(|position| self.get(position))
    }
}

impl Table {
    /// The titles of the columns, such as `name` and `CPUTIME (sec) inclusive`.
    pub fn titles(&self) -> impl Iterator<Item = &str> {
        let leading = leading_titles(self.per_source.is_some()).map(|title| -> &str { title });
        let values = self.values.iter().map(|column| &*column.0);
        leading.chain(values).chain(self.texts.iter().map(|column| &*column.0))
    }

    /// Makes the column with one of those titles, or else `path`, which has each row's
    /// [path](Row::path) with `;` between the names.
    pub fn column(&self, title: &str) -> Option<Column<'_>> {
        let places = &self.places;
        let known = |name| Some(name).filter(|&name| name != NameId::NONE);
        Some(match title {
            "id" => self.integers(|row| Some(row.id())),
            "parent" => self.integers(Row::parent),
            "depth" => self.integers(|row| Some(row.depth())),
            "kind" => self.kinds(),
            "name" => self.names(),
            "file" => self.of_subjects(|scope| known(scope.file), |_, _| None),
            "line" => self.integers(Row::line),
            "call_line" => self.integers(Row::call_line),
            "module" => self.of_subjects(|scope| known(scope.module), |_, _| None),
            "incomplete" => Column::Flags(Box::new(self.rows().map(Row::is_incomplete))),
            "apart" => Column::Flags(Box::new(self.rows().map(Row::is_apart))),
            "path" => self.listed(places.list.iter().map(|place| places.path(place).join(";"))),
            "run" | "source" => {
                let (own, mut texts) = (self.per_source.as_ref()?, Texts::default());
                for source in &own.sources {
                    texts.push(|text| {
                        text.push_str(if title == "run" { &source.run } else { &source.label })
                    });
                }
                Column::Texts(texts, Box::new(own.rows.iter().map(|&[source, _]| Some(source))))
            }
            "rank" if self.per_source.is_some() => self.integers(Row::rank),
            "thread" if self.per_source.is_some() => self.integers(Row::thread),
            _ => match self.texts.iter().find(|column| column.0 == title) {
                Some((_, own)) => self.listed(own),
                None => Column::Numbers(&self.values.iter().find(|column| column.0 == title)?.1),
            },
        })
    }

    fn integers<'a, T: Into<u64>>(&'a self, of: impl Fn(Row<'a>) -> Option<T> + 'a) -> Column<'a> {
        Column::Integers(Box::new(self.rows().map(move |row| of(row).map(Into::into))))
    }

    /// `all` has a text for each place.
    fn listed(&self, all: impl IntoIterator<Item = impl AsRef<str>>) -> Column<'_> {
        let mut texts = Texts::default();
        all.into_iter().for_each(|own| _ = texts.push(|text| text.push_str(own.as_ref())));
        Column::Texts(texts, Box::new(self.rows().map(|row| Some(row.place_position() as u32))))
    }

    fn names(&self) -> Column<'_> {
        let scopes = self.places.scopes();
        self.of_subjects(
            |scope| scopes.plain_label(scope),
            |scope, texts| Some(texts.push(|text| scopes.write_label(scope, text))),
        )
    }

    fn kinds(&self) -> Column<'_> {
        let mut listed = FxHashMap::default();
        self.of_subjects(
            |_| None,
            |Scope { kind, .. }, texts| {
                let add = || texts.push(|text| text.push_str(kind.name()));
                Some(*listed.entry(kind).or_insert_with(add))
            },
        )
    }

    /// A subject's text is one of the profile's names, which is listed once, or else what `other` adds.
    fn of_subjects(
        &self,
        name_of: impl Fn(Scope) -> Option<NameId>,
        mut other: impl FnMut(Scope, &mut Texts) -> Option<u32>,
    ) -> Column<'_> {
        let (scopes, mut texts) = (self.places.scopes(), Texts::default());
        let mut of_name = vec![None; scopes.names().len()];
        let positions = self.places.subjects.iter().map(|&scope| match name_of(scope) {
            Some(name) => Some(
                *of_name[name.index()]
                    .get_or_insert_with(|| texts.push(|text| text.push_str(scopes.name(name)))),
            ),
            None => other(scope, &mut texts),
        });
        let positions = Vec::from_iter(positions);
        let of_rows = self.rows().map(move |row| positions[row.place().subject as usize]);
        Column::Texts(texts, Box::new(of_rows))
    }
}
