//! Which of some sibling rows comes first.

use std::cmp::Ordering;

use super::{Label, RowId, Rows};
use crate::profile::{Mark, Scope};

/// Gives the values of some rows in one column.
pub type SortKey<'a> = Box<dyn Fn(&Rows, &[RowId]) -> Vec<f64> + 'a>;

pub struct Order<'a> {
    /// Each key breaks the ties of those before it, and the names break the rest. `None` sorts by name.
    pub keys: Option<Vec<SortKey<'a>>>,
    pub ascending: bool,
}

impl Order<'_> {
    pub fn sort(&self, rows: &Rows, mut children: Vec<RowId>) -> Vec<RowId> {
        match &self.keys {
            Some(keys) => self.sort_by(keys, rows, &mut children),
            None => children.sort_unstable_by(|&a, &b| self.directed(compare_names(rows, a, b))),
        }
        children
    }

    fn directed(&self, order: Ordering) -> Ordering {
        if self.ascending { order } else { order.reverse() }
    }

    fn sort_by(&self, keys: &[SortKey<'_>], rows: &Rows, siblings: &mut [RowId]) {
        if siblings.len() < 2 {
            return;
        }
        let Some((key, later_keys)) = keys.split_first() else {
            return siblings.sort_unstable_by(|&a, &b| compare_names(rows, a, b));
        };
        // Undefined values come last in either direction.
        let compare = |(a, _): &(f64, RowId), (b, _): &(f64, RowId)| {
            a.is_nan().cmp(&b.is_nan()).then(self.directed(a.total_cmp(b)))
        };
        let mut keyed =
            Vec::from_iter(key(rows, siblings).into_iter().zip(siblings.iter().copied()));
        keyed.sort_unstable_by(compare);
        siblings.iter_mut().zip(&keyed).for_each(|(row, own)| *row = own.1);
        let mut start = 0;
        for tied in keyed.chunk_by(|a, b| compare(a, b).is_eq()) {
            self.sort_by(later_keys, rows, &mut siblings[start..start + tied.len()]);
            start += tied.len();
        }
    }
}

fn compare_names(rows: &Rows, a: RowId, b: RowId) -> Ordering {
    let scopes = rows.tree().scopes();
    let (x, y) = (rows.label(a), rows.label(b));
    let letters = |name| scopes.name(name).bytes().map(|byte| byte.to_ascii_lowercase());
    let rest = |label: Label, row| {
        let call_line = label.call_site.map(|site| scopes.get(site).line);
        let Scope { name, file, line, kind, .. } = label.scope;
        // Row ids follow the order in which rows were opened, so they can't break a tie.
        (scopes.name(name), scopes.name(file), line, kind, call_line, rows.members(row)[0])
    };
    letters(x.scope.name).cmp(letters(y.scope.name)).then_with(|| rest(x, a).cmp(&rest(y, b)))
}

pub struct HotPath {
    pub rows: Vec<RowId>,
    /// Whether it goes on, but making more rows would have taken too long.
    pub is_cut: bool,
}

/// From `start`, steps to the costliest child for as long as it has half of its parent's cost.
pub fn hot_path(rows: &mut Rows, start: RowId, inclusive: impl Fn(&Rows, RowId) -> f64) -> HotPath {
    let work_limit = rows.work() + Rows::WORK_LIMIT;
    let (mut path, mut cost) = (vec![start], inclusive(rows, start));
    while cost > 0.0 {
        if rows.work() >= work_limit {
            return HotPath { is_cut: rows.has_children(path[path.len() - 1]), rows: path };
        }
        let children = rows.children(path[path.len() - 1]).into_iter();
        let counted = children.filter(|&row| !rows.tree().has(rows.members(row)[0], Mark::Apart));
        let costliest = counted
            .map(|row| (inclusive(rows, row), row))
            .max_by(|a, b| a.0.total_cmp(&b.0).then_with(|| compare_names(rows, b.1, a.1)));
        let Some((child_cost, child)) = costliest.filter(|child| child.0 >= cost / 2.0) else {
            break;
        };
        path.push(child);
        cost = child_cost;
    }
    HotPath { rows: path, is_cut: false }
}
