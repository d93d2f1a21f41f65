//! What the rows of a report stand for, in a form that outlives its query and can go to another thread.

use std::borrow::Cow;
use std::sync::Arc;

use crate::profile::{Kind, Mark, NameId, Scope, Scopes, Tree};
use crate::query::Row;
use crate::views::{RowId, Rows, Shape};

pub struct Places {
    pub list: Vec<Place>,
    tree: Arc<Tree>,
}

pub struct Place {
    pub id: u64,
    /// The position of the parent in the list.
    above: Option<u32>,
    pub depth: u32,
    pub scope: Scope,
    call_line: u32,
    pub is_incomplete: bool,
    pub is_apart: bool,
}

impl Place {
    pub fn line(&self) -> Option<u32> {
        Some(self.scope.line).filter(|&line| line > 0)
    }

    pub fn call_line(&self) -> Option<u32> {
        Some(self.call_line).filter(|&line| line > 0)
    }
}

impl Places {
    /// `lines` are in preorder, each with its depth.
    pub fn new(tree: &Arc<Tree>, rows: &Rows, lines: &[(RowId, u32)]) -> Self {
        let (id_of, mut path) = (lasting_ids(rows), Vec::new());
        let places = (0..).zip(lines).map(|(position, &(row, depth))| {
            let own = Row::new(rows, row);
            path.truncate(depth as usize);
            let above = path.last().copied();
            path.push(position);
            Place {
                id: id_of(row),
                above,
                depth,
                scope: own.scope,
                call_line: own.call_line().unwrap_or(0),
                is_incomplete: own.has(Mark::Incomplete),
                is_apart: own.has(Mark::Apart),
            }
        });
        Self { list: places.collect(), tree: tree.clone() }
    }

    pub fn parent(&self, place: &Place) -> Option<&Place> {
        Some(&self.list[place.above? as usize])
    }

    pub fn scopes(&self) -> &Scopes {
        self.tree.scopes()
    }

    pub fn text(&self, name: NameId) -> Option<&str> {
        (name != NameId::NONE).then(|| self.scopes().name(name))
    }

    pub fn name(&self, place: &Place) -> Cow<'_, str> {
        match self.scopes().plain_label(place.scope) {
            Some(name) => self.scopes().name(name).into(),
            None => self.scopes().label(place.scope).into(),
        }
    }

    /// A root that stands for everything is left out of the paths below it.
    pub fn path<'a>(&'a self, place: &'a Place) -> Vec<Cow<'a, str>> {
        let above = |own: &&'a Place| self.parent(own).filter(|own| own.scope.kind != Kind::Root);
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
