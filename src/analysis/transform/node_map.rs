//! Carries costs from one tree to another, in which nodes have moved, merged or gone.
//!
//! Inclusive and exclusive values are each taken apart into what single nodes contribute, moved,
//! and added up again. So where nothing has changed, a file's stored values stay the truth. The
//! work follows the number of values, since this is also done for every source.

use std::sync::Arc;

use crate::analysis::merge::UNPLACED;
use crate::profile::{ColumnBuilder, Cost, Kind, Mark, Metric, NodeId, Side, Tree};

pub struct NodeMap {
    pub from: Arc<Tree>,
    pub to: Arc<Tree>,
    /// For each old node, the new one that gets its own cost. Traces and the selection follow it
    /// too.
    pub targets: Vec<NodeId>,
    /// The same for a count of calls, which stays with its function or goes with it.
    pub call_targets: Vec<NodeId>,
    /// The relative error of a difference between the profile's values.
    pub rounding: f64,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    inclusive: f64,
    exclusive: f64,
    /// In the old tree, what the children's inclusive values add up to.
    in_children: f64,
    /// The exclusive cost below a node outside loops. `in_loops` is that inside loops.
    in_statements: f64,
    in_loops: f64,
}

/// Sums for some of a tree's nodes. They are drained from the last node to the first.
struct SparseSums {
    sums: Vec<Sums>,
    touched: Vec<u64>,
    kinds: Vec<Kind>,
}

impl SparseSums {
    fn new(tree: &Tree) -> Self {
        Self {
            sums: vec![Sums::default(); tree.len()],
            touched: vec![0; tree.len().div_ceil(64)],
            kinds: tree.by_node(&|scope| scope.kind),
        }
    }

    #[inline]
    fn at(&mut self, node: NodeId) -> &mut Sums {
        self.touched[node.index() / 64] |= 1 << (node.0 % 64);
        &mut self.sums[node.index()]
    }

    /// Takes out all sums, by descending node. `visit` may add to nodes before the one that it
    /// gets.
    fn drain(&mut self, mut visit: impl FnMut(&mut Self, NodeId, Sums)) {
        for word in (0..self.touched.len()).rev() {
            while let Some(bit) = self.touched[word].checked_ilog2() {
                self.touched[word] ^= 1 << bit;
                let node = NodeId(word as u32 * 64 + bit);
                let sums = std::mem::take(&mut self.sums[node.index()]);
                visit(self, node, sums);
            }
        }
    }
}

pub struct Scratch([SparseSums; 2]);

impl NodeMap {
    pub fn target(&self, node: NodeId) -> Option<NodeId> {
        Some(self.targets[node.index()]).filter(|&target| target != UNPLACED)
    }

    pub fn followed_by(&self, next: &Self) -> Self {
        let chained = |first: &[NodeId], second: &[NodeId]| {
            first.iter().map(|own| second.get(own.index()).copied().unwrap_or(UNPLACED)).collect()
        };
        Self {
            from: self.from.clone(),
            to: next.to.clone(),
            targets: chained(&self.targets, &next.targets),
            call_targets: chained(&self.call_targets, &next.call_targets),
            rounding: self.rounding,
        }
    }

    pub fn scratch(&self) -> Scratch {
        Scratch([SparseSums::new(&self.from), SparseSums::new(&self.to)])
    }

    /// Moves `costs` to the new tree, and emits them by descending node. They must be all costs of
    /// one source, or of the sum.
    pub fn apply(
        &self,
        metric: &Metric,
        costs: &mut dyn Iterator<Item = Cost>,
        Scratch([old, new]): &mut Scratch,
        mut emit: impl FnMut(Cost),
    ) {
        let targets = if metric.counts_calls { &self.call_targets } else { &self.targets };
        for cost in costs {
            let sums = old.at(cost.node);
            (sums.inclusive, sums.exclusive) =
                (sums.inclusive + cost.inclusive, sums.exclusive + cost.exclusive);
        }
        old.drain(|old, node, sums| {
            let kind = old.kinds[node.index()];
            let own = sums.exclusive
                - sums.in_statements
                - if kind == Kind::Loop { 0.0 } else { sums.in_loops };
            if let Some(&target) = targets.get(node.index()).filter(|&&own| own != UNPLACED) {
                let target = new.at(target);
                target.inclusive += sums.inclusive - sums.in_children;
                target.exclusive += own;
                // In the new tree, `in_children` holds the largest value that a difference was
                // taken from, which scales the rounding residue.
                target.in_children = target.in_children.max(sums.inclusive.abs());
            }
            if node != NodeId::ROOT {
                let parent = old.at(self.from.parent(node));
                parent.in_children +=
                    if self.from.has(node, Mark::Apart) { 0.0 } else { sums.inclusive };
                pass_up(kind, own, &sums, parent);
            }
        });
        new.drain(|new, node, sums| {
            let kind = new.kinds[node.index()];
            let exclusive = sums.exclusive
                + sums.in_statements
                + if kind == Kind::Loop { 0.0 } else { sums.in_loops };
            if node != NodeId::ROOT {
                let parent = new.at(self.to.parent(node));
                parent.inclusive +=
                    if self.to.has(node, Mark::Apart) { 0.0 } else { sums.inclusive };
                pass_up(kind, sums.exclusive, &sums, parent);
            }
            let cleaned = |value: f64, rounding: f64| {
                if value.abs() > sums.in_children * rounding { value } else { 0.0 }
            };
            // A tiny exclusive value that a file stores is real. Only what went below zero is
            // residue.
            let exclusive = cleaned(
                exclusive,
                if exclusive < 0.0 { self.rounding } else { f64::EPSILON * 4.0 },
            );
            let inclusive = cleaned(
                sums.inclusive,
                if sums.inclusive < 0.0 { self.rounding } else { f64::EPSILON * 4.0 },
            );
            emit(Cost { node, inclusive, exclusive });
        });
    }

    pub fn metric(&self, metric: &Metric, scratch: &mut Scratch) -> Metric {
        if !metric.is_summed() {
            // Such a value says nothing about the context that takes over a node's cost.
            let kept = metric.inclusive.stated().filter_map(|(node, value)| {
                let new =
                    self.target(node).filter(|&new| self.to.scope(new) == self.from.scope(node));
                Some((new?, value))
            });
            let Metric { inclusive, exclusive, .. } =
                Metric::of_values("", metric.aggregation, kept);
            return metric.with_columns(inclusive, exclusive);
        }
        let count = self.to.len();
        let mut costs = Side::BOTH.into_iter().flat_map(|side| {
            metric.column(side).entries().map(move |(node, value)| Cost::on(side, node, value))
        });
        let mut columns = [(); 2].map(|()| ColumnBuilder::for_nodes(count));
        self.apply(metric, &mut costs, scratch, |cost| {
            for side in Side::BOTH.into_iter().filter(|&side| cost.side(side) != 0.0) {
                columns[side as usize].add(cost.node, cost.side(side));
            }
        });
        let [inclusive, exclusive] = columns.map(|column| column.finish(count));
        metric.with_columns(inclusive, exclusive)
    }
}

fn pass_up(kind: Kind, own: f64, sums: &Sums, parent: &mut Sums) {
    if kind == Kind::Loop {
        parent.in_loops += own + sums.in_statements + sums.in_loops;
    } else if kind.is_lexical() {
        parent.in_statements += own + sums.in_statements;
        parent.in_loops += sums.in_loops;
    }
}
