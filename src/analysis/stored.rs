//! The statistics that a file such as `experiment.xml` stores as accumulators, with formulas that join two
//! nodes and that finish them: `sum($5, $5)`, `sqrt(($6 / $7) - pow($5 / $7, 2))`.

use crate::language::formula::{Expression, Program, ProgramBuilder, Register, parse};
use crate::profile::statistics::Accumulator;
use crate::profile::{NodeId, Side, StoredStatistics};

/// A compiled formula of the file. Each `$n` in it is an input of its own: in `sum($5, $5)`, the
/// two stand for two nodes.
struct Formula {
    program: Program,
    columns: Vec<u32>,
}

impl Formula {
    fn new(text: &str) -> Option<Self> {
        let (mut builder, mut columns) = (ProgramBuilder::default(), Vec::new());
        let result = lower(&parse(text).ok()?, &mut builder, &mut columns)?;
        Some(Self { program: builder.finish(result), columns })
    }
}

fn lower(
    expression: &Expression,
    builder: &mut ProgramBuilder,
    columns: &mut Vec<u32>,
) -> Option<Register> {
    Some(match expression {
        Expression::Number(value) => builder.constant(*value),
        Expression::Numbered(_, column, _) => {
            columns.push(*column);
            builder.input(columns.len() - 1)
        }
        Expression::Call(function, arguments, _) if !arguments.is_empty() => {
            let arguments = arguments
                .iter()
                .map(|argument| lower(argument, builder, columns))
                .collect::<Option<_>>()?;
            builder.apply(*function, arguments)
        }
        Expression::Chain(first, rest) => {
            let first = lower(first, builder, columns)?;
            rest.iter().try_fold(first, |left, (function, right)| {
                let right = lower(right, builder, columns)?;
                Some(builder.apply(*function, vec![left, right]))
            })?
        }
        Expression::Name(..) | Expression::Call(..) => return None,
    })
}

/// Computes the statistics of one side of one metric from the stored accumulators.
pub struct StoredEvaluator<'a> {
    stored: &'a StoredStatistics,
    count: Formula,
    /// The formulas for the mean, the standard deviation, HPCToolkit's minimum, the maximum, and
    /// the minimum that counts zeros.
    formulas: [Option<Formula>; 5],
    /// For each input of the mean, the formula that joins its values at two nodes.
    combiners: Vec<Option<Formula>>,
}

impl<'a> StoredEvaluator<'a> {
    /// `None` if the file has no statistics of this metric.
    pub fn new(stored: &'a StoredStatistics, metric: &str, side: Side) -> Option<Self> {
        let formula = |statistic: &str| {
            let mut formulas = stored.formulas.iter();
            Formula::new(
                &formulas
                    .find(|f| (&*f.metric, f.side, &*f.statistic) == (metric, side, statistic))?
                    .text,
            )
        };
        let formulas = ["Mean", "StdDev", "Min", "Max", "Min of all"].map(formula);
        let of_mean = formulas[0].iter().flat_map(|mean| &mean.columns);
        let combiners = of_mean.map(|column| Formula::new(stored.combiners.get(column)?)).collect();
        Some(Self { stored, count: formula("Mean:num-src")?, formulas, combiners })
    }

    fn value(&self, column: u32, node: NodeId) -> f64 {
        self.stored.columns.get(&column).map_or(0.0, |column| column.get(node))
    }

    fn finish(&self, formula: &Formula, node: NodeId) -> f64 {
        formula.program.run_once(&|input| self.value(formula.columns[input], node))
    }

    pub fn count(&self) -> f64 {
        self.finish(&self.count, NodeId::ROOT)
    }

    /// The statistics of the sum of `nodes`, over `count` sources. For several nodes, all but the
    /// mean is undefined: the greatest of two maxima is not the maximum of the sums.
    pub fn over(&self, nodes: &[NodeId], count: f64) -> Accumulator {
        let finished = |index: usize, node| {
            self.formulas[index].as_ref().map_or(f64::NAN, |formula| self.finish(formula, node))
        };
        let undefined = Accumulator { deviations: f64::NAN, ..Accumulator::EMPTY };
        if self.formulas.iter().all(Option::is_none) {
            return undefined;
        }
        let nodes: Vec<_> = nodes.iter().copied().filter(|&node| finished(0, node) > 0.0).collect();
        match (&nodes[..], &self.formulas[0]) {
            (&[node], _) => {
                let [mean, stddev, least, max, min] =
                    [0, 1, 2, 3, 4].map(|index| finished(index, node));
                // A variance from rounded sums can be just below zero, and then has no root.
                let stddev = if self.formulas[1].is_some() { stddev.max(0.0) } else { stddev };
                let count = self.finish(&self.count, node);
                // HPCToolkit's minimum skips the sources with no value, and is about 2e-308 if all
                // have none.
                let min_nonzero = if least > 1e-300 { least } else { f64::NAN };
                Accumulator {
                    count,
                    sum: mean * count,
                    mean,
                    deviations: stddev * stddev * count,
                    min_nonzero,
                    min,
                    max,
                }
            }
            ([first, rest @ ..], Some(formula)) => {
                let mean = formula.program.run_once(&|input| {
                    let (column, combiner) = (formula.columns[input], &self.combiners[input]);
                    // The file would add the counts up too, but every context has the same sources.
                    let rest = if self.count.columns.contains(&column) { &[] } else { rest };
                    rest.iter().fold(self.value(column, *first), |joined, &node| {
                        let operands = [joined, self.value(column, node)];
                        combiner.as_ref().map_or(f64::NAN, |combiner| {
                            combiner.program.run_once(&|input| operands[input.min(1)])
                        })
                    })
                });
                Accumulator { count, sum: mean * count, mean, ..undefined }
            }
            _ => Accumulator::repeating(0.0, count),
        }
    }
}
