//! The CSV report.

use std::io::{self, Write};

use super::{Report, column_title, inert_cell};
use crate::profile::Side;
use crate::views::RowId;

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let (rows, scopes) = (report.rows, report.rows.tree().scopes());
    let columns =
        || report.metrics.iter().flat_map(|m| [(m, Side::Inclusive), (m, Side::Exclusive)]);

    let heading =
        ["depth", "kind", "name", "file", "line", "call_line", "module"].map(String::from);
    let titles = columns().map(|(metric, side)| column_title(&metric.quantity.name, side));
    let statistics = |row| {
        report.metrics.iter().flat_map(move |metric| {
            metric.statistics(rows, row).map(move |value| (&metric.quantity.name, value))
        })
    };
    let more_titles = statistics(RowId::ROOT)
        .map(|(metric, (name, _))| format!("{} {name}", column_title(metric, Side::Inclusive)));
    writer.write_record(heading.into_iter().chain(titles).chain(more_titles))?;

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
        let values = columns().map(|(metric, side)| metric.value(rows, row, side));
        let values = values.chain(statistics(row).map(|(_, (_, value))| value));
        let values =
            values.map(|value| if value.is_nan() { String::new() } else { value.to_string() });
        writer.write_record(identity.into_iter().chain(values))?;
    }
    writer.flush()
}
