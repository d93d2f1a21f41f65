//! Names rows by their path instead of their id, so that a link survives a new measurement.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::profile::{Kind, base_name};
use crate::views::{RowId, Rows};

/// 0 is the root; `n` is the `n`th listed place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathId(usize);

impl PathId {
    pub const ROOT: Self = Self(0);
}

/// One step of a path. Paths share their steps, and a list of them nests nothing.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct PathStep {
    /// How many places back in the list the parent is. Mostly 1, which compresses well.
    up: usize,
    kind: Kind,
    #[serde(default, skip_serializing_if = "is_default")]
    name: String,
    /// Without its folder.
    #[serde(default, skip_serializing_if = "is_default")]
    file: String,
    #[serde(default, skip_serializing_if = "is_default")]
    line: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    call_line: u32,
    /// Among the siblings that agree in all of the above.
    #[serde(default, skip_serializing_if = "is_default")]
    ordinal: usize,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Kind, name, file, line and call line.
type Description<'a> = (Kind, &'a str, &'a str, u32, u32);

fn describe(rows: &Rows, row: RowId) -> Description<'_> {
    let (label, scopes) = (rows.label(row), rows.tree().scopes());
    let (scope, call_line) = (label.scope, label.call_site.map_or(0, |site| scopes.get(site).line));
    let name = scopes.name(scope.name);
    let name = if matches!(scope.kind, Kind::File | Kind::Module) { base_name(name) } else { name };
    (scope.kind, name, base_name(scopes.name(scope.file)), scope.line, call_line)
}

pub struct PathWriter<'a> {
    rows: &'a mut Rows,
    places: Vec<PathStep>,
    ids: FxHashMap<RowId, PathId>,
}

impl<'a> PathWriter<'a> {
    pub fn new(rows: &'a mut Rows) -> Self {
        Self { rows, places: Vec::new(), ids: FxHashMap::from_iter([(RowId::ROOT, PathId(0))]) }
    }

    pub fn place(&mut self, row: RowId) -> PathId {
        let unlisted = self.rows.ancestry(row).take_while(|row| !self.ids.contains_key(row));
        for row in unlisted.collect::<Vec<_>>().into_iter().rev() {
            let parent = self.rows.parent(row);
            let before =
                self.rows.children(parent).into_iter().take_while(|&sibling| sibling != row);
            let description = describe(self.rows, row);
            let ordinal = before.filter(|&other| describe(self.rows, other) == description).count();
            let (kind, name, file, line, call_line) = description;
            let id = self.places.len() + 1;
            let (up, name, file) = (id - self.ids[&parent].0, name.to_owned(), file.to_owned());
            self.places.push(PathStep { up, kind, name, file, line, call_line, ordinal });
            self.ids.insert(row, PathId(id));
        }
        self.ids[&row]
    }

    pub fn finish(self) -> Vec<PathStep> {
        self.places
    }
}

pub struct PathReader<'a> {
    places: &'a [PathStep],
    /// For each place, its row if that exists, or else the nearest one above it that does.
    rows: Vec<Result<RowId, RowId>>,
}

impl<'a> PathReader<'a> {
    pub fn new(rows: &mut Rows, places: &'a [PathStep]) -> Self {
        let work_limit = rows.work() + Rows::WORK_LIMIT;
        let mut compared = 0;
        let mut found = vec![Ok(RowId::ROOT)];
        for place in places {
            let parent = found.len().checked_sub(place.up).and_then(|index| found.get(index));
            found.push(match parent.copied().unwrap_or(Err(RowId::ROOT)) {
                Ok(parent) if rows.work() + compared < work_limit => {
                    let children = rows.children(parent);
                    compared += children.len() as u64;
                    find(rows, children, place).ok_or(parent)
                }
                Ok(above) | Err(above) => Err(above),
            });
        }
        Self { places, rows: found }
    }

    pub fn exact(&self, place: PathId) -> Option<RowId> {
        self.rows.get(place.0)?.ok()
    }

    pub fn nearest(&self, place: PathId) -> RowId {
        self.rows.get(place.0).map_or(RowId::ROOT, |row| row.unwrap_or_else(|above| above))
    }

    pub fn name_if_lost(&self, place: PathId) -> Option<String> {
        let lost =
            self.places.get(place.0.checked_sub(1)?).filter(|_| self.exact(place).is_none())?;
        Some(match lost.name.as_str() {
            "" => format!("{}:{}", lost.file, lost.line),
            name => name.to_owned(),
        })
    }
}

fn find(rows: &Rows, children: Vec<RowId>, place: &PathStep) -> Option<RowId> {
    let wanted = (place.kind, &*place.name, &*place.file, place.line, place.call_line);
    let namesakes = children.into_iter().map(|row| (row, describe(rows, row)));
    let namesakes: Vec<_> = namesakes
        .filter(|(_, (kind, name, file, ..))| {
            (*kind, *name, *file) == (wanted.0, wanted.1, wanted.2)
        })
        .collect();
    let mut equal = namesakes.iter().filter(|(_, description)| *description == wanted);
    // After an edit to the source, a function is still itself. A line that moved is another line.
    let moved = namesakes.iter().filter(|_| !place.name.is_empty() || namesakes.len() == 1);
    let nearest = || moved.min_by_key(|(_, description)| description.4.abs_diff(place.call_line));
    equal.nth(place.ordinal).or_else(nearest).map(|&(row, _)| row)
}
