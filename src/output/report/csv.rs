//! The CSV report.

use std::io::{self, Write};

use super::content::{Content, column_title, in_column_order};
use crate::output::escaping::inert_cell;
use crate::query::Row;
use crate::views::Shape;

pub fn write(report: &Content<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let rows = report.rows;
    let evaluators = in_column_order(&report.metrics);
    let heading =
        ["depth", "kind", "name", "file", "line", "call_line", "module"].map(String::from);
    let has_counts = rows.shape() == Shape::Inlining;
    let titles = evaluators.iter().map(|evaluator| column_title(evaluator));
    let counts = ["nodes", "nodes_with_inlined"].map(String::from).into_iter();
    let models = report.model_columns();
    let last = counts.filter(|_| has_counts).chain(models.iter().map(|own| own.0.clone()));
    writer.write_record(heading.into_iter().chain(titles).chain(last))?;
    let number = |line: Option<u32>| line.map(|line| line.to_string()).unwrap_or_default();
    for (line, &(row, depth)) in report.lines.iter().enumerate() {
        let own = Row::new(rows, row);
        let identity = [
            depth.to_string(),
            own.scope.kind.name().to_owned(),
            inert_cell(&own.full_name()),
            inert_cell(own.file().unwrap_or_default()),
            number(own.line()),
            number(own.call_line()),
            inert_cell(own.module().unwrap_or_default()),
        ];
        let values =
            evaluators.iter().map(|evaluator| evaluator.value(rows, row).unwrap_or(f64::NAN));
        let values =
            values.map(|value| if value.is_nan() { String::new() } else { value.to_string() });
        let counts = has_counts.then(|| rows.node_counts(row).map(|count| count.to_string()));
        let last =
            counts.into_iter().flatten().chain(models.iter().map(|own| inert_cell(&own.1[line])));
        writer.write_record(identity.into_iter().chain(values).chain(last))?;
    }
    writer.flush()
}
