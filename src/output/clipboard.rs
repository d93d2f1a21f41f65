//! A row as text for the clipboard.

use super::escaping::{inert_cell, printable};
use super::report::column_title;
use crate::query::{ColumnEvaluator, Row};
use crate::views::RowId;

/// A heading and the row's values, with tabs between the columns.
pub fn row_text(row: Row<'_>, columns: &[ColumnEvaluator<'_>]) -> String {
    let (mut heading, mut values) = ("name".to_owned(), inert_cell(&printable(&row.name())));
    for column in columns {
        let value = column.value(row.rows, row.id).filter(|value| !value.is_nan());
        heading += &format!("\t{}", column_title(column));
        values += &format!("\t{}", value.map(|value| value.to_string()).unwrap_or_default());
    }
    format!("{heading}\n{values}\n")
}

/// The rows from the root down to `row`, each on a line.
pub fn path_text(row: Row<'_>) -> String {
    let path = Vec::from_iter(row.rows.ancestry(row.id).filter(|&id| id != RowId::ROOT));
    let lines = path.into_iter().rev().map(|id| {
        let step = Row::new(row.rows, id);
        let site = step.call_location().map(|site| format!("  (call at {site})"));
        printable(&(step.name() + &site.unwrap_or_default())) + "\n"
    });
    lines.collect()
}
