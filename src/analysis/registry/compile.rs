//! Turns a formula, with all the formulas that it uses, into one calculation over measured metrics.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::names::{Meaning, Names};
use crate::analysis::calculation::Term;
use crate::analysis::{Calculation, Reading};
use crate::language::formula::{Expression, Function, Modifier, ProgramBuilder, Register, spelled};
use crate::language::syntax::{Fault, Span, nearest};
use crate::profile::statistics::Statistic;
use crate::profile::{Metric, Side};

/// The limit on nesting counts through all formulas that use each other. The limit on steps is for
/// all formulas together.
const DEEPEST_NESTING: usize = 500;
const MOST_STEPS: usize = 3_000_000;

/// What the names at some place in a formula stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    run: usize,
    /// Whether `run` is the run of the column, and not one that the formula chose.
    is_own_run: bool,
    side: Side,
    /// The root has no exclusive cost to speak of, so within `total` every side is inclusive.
    is_in_total: bool,
    at_root: bool,
    is_per_source: bool,
}

#[derive(Default)]
struct CalculationBuilder {
    builder: ProgramBuilder,
    terms: IndexSet<Term, FxBuildHasher>,
    /// The result of each formula that has been inlined. Without this cache, formulas that each use
    /// the one before twice would take exponential time.
    inlined: FxHashMap<(usize, Context), Register>,
}

impl CalculationBuilder {
    fn read(&mut self, reading: Reading, at_root: bool) -> Register {
        self.builder.input(self.terms.insert_full(Term { reading, at_root }).0)
    }

    fn finish(self, result: Register) -> Calculation {
        Calculation {
            program: self.builder.finish(result),
            terms: self.terms.into_iter().collect(),
        }
    }
}

struct Compiler<'a> {
    names: &'a Names<'a>,
    /// The formulas that are being inlined, the outermost first.
    open: Vec<usize>,
    /// Where the outermost formula names the second.
    entry: Span,
    depth: usize,
    follows_run: bool,
}

/// Compiles one side of the formula `name` for `run`. Also returns whether the result depends on
/// the run.
pub fn compile(
    names: &Names<'_>,
    name: &str,
    run: usize,
    side: Side,
) -> Result<(Calculation, bool), Fault> {
    let formula = names.defined.get_index_of(name).unwrap_or_default();
    let expression =
        &names.defined[formula].expressions.as_ref().map_err(Fault::clone)?[side as usize];
    let mut compiler = Compiler {
        names,
        open: vec![formula],
        entry: Span::default(),
        depth: 0,
        follows_run: false,
    };
    let context = Context {
        run,
        is_own_run: true,
        side,
        is_in_total: false,
        at_root: false,
        is_per_source: false,
    };
    let mut unit = CalculationBuilder::default();
    let result = compiler.lower(expression, context, &mut unit)?;
    Ok((unit.finish(result), compiler.follows_run))
}

pub fn sole_run(metrics: &[Metric], calculation: &Calculation) -> Option<usize> {
    let run = metrics[calculation.costs().next()?.0].run;
    let is_of_run = |(metric, _): (usize, _)| {
        let own = &metrics[metric];
        own.run == run && !own.is_computed && own.is_summed()
    };
    (calculation.inner().count() == 0 && calculation.costs().all(is_of_run)).then_some(run)
}

