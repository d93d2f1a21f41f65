//! Which rows of a view are open, and which of them lie at given lines of the table.
//!
//! There is no list of the visible rows. Each row only knows how many are visible below it, which
//! doesn't depend on the order. A window is found by descending from the top, so sorting and
//! scrolling cost what is on screen, even with a million rows open.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Order, RowId, Rows, Shape, SharedRows};
use crate::profile::NodeId;

/// Shorter lists of children are sorted again whenever they are needed.
const CACHED_FROM: usize = 32;

#[derive(Clone)]
pub struct Outline {
    pub rows: SharedRows,
    zoom: RowId,
    /// How many levels below `zoom` are replaced by their children.
    flattened: u32,
    open: Vec<bool>,
    /// A link holds these two in place of `open`, which is far longer: the subtrees that were opened
    /// to some depth, and then the single rows that were toggled.
    spreads: Vec<(RowId, u32)>,
    toggles: BTreeMap<RowId, bool>,
    /// If rows are hidden: for each node, whether it gives a row that holds it something to show.
    with_values: Option<Rc<[bool]>>,
    /// The rows without values that are shown all the same, ascending.
    kept: Vec<RowId>,
    /// For each row, the lines that it and its visible descendants take. Empty when out of date.
    heights: Vec<u32>,
    /// Whether `heights` were read since they last changed. Only then does a toggle update them:
    /// doing so for each of a hot path's toggles would take the square of its depth.
    are_heights_read: bool,
    sorted: FxHashMap<RowId, Rc<[RowId]>>,
}

impl Outline {
    pub fn new(rows: SharedRows) -> Self {
        let mut outline = Self {
            rows,
            zoom: RowId::ROOT,
            flattened: 0,
            open: Vec::new(),
            spreads: Vec::new(),
            toggles: BTreeMap::new(),
            with_values: None,
            kept: Vec::new(),
            heights: Vec::new(),
            are_heights_read: false,
            sorted: FxHashMap::default(),
        };
        outline.write_open(RowId::ROOT, true);
        outline
    }

    pub fn zoom(&self) -> RowId {
        self.zoom
    }

    pub fn flattened(&self) -> u32 {
        self.flattened
    }

    pub fn spreads(&self) -> &[(RowId, u32)] {
        &self.spreads
    }

    pub fn toggles(&self) -> impl Iterator<Item = (RowId, bool)> {
        self.toggles.iter().map(|(&row, &open)| (row, open))
    }

    pub fn is_open(&self, row: RowId) -> bool {
        self.open.get(row.index()).is_some_and(|&open| open)
    }

    /// To be called when the order, or a value that it depends on, has changed.
    pub fn forget_order(&mut self) {
        self.sorted.clear();
    }

    /// Hides the rows that hold no node `with_values`, except for `kept` and those above it.
    pub fn show_only(&mut self, with_values: Option<Rc<[bool]>>, kept: RowId) {
        let is_same =
            with_values.as_ref().map(Rc::as_ptr) == self.with_values.as_ref().map(Rc::as_ptr);
        self.with_values = with_values;
        let rows = self.rows.get();
        let mut kept =
            Vec::from_iter(rows.ancestry(kept).take_while(|&row| !self.has_values(&rows, row)));
        kept.reverse();
        if !is_same || kept != self.kept {
            self.kept = kept;
            self.heights.clear();
            self.sorted.clear();
        }
    }

    fn has_values(&self, rows: &Rows, row: RowId) -> bool {
        let has = |nodes: &Rc<[bool]>| rows.members(row).iter().any(|node| nodes[node.index()]);
        row == RowId::ROOT || self.with_values.as_ref().is_none_or(has)
    }

    fn is_shown(&self, rows: &Rows, row: RowId) -> bool {
        self.has_values(rows, row) || self.kept.binary_search(&row).is_ok()
    }

