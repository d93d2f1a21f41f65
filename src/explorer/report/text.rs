//! The report for a terminal: one metric, in readable units.

use std::io::{self, Write};

use super::{Report, printable};
use crate::analysis::LOSS;
use crate::explorer::comparison::Pair;
use crate::explorer::cost;
use crate::explorer::screen::name_of;
use crate::profile::{Kind, Metric, Side};
use crate::views::{RowId, percent, readable};

/// Deeper rows state their depth instead, or a deep tree's report would be mostly blanks.
const DEEPEST_INDENT: u32 = 60;

pub fn write(
    report: &Report<'_>,
    metric: Option<&Metric>,
    pair: Option<Pair<'_>>,
    left_out: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (rows, scopes) = (report.rows, report.rows.tree().scopes());
    let metric_name = metric.map_or("no metrics", |metric| &metric.name);
    writeln!(out, "{}\n", printable(&format!("{}: {metric_name}", report.profile.title)))?;
    if let Some(metric) = metric {
        write!(out, "{:>17} {:>17} ", "inclusive", "exclusive")?;
        let compared = pair.iter().flat_map(|_| ["baseline", "difference"]);
        compared
            .chain(report.statistics(metric, RowId::ROOT).map(|(name, _)| name))
            .try_for_each(|name| write!(out, "{name:>10} "))?;
        writeln!(out, " name")?;
    }
    for &(row, depth) in &report.lines {
        if let Some(metric) = metric {
            let unit = metric.unit.as_deref();
            for value in
                [Side::Inclusive, Side::Exclusive].map(|side| cost(metric, rows, row, side))
            {
                let share = if metric.name == LOSS { 0.0 } else { value / metric.total() };
                write!(out, "{:>10} {:>6} ", readable(value, unit), percent(share))?;
            }
            if let Some(Pair { before, factor, after }) = pair {
                let [base, own] =
                    [before, after].map(|metric| cost(metric, rows, row, Side::Inclusive));
                let [base, difference] = [base * factor, own - base * factor]
                    .map(|value| readable(value, after.unit.as_deref()));
                write!(out, "{base:>10} {difference:>10} ")?;
            }
            for (name, value) in report.statistics(metric, row) {
                write!(out, "{:>10} ", readable(value, unit.filter(|_| name != "n")))?;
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
