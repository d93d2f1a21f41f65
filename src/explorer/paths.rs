//! Names rows by their path instead of their id, so that a link survives a new measurement.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::profile::{Kind, base_name};
use crate::views::{RowId, Rows};

/// 0 is the root, and `n` is the path that ends in the `n`th listed step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathId(usize);

/// One step of a path. Paths share their steps, and a list of them nests nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathStep {
    /// How many steps back in the list the parent is. Mostly 1, which compresses well.
    up: usize,
    kind: Kind,
    #[serde(default, skip_serializing_if = "is_default")]
    name: String,
    /// The file's name, without its folder.
    #[serde(default, skip_serializing_if = "is_default")]
    file: String,
    #[serde(default, skip_serializing_if = "is_default")]
    line: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    call_line: u32,
    /// The row's position among the siblings that agree in all of the above.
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
    steps: Vec<PathStep>,
    ids: FxHashMap<RowId, PathId>,
}

impl<'a> PathWriter<'a> {
    pub fn new(rows: &'a mut Rows) -> Self {
        Self { rows, steps: Vec::new(), ids: FxHashMap::from_iter([(RowId::ROOT, PathId(0))]) }
    }

    pub fn add(&mut self, row: RowId) -> PathId {
        let unlisted = self.rows.ancestry(row).take_while(|row| !self.ids.contains_key(row));
        for row in unlisted.collect::<Vec<_>>().into_iter().rev() {
            let parent = self.rows.parent(row);
            let before =
                self.rows.children(parent).into_iter().take_while(|&sibling| sibling != row);
            let description = describe(self.rows, row);
            let ordinal = before.filter(|&other| describe(self.rows, other) == description).count();
            let (kind, name, file, line, call_line) = description;
            let id = self.steps.len() + 1;
            let (up, name, file) = (id - self.ids[&parent].0, name.to_owned(), file.to_owned());
            self.steps.push(PathStep { up, kind, name, file, line, call_line, ordinal });
            self.ids.insert(row, PathId(id));
        }
        self.ids[&row]
    }

    pub fn finish(self) -> Vec<PathStep> {
        self.steps
    }
}

pub struct PathReader<'a> {
    steps: &'a [PathStep],
    /// For each path, its row if that exists, or else the nearest one above it that does.
    rows: Vec<Result<RowId, RowId>>,
}

impl<'a> PathReader<'a> {
    pub fn new(rows: &mut Rows, steps: &'a [PathStep]) -> Self {
        let work_limit = rows.work() + Rows::WORK_LIMIT;
        let mut compared = 0;
        let mut found = vec![Ok(RowId::ROOT)];
        for step in steps {
            let parent = found.len().checked_sub(step.up).and_then(|index| found.get(index));
            found.push(match parent.copied().unwrap_or(Err(RowId::ROOT)) {
                Ok(parent) if rows.work() + compared < work_limit => {
                    let children = rows.children(parent);
                    compared += children.len() as u64;
                    find(rows, children, step).ok_or(parent)
                }
                Ok(above) | Err(above) => Err(above),
            });
        }
        Self { steps, rows: found }
    }

    pub fn exact(&self, path: PathId) -> Option<RowId> {
        self.rows.get(path.0)?.ok()
    }

    pub fn nearest(&self, path: PathId) -> RowId {
        self.rows.get(path.0).map_or(RowId::ROOT, |row| row.unwrap_or_else(|above| above))
    }

    pub fn name_if_lost(&self, path: PathId) -> Option<String> {
        let lost = self.steps.get(path.0.checked_sub(1)?).filter(|_| self.exact(path).is_none())?;
        Some(match lost.name.as_str() {
            "" => format!("{}:{}", lost.file, lost.line),
            name => name.to_owned(),
        })
    }
}

fn find(rows: &Rows, children: Vec<RowId>, step: &PathStep) -> Option<RowId> {
    let wanted = (step.kind, &*step.name, &*step.file, step.line, step.call_line);
    let namesakes = children.into_iter().map(|row| (row, describe(rows, row)));
    let namesakes: Vec<_> = namesakes
        .filter(|(_, (kind, name, file, ..))| {
            (*kind, *name, *file) == (wanted.0, wanted.1, wanted.2)
        })
        .collect();
    let mut equal = namesakes.iter().filter(|(_, description)| *description == wanted);
    // After an edit to the source, a function is still itself. A line that moved is another line.
    let moved = namesakes.iter().filter(|_| !step.name.is_empty() || namesakes.len() == 1);
    let nearest = || moved.min_by_key(|(_, description)| description.4.abs_diff(step.call_line));
    equal.nth(step.ordinal).or_else(nearest).map(|&(row, _)| row)
}
