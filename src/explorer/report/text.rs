//! The report for a terminal: one metric and the user's formulas, in readable units.

use std::io::{self, Write};

use super::{Report, printable};
use crate::explorer::comparison::Pair;
use crate::explorer::cost;
use crate::explorer::screen::name_of;
use crate::profile::{Kind, Side};
use crate::views::{RowId, formatted, percent, readable};

/// Deeper rows state their depth instead, or a deep tree's report would be mostly blanks.
const DEEPEST_INDENT: u32 = 60;

pub fn write(
    report: &Report<'_>,
    pair: Option<Pair<'_>>,
    left_out: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (rows, scopes) = (report.rows, report.rows.tree().scopes());
    let (metric, formulas) = (report.metrics.first(), report.metrics.get(1..).unwrap_or_default());
    let titles: Vec<_> = formulas
        .iter()
        .map(|formula| format!("{:>10}", printable(&formula.quantity.name)))
        .collect();
    let metric_name = metric.map_or("no metrics", |metric| &metric.quantity.name);
    writeln!(out, "{}\n", printable(&format!("{}: {metric_name}", report.profile.title)))?;
    if let Some(metric) = metric {
        write!(out, "{:>17} {:>17} ", "inclusive", "exclusive")?;
        let compared = pair.iter().flat_map(|_| ["baseline", "difference"]);
        compared
            .chain(metric.statistics(rows, RowId::ROOT).map(|(name, _)| name))
            .chain(titles.iter().map(String::as_str))
            .try_for_each(|name| write!(out, "{name:>10} "))?;
        writeln!(out, " name")?;
    }
    for &(row, depth) in &report.lines {
        if let Some(metric) = metric {
            let (quantity, unit) = (metric.quantity, metric.quantity.unit.as_deref());
            for value in Side::BOTH.map(|side| metric.value(rows, row, side)) {
                let share = if quantity.has_share() { value / quantity.total } else { 0.0 };
                write!(
                    out,
                    "{:>10} {:>6} ",
                    printable(&formatted(value, unit, &quantity.format)),
                    percent(share)
                )?;
            }
            if let Some(Pair { before, factor, after }) = pair {
                let [base, own] =
                    [before, after].map(|metric| cost(metric, rows, row, Side::Inclusive));
                let [base, difference] = [base * factor, own - base * factor]
                    .map(|value| readable(value, after.unit.as_deref()));
                write!(out, "{base:>10} {difference:>10} ")?;
            }
            for (name, value) in metric.statistics(rows, row) {
                write!(out, "{:>10} ", readable(value, unit.filter(|_| name != "n")))?;
            }
            for (formula, title) in formulas.iter().zip(&titles) {
                let (quantity, value) =
                    (formula.quantity, formula.value(rows, row, Side::Inclusive));
                write!(
                    out,
                    "{:>1$} ",
                    printable(&formatted(value, quantity.unit.as_deref(), &quantity.format)),
                    title.chars().count()
                )?;
            }
        }
        write!(out, " {:1$}", "", depth.min(DEEPEST_INDENT) as usize)?;
        if depth > DEEPEST_INDENT {
            write!(out, "[{depth}] ")?;
        }
        let label = rows.label(row);
        let inlined = if label.scope.kind == Kind::Inlined { "[I] " } else { "" };
        write!(out, "{inlined}{}", printable(&name_of(rows, row)))?;
        match label.call_site.map(|site| scopes.get(site)).filter(|site| site.line > 0) {
            Some(site) => writeln!(out, "  (call at {})", printable(&scopes.location(site)))?,
            None => writeln!(out)?,
        }
    }
    if left_out > 0 {
        writeln!(
            out,
            "\nRows below 1% are left out ({left_out}). With --depth N, all are printed."
        )?;
    }
    Ok(())
}
