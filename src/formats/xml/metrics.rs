//! Turns the columns of an `experiment.xml` into metrics.
//!
//! One metric can be spread over many columns: an inclusive and an exclusive sum, stored at every
//! node; such a pair for each thread; or a raw column for each thread, stored on statements only.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::elements::{Element, number, unescape};
use crate::error::Defect;
use crate::profile::{Column, ColumnBuilder, Kind, Mark, Metric, NodeId, Side, Tree};

/// Suffixes of the columns that hold a statistic over threads, or an accumulator for one.
const STATISTICS: [&str; 8] =
    [":Mean", ":StdDev", ":CfVar", ":%CfVar", ":Min", ":Max", ":accum2", ":num-src"];

struct Declaration {
    id: u32,
    /// Without `:Sum`, `(I)`, `(E)` and `.[rank,thread]`.
    name: String,
    /// `[rank,thread]` and what follows it, for a column of one thread.
    source: Option<String>,
    /// `None` for a raw column.
    side: Option<Side>,
    /// The second of two raw columns that hold the same values.
    is_twin: bool,
    has_formula: bool,
    shown: bool,
}

#[derive(Default)]
pub struct MetricTable(Vec<Declaration>);

impl MetricTable {
    pub fn declare(&mut self, element: &Element<'_>) -> Result<(), Defect> {
        let [id, name, storage, side, partner, show] =
            element.attributes(["i", "n", "v", "t", "partner", "show"])?;
        let name = unescape(name);
        let name = name.strip_suffix(" (I)").or(name.strip_suffix(" (E)")).unwrap_or(&name);
        let (name, source) = match name.rfind(".[") {
            Some(dot) if name[dot..].contains(']') => (&name[..dot], Some(&name[dot + 1..])),
            _ => (name.strip_suffix(":Sum").unwrap_or(name), None),
        };
        let is_raw = matches!(storage, "raw" | "");
        self.0.push(Declaration {
            id: number(id, "a metric's id")?,
            name: name.to_owned(),
            source: source.map(str::to_owned),
            side: match side {
                "inclusive" if !is_raw => Some(Side::Inclusive),
                "exclusive" if !is_raw => Some(Side::Exclusive),
                _ => None,
            },
            is_twin: is_raw && side == "inclusive" && !partner.is_empty(),
            has_formula: storage == "derived",
            shown: !matches!(show, "0" | "4"),
        });
        Ok(())
    }

    pub fn add_formula(&mut self, element: &Element<'_>) -> Result<(), Defect> {
        if let Some(metric) = self.0.last_mut() {
            metric.has_formula |= element.attributes(["t"])? == ["view"];
        }
        Ok(())
    }
}

impl Declaration {
    /// Whether values of different contexts can be added up.
    fn is_additive(&self) -> bool {
        !self.has_formula && !STATISTICS.iter().any(|suffix| self.name.ends_with(suffix))
    }
}

#[derive(Default)]
struct Sums {
    shown: bool,
    has_summary: bool,
    inclusive: Option<ColumnBuilder>,
    exclusive: Option<ColumnBuilder>,
    raw: ColumnBuilder,
}

pub struct Values {
    metrics: IndexMap<String, Sums, FxBuildHasher>,
    /// For each declared column, the metric and side that it adds to, if any.
    targets: FxHashMap<u32, Option<(usize, Option<Side>)>>,
    sources: IndexSet<String, FxBuildHasher>,
    left_out: IndexSet<String, FxBuildHasher>,
}

