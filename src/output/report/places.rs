//! What the rows of a report stand for, in a form that outlives its query and can go to another thread.

use std::borrow::Cow;
use std::sync::Arc;

use crate::profile::{Kind, Mark, NameId, Scope, Scopes, Tree};
use crate::views::{RowId, Rows, Shape};

pub struct Places {
    pub list: Vec<Place>,
    /// What the places stand for. Many share one, so its texts need to be made only once.
    pub subjects: Vec<Scope>,
    tree: Arc<Tree>,
}

pub struct Place {
    pub id: u64,
    /// The position of the parent in the list. The first place has none.
    above: u32,
    pub depth: u32,
    /// A position in `subjects`.
    pub subject: u32,
    call_line: u32,
    pub is_incomplete: bool,
    pub is_apart: bool,
}

impl Place {
    pub fn call_line(&self) -> Option<u32> {
        Some(self.call_line).filter(|&line| line > 0)
    }
}

impl Places {
    /// `lines` are in preorder, each with its depth.
    pub fn new(tree: &Arc<Tree>, rows: &Rows, lines: &[(RowId, u32)]) -> Self {
        let (id_of, mut path) = (lasting_ids(rows), Vec::new());
        let (mut subjects, mut of_scope) = (Vec::new(), vec![None; tree.scopes().len()]);
        // These fit in the processor's cache, which the scopes don't.
        let line_of = Vec::from_iter(tree.scopes().iter().map(|scope| scope.line));
        let places = (0..).zip(lines).map(|(position, &(row, depth))| {
            path.truncate(depth as usize);
            let above = path.last().copied().unwrap_or(position);
            path.push(position);
            let mut add = || {
                subjects.push(rows.label(row).scope);
                subjects.len() as u32 - 1
            };
            let subject = match rows.node(row) {
                Some(node) => *of_scope[tree.scope_id(node).index()].get_or_insert_with(add),
                None => add(),
            };
            Place {
                id: id_of(row),
                above,
                depth,
                subject,
                call_line: rows.call_site(row).map_or(0, |site| line_of[site.index()]),
                is_incomplete: rows.has(row, Mark::Incomplete),
                is_apart: rows.has(row, Mark::Apart),
            }
        });
        Self { list: places.collect(), subjects, tree: tree.clone() }
    }

    pub fn parent(&self, place: &Place) -> Option<&Place> {
        (place.depth > 0).then(|| &self.list[place.above as usize])
    }

    pub fn scope(&self, place: &Place) -> Scope {
        self.subjects[place.subject as usize]
    }

    pub fn line(&self, place: &Place) -> Option<u32> {
        Some(self.scope(place).line).filter(|&line| line > 0)
    }

    pub fn scopes(&self) -> &Scopes {
        self.tree.scopes()
    }

    pub fn text(&self, name: NameId) -> Option<&str> {
        (name != NameId::NONE).then(|| self.scopes().name(name))
    }

    pub fn name(&self, place: &Place) -> Cow<'_, str> {
        match self.scopes().plain_label(self.scope(place)) {
            Some(name) => self.scopes().name(name).into(),
            None => self.scopes().label(self.scope(place)).into(),
        }
    }

    /// A root that stands for everything is left out of the paths below it.
    pub fn path<'a>(&'a self, place: &'a Place) -> Vec<Cow<'a, str>> {
        let above =
            |own: &&'a Place| self.parent(own).filter(|own| self.scope(own).kind != Kind::Root);
        let mut names =
            Vec::from_iter(std::iter::successors(Some(place), above).map(|own| self.name(own)));
        names.reverse();
        names
    }
}

/// Outside the top-down view, a `RowId` depends on the order in which rows were opened. But the rows
/// of one level share no context, so a row's level and its first context tell it from all others.
fn lasting_ids(rows: &Rows) -> impl Fn(RowId) -> u64 {
    let mut levels = vec![0u32; if rows.shape() == Shape::TopDown { 0 } else { rows.len() }];
    for row in (1..levels.len() as u32).map(RowId) {
        levels[row.index()] = levels[rows.parent(row).index()] + 1;
    }
    move |row| {
        let level = u64::from(levels.get(row.index()).copied().unwrap_or(0));
        level * rows.tree().len() as u64 + u64::from(rows.members(row)[0].0)
    }
}
