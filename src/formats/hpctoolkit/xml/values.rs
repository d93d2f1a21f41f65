//! Collects the `M` elements, and turns their columns into metrics and sources.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::metrics::{Declaration, MetricTable};
use crate::error::Defect;
use crate::formats::support::elements::number;
use crate::profile::{
    Column, ColumnBuilder, InMemoryValues, Kind, Mark, Metric, NodeId, Profile, SIX_DIGITS, Source,
    SourceColumns, Sources, StoredFormula, StoredStatistics, Taxonomy, Tree,
};

pub struct Values {
    columns: Vec<(Declaration, ColumnBuilder)>,
    /// From a column's `i` to its place in `columns`.
    positions: FxHashMap<u32, usize>,
    taxonomy: Taxonomy,
}

/// The raw, inclusive and exclusive columns of one metric, for one thread or for all.
#[derive(Default)]
struct Sides([Vec<Column>; 3]);

impl Values {
    pub fn new(table: MetricTable) -> Self {
        let (taxonomy, declared) = (table.taxonomy(), table.0);
        let positions = declared.iter().map(|column| column.id).zip(0..).collect();
        Self {
            columns: declared
                .into_iter()
                .map(|column| (column, ColumnBuilder::default()))
                .collect(),
            positions,
            taxonomy,
        }
    }

    /// `on_call_site` says that the value stands on a call site within `node`, not on `node`.
    #[inline]
    pub fn add(
        &mut self,
        column: &str,
        value: &str,
        node: NodeId,
        on_call_site: bool,
    ) -> Result<(), Defect> {
        let Some(&position) = self.positions.get(&number(column, "a metric's id")?) else {
            return Err(Defect::Damaged(format!("metric {column} is not declared in the header")));
        };
        let (declared, values) = &mut self.columns[position];
        // A call site's stored values repeat those of the frames inside it.
        if declared.has_formula || declared.is_twin || (on_call_site && declared.side.is_some()) {
            return Ok(());
        }
        // Samples are whole numbers more often than not, and those parse much faster.
        let parsed = value.parse::<u64>().map(|whole| whole as f64);
        let parsed = parsed.or_else(|_| number::<f64>(value, "a value"))?;
        if !parsed.is_finite() {
            return Err(Defect::Damaged(format!("a value is \"{value}\"")));
        }
        values.add(node, parsed);
        Ok(())
    }

    /// `is_exact` says that Callscope wrote the file: with all digits, and with its own marks.
    pub fn finish(self, title: String, mut tree: Tree, is_exact: bool) -> Profile {
        let (mut stored, mut units) = (StoredStatistics::default(), FxHashMap::default());
        let mut threads = IndexSet::<_, FxBuildHasher>::default();

        // For each metric: whether it is shown, and its columns by thread, with `None` for their
        // sum.
        let mut grouped = IndexMap::<
            String,
            (bool, IndexMap<Option<usize>, Sides, FxBuildHasher>),
            FxBuildHasher,
        >::default();
        for (declared, values) in self.columns {
            let values = values.finish(tree.len());
            units.extend(declared.unit.clone().map(|unit| (declared.name.clone(), unit)));
            if let Some(((metric, statistic), side)) = declared.statistic().zip(declared.side) {
                let text = declared.finalize.clone().unwrap_or_else(|| format!("${}", declared.id));
                stored.formulas.push(StoredFormula {
                    metric: metric.to_owned(),
                    side,
                    statistic: statistic.to_owned(),
                    text,
                });
                stored.columns.insert(declared.id, values);
                stored.combiners.extend(declared.combine.map(|text| (declared.id, text)));
            } else if !declared.has_formula {
                let (shown, by_thread) = grouped.entry(declared.name).or_default();
                *shown |= declared.shown != [false; 2];
                let sides = by_thread
                    .entry(declared.source.map(|thread| threads.insert_full(thread).0))
                    .or_default();
                sides.0[declared.side.map_or(0, |side| 1 + side as usize)]
                    .extend((!values.is_empty()).then_some(values));
            }
        }

        let (mut metrics, mut by_metric) = (Vec::new(), FxHashMap::default());
        for (name, (shown, mut by_thread)) in grouped {
            let sum = by_thread.shift_remove(&None).unwrap_or_else(|| {
                Sides(std::array::from_fn(|side| {
                    by_thread.values().flat_map(|sides| sides.0[side].clone()).collect()
                }))
            });
            let metric = match sum.into_columns(&tree) {
                SourceColumns::Own(own) => Metric::from_own_costs(&name, &tree, &own),
                SourceColumns::Stored(inclusive, exclusive) => {
                    Metric::new(&name, inclusive, exclusive)
                }
            };
            if !is_exact {
                mark_pruned(&metric.inclusive, &mut tree);
            }
            let unit = units.remove(&name).or(metric.unit.clone());
            metrics.push(Metric { shown, unit, ..metric });
            by_metric.insert(
                name,
                by_thread
                    .into_iter()
                    .filter_map(|(thread, sides)| Some((thread?, sides.into_columns(&tree))))
                    .collect(),
            );
        }

        let mut profile = Profile::new(title, "HPCToolkit XML", tree, metrics);
        if !threads.is_empty() {
            let list = threads.iter().map(|thread| source_of(thread)).collect();
            profile.sources = Sources::new(
                list,
                InMemoryValues { tree: Arc::clone(&profile.tree), columns: by_metric },
            );
        }
        (profile.sources.stored, profile.sources.are_only_summed) = (stored, threads.is_empty());
        profile.taxonomy = self.taxonomy;
        if !is_exact {
            profile.rounding = SIX_DIGITS;
        }
        profile
    }
}