impl Values {
    pub fn new(MetricTable(columns): MetricTable) -> Self {
        let mut metrics = IndexMap::<_, Sums, _>::default();
        for column in columns.iter().filter(|column| column.is_additive()) {
            metrics.entry(column.name.clone()).or_default().has_summary |= column.source.is_none();
        }
        let (mut sources, mut left_out) = (IndexSet::default(), IndexSet::default());
        let mut targets = FxHashMap::default();
        for column in columns {
            targets.insert(column.id, None);
            let found = metrics.get_full_mut(&column.name).filter(|_| column.is_additive());
            let Some((index, _, sums)) = found else {
                left_out.extend(column.shown.then_some(column.name));
                continue;
            };
            sums.shown |= column.shown;
            if !column.is_twin && column.source.is_none() == sums.has_summary {
                targets.insert(column.id, Some((index, column.side)));
            }
            sources.extend(column.source);
        }
        Self { metrics, targets, sources, left_out }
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
        let Some(&target) = self.targets.get(&number(column, "a metric's id")?) else {
            return Err(Defect::Damaged(format!("metric {column} is not declared in the header")));
        };
        let sums = match target {
            Some((index, None)) => &mut self.metrics[index].raw,
            // A call site's stored values repeat those of the frames inside it.
            Some(_) if on_call_site => return Ok(()),
            Some((index, Some(Side::Inclusive))) => {
                self.metrics[index].inclusive.get_or_insert_default()
            }
            Some((index, Some(Side::Exclusive))) => {
                self.metrics[index].exclusive.get_or_insert_default()
            }
            None => return Ok(()),
        };
        // Samples are whole numbers more often than not, and those parse much faster.
        let parsed = value.parse::<u64>().map(|whole| whole as f64);
        let parsed = parsed.or_else(|_| number::<f64>(value, "a value"))?;
        if !parsed.is_finite() {
            return Err(Defect::Damaged(format!("a value is \"{value}\"")));
        }
        sums.add(node, parsed);
        Ok(())
    }

    pub fn source_count(&self) -> usize {
        self.sources.len().max(1)
    }

    pub fn notice(&self) -> Option<String> {
        let names: Vec<_> = self.left_out.iter().take(3).map(String::as_str).collect();
        let more = if self.left_out.len() > names.len() { " and more" } else { "" };
        (!names.is_empty()).then(|| {
            format!("Columns that a formula defines are not shown: {}{more}.", names.join(", "))
        })
    }

    /// Also marks the nodes of `tree` whose children were pruned.
    pub fn finish(self, tree: &mut Tree) -> Vec<Metric> {
        let metrics = self.metrics.into_iter().map(|(name, sums)| {
            let finish = |column: ColumnBuilder| column.finish(tree.len());
            let metric = match (sums.inclusive.map(finish), sums.exclusive.map(finish)) {
                (Some(inclusive), Some(exclusive)) => {
                    Metric::new(&name, with_total(inclusive, tree), exclusive)
                }
                (Some(inclusive), None) => from_inclusive(&name, inclusive, tree),
                (None, Some(exclusive)) => {
                    let own = Metric::new(&name, Column::default(), exclusive).own_costs(tree);
                    Metric::from_own_costs(&name, tree, &own)
                }
                (None, None) => Metric::from_own_costs(&name, tree, &finish(sums.raw)),
            };
            mark_pruned(&metric.inclusive, tree);
            Metric { shown: sums.shown, ..metric }
        });
        metrics.collect()
    }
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

fn from_inclusive(name: &str, inclusive: Column, tree: &Tree) -> Metric {
    let mut own = ColumnBuilder::for_nodes(tree.len());
    for (node, _) in inclusive.entries() {
        own.add(node, Metric::beyond_children(&inclusive, tree, node));
    }
    let derived = Metric::from_own_costs(name, tree, &own.finish(tree.len()));
    Metric { inclusive: with_total(inclusive, tree), ..derived }
}

/// All cost is measured on statements, so what any other node has beyond its children was pruned.
fn mark_pruned(inclusive: &Column, tree: &mut Tree) {
    for (node, _) in inclusive.entries() {
        if tree.kind(node) != Kind::Line && Metric::beyond_children(inclusive, tree, node) > 0.0 {
            tree.mark(node, Mark::Incomplete);
        }
    }
}