impl Compiler<'_> {
    fn name_of(&self, formula: usize) -> &str {
        self.names.defined.get_index(formula).map_or("", |entry| entry.0)
    }

    /// A fault in an inlined formula is shown at the place where the outermost formula refers to
    /// it.
    fn fault(&self, span: &Span, message: &str) -> Fault {
        let text = &self.names.defined[self.open[0]].text;
        match self.open[..] {
            [_, .., inner] => {
                Fault::at(text, &self.entry, format!("In {}: {message}", self.name_of(inner)))
            }
            _ => Fault::at(text, span, message),
        }
    }

    fn lower(
        &mut self,
        expression: &Expression,
        context: Context,
        unit: &mut CalculationBuilder,
    ) -> Result<Register, Fault> {
        self.names.steps.set(self.names.steps.get() + 1);
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            return Err(Fault::whole(format!(
                "With the formulas that it uses, this is nested more than {DEEPEST_NESTING} levels deep."
            )));
        } else if self.names.steps.get() > MOST_STEPS {
            return Err(Fault::whole("The formulas are too large to be computed."));
        }
        let register = match expression {
            Expression::Number(value) => unit.builder.constant(*value),
            Expression::Name(name, span) => self.name(name, span, context, unit)?,
            Expression::Numbered(..) => unit.builder.constant(f64::NAN),
            Expression::Chain(first, rest) => {
                let mut left = self.lower(first, context, unit)?;
                for (function, right) in rest {
                    let right = self.lower(right, context, unit)?;
                    left = unit.builder.apply(*function, vec![left, right]);
                }
                left
            }
            Expression::Call(function, arguments, span) => match (*function, &arguments[..]) {
                (Function::With(modifier), [inner]) => {
                    self.lower(inner, self.modified(context, modifier), unit)?
                }
                (Function::Of(statistic), [inner]) => {
                    self.over_sources(statistic, inner, span, context, unit)?
                }
                (_, []) => {
                    self.follows_run |= context.is_own_run;
                    unit.builder.constant(self.names.merged.runs[context.run].peers().len() as f64)
                }
                (function, _) => {
                    let arguments =
                        arguments.iter().map(|argument| self.lower(argument, context, unit));
                    let arguments = arguments.collect::<Result<_, _>>()?;
                    unit.builder.apply(function, arguments)
                }
            },
        };
        self.depth -= 1;
        Ok(register)
    }

    fn modified(&self, context: Context, modifier: Modifier) -> Context {
        match modifier {
            Modifier::Total => {
                Context { side: Side::Inclusive, is_in_total: true, at_root: true, ..context }
            }
            Modifier::Exclusive if !context.is_in_total => {
                Context { side: Side::Exclusive, ..context }
            }
            Modifier::Inclusive | Modifier::Exclusive => {
                Context { side: Side::Inclusive, ..context }
            }
            Modifier::Baseline => {
                Context { run: self.names.merged.baseline, is_own_run: false, ..context }
            }
        }
    }

    fn name(
        &mut self,
        name: &str,
        span: &Span,
        context: Context,
        unit: &mut CalculationBuilder,
    ) -> Result<Register, Fault> {
        let Some((meaning, run)) = self.names.resolve(name, context.run) else {
            let own = self.name_of(self.open[0]);
            let meant = (self.open.len() == 1)
                .then(|| nearest(name, self.names.all().filter(|&other| other != own)));
            self.names.steps.set(self.names.steps.get() + self.names.defined.len() + 1000);
            return Err(self
                .fault(span, &format!("There is no metric {name}."))
                .suggesting(meant.flatten().map(spelled)));
        };
        let context = run.map_or(context, |run| Context { run, is_own_run: false, ..context });
        let (metric, factor) = match meaning {
            Meaning::Formula(formula) => return self.inline(formula, span, context, unit),
            Meaning::Metric(metric, factor) => (Some(metric), factor),
            Meaning::Absent => (None, f64::NAN),
        };
        self.follows_run |= context.is_own_run;
        let Some(metric) = metric else { return Ok(unit.builder.constant(f64::NAN)) };
        let value = unit.read(Reading::Cost(metric, context.side), context.at_root);
        if factor == 1.0 {
            return Ok(value);
        }
        let factor = unit.builder.constant(factor);
        Ok(unit.builder.apply(Function::Multiply, vec![value, factor]))
    }

    fn inline(
        &mut self,
        formula: usize,
        span: &Span,
        context: Context,
        unit: &mut CalculationBuilder,
    ) -> Result<Register, Fault> {
        if let Some(&register) = unit.inlined.get(&(formula, context)) {
            return Ok(register);
        }
        if self.open.len() == 1 {
            self.entry = span.clone();
        }
        if let Some(start) = self.open.iter().position(|&open| open == formula) {
            let cycle =
                self.open[start..].iter().chain([&formula]).map(|&formula| self.name_of(formula));
            let message =
                format!("A formula can't use itself: {}.", Vec::from_iter(cycle).join(" → "));
            return Err(Fault::at(&self.names.defined[self.open[0]].text, &self.entry, message));
        }
        self.open.push(formula);
        let expressions = self.names.defined[formula].expressions.as_ref();
        let expression =
            &expressions.map_err(|fault| self.fault(span, &fault.message))?[context.side as usize];
        let register = self.lower(expression, context, unit)?;
        self.open.pop();
        unit.inlined.insert((formula, context), register);
        Ok(register)
    }

    fn over_sources(
        &mut self,
        statistic: Statistic,
        inner: &Expression,
        span: &Span,
        context: Context,
        unit: &mut CalculationBuilder,
    ) -> Result<Register, Fault> {
        if context.is_per_source {
            return Err(self.fault(span, "With one argument, this is taken over the ranks or threads. That can't happen inside another such function."));
        }
        let mut each = CalculationBuilder::default();
        let result = self.lower(
            inner,
            Context { at_root: false, is_per_source: true, ..context },
            &mut each,
        )?;
        let (each, merged) = (each.finish(result), self.names.merged);
        let run = sole_run(&merged.profile.metrics, &each);
        // The stored sums have the answer, and no source need be read.
        let is_summed = statistic == Statistic::Sum
            && run.is_none_or(|run| !merged.runs[run].is_mean)
            && each.terms.iter().all(|term| !term.at_root)
            && each.program.is_linear(&|_| false);
        if is_summed {
            self.lower(inner, context, unit)
        } else if each.terms.is_empty() {
            let constant = self.lower(inner, context, unit)?;
            Ok(unit.builder.apply(Function::Of(statistic), vec![constant]))
        } else if run.is_none() {
            Err(self.fault(span, "With one argument, this is taken over the ranks or threads. Its metrics must then be measured in one run."))
        } else {
            Ok(unit.read(Reading::OverSources(statistic, Arc::new(each)), context.at_root))
        }
    }
}
