//! A compiled formula together with what its inputs are.

use std::sync::Arc;

use crate::language::formula::{Function, Program, ProgramBuilder};
use crate::profile::statistics::Statistic;
use crate::profile::{Metric, NodeId, Side};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// A measured cost. The metric is given by its position in the merged profile.
    Cost(usize, Side),
    /// A statistic of a calculation that is done for each source.
    OverSources(Statistic, Arc<Calculation>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub reading: Reading,
    /// Whether the term is read at the root, instead of at the row that is computed.
    pub at_root: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Calculation {
    pub program: Program,
    /// What each input of the program reads.
    pub terms: Vec<Term>,
}

impl Calculation {
    pub fn of_cost(metric: usize, side: Side) -> Arc<Self> {
        let mut builder = ProgramBuilder::default();
        let result = builder.input(0);
        let terms = vec![Term { reading: Reading::Cost(metric, side), at_root: false }];
        Arc::new(Self { program: builder.finish(result), terms })
    }

    /// The sum of both sides, for sets that have some nodes on the one and others on the other.
    pub fn of_both_sides(metric: usize) -> Self {
        let mut builder = ProgramBuilder::default();
        let sides = vec![builder.input(0), builder.input(1)];
        let result = builder.apply(Function::Add, sides);
        let terms =
            Side::BOTH.map(|side| Term { reading: Reading::Cost(metric, side), at_root: false });
        Self { program: builder.finish(result), terms: terms.into() }
    }

    /// The metric and side, if the calculation is just a measured cost.
    pub fn as_cost(&self) -> Option<(usize, Side)> {
        match self.terms[..] {
            [Term { reading: Reading::Cost(metric, side), at_root: false }]
                if self.program.is_identity() =>
            {
                Some((metric, side))
            }
            _ => None,
        }
    }

    /// For a calculation that is done for each source: the metric of each term, and the side that
    /// is read at a row, or none for the total.
    pub fn costs(&self) -> impl Iterator<Item = (usize, Option<Side>)> {
        self.terms.iter().filter_map(|term| match term.reading {
            Reading::Cost(metric, side) => Some((metric, (!term.at_root).then_some(side))),
            Reading::OverSources(..) => None,
        })
    }

    /// The calculations that are done for each source.
    pub fn inner(&self) -> impl Iterator<Item = &Arc<Self>> {
        self.terms.iter().filter_map(|term| match &term.reading {
            Reading::OverSources(_, inner) => Some(inner),
            Reading::Cost(..) => None,
        })
    }

    /// The metrics that the calculation reads, in the order in which the formula names them.
    pub fn metrics(&self) -> Vec<usize> {
        let of_term = |term: &Term| match &term.reading {
            Reading::Cost(metric, _) => vec![*metric],
            Reading::OverSources(_, inner) => inner.metrics(),
        };
        self.terms.iter().flat_map(of_term).collect()
    }

    /// The calculation's value at each of `nodes`. A statistic over the sources is undefined here.
    pub fn at_nodes(&self, metrics: &[Metric], nodes: &[NodeId]) -> Vec<f64> {
        self.program.run(nodes.len(), &mut |term, first, target| match self.terms[term].reading {
            Reading::Cost(metric, _) if !metrics[metric].is_summed() => {
                for (value, &node) in target.iter_mut().zip(&nodes[first..]) {
                    let node = if self.terms[term].at_root { NodeId::ROOT } else { node };
                    *value = metrics[metric].value_of(&[node]);
                }
            }
            Reading::Cost(metric, _) if self.terms[term].at_root => {
                target.fill(metrics[metric].total())
            }
            Reading::Cost(metric, side) => {
                let column = metrics[metric].column(side);
                target
                    .iter_mut()
                    .zip(&nodes[first..])
                    .for_each(|(value, &node)| *value = column.get(node));
            }
            Reading::OverSources(..) => target.fill(f64::NAN),
        })
    }

    /// The total that the values are shares of. `None` if they don't add up, or are shares already.
    pub fn whole(&self, metrics: &[Metric]) -> Option<f64> {
        let totals: Vec<_> = self
            .costs()
            .map(|(metric, side)| side.map(|_| metrics[metric].total()))
            .collect::<Option<_>>()?;
        (totals.len() == self.terms.len() && self.program.is_linear(&|_| false))
            .then(|| self.program.run_once(&|term| totals[term]))
    }

    /// Whether the values add up over rows, as a cost on `side` does.
    pub fn is_additive(&self, side: Side) -> bool {
        let is_on_side = |term: &Term| matches!(term.reading, Reading::Cost(_, own) if own == side || term.at_root);
        self.terms.iter().all(is_on_side)
            && self.program.is_linear(&|input| self.terms[input].at_root)
    }
}
