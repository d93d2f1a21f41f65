//! A measured cost, with its inclusive and exclusive column.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{Column, Kind, Mark, NodeId, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Inclusive,
    Exclusive,
}

/// Both columns are kept because files store both, and neither follows from the other once a tree
/// is pruned or its values are rounded.
#[derive(Clone)]
pub struct Metric {
    pub name: String,
    pub unit: Option<String>,
    /// Among runs that are compared. The name then starts with the run's, which has this length.
    pub run: usize,
    pub prefix_len: usize,
    /// Whether the file asks for the metric to be shown at first.
    pub shown: bool,
    pub inclusive: Column,
    pub exclusive: Column,
}

impl Metric {
    pub fn new(name: &str, inclusive: Column, exclusive: Column) -> Self {
        // HPCToolkit puts the unit at the end of the name: `CPUTIME (sec)`.
        let unit = name.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let unit = unit.map(|(_, unit)| unit.to_owned());
        Self {
            name: name.to_owned(),
            unit,
            run: 0,
            prefix_len: 0,
            shown: true,
            inclusive,
            exclusive,
        }
    }

    /// From costs that are each recorded at one node alone.
    pub fn from_own_costs(name: &str, tree: &Tree, own: &Column) -> Self {
        if own.is_empty() {
            return Self::new(name, Column::default(), Column::default());
        }
        let mut inclusive = own.to_dense(tree.len());
        let mut exclusive = inclusive.clone();
        // The cost in loops below a node, which a function counts as exclusive and a loop doesn't.
        let mut in_loops = vec![0.0; tree.len()];
        for node in tree.descendants().rev() {
            let (kind, parent, i) = (tree.kind(node), tree.parent(node).index(), node.index());
            if !tree.has(node, Mark::Apart) {
                inclusive[parent] += inclusive[i];
            }
            if kind == Kind::Loop {
                in_loops[parent] += exclusive[i] + in_loops[i];
                continue;
            }
            if kind.is_lexical() {
                exclusive[parent] += exclusive[i];
                in_loops[parent] += in_loops[i];
            }
            exclusive[i] += in_loops[i];
        }
        Self::new(name, Column::from_dense(inclusive), Column::from_dense(exclusive))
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
    pub fn beyond_children(inclusive: &Column, tree: &Tree, node: NodeId) -> f64 {
        let counted = tree.children(node).filter(|&child| !tree.has(child, Mark::Apart));
        let whole = inclusive.get(node);
        without_residue(whole - inclusive.sum(counted), whole * SIX_DIGITS)
    }

    /// A run with no name is the only one, and adds nothing to the metric's.
    pub fn of_run(self, run: usize, run_name: &str) -> Self {
        let prefix = if run_name.is_empty() { String::new() } else { format!("{run_name}: ") };
        Self { name: format!("{prefix}{}", self.name), run, prefix_len: prefix.len(), ..self }
    }

    pub fn bare_name(&self) -> &str {
        &self.name[self.prefix_len..]
    }

    /// If both measure the same, what turns this one's values into `other`'s unit.
    pub fn factor_to(&self, other: &Self) -> Option<f64> {
        fn time(metric: &Metric) -> Option<(&str, f64)> {
            let (name, unit) = (metric.bare_name(), metric.unit.as_deref()?);
            let without_unit =
                name.strip_suffix(')').and_then(|rest| rest.strip_suffix(unit)?.strip_suffix('('));
            Some((without_unit.unwrap_or(name), seconds_in(unit)?))
        }
        match (time(self), time(other)) {
            (Some(own), Some(others)) => (own.0 == others.0).then_some(own.1 / others.1),
            _ => (self.bare_name() == other.bare_name()).then_some(1.0),
        }
    }

    pub fn total(&self) -> f64 {
        self.inclusive.get(NodeId::ROOT)
    }

    pub fn has_values(&self) -> bool {
        !(self.inclusive.is_empty() && self.exclusive.is_empty())
    }

    /// The cost of an ascending set of contexts. Every row of every view gets its value here.
    pub fn over(&self, tree: &Tree, set: &[NodeId], side: Side) -> f64 {
        match side {
            Side::Inclusive => self.inclusive.sum(tree.outermost(set)),
            Side::Exclusive => self.exclusive.sum(set.iter().copied()),
        }
    }
}

/// The relative error of a difference between values that were rounded to six digits, as in XML.
const SIX_DIGITS: f64 = 2e-5;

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
