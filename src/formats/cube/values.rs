//! A Cube file's values, which stay in the file: summed over the locations, or for each of them.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::places::{CallTree, RESIDUE};
use super::rows::{Rows, ValueType};
use crate::error::{Defect, Result};
use crate::profile::{
    Aggregation, ByNode, Metric, NodeId, Pending, Side, SourceValues, Visit, costs_from_own,
};
use crate::storage::InputFile;

/// A row has all locations, so a scan by location holds this many values, and reads on for more.
const WINDOW_VALUES: usize = 16 << 20;

pub struct StoredMetric {
    pub name: String,
    pub unit: Option<String>,
    pub value_type: ValueType,
    pub is_inclusive: bool,
    /// The bytes of its index and of its data.
    pub members: [Range<u64>; 2],
    pub rows: OnceLock<Rows>,
    pub sums: OnceLock<Metric>,
}

impl StoredMetric {
    pub fn byte_size(&self) -> u64 {
        self.members[1].end - self.members[1].start
    }
}

pub struct Values {
    pub file: InputFile,
    pub calls: CallTree,
    pub metrics: Vec<StoredMetric>,
    /// Each source's place in a row.
    pub locations: Vec<usize>,
    pub window: Mutex<Option<Arc<Window>>>,
}

/// The values of some metrics for a range of sources.
pub struct Window {
    metrics: Vec<usize>,
    sources: Range<usize>,
    /// By metric, then by source, and then by call node.
    values: Vec<Vec<f64>>,
}

/// Several running sums let the processor add in parallel.
fn sum(values: &[f64]) -> f64 {
    let (groups, rest) = values.as_chunks::<8>();
    let sums = groups.iter().fold([0.0; 8], |sums, own| std::array::from_fn(|i| sums[i] + own[i]));
    sums.iter().chain(rest).sum()
}

