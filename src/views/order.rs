//! Which of some sibling rows comes first.

use std::cmp::Ordering;

use super::{Label, RowId, Rows};
use crate::profile::{Mark, Scope};

/// The rows' values in the sorting column, and in a second one that breaks ties.
type SortKey<'a> = dyn Fn(&Rows, &[RowId]) -> [Vec<f64>; 2] + 'a;

pub struct Order<'a> {
    /// `None` sorts by name.
    pub key: Option<Box<SortKey<'a>>>,
    pub ascending: bool,
}

impl Order<'_> {
    pub fn sort(&self, rows: &Rows, children: Vec<RowId>) -> Vec<RowId> {
        if children.len() < 2 {
            return children;
        }
        let keys = self.key.as_ref().map(|key| key(rows, &children)).unwrap_or_default();
        let key =
            |index: usize| keys.each_ref().map(|values| values.get(index).copied().unwrap_or(0.0));
        let mut keyed: Vec<_> =
            children.into_iter().enumerate().map(|(index, row)| (key(index), row)).collect();
        let directed = |order: Ordering| if self.ascending { order } else { order.reverse() };
        keyed.sort_unstable_by(|(a, a_row), (b, b_row)| {
            // Undefined values come last in either direction.
            let by_value =
                |i: usize| a[i].is_nan().cmp(&b[i].is_nan()).then(directed(a[i].total_cmp(&b[i])));
            by_value(0).then_with(|| by_value(1)).then_with(|| {
                let by_name = compare_names(rows, *a_row, *b_row);
                if self.key.is_some() { by_name } else { directed(by_name) }
            })
        });
        keyed.into_iter().map(|(_, row)| row).collect()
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
