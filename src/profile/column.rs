//! One number for each node.

use super::NodeId;

/// A column is dense from this share of non-zero values on. Sparse ones break even in memory at
/// two thirds, but each look-up in them is a binary search.
const DENSE_FROM_ONE_IN: usize = 4;

#[derive(Clone, Debug)]
pub enum Column {
    Dense(Vec<f64>),
    /// `nodes` is ascending.
    Sparse {
        nodes: Vec<NodeId>,
        values: Vec<f64>,
    },
}

impl Default for Column {
    fn default() -> Self {
        Self::Sparse { nodes: Vec::new(), values: Vec::new() }
    }
}

impl Column {
    pub fn from_dense(values: Vec<f64>) -> Self {
        let len = values.len();
        let dense = Self::Dense(values);
        if dense.entries().count() * DENSE_FROM_ONE_IN >= len {
            return dense;
        }
        let (nodes, values) = dense.entries().unzip();
        Self::Sparse { nodes, values }
    }

    /// `nodes` must be ascending.
    pub fn from_sparse(nodes: Vec<NodeId>, values: Vec<f64>, node_count: usize) -> Self {
        let (is_full, sparse) =
            (nodes.len() * DENSE_FROM_ONE_IN >= node_count, Self::Sparse { nodes, values });
        if is_full { Self::Dense(sparse.to_dense(node_count)) } else { sparse }
    }

    pub fn byte_size(&self) -> usize {
        match self {
            Self::Dense(values) => size_of_val(&values[..]),
            Self::Sparse { nodes, values } => size_of_val(&nodes[..]) + size_of_val(&values[..]),
        }
    }

    pub fn get(&self, node: NodeId) -> f64 {
        match self {
            Self::Dense(values) => values[node.index()],
            Self::Sparse { nodes, values } => nodes.binary_search(&node).map_or(0.0, |i| values[i]),
        }
    }

    /// Fills `target` with the values of the nodes from `first` on.
    pub fn copy_from(&self, first: usize, target: &mut [f64]) {
        match self {
            Self::Dense(values) => target.copy_from_slice(&values[first..][..target.len()]),
            Self::Sparse { nodes, values } => {
                target.fill(0.0);
                let (start, end) =
                    (nodes.partition_point(|node| node.index() < first), first + target.len());
                let within = nodes[start..]
                    .iter()
                    .zip(&values[start..])
                    .take_while(|(node, _)| node.index() < end);
                within.for_each(|(node, value)| target[node.index() - first] = *value);
            }
        }
    }

    /// Changes a value that is not zero.
    pub fn replace(&mut self, node: NodeId, value: f64) {
        match self {
            Self::Dense(values) => values[node.index()] = value,
            Self::Sparse { nodes, values } => {
                if let Ok(index) = nodes.binary_search(&node) {
                    values[index] = value;
                }
            }
        }
    }

    pub fn update(&mut self, change: impl Fn(f64) -> f64) {
        let (Self::Dense(values) | Self::Sparse { values, .. }) = self;
        values.iter_mut().for_each(|value| *value = change(*value));
    }

    pub fn sum(&self, nodes: impl Iterator<Item = NodeId>) -> f64 {
        // `Iterator::sum` of nothing is -0.0, which would be printed with its sign.
        nodes.fold(0.0, |sum, node| sum + self.get(node))
    }

    /// The values that are not zero, by ascending node.
    pub fn entries(&self) -> impl Iterator<Item = (NodeId, f64)> {
        let (nodes, values) = match self {
            Self::Dense(values) => (None, values),
            Self::Sparse { nodes, values } => (Some(nodes), values),
        };
        let present = values.iter().enumerate().filter(|(_, value)| **value != 0.0);
        present.map(move |(i, &value)| (nodes.map_or(NodeId(i as u32), |nodes| nodes[i]), value))
    }

    /// The values that a sparse column lists, even if they are zero.
    pub fn stated(&self) -> impl Iterator<Item = (NodeId, f64)> {
        let (nodes, values): (&[_], &[_]) = match self {
            Self::Dense(_) => (&[], &[]),
            Self::Sparse { nodes, values } => (nodes, values),
        };
        nodes.iter().copied().zip(values.iter().copied())
    }

    pub fn stated_at(&self, node: NodeId) -> Option<f64> {
        let Self::Sparse { nodes, values } = self else { return None };
        nodes.binary_search(&node).ok().map(|index| values[index])
    }

    pub fn is_empty(&self) -> bool {
        self.entries().next().is_none()
    }

    pub fn to_dense(&self, node_count: usize) -> Vec<f64> {
        let mut values = vec![0.0; node_count];
        self.entries().for_each(|(node, value)| values[node.index()] = value);
        values
    }

    /// The same values on another tree's nodes. Those that land on one node are added up.
    pub fn renumbered(&self, new_id: &[NodeId], node_count: usize) -> Self {
        let mut column = ColumnBuilder::like(self, node_count);
        self.entries().for_each(|(node, value)| column.add(new_id[node.index()], value));
        column.finish(node_count)
    }
}

/// Adds up values that arrive in any order.
#[derive(Clone, Default)]
pub struct ColumnBuilder {
    /// If the node count is known in advance, a full column turns dense before its list has grown
    /// long.
    node_count: Option<usize>,
    nodes: Vec<NodeId>,
    values: Vec<f64>,
    dense: Option<Vec<f64>>,
}

impl ColumnBuilder {
    pub fn for_nodes(node_count: usize) -> Self {
        Self { node_count: Some(node_count), ..Self::default() }
    }

    /// For about as many values as `column` has.
    pub fn like(column: &Column, node_count: usize) -> Self {
        let dense = matches!(column, Column::Dense(_)).then(|| zeros_to_add_to(node_count));
        Self { dense, ..Self::for_nodes(node_count) }
    }

    #[inline]
    pub fn add(&mut self, node: NodeId, value: f64) {
        if let Some(dense) = &mut self.dense {
            dense[node.index()] += value;
            return;
        }
        self.nodes.push(node);
        self.values.push(value);
        if let Some(node_count) = self.node_count {
            self.turn_dense_if_full(node_count);
        }
    }

    fn turn_dense_if_full(&mut self, node_count: usize) {
        if self.nodes.len() * DENSE_FROM_ONE_IN >= node_count {
            let mut dense = zeros_to_add_to(node_count);
            let values = std::mem::take(&mut self.values);
            for (node, value) in std::mem::take(&mut self.nodes).into_iter().zip(values) {
                dense[node.index()] += value;
            }
            self.dense = Some(dense);
        }
    }

    /// Moves the values to new node ids. It is only for a builder that was given no node count.
    pub fn renumbered(mut self, new_id: &[NodeId]) -> Self {
        self.nodes.iter_mut().for_each(|node| *node = new_id[node.index()]);
        self
    }

    pub fn finish(mut self, node_count: usize) -> Column {
        self.turn_dense_if_full(node_count);
        if let Some(dense) = self.dense {
            return Column::from_dense(dense);
        }
        let mut entries: Vec<_> = self.nodes.into_iter().zip(self.values).collect();
        entries.sort_by_key(|&(node, _)| node);
        let runs = entries.chunk_by(|a, b| a.0 == b.0);
        let (nodes, values) =
            runs.map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum::<f64>())).unzip();
        Column::Sparse { nodes, values }
    }
}

/// `vec!` leaves the pages untouched. Adding reads before it writes, so each would then fault twice.
fn zeros_to_add_to(count: usize) -> Vec<f64> {
    let mut zeros = Vec::new();
    zeros.resize(count, 0.0);
    zeros
}
