//! The CSV report.

use std::io::{self, Write};

use super::{Report, column_title, inert_cell};
use crate::profile::Side;

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let (rows, scopes) = (report.rows, report.rows.tree().scopes());
    let of_metrics = |range: std::ops::Range<usize>| {
        report
            .metrics
            .iter()
            .flat_map(move |metric| metric.evaluators.iter().take(range.end).skip(range.start))
    };
    let evaluators: Vec<_> =
        of_metrics(0..Side::BOTH.len()).chain(of_metrics(Side::BOTH.len()..usize::MAX)).collect();
    let heading =
        ["depth", "kind", "name", "file", "line", "call_line", "module"].map(String::from);
    writer.write_record(
        heading.into_iter().chain(evaluators.iter().map(|evaluator| column_title(evaluator))),
    )?;
    let number = |line: u32| if line == 0 { String::new() } else { line.to_string() };
    for &(row, depth) in &report.lines {
        let label = rows.label(row);
        let identity = [
            depth.to_string(),
            format!("{:?}", label.scope.kind).to_lowercase(),
            inert_cell(&scopes.label(label.scope)),
            inert_cell(scopes.name(label.scope.file)),
            number(label.scope.line),
            number(label.call_site.map_or(0, |site| scopes.get(site).line)),
            inert_cell(scopes.name(label.scope.module)),
        ];
        let values =
            evaluators.iter().map(|evaluator| evaluator.value(rows, row).unwrap_or(f64::NAN));
        let values =
            values.map(|value| if value.is_nan() { String::new() } else { value.to_string() });
        writer.write_record(identity.into_iter().chain(values))?;
    }
    writer.flush()
}
