//! The operators and functions, and what each computes. NaN stands for undefined.

use crate::profile::statistics::{Accumulator, Statistic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Negate,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    Unequal,
    /// A statistic of the arguments. With only one argument, it is taken over the sources.
    Of(Statistic),
    Abs,
    Sqrt,
    Exp,
    Ln,
    Log,
    Log2,
    Floor,
    Ceil,
    Round,
    Sign,
    Mod,
    If,
    /// A modifier computes nothing, but changes what the names in its argument stand for.
    With(Modifier),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modifier {
    Total,
    Inclusive,
    Exclusive,
    Baseline,
}

pub struct Entry {
    pub name: &'static str,
    pub function: Function,
    /// The least and the most arguments.
    pub arity: (usize, usize),
    pub help: &'static str,
}

const fn entry(
    name: &'static str,
    function: Function,
    arity: (usize, usize),
    help: &'static str,
) -> Entry {
    Entry { name, function, arity, help }
}

const ANY: (usize, usize) = (1, usize::MAX);
const ONE: (usize, usize) = (1, 1);

/// Of two names for one function, the first is the one that is printed.
pub const FUNCTIONS: &[Entry] = {
    use Function::*;
    &[
        entry("total", With(Modifier::Total), ONE, "The value for the whole profile"),
        entry("inclusive", With(Modifier::Inclusive), ONE, "The inclusive side, in both columns"),
        entry("exclusive", With(Modifier::Exclusive), ONE, "The exclusive side, in both columns"),
        entry("baseline", With(Modifier::Baseline), ONE, "The value in the baseline run"),
        entry(
            "sum",
            Of(Statistic::Sum),
            ANY,
            "Of the arguments, or of one over the ranks or threads",
        ),
        entry(
            "min",
            Of(Statistic::Min),
            ANY,
            "Of the arguments, or of one over the ranks or threads",
        ),
        entry(
            "max",
            Of(Statistic::Max),
            ANY,
            "Of the arguments, or of one over the ranks or threads",
        ),
        entry(
            "mean",
            Of(Statistic::Mean),
            ANY,
            "Of the arguments, or of one over the ranks or threads",
        ),
        entry("min_nonzero", Of(Statistic::MinNonzero), ANY, "The least value that is not zero"),
        entry("stddev", Of(Statistic::Stddev), ANY, "The standard deviation of the population"),
        entry("cv", Of(Statistic::Cv), ANY, "stddev / mean"),
        entry("rstddev", Of(Statistic::Rstddev), ANY, "cv, in percent"),
        entry(
            "sources",
            Of(Statistic::N),
            (0, 1),
            "How many are chosen; with x, how many count for x",
        ),
        entry("avg", Of(Statistic::Mean), ANY, "The same as mean"),
        entry("stdev", Of(Statistic::Stddev), ANY, "The same as stddev"),
        entry("if", If, (3, 3), "if(condition, then, else)"),
        entry("abs", Abs, ONE, "The value without its sign"),
        entry("sqrt", Sqrt, ONE, "The square root"),
        entry("pow", Power, (2, 2), "pow(x, y) is x ^ y"),
        entry("exp", Exp, ONE, "e ^ x"),
        entry("ln", Ln, ONE, "The natural logarithm"),
        entry("log", Log, (1, 2), "To base 10, or log(x, base)"),
        entry("log2", Log2, ONE, "The logarithm to base 2"),
        entry("floor", Floor, ONE, "Rounds down"),
        entry("ceil", Ceil, ONE, "Rounds up"),
        entry("round", Round, ONE, "Rounds halves away from zero"),
        entry("sign", Sign, ONE, "-1, 0 or 1"),
        entry("mod", Mod, (2, 2), "The remainder, with the sign of x in mod(x, y)"),
    ]
};

/// The operators, from the loosest binding to the tightest. A spelling comes before any that is its
/// prefix.
pub const OPERATORS: [&[(&str, Function)]; 3] = {
    use Function::*;
    [
        &[
            ("<=", LessOrEqual),
            (">=", GreaterOrEqual),
            ("<", Less),
            (">", Greater),
            ("==", Equal),
            ("!=", Unequal),
        ],
        &[("+", Add), ("-", Subtract)],
        &[("*", Multiply), ("/", Divide)],
    ]
};

impl Function {
    /// Whether the function's result for sums of arguments is the sum of its results.
    pub(super) fn keeps_sums(self) -> bool {
        matches!(
            self,
            Self::Add | Self::Subtract | Self::Negate | Self::Of(Statistic::Sum | Statistic::Mean)
        )
    }

    pub(super) fn for_hpcviewer(self, arguments: &[&str]) -> String {
        let operator = OPERATORS.iter().copied().flatten().find(|operator| operator.1 == self);
        // Where a function has two names, the last is hpcviewer's.
        let name =
            FUNCTIONS.iter().rfind(|entry| entry.function == self).map_or("-", |entry| entry.name);
        match operator {
            Some((operator, _)) => format!("({})", arguments.join(&format!(" {operator} "))),
            None => format!("({name}({}))", arguments.join(", ")),
        }
    }

    /// An undefined argument makes the result undefined, unless `if` doesn't choose it.
    pub fn apply(self, arguments: &[f64]) -> f64 {
        let (x, second) = (arguments[0], arguments.get(1).copied());
        let y = second.unwrap_or(f64::NAN);
        let result = match self {
            Self::If if !x.is_nan() => arguments[if x != 0.0 { 1 } else { 2 }],
            _ if arguments.iter().any(|value| value.is_nan()) => f64::NAN,
            Self::Add => x + y,
            Self::Subtract => x - y,
            Self::Multiply => x * y,
            Self::Divide => x / y,
            Self::Power => x.powf(y),
            Self::Negate => -x,
            Self::Less => f64::from(x < y),
            Self::LessOrEqual => f64::from(x <= y),
            Self::Greater => f64::from(x > y),
            Self::GreaterOrEqual => f64::from(x >= y),
            Self::Equal => f64::from(x == y),
            Self::Unequal => f64::from(x != y),
            Self::Of(statistic) => {
                let mut all = Accumulator::EMPTY;
                arguments.iter().for_each(|&value| all.combine(Accumulator::repeating(value, 1.0)));
                all.get(statistic)
            }
            Self::Abs => x.abs(),
            Self::Sqrt => x.sqrt(),
            Self::Exp => x.exp(),
            Self::Ln => x.ln(),
            Self::Log => second.map_or(x.log10(), |base| x.log2() / base.log2()),
            Self::Log2 => x.log2(),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Round => x.round(),
            Self::Sign => f64::from(x > 0.0) - f64::from(x < 0.0),
            Self::Mod => x % y,
            Self::If | Self::With(_) => x,
        };
        defined(result)
    }
}

/// Turns an infinity into NaN: a quotient by zero would otherwise lead every ranking. It also turns
/// -0 into 0.
#[inline]
pub fn defined(value: f64) -> f64 {
    if value.is_finite() { value + 0.0 } else { f64::NAN }
}
