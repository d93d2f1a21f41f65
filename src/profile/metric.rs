//! A measured cost, with its inclusive and exclusive column.

use std::sync::Arc;

use super::corrections::{Contexts, Correction, Corrections, Subject};
use super::cost::columns_from_own;
use super::{Aggregation, Column, Kind, Mark, NodeId, Side, Tree, costs_from_own};

/// Both columns are kept because files store both, and neither follows from the other once a tree
/// is pruned or its values are rounded.
#[derive(Clone)]
pub struct Metric {
    pub name: String,
    pub unit: Option<String>,
    /// The metric's run, where runs are compared. The name then starts with the run's name, and
    /// `prefix_len` is the length of that prefix.
    pub run: usize,
    pub prefix_len: usize,
    /// Whether the file asks for the metric to be shown at first.
    pub shown: bool,
    /// A metric that is not summed is no cost. `inclusive` then has its values, which hold for both
    /// sides, and nothing at the root. So it has no total, and nothing takes it for a cost.
    pub aggregation: Aggregation,
    /// Whether a file has given it negative values, as a difference of two profiles does.
    pub is_signed: bool,
    /// Whether it counts calls. A function's count never passes to its caller, as a cost does.
    pub counts_calls: bool,
    /// Whether it is computed from several runs, as a scaling loss is. Those come last, and no source has them.
    pub is_computed: bool,
    /// If present, it gives the value of a set of contexts, and the columns only weigh graphs.
    pub fitted: Option<Arc<dyn Fitted>>,
    /// They hold only for the tree that they were made for, so not after a transform.
    pub corrections: Option<Arc<Corrections>>,
    pub inclusive: Column,
    pub exclusive: Column,
}

/// A model of a set's cost is not the sum of its members' models.
pub trait Fitted: Send + Sync {
    fn over(&self, set: &[NodeId], side: Side) -> f64;
}

impl Metric {
    pub fn new(name: &str, inclusive: Column, exclusive: Column) -> Self {
        let unit = unit_in(name).map(str::to_owned);
        Self {
            name: name.to_owned(),
            unit,
            run: 0,
            prefix_len: 0,
            shown: true,
            aggregation: Aggregation::Sum,
            is_signed: false,
            counts_calls: false,
            is_computed: false,
            fitted: None,
            corrections: None,
            inclusive,
            exclusive,
        }
    }

    /// Makes a metric from costs that are each recorded at one node alone.
    pub fn from_own_costs(name: &str, tree: &Tree, own: &Column) -> Self {
        // A profile may have a thousand metrics with few values each. Those must not each cost a
        // pass over the tree.
        if matches!(own, Column::Sparse { nodes, .. } if nodes.len() * 256 < tree.len() || nodes.is_empty())
        {
            let costs = costs_from_own(tree, own);
            let [inclusive, exclusive] = Side::BOTH.map(|side| {
                let (nodes, values) = costs
                    .iter()
                    .rev()
                    .map(|cost| (cost.node, cost.side(side)))
                    .filter(|entry| entry.1 != 0.0)
                    .unzip();
                Column::from_sparse(nodes, values, tree.len())
            });
            return Self::new(name, inclusive, exclusive);
        }
        let [inclusive, exclusive] = columns_from_own(tree, own);
        Self::new(name, inclusive, exclusive)
    }

