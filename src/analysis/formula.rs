//! The formulas that finish the statistics in an `experiment.xml`: `sqrt(($6 / $7) - pow($5 / $7, 2))`.

use super::Accumulator;
use crate::profile::{NodeId, Side, StoredStatistics};

/// HPCToolkit's are nested four deep. The limit keeps a file from exhausting the stack.
const LONGEST_FORMULA: usize = 256;

/// What a file has stored about one node. `None` if it has no statistics of this metric.
pub fn stored_at(
    stored: &StoredStatistics,
    metric: &str,
    side: Side,
    node: NodeId,
) -> Option<Accumulator> {
    let finished = |statistic: &str| {
        let mut formulas = stored.formulas.iter();
        let formula =
            formulas.find(|f| (&*f.metric, f.side, &*f.statistic) == (metric, side, statistic))?;
        evaluate(&formula.text, &|id| {
            stored.columns.get(&id).map_or(0.0, |column| column.get(node))
        })
    };
    let count = finished("Mean:num-src")?;
    let [mean, stddev, least, max] =
        ["Mean", "StdDev", "Min", "Max"].map(|name| finished(name).unwrap_or(f64::NAN));
    Some(Accumulator {
        count,
        mean,
        deviations: stddev * stddev * count,
        // HPCToolkit's minimum skips the sources with no value, and is about 2e-308 if all have none.
        min: if max == 0.0 { 0.0 } else { f64::NAN },
        min_nonzero: if least > 1e-300 { least } else { f64::NAN },
        max,
    })
}

fn evaluate(text: &str, column: &dyn Fn(u32) -> f64) -> Option<f64> {
    let mut parser =
        Parser { rest: Some(text).filter(|text| text.len() <= LONGEST_FORMULA)?, column };
    parser.sum().filter(|_| parser.rest.trim().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    column: &'a dyn Fn(u32) -> f64,
}

impl Parser<'_> {
    fn takes(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn sum(&mut self) -> Option<f64> {
        let mut sum = self.product()?;
        while let Some(sign) = [("+", 1.0), ("-", -1.0)].iter().find(|sign| self.takes(sign.0)) {
            sum += sign.1 * self.product()?;
        }
        Some(sum)
    }

    fn product(&mut self) -> Option<f64> {
        let mut product = self.operand()?;
        while let Some(operator) = ["*", "/"].into_iter().find(|operator| self.takes(operator)) {
            let operand = self.operand()?;
            product = if operator == "*" { product * operand } else { product / operand };
        }
        Some(product)
    }

    fn until(&mut self, end: &str) -> Option<f64> {
        self.sum().filter(|_| self.takes(end))
    }

    fn operand(&mut self) -> Option<f64> {
        if self.takes("(") {
            return self.until(")");
        } else if self.takes("sqrt(") {
            // A variance from rounded sums can be just below zero.
            return self.until(")").map(|square| if square < 0.0 { 0.0 } else { square.sqrt() });
        } else if self.takes("pow(") {
            return Some(self.until(",")?.powf(self.until(")")?));
        }
        let is_column = self.takes("$");
        let rest = self.rest.trim_start();
        let digits;
        (digits, self.rest) = rest
            .split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len()));
        if is_column { digits.parse().ok().map(self.column) } else { digits.parse().ok() }
    }
}
