//! The summary profile's plain sums, by context id. They are read without the tree.

use super::metrics::MetricDescription;
use super::profiles::ValueBlock;
use crate::error::Result;
use crate::profile::{Column, ColumnBuilder, NodeId};
use crate::storage::{InputFile, fetch};

pub struct Sums {
    /// The ids of the contexts that have values, ascending.
    pub contexts: Vec<u32>,
    /// For each metric that is summed, its scopes `execution` and `function`. In place of a node, they
    /// go by a position in `contexts`.
    pub columns: Vec<[Column; 2]>,
}

impl Sums {
    pub async fn read(
        file: &InputFile,
        block: &ValueBlock,
        metrics: &[MetricDescription],
    ) -> Result<Self> {
        fetch(block.ranges(file)).await;
        let mut sums = Builder::new(metrics, block.context_count() as usize);
        block.for_each_in_steps(file, |context, id, value| sums.add(context, id, value)).await?;
        Ok(sums.finish())
    }

    /// `values` has context ids, metric ids and values, by ascending context.
    pub fn listed(values: &[(u32, u16, f64)], metrics: &[MetricDescription]) -> Self {
        let mut sums = Builder::new(metrics, values.len());
        values.iter().for_each(|&(context, id, value)| sums.add(context, id, value));
        sums.finish()
    }
}

struct Builder {
    contexts: Vec<u32>,
    most_contexts: usize,
    columns: Vec<[ColumnBuilder; 2]>,
    /// For each metric id, its position among all `columns`.
    targets: Vec<Option<u32>>,
}

impl Builder {
    fn new(metrics: &[MetricDescription], most_contexts: usize) -> Self {
        let summed = Vec::from_iter(metrics.iter().filter_map(|metric| metric.sums));
        let mut targets = vec![None; usize::from(u16::MAX) + 1];
        for (column, id) in (0..).zip(summed.iter().flat_map(|ids| [ids.execution, ids.function])) {
            targets[usize::from(id)] = Some(column);
        }
        let columns = vec![[(); 2].map(|()| ColumnBuilder::for_nodes(most_contexts)); summed.len()];
        Self { contexts: Vec::new(), most_contexts, columns, targets }
    }

    #[inline]
    fn add(&mut self, context: u32, id: u16, value: f64) {
        let Some(column) = self.targets[usize::from(id)] else { return };
        if self.contexts.last() != Some(&context) {
            self.contexts.push(context);
        }
        let position = NodeId(self.contexts.len() as u32 - 1);
        self.columns.as_flattened_mut()[column as usize].add(position, value);
    }

    fn finish(self) -> Sums {
        let finish = |column: ColumnBuilder| column.finish(self.most_contexts);
        let columns = self.columns.into_iter().map(|both| both.map(finish)).collect();
        Sums { contexts: self.contexts, columns }
    }
}
