//! Turns the nodes behind a trace's pixels into cells. A cell is twice the number of a function,
//! and one more where that is lit.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::{Categories, Category};
use crate::profile::{ABSENT, NodeId, Scope, Sorting, Tree};

/// The numbers before the first function's stand for `ABSENT`, `IDLE` and `UNKNOWN`.
pub const FIRST_FUNCTION: u32 = 3;
const MOST_LEVELS: u32 = 48;
const SHARE_HEIGHT: usize = 100;

#[derive(Default)]
pub struct Raster {
    pub width: usize,
    /// Row by row.
    pub cells: Vec<u32>,
}

impl Raster {
    /// The number in each stretch of at least `length` equal cells of a row.
    pub fn numbers_of_stretches(&self, length: usize) -> impl Iterator<Item = u32> {
        let stretches = self.cells.chunks(self.width.max(1)).flat_map(|row| row.chunk_by(u32::eq));
        stretches.filter(move |stretch| stretch.len() >= length).map(|stretch| stretch[0] / 2)
    }
}

/// For each node, how many frames lead to it. Loops and lines are at their function's level.
pub fn levels(tree: &Tree) -> Vec<u32> {
    let mut levels = tree.by_node(&|scope| u32::from(!scope.kind.is_lexical()));
    levels[0] = 0;
    tree.descendants().for_each(|node| levels[node.index()] += levels[tree.parent(node).index()]);
    levels
}

/// The frames that lead to `node`, the innermost first.
pub fn frames(tree: &Tree, node: NodeId) -> impl Iterator<Item = NodeId> {
    let above = move |&frame: &NodeId| Some(tree.frame(tree.parent(frame)));
    std::iter::successors((node < ABSENT).then(|| tree.frame(node)), above)
        .take_while(|&frame| frame != NodeId::ROOT)
}

/// The least depth at which `nodes` show about as many notable functions as at any.
pub fn automatic_depth(tree: &Tree, levels: &[u32], nodes: &[NodeId]) -> u32 {
    let mut weights = FxHashMap::<_, usize>::default();
    nodes
        .iter()
        .filter(|&&node| node < ABSENT)
        .for_each(|&node| *weights.entry(tree.frame(node)).or_default() += 1);
    let total: usize = weights.values().sum();
    let deepest =
        weights.keys().map(|node| levels[node.index()]).max().unwrap_or(0).min(MOST_LEVELS);
    let mut by_depth = vec![FxHashMap::<_, usize>::default(); deepest as usize + 1];
    for (&node, weight) in &weights {
        for frame in frames(tree, node).filter(|&frame| tree.kind(frame).is_function()) {
            let level = levels[frame.index()];
            for depth in level..=if frame == node { deepest } else { level.min(deepest) } {
                *by_depth[depth as usize].entry(tree.scope_id(frame)).or_default() += weight;
            }
        }
    }
    let notable = by_depth
        .iter()
        .map(|functions| functions.values().filter(|&&weight| weight * 100 >= total).count());
    let most = notable.clone().max().unwrap_or(0);
    notable.into_iter().position(|count| count * 5 >= most * 4).unwrap_or(0).max(1) as u32
}

/// For each node, its frame at `depth`, or its innermost if it has none that deep.
pub fn at_depth(tree: &Tree, levels: &[u32], depth: u32) -> Arc<[NodeId]> {
    let mut frames = vec![NodeId::ROOT; tree.len()];
    for node in tree.descendants() {
        let (parent, level) = (tree.parent(node).index(), levels[node.index()]);
        frames[node.index()] =
            if level <= depth && level > levels[parent] { node } else { frames[parent] };
    }
    frames.into()
}

pub struct Painter<'a> {
    tree: &'a Tree,
    levels: &'a [u32],
    /// For each node, or empty while nothing is lit.
    is_lit: &'a [bool],
    at_depth: &'a [NodeId],
    /// Only where they give the colours.
    categories: Option<&'a Categories>,
    /// For each scope and within it each category, its function's number, or 0.
    numbers: Vec<u32>,
    pub functions: Vec<(Scope, Option<Category>)>,
}

impl<'a> Painter<'a> {
    pub fn new(
        tree: &'a Tree,
        levels: &'a [u32],
        at_depth: &'a [NodeId],
        is_lit: &'a [bool],
        categories: Option<&'a Categories>,
    ) -> Self {
        let forms = categories.map_or(1, |_| Category::ALL.len());
        Self {
            tree,
            levels,
            is_lit,
            at_depth,
            categories,
            numbers: vec![0; tree.scopes().len() * forms],
            functions: Vec::new(),
        }
    }

    pub fn number(&mut self, frame: NodeId) -> u32 {
        let (scope, category) =
            (self.tree.scope_id(frame), self.categories.map(|all| all.of(frame)));
        let place = category
            .map_or(scope.index(), |own| scope.index() * Category::ALL.len() + own as usize);
        let number = &mut self.numbers[place];
        if *number == 0 {
            *number = FIRST_FUNCTION + self.functions.len() as u32;
            self.functions.push((self.tree.scope(frame), category));
        }
        *number
    }