impl Values {
    async fn rows<'a>(&self, metric: &'a StoredMetric) -> Result<&'a Rows> {
        if let Some(rows) = metric.rows.get() {
            return Ok(rows);
        }
        let (members, walk) = (metric.members.clone(), self.calls.walk(metric.is_inclusive));
        let rows =
            Rows::open(&self.file, members, metric.value_type, &walk, self.locations.len()).await?;
        Ok(metric.rows.get_or_init(|| rows))
    }

    /// The metric over all locations. It is read once.
    pub async fn sums(&self, stored: &StoredMetric) -> Result<Metric> {
        if let Some(metric) = stored.sums.get() {
            return Ok(metric.clone());
        }
        let (rows, aggregation) = (self.rows(stored).await?, stored.value_type.aggregation());
        let (name, mut joined) = (&stored.name, vec![0.0; self.calls.parents.len()]);
        let mut add = |row: usize, values: &[f64]| {
            // A location that never came here has 0, or the largest number that there is.
            let visited = values.iter().copied().filter(|&own| own != 0.0 && own.abs() < f64::MAX);
            joined[rows.call_nodes[row]] = match aggregation {
                Aggregation::Sum => sum(values),
                _ => Some(aggregation.of(visited)).filter(|own| !own.is_nan()).unwrap_or(0.0),
            };
        };
        rows.read(0..rows.call_nodes.len(), 0..self.locations.len(), &mut add).await?;
        if !joined.iter().map(|own| own.abs()).sum::<f64>().is_finite() {
            return Err(self
                .file
                .error(Defect::Damaged(format!("the values of {name} add up to no number"))));
        }
        let metric = if aggregation == Aggregation::Sum {
            Metric::from_own_costs(
                name,
                &self.calls.tree,
                &self.calls.own_costs(&joined, stored.is_inclusive),
            )
        } else {
            let stated = joined.into_iter().enumerate().filter(|own| own.1 != 0.0);
            Metric::of_values(
                name,
                aggregation,
                stated.map(|(own, value)| (self.calls.node(own), value)),
            )
        };
        Ok(stored.sums.get_or_init(|| Metric { unit: stored.unit.clone(), ..metric }).clone())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.metrics
            .iter()
            .position(|own| own.name == name && own.value_type.aggregation() == Aggregation::Sum)
    }

    async fn window(&self, metrics: &[usize], first: usize) -> Result<Window> {
        let height = self.calls.parents.len();
        let width = (WINDOW_VALUES / (height * metrics.len()).max(1)).max(1);
        let sources = first..self.locations.len().min(first + width);
        let places = &self.locations[sources.clone()];
        let span =
            places.iter().min().map_or(0, |own| *own)..places.iter().max().map_or(0, |own| own + 1);
        let mut values = Vec::new();
        for &metric in metrics {
            let (rows, mut own) =
                (self.rows(&self.metrics[metric]).await?, vec![0.0; height * places.len()]);
            let mut take = |row: usize, values: &[f64]| {
                let slots = own[rows.call_nodes[row]..].iter_mut().step_by(height);
                slots.zip(places).for_each(|(slot, place)| *slot = values[place - span.start]);
            };
            rows.read(0..rows.call_nodes.len(), span.clone(), &mut take).await?;
            values.push(own);
        }
        Ok(Window { metrics: metrics.to_vec(), sources, values })
    }

    fn swap_window(&self, window: Option<Arc<Window>>) -> Option<Arc<Window>> {
        std::mem::replace(&mut self.window.lock().unwrap_or_else(PoisonError::into_inner), window)
    }

    /// The call nodes whose rows give the value of `node`, each with its sign.
    fn terms(&self, node: NodeId, side: Side, is_inclusive: bool) -> Vec<(usize, f64)> {
        let tree = &self.calls.tree;
        let children = |sign| tree.children(node).map(move |child| (child.index() - 1, sign));
        let own = node.index().checked_sub(1).map(|own| (own, 1.0));
        match (side, is_inclusive, own) {
            (Side::Inclusive, false, _) => (node.index().max(1)..tree.subtree_end(node).index())
                .map(|own| (own - 1, 1.0))
                .collect(),
            (Side::Inclusive, true, None) => children(1.0).collect(),
            (Side::Exclusive, true, Some(own)) => children(-1.0).chain([own]).collect(),
            _ => own.into_iter().collect(),
        }
    }

    async fn at_nodes(
        &self,
        metric: &StoredMetric,
        side: Side,
        nodes: &[NodeId],
    ) -> Result<ByNode> {
        let (rows, width) = (self.rows(metric).await?, self.locations.len());
        let mut uses = vec![Vec::new(); self.calls.parents.len()];
        for (position, &node) in nodes.iter().enumerate() {
            for (call_node, sign) in self.terms(node, side, metric.is_inclusive) {
                uses[call_node].push((position, sign));
            }
        }
        // For each node and location, the sum and the largest of its terms.
        let mut sums = vec![vec![(0.0, 0.0f64); width]; nodes.len()];
        let mut add = |row: usize, values: &[f64]| {
            for &(position, sign) in &uses[rows.call_nodes[row]] {
                for ((sum, largest), value) in sums[position].iter_mut().zip(values) {
                    (*sum, *largest) = (*sum + sign * value, largest.max(value.abs()));
                }
            }
        };
        let wanted =
            (0..rows.call_nodes.len()).filter(|&row| !uses[rows.call_nodes[row]].is_empty());
        rows.read(wanted, 0..width, &mut add).await?;
        let by_source = |sums: Vec<(f64, f64)>| {
            let all = self.locations.iter().map(|&place| sums[place]).enumerate();
            all.filter(|(_, own)| own.0.abs() > RESIDUE * own.1)
                .map(|(source, own)| (source, own.0))
                .collect()
        };
        Ok(sums.into_iter().map(by_source).collect())
    }
}

impl SourceValues for Arc<Values> {
    fn scan<'a>(
        &'a self,
        metrics: &'a [&'a str],
        sources: &'a [usize],
        visit: &'a mut Visit<'_>,
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            let known = metrics
                .iter()
                .enumerate()
                .filter_map(|(asked, name)| Some((asked, self.position(name)?)));
            let (asked, own): (Vec<_>, Vec<_>) = known.unzip();
            let (mut kept, height) = (self.swap_window(None), self.calls.parents.len());
            for &source in sources {
                let window = match kept
                    .take()
                    .filter(|it| it.metrics == own && it.sources.contains(&source))
                {
                    Some(window) => window,
                    None => Arc::new(self.window(&own, source).await?),
                };
                for ((&asked, &metric), values) in asked.iter().zip(&own).zip(&window.values) {
                    let stored = &values[(source - window.sources.start) * height..][..height];
                    let costs = self.calls.own_costs(stored, self.metrics[metric].is_inclusive);
                    visit(source, asked, &costs_from_own(&self.calls.tree, &costs));
                }
                kept = Some(window).filter(|window| source + 1 < window.sources.end);
            }
            self.swap_window(kept);
            Ok(())
        })
    }

    fn size(&self) -> u64 {
        8 * self.calls.parents.len() as u64 * self.locations.len() as u64
    }

    fn look_up<'a>(
        &'a self,
        metric: &'a str,
        side: Side,
        nodes: &'a [NodeId],
    ) -> Option<Pending<'a, ByNode>> {
        let metric = &self.metrics[self.position(metric).filter(|_| self.calls.is_one_to_one())?];
        Some(Box::pin(self.at_nodes(metric, side, nodes)))
    }
}