impl Sides {
    fn into_columns(self, tree: &Tree) -> SourceColumns {
        let [raw, inclusive, exclusive] = self.0.map(|mut columns| match columns.len() {
            0 | 1 => columns.pop(),
            _ => {
                let mut sum = ColumnBuilder::for_nodes(tree.len());
                columns
                    .iter()
                    .flat_map(Column::entries)
                    .for_each(|(node, value)| sum.add(node, value));
                Some(sum.finish(tree.len()))
            }
        });
        match (inclusive, exclusive) {
            (Some(inclusive), Some(exclusive)) => {
                SourceColumns::Stored(with_total(inclusive, tree), exclusive)
            }
            (Some(inclusive), None) => {
                let exclusive = exclusive_of(&inclusive, tree);
                SourceColumns::Stored(with_total(inclusive, tree), exclusive)
            }
            (None, Some(exclusive)) => {
                SourceColumns::Own(Metric::new("", Column::default(), exclusive).own_costs(tree))
            }
            (None, None) => SourceColumns::Own(raw.unwrap_or_default()),
        }
    }
}

/// Parses `[rank,thread]`, which has `.1` or `.2` after it where two processes had the same rank.
fn source_of(thread: &str) -> Source {
    let numbers =
        thread.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok());
    Source(["rank", "thread", "process"].map(Arc::from).into_iter().zip(numbers).collect())
}

fn with_total(inclusive: Column, tree: &Tree) -> Column {
    if inclusive.get(NodeId::ROOT) != 0.0 {
        return inclusive;
    }
    let mut values = inclusive.to_dense(tree.len());
    let counted = tree.children(NodeId::ROOT).filter(|&node| !tree.has(node, Mark::Apart));
    values[0] = inclusive.sum(counted);
    Column::from_dense(values)
}

fn exclusive_of(inclusive: &Column, tree: &Tree) -> Column {
    let mut own = ColumnBuilder::for_nodes(tree.len());
    for (node, _) in inclusive.entries() {
        own.add(node, Metric::beyond_children(inclusive, tree, node, SIX_DIGITS).max(0.0));
    }
    Metric::from_own_costs("", tree, &own.finish(tree.len())).exclusive
}

/// All cost is measured on statements, so what any other node has beyond its children was pruned.
fn mark_pruned(inclusive: &Column, tree: &mut Tree) {
    for (node, _) in inclusive.entries() {
        if tree.kind(node) != Kind::Line
            && Metric::beyond_children(inclusive, tree, node, SIX_DIGITS) > 0.0
        {
            tree.mark(node, Mark::Incomplete);
        }
    }
}
