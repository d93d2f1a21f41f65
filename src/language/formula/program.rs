//! A compiled formula: a flat list of steps, each of which runs over a column of values at once.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::function::{Function, defined};

/// Holds the result of one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    /// A number, held as bits so that equal steps can be found.
    Constant(u64),
    Input(usize),
    Apply(Function, Vec<Register>),
}

/// How a value depends on the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Degree {
    Constant,
    Linear,
    Other,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Program {
    steps: Vec<Step>,
    result: Register,
}

/// Equal steps are stored once, so what a formula has twice is computed once.
#[derive(Default)]
pub struct ProgramBuilder(IndexSet<Step, FxBuildHasher>);

impl ProgramBuilder {
    fn push(&mut self, step: Step) -> Register {
        Register(self.0.insert_full(step).0)
    }

    pub fn constant(&mut self, value: f64) -> Register {
        self.push(Step::Constant(value.to_bits()))
    }

    pub fn input(&mut self, number: usize) -> Register {
        self.push(Step::Input(number))
    }

    pub fn apply(&mut self, function: Function, arguments: Vec<Register>) -> Register {
        self.push(Step::Apply(function, arguments))
    }

    pub fn finish(self, result: Register) -> Program {
        Program { steps: self.0.into_iter().collect(), result }
    }
}

/// All registers together hold about this many values, which fit in the processor's cache.
const VALUES_AT_ONCE: usize = 8192;

impl Program {
    /// Whether the result is the first input as it is.
    pub fn is_identity(&self) -> bool {
        self.steps == [Step::Input(0)]
    }

    /// Whether the result for a sum of inputs is the sum of their results.
    pub fn is_linear(&self, is_constant: &dyn Fn(usize) -> bool) -> bool {
        use Degree::*;
        let mut degrees: Vec<Degree> = Vec::new();
        for step in &self.steps {
            degrees.push(match step {
                Step::Input(number) if !is_constant(*number) => Linear,
                Step::Input(_) | Step::Constant(_) => Constant,
                Step::Apply(function, arguments) => {
                    let of: Vec<_> = arguments.iter().map(|register| degrees[register.0]).collect();
                    let are_all = |degree| of.iter().all(|&own| own == degree);
                    match (function, &of[..]) {
                        _ if are_all(Constant) => Constant,
                        (Function::Multiply, [Constant, Linear])
                        | (Function::Multiply | Function::Divide, [Linear, Constant]) => Linear,
                        _ if function.keeps_sums() && are_all(Linear) => Linear,
                        _ => Other,
                    }
                }
            });
        }
        degrees[self.result.0] == Linear
    }

    /// The program as a formula in hpcviewer's language. `None` if an input has no spelling, or the
    /// text gets too long: what is computed once here is written out wherever it is used.
    pub fn for_hpcviewer(&self, input: &dyn Fn(usize) -> Option<String>) -> Option<String> {
        const LONGEST: usize = 20_000;
        let mut texts: Vec<String> = Vec::new();
        for step in &self.steps {
            let text = match step {
                Step::Constant(bits) if f64::from_bits(*bits).is_nan() => "(0 / 0)".to_owned(),
                Step::Constant(bits) => f64::from_bits(*bits).to_string(),
                Step::Input(number) => input(*number)?,
                Step::Apply(function, arguments) => function.for_hpcviewer(&Vec::from_iter(
                    arguments.iter().map(|register| &*texts[register.0]),
                )),
            };
            texts.push(Some(text).filter(|text| text.len() <= LONGEST)?);
        }
        Some(texts.swap_remove(self.result.0)).filter(|text| super::parse(text).is_ok())
    }

    /// Runs for `count` rows. `fill` writes the values of one input, from a given row on.
    pub fn run(&self, count: usize, fill: &mut dyn FnMut(usize, usize, &mut [f64])) -> Vec<f64> {
        let mut results = Vec::with_capacity(count);
        let width = (VALUES_AT_ONCE / self.steps.len()).min(count).max(1);
        let (mut registers, mut values) = (vec![0.0; width * self.steps.len()], Vec::new());
        for first in (0..count).step_by(width) {
            let len = width.min(count - first);
            for (index, step) in self.steps.iter().enumerate() {
                let (earlier, target) = registers.split_at_mut(index * width);
                let (target, column) = (&mut target[..len], |register: &Register| {
                    &earlier[register.0 * width..][..len]
                });
                match step {
                    Step::Constant(bits) => target.fill(f64::from_bits(*bits)),
                    Step::Input(number) => fill(*number, first, target),
                    Step::Apply(function, arguments) => match (function, &arguments[..]) {
                        (Function::Add, [x, y]) => {
                            pairwise(target, column(x), column(y), |x, y| x + y)
                        }
                        (Function::Subtract, [x, y]) => {
                            pairwise(target, column(x), column(y), |x, y| x - y)
                        }
                        (Function::Multiply, [x, y]) => {
                            pairwise(target, column(x), column(y), |x, y| x * y)
                        }
                        (Function::Divide, [x, y]) => {
                            pairwise(target, column(x), column(y), |x, y| x / y)
                        }
                        _ => {
                            for (row, result) in target.iter_mut().enumerate() {
                                values.clear();
                                values
                                    .extend(arguments.iter().map(|register| column(register)[row]));
                                *result = function.apply(&values);
                            }
                        }
                    },
                }
            }
            results.extend(&registers[self.result.0 * width..][..len]);
        }
        results
    }

    pub fn run_once(&self, input: &dyn Fn(usize) -> f64) -> f64 {
        self.run(1, &mut |number, _, target| target[0] = input(number))[0]
    }
}

#[inline]
fn pairwise(target: &mut [f64], x: &[f64], y: &[f64], operate: impl Fn(f64, f64) -> f64) {
    for ((result, &x), &y) in target.iter_mut().zip(x).zip(y) {
        *result = defined(operate(x, y));
    }
}
