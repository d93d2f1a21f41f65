//! The report for a terminal: one metric and the user's formulas, in readable units.

use std::io::{self, Write};

use super::content::Content;
use crate::output::escaping::printable;
use crate::output::style::Tone;
use crate::profile::{Kind, Side};
use crate::query::{ColumnEvaluator, Comparison, Row};
use crate::views::{RowId, formatted, percent, readable};

/// Deeper rows state their depth instead, or a deep tree's report would be mostly blanks.
const DEEPEST_INDENT: u32 = 60;

pub fn write(
    report: &Content<'_>,
    comparison: Option<(Comparison<'_>, &ColumnEvaluator<'_>)>,
    left_out: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (rows, style) = (report.rows, report.style);
    let (metric, formulas) = (report.metrics.first(), report.metrics.get(1..).unwrap_or_default());
    let titles: Vec<_> = formulas
        .iter()
        .map(|formula| format!("{:>10}", printable(&formula.definition.name)))
        .collect();
    let metric_name = metric.map_or("no metrics", |metric| &metric.definition.name);
    let title = printable(&format!("{}: {metric_name}", report.profile.title));
    writeln!(out, "{}\n", style.paint(Tone::Heading, &title))?;
    if let Some(metric) = metric {
        write!(out, "{:>17} {:>17} ", "inclusive", "exclusive")?;
        let compared = comparison.iter().flat_map(|_| ["baseline", "difference"]);
        let interval = metric.evaluators[0].interval(rows, RowId::ROOT).map(|_| ["95% from", "to"]);
        (interval.into_iter().flatten().chain(compared))
            .chain(metric.statistics(rows, RowId::ROOT).map(|(name, _)| name))
            .chain(titles.iter().map(String::as_str))
            .try_for_each(|name| write!(out, "{name:>10} "))?;
        writeln!(out, " name")?;
    }
    let mut has_noise = false;
    for &(row, depth) in &report.lines {
        if let Some(metric) = metric {
            let (definition, unit) = (metric.definition, metric.definition.unit.as_deref());
            for value in Side::BOTH.map(|side| metric.value(rows, row, side)) {
                let share = if definition.has_share() { value / definition.whole } else { 0.0 };
                let amount = printable(&formatted(value, unit, &definition.format));
                let cell = format!("{amount:>10} {:>6}", percent(share));
                write!(out, "{} ", style.paint(Tone::of_share(share), &cell))?;
            }
            for end in metric.evaluators[0].interval(rows, row).into_iter().flatten() {
                write!(out, "{:>10} ", readable(end, unit))?;
            }
            if let Some((Comparison { before, factor, after }, evaluator)) = comparison {
                let [base, own] =
                    [before, after].map(|metric| rows.cost(metric, row, Side::Inclusive));
                let [base, difference] = [base * factor, own - base * factor]
                    .map(|value| readable(value, after.unit.as_deref()));
                let is_noise = evaluator.noise(rows, row).is_some() && difference != "0";
                let difference = if is_noise { format!("({difference})") } else { difference };
                has_noise |= is_noise;
                write!(out, "{base:>10} {difference:>10} ")?;
            }
            for (name, value) in metric.statistics(rows, row) {
                write!(out, "{:>10} ", readable(value, unit.filter(|_| name != "n")))?;
            }
            for (formula, title) in formulas.iter().zip(&titles) {
                let (definition, value) =
                    (formula.definition, formula.value(rows, row, Side::Inclusive));
                write!(
                    out,
                    "{:>1$} ",
                    printable(&formatted(value, definition.unit.as_deref(), &definition.format)),
                    title.chars().count()
                )?;
            }
        }
        write!(out, " {:1$}", "", depth.min(DEEPEST_INDENT) as usize)?;
        if depth > DEEPEST_INDENT {
            write!(out, "[{depth}] ")?;
        }
        let own = Row::new(rows, row);
        let inlined = if own.scope.kind == Kind::Inlined { "[I] " } else { "" };
        write!(out, "{inlined}{}", printable(&own.name()))?;
        if let Some((formula, caveat)) =
            metric.and_then(|own| report.model(&own.evaluators[0], row))
        {
            let doubt = if caveat.is_some() { " (doubtful)" } else { "" };
            write!(
                out,
                "  {}",
                style.paint(Tone::Faint, &printable(&format!("= {formula}{doubt}")))
            )?;
        }
        match own.call_location() {
            Some(site) => writeln!(
                out,
                "  {}",
                style.paint(Tone::Faint, &format!("(call at {})", printable(&site)))
            )?,
            None => writeln!(out)?,
        }
    }
    if has_noise {
        writeln!(out, "\nA difference in parentheses is within the noise.")?;
    }
    if left_out > 0 {
        writeln!(
            out,
            "\nRows below 1% are left out ({left_out}). With --depth N, all are printed."
        )?;
    }
    Ok(())
}