    fn cell(&mut self, frame: NodeId, lit: NodeId) -> u32 {
        self.number(frame) * 2 + u32::from(self.is_lit.get(lit.index()) == Some(&true))
    }

    /// The frame at the depth. Where categories give the colours, it is the outermost frame of the one
    /// that runs, unless that is compute.
    fn shown_frame(&self, node: NodeId) -> NodeId {
        let at_depth = self.at_depth[node.index()];
        let is_compute =
            |all: &&Categories| [node, at_depth].map(|own| all.of(own)) == [Category::Compute; 2];
        let Some(all) = self.categories.filter(|all| !is_compute(all)) else { return at_depth };
        frames(self.tree, node)
            .take_while(|&own| all.of(own) == all.of(node))
            .last()
            .unwrap_or(at_depth)
    }

    /// Each by its function at the depth.
    pub fn lines(&mut self, width: usize, nodes: Vec<NodeId>) -> Raster {
        let mut latest = (ABSENT, 0);
        let cell = |node: NodeId| {
            if node != latest.0 {
                latest = (
                    node,
                    node.0.checked_sub(ABSENT.0).map_or_else(
                        || self.cell(self.shown_frame(node), node),
                        |number| number * 2,
                    ),
                );
            }
            latest.1
        };
        Raster { width, cells: nodes.into_iter().map(cell).collect() }
    }

    /// The call stacks of one line, with a row for each level. Also returns the first level: of very
    /// deep stacks, those around `depth` are shown.
    pub fn stacks(&mut self, nodes: &[NodeId], depth: u32) -> (Raster, u32) {
        let deepest = nodes
            .iter()
            .filter_map(|node| self.levels.get(node.index()))
            .fold(1, |most, &level| level.max(most));
        let last = deepest.min(depth.saturating_add(MOST_LEVELS / 2).max(MOST_LEVELS));
        let (first, width) = (last.saturating_sub(MOST_LEVELS) + 1, nodes.len());
        let mut cells = vec![0; width * (last + 1 - first) as usize];
        for (column, &node) in nodes.iter().enumerate() {
            cells[column] = node.0.saturating_sub(ABSENT.0) * 2;
            for frame in frames(self.tree, node) {
                match self.levels[frame.index()] {
                    level if level < first => break,
                    level if level <= last => {
                        cells[(level - first) as usize * width + column] = self.cell(frame, frame)
                    }
                    _ => {}
                }
            }
        }
        (Raster { width, cells }, first)
    }
}

/// For each number that occurs, its share of the cells that are not absent, the largest first.
pub fn shares(lines: &Raster) -> Vec<(u32, f64)> {
    let mut counts = vec![0u32; lines.cells.iter().max().map_or(0, |&most| most as usize / 2 + 1)];
    lines.cells.iter().for_each(|&cell| counts[cell as usize / 2] += 1);
    let mut counts: Vec<_> = (0..).zip(counts).skip(1).filter(|&(_, count)| count > 0).collect();
    counts.order_by_key(|&(_, count)| std::cmp::Reverse(count));
    let total: f64 = counts.iter().map(|&(_, count)| f64::from(count)).sum();
    counts.into_iter().map(|(number, count)| (number, f64::from(count) / total)).collect()
}

/// Each column of `lines` sorted from the bottom up: the functions by `shares`, and then the rest.
pub fn stacked(lines: &Raster, shares: &[(u32, f64)]) -> Raster {
    let functions = shares.iter().map(|share| share.0).filter(|&number| number >= FIRST_FUNCTION);
    let order: Vec<_> = functions
        .chain((0..FIRST_FUNCTION).rev())
        .flat_map(|number| [number * 2 + 1, number * 2])
        .collect();
    let mut ranks = vec![0u32; order.iter().max().map_or(0, |&most| most as usize + 1)];
    (0..).zip(&order).for_each(|(rank, &cell)| ranks[cell as usize] = rank);
    let (width, mut sorted) = (lines.width, Vec::new());
    let mut cells = vec![0; if lines.cells.is_empty() { 0 } else { width * SHARE_HEIGHT }];
    for column in 0..width.min(cells.len()) {
        sorted.clear();
        sorted
            .extend(lines.cells[column..].iter().step_by(width).map(|&cell| ranks[cell as usize]));
        sorted.order();
        for row in 0..SHARE_HEIGHT {
            let rank = sorted[(2 * row + 1) * sorted.len() / (2 * SHARE_HEIGHT)];
            cells[(SHARE_HEIGHT - 1 - row) * width + column] = order[rank as usize];
        }
    }
    Raster { width, cells }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_ends_with_its_row_and_where_the_light_changes() {
        let raster = Raster { width: 4, cells: vec![6, 6, 6, 8, 8, 8, 9, 9, 4, 10, 10, 10] };
        assert_eq!(Vec::from_iter(raster.numbers_of_stretches(3)), [3, 5]);
    }
}
