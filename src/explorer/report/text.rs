//! The report for a terminal: one metric, in readable units.

use std::io::{self, Write};

use super::{Report, printable};
use crate::explorer::cost;
use crate::explorer::screen::name_of;
use crate::profile::{Kind, Metric, Side};
use crate::views::{percent, readable};

/// Deeper rows state their depth instead, or a deep tree's report would be mostly blanks.
const DEEPEST_INDENT: u32 = 60;

pub fn write(
    report: &Report<'_>,
    metric: Option<&Metric>,
    left_out: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (rows, scopes) = (report.rows, report.rows.tree().scopes());
    let metric_name = metric.map_or("no metrics", |metric| &metric.name);
    writeln!(out, "{}\n", printable(&format!("{}: {metric_name}", report.profile.title)))?;
    if metric.is_some() {
        writeln!(out, "{:>17} {:>17}  name", "inclusive", "exclusive")?;
    }
    for &(row, depth) in &report.lines {
        for (metric, side) in
            metric.iter().flat_map(|m| [(m, Side::Inclusive), (m, Side::Exclusive)])
        {
            let value = cost(metric, rows, row, side);
            let text = readable(value, metric.unit.as_deref());
            write!(out, "{text:>10} {:>6} ", percent(value / metric.total()))?;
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