    /// Makes a metric that is not summed. A node may come more than once.
    pub fn of_values(
        name: &str,
        aggregation: Aggregation,
        values: impl Iterator<Item = (NodeId, f64)>,
    ) -> Self {
        let mut values = Vec::from_iter(values.filter(|own| own.0 != NodeId::ROOT));
        values.sort_by_key(|own| own.0);
        let joined = values
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, aggregation.of(same.iter().map(|own| own.1))));
        let (nodes, values) = joined.unzip();
        Self { aggregation, ..Self::new(name, Column::Sparse { nodes, values }, Column::default()) }
    }

    /// The metric whose own costs are the sizes of this one's, whatever their signs.
    pub fn magnitudes(&self, tree: &Tree, rounding: f64) -> Self {
        let nodes = (0..tree.len() as u32).map(NodeId);
        let own =
            nodes.map(|node| Self::beyond_children(&self.inclusive, tree, node, rounding).abs());
        let [inclusive, exclusive] = columns_from_own(tree, &Column::Dense(own.collect()));
        self.with_columns(inclusive, exclusive)
    }

    /// Makes the inclusive costs of functions and calls those that are `stated`.
    pub fn correct_to(
        &mut self,
        stated: impl IntoIterator<Item = (Subject, f64)>,
        tree: &Tree,
        contexts: &Contexts,
    ) {
        let corrections = stated.into_iter().filter_map(|(subject, value)| {
            let set = contexts.get(&subject)?;
            let amount = value - self.over(tree, set, Side::Inclusive);
            let is_call = matches!(subject, Subject::Call { .. });
            (amount != 0.0).then_some(Correction { node: set[0], is_call, amount })
        });
        let list = Vec::from_iter(corrections);
        self.corrections =
            (!list.is_empty()).then(|| Arc::new(Corrections::new(list, tree, contexts)));
    }

    pub fn is_summed(&self) -> bool {
        self.aggregation == Aggregation::Sum
    }

    /// The inverse of [`Self::from_own_costs`]: each cost at the innermost node that holds it.
    pub fn own_costs(&self, tree: &Tree) -> Column {
        let mut own = self.exclusive.to_dense(tree.len());
        let mut in_statements = vec![0.0; tree.len()];
        let mut in_loops = vec![0.0; tree.len()];
        for node in tree.descendants().rev() {
            let (kind, parent, i) = (tree.kind(node), tree.parent(node).index(), node.index());
            let below = in_statements[i] + if kind == Kind::Loop { 0.0 } else { in_loops[i] };
            own[i] = without_residue(own[i] - below, own[i] * SIX_DIGITS);
            if kind == Kind::Loop {
                in_loops[parent] += own[i] + in_statements[i] + in_loops[i];
            } else if kind.is_lexical() {
                in_statements[parent] += own[i] + in_statements[i];
                in_loops[parent] += in_loops[i];
            }
        }
        Column::from_dense(own)
    }

    /// The part of a node's inclusive cost that none of its children has.
    pub fn beyond_children(inclusive: &Column, tree: &Tree, node: NodeId, rounding: f64) -> f64 {
        let counted = tree.children(node).filter(|&child| !tree.has(child, Mark::Apart));
        let whole = inclusive.get(node);
        Some(whole - inclusive.sum(counted))
            .filter(|own| own.abs() > (whole * rounding).abs())
            .unwrap_or(0.0)
    }

    pub fn with_columns(&self, inclusive: Column, exclusive: Column) -> Self {
        Self {
            name: self.name.clone(),
            unit: self.unit.clone(),
            fitted: None,
            corrections: None,
            inclusive,
            exclusive,
            ..*self
        }
    }

    pub fn of_run(self, run: usize, run_name: &str) -> Self {
        let (name, prefix_len) = in_run(run_name, &self.name);
        Self { name, run, prefix_len, ..self }
    }

    pub fn bare_name(&self) -> &str {
        &self.name[self.prefix_len..]
    }

    /// Whether `name` is this metric's, with any run or none.
    pub fn is_meant_by(&self, name: &str) -> bool {
        name.strip_suffix(self.bare_name()).is_some_and(|run| run.is_empty() || run.ends_with(": "))
    }

    /// The factor from this metric's unit to `other`'s, if both measure the same thing.
    pub fn factor_to(&self, other: &Self) -> Option<f64> {
        conversion(
            (self.bare_name(), self.unit.as_deref()),
            (other.bare_name(), other.unit.as_deref()),
        )
    }

    pub fn column(&self, side: Side) -> &Column {
        if side == Side::Inclusive { &self.inclusive } else { &self.exclusive }
    }

    pub fn total(&self) -> f64 {
        self.inclusive.get(NodeId::ROOT)
    }

    pub fn has_values(&self) -> bool {
        !(self.inclusive.is_empty() && self.exclusive.is_empty())
    }

    /// The cost of an ascending set of contexts. Every row of every view gets its value here.
    pub fn over(&self, tree: &Tree, set: &[NodeId], side: Side) -> f64 {
        if let Some(fitted) = &self.fitted {
            return fitted.over(set, side);
        }
        match side {
            _ if !self.is_summed() => self.value_of(set),
            Side::Inclusive => {
                let correction = self.corrections.as_ref().map_or(0.0, |own| own.of(set));
                self.inclusive.sum(tree.outermost(set)) + correction
            }
            Side::Exclusive => self.exclusive.sum(set.iter().copied()),
        }
    }

    /// The value of a metric that is not summed. The root stands for all contexts.
    pub fn value_of(&self, set: &[NodeId]) -> f64 {
        match set {
            [NodeId::ROOT] => self.aggregation.of(self.inclusive.stated().map(|own| own.1)),
            _ => self.aggregation.of(set.iter().filter_map(|&node| self.inclusive.stated_at(node))),
        }
    }
}