    /// Rows that are made on demand are not made for this, so those may all turn out to be hidden.
    pub fn can_open(&self, rows: &Rows, row: RowId) -> bool {
        match rows.shape() {
            Shape::TopDown => {
                rows.tree().children(NodeId(row.0)).any(|node| self.is_shown(rows, RowId(node.0)))
            }
            _ => rows.has_children(row),
        }
    }

    pub fn set_zoom(&mut self, row: RowId, flattened: u32) {
        (self.zoom, self.flattened) = (row, flattened);
        self.forget_order();
    }

    pub fn can_flatten(&mut self) -> bool {
        self.shown_children(self.zoom).into_iter().any(|row| self.rows.get().has_children(row))
    }

    pub fn set_open(&mut self, row: RowId, open: bool) {
        if self.is_open(row) != open && self.rows.get().has_children(row) {
            self.write_open(row, open);
            if self.toggles.remove(&row).is_none() {
                self.toggles.insert(row, open);
            }
        }
    }

    fn write_open(&mut self, row: RowId, open: bool) {
        let shown = if open { self.rows.get_mut().children(row) } else { Vec::new() };
        self.open.resize(self.rows.get().len(), false);
        self.open[row.index()] = open;
        if !std::mem::take(&mut self.are_heights_read) || self.heights.is_empty() {
            return self.heights.clear();
        }
        self.heights.resize(self.rows.get().len(), 1);
        let rows = self.rows.get();
        let shown = shown.into_iter().filter(|&child| self.is_shown(&rows, child));
        let new = 1 + shown.map(|child| self.heights[child.index()]).sum::<u32>();
        let old = std::mem::replace(&mut self.heights[row.index()], new);
        if !self.is_shown(&rows, row) {
            return;
        }
        for above in rows.ancestry(row).skip(1).take_while(|above| self.open[above.index()]) {
            self.heights[above.index()] = self.heights[above.index()] - old + new;
        }
    }

    /// Shows exactly `levels` levels below `top`. Returns false if it had to stop before that.
    pub fn spread(&mut self, top: RowId, levels: u32) -> bool {
        let mut rows = self.rows.get_mut();
        let work_limit = rows.work() + Rows::WORK_LIMIT;
        // The level of each row below `top`. Rows that are made on the way are appended, so that
        // one pass reaches them too, level by level.
        const OUTSIDE: u32 = u32::MAX;
        let mut level = vec![OUTSIDE; rows.len()];
        self.open.resize(level.len(), false);
        let (mut row, mut is_complete) = (top, true);
        while row.index() < level.len() {
            let below_parent = level[rows.parent(row).index()].saturating_add(1);
            let row_level = if row == top { 0 } else { below_parent };
            if row_level != OUTSIDE {
                let mut opens = row_level < levels && rows.has_children(row);
                if opens && rows.work() >= work_limit {
                    (opens, is_complete) = (false, false);
                } else if opens && rows.shape() != Shape::TopDown {
                    rows.children(row);
                    level.resize(rows.len(), OUTSIDE);
                    self.open.resize(level.len(), false);
                }
                (level[row.index()], self.open[row.index()]) = (row_level, opens);
            }
            row.0 += 1;
        }
        self.toggles.retain(|row, _| level[row.index()] == OUTSIDE);
        self.spreads.retain(|(row, _)| level[row.index()] == OUTSIDE);
        self.spreads.push((top, levels));
        self.heights.clear();
        is_complete
    }

    /// Opens what is above `row`, and zooms out if it lies outside.
    pub fn reveal(&mut self, row: RowId) {
        if !self.rows.get().is_within(row, self.zoom) {
            self.set_zoom(RowId::ROOT, 0);
        }
        let is_inside = |above: &RowId| *above >= self.zoom;
        let above = Vec::from_iter(self.rows.get().ancestry(row).skip(1).take_while(is_inside));
        for above in above {
            self.set_open(above, true);
        }
    }

    fn shown_children(&mut self, row: RowId) -> Vec<RowId> {
        let mut children = self.rows.get_mut().children(row);
        for _ in 0..if row == self.zoom { self.flattened } else { 0 } {
            if !children.iter().any(|&child| self.rows.get().has_children(child)) {
                break;
            }
            let lifted =
                children.into_iter().flat_map(|child| match self.rows.get_mut().children(child) {
                    grandchildren if grandchildren.is_empty() => vec![child],
                    grandchildren => grandchildren,
                });
            children = lifted.collect();
        }
        let rows = self.rows.get();
        children.retain(|&child| self.is_shown(&rows, child));
        children
    }

    fn sorted_children(&mut self, row: RowId, order: &Order<'_>) -> Rc<[RowId]> {
        if !self.is_open(row) {
            return Rc::default();
        }
        if let Some(children) = self.sorted.get(&row) {
            return children.clone();
        }
        let children = self.shown_children(row);
        let children: Rc<[RowId]> = order.sort(&self.rows.get(), children).into();
        if children.len() >= CACHED_FROM {
            self.sorted.insert(row, children.clone());
        }
        children
    }

    fn height(&mut self, row: RowId) -> u32 {
        if self.heights.is_empty() {
            let rows = self.rows.get();
            self.heights.resize(rows.len(), 1);
            for row in (1..rows.len() as u32).rev().map(RowId) {
                let parent = rows.parent(row);
                if self.is_open(parent) && self.is_shown(&rows, row) {
                    self.heights[parent.index()] += self.heights[row.index()];
                }
            }
        }
        self.are_heights_read = true;
        // Rows that were made since then are closed.
        self.heights.get(row.index()).copied().unwrap_or(1)
    }

    pub fn line_count(&mut self, order: &Order<'_>) -> u32 {
        1 + self.sorted_children(self.zoom, order).iter().map(|&row| self.height(row)).sum::<u32>()
    }

    /// The rows at up to `count` lines from `first` on, each with its depth below the zoomed row.
    pub fn window(&mut self, first: u32, count: usize, order: &Order<'_>) -> Vec<(RowId, u32)> {
        let mut window = Vec::from_iter((first == 0).then_some((self.zoom, 0)));
        let mut to_skip = first.saturating_sub(1);
        let mut levels = vec![(self.sorted_children(self.zoom, order), 0)];
        while window.len() < count
            && let Some((siblings, next)) = levels.last_mut()
        {
            let Some(&row) = siblings.get(*next) else {
                levels.pop();
                continue;
            };
            *next += 1;
            if to_skip == 0 {
                window.push((row, levels.len() as u32));
            } else if to_skip >= self.height(row) {
                to_skip -= self.height(row);
                continue;
            } else {
                to_skip -= 1;
            }
            // Most rows are leaves, and an empty level for each would double the steps.
            if self.is_open(row) {
                levels.push((self.sorted_children(row, order), 0));
            }
        }
        window
    }

    /// From the zoomed row down to `row`, or to the closed row that hides it, with each one's line.
    pub fn visible_path(&mut self, row: RowId, order: &Order<'_>) -> Vec<(RowId, u32)> {
        if !self.rows.get().is_within(row, self.zoom) {
            return Vec::new();
        }
        let mut below: Vec<_> =
            self.rows.get().ancestry(row).take_while(|&r| r != self.zoom).collect();
        let mut path = vec![(self.zoom, 0)];
        while let Some(step) = below.pop() {
            let (parent, line) = path[path.len() - 1];
            let siblings = self.sorted_children(parent, order);
            // A step that is no child here was flattened away, or is hidden.
            if let Some(position) = siblings.iter().position(|&sibling| sibling == step) {
                let before: u32 = siblings[..position].iter().map(|&row| self.height(row)).sum();
                path.push((step, line + 1 + before));
            }
        }
        path
    }
}