/// The name `RUN: METRIC`, and the length of its prefix. A run with no name is the only one, and
/// adds no prefix.
pub fn in_run(run_name: &str, metric: &str) -> (String, usize) {
    let prefix = if run_name.is_empty() { String::new() } else { format!("{run_name}: ") };
    (format!("{prefix}{metric}"), prefix.len())
}

/// HPCToolkit puts the unit at the end of the name: `CPUTIME (sec)`.
pub fn unit_in(name: &str) -> Option<&str> {
    name.strip_suffix(')')?.rsplit_once('(').map(|(_, unit)| unit)
}

/// The factor from one unit to the other, if the two pairs of name and unit measure the same thing.
pub fn conversion(from: (&str, Option<&str>), to: (&str, Option<&str>)) -> Option<f64> {
    /// Some formats call a plain number a count.
    fn parts<'a>((name, unit): (&'a str, Option<&'a str>)) -> (&'a str, Option<&'a str>) {
        let without_unit =
            name.strip_suffix(')').and_then(|rest| rest.strip_suffix(unit?)?.strip_suffix('('));
        (without_unit.unwrap_or(name).trim_end(), unit.filter(|&unit| unit != "count"))
    }
    let [(name, from), (other_name, to)] = [from, to].map(parts);
    let by = |scale: fn(&str) -> Option<f64>| Some(scale(from?)? / scale(to?)?);
    (name == other_name).then(|| (from == to).then_some(1.0).or(by(seconds_in)).or(by(bytes_in)))?
}

/// Whether the two are spellings of one unit, as `s` and `sec` are.
pub fn is_same_unit(a: Option<&str>, b: Option<&str>) -> bool {
    conversion(("", a), ("", b)) == Some(1.0)
}

/// pprof's long names are powers of 1024. `KB` is left out, since it can mean either. HPCToolkit
/// writes `b` for bytes.
pub fn bytes_in(unit: &str) -> Option<f64> {
    match unit {
        "B" | "b" | "byte" | "bytes" | "Byte" | "Bytes" => Some(1.0),
        "kB" => Some(1e3),
        "MB" => Some(1e6),
        "GB" => Some(1e9),
        "KiB" | "kilobytes" => Some(1024.0),
        "MiB" | "megabytes" => Some(1024.0 * 1024.0),
        "GiB" | "gigabytes" => Some(1024.0 * 1024.0 * 1024.0),
        _ => None,
    }
}

/// Differences of sums leave this share of the total where there should be nothing.
pub const NOISE: f64 = 1e-13;

/// The relative error of a difference between values that were rounded to six digits, as in XML.
pub const SIX_DIGITS: f64 = 2e-5;

/// A difference of costs, or zero if it is no larger than the rounding error `noise`.
pub fn without_residue(difference: f64, noise: f64) -> f64 {
    if difference > noise.abs() { difference } else { 0.0 }
}

pub fn seconds_in(unit: &str) -> Option<f64> {
    match unit {
        "s" | "sec" | "seconds" => Some(1.0),
        "ms" | "msec" | "milliseconds" => Some(1e-3),
        "us" | "usec" | "µs" | "microseconds" => Some(1e-6),
        "ns" | "nsec" | "nanoseconds" => Some(1e-9),
        _ => None,
    }
}
