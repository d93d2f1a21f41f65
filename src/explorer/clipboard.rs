//! The selection as text.

use super::Explorer;
use super::report::{column_title, inert_cell, printable};
use super::screen::name_of;
use super::state::ColumnSetting;
use crate::views::RowId;

impl Explorer {
    /// The selected row as text for the clipboard: a heading and its values, with tabs between.
    pub fn selected_row_text(&mut self) -> String {
        let row = self.selected_row(self.table_shape());
        let rows = &self.outlines[&self.table_shape()].rows;
        let mut heading = vec!["name".to_owned()];
        let mut values = vec![inert_cell(&printable(&name_of(rows, row)))];
        for ColumnSetting { key, .. } in &self.settings.columns {
            let Some(evaluator) = self.evaluator(rows.shape(), key) else { continue };
            heading.push(column_title(&evaluator));
            values.push(
                evaluator
                    .value(rows, row)
                    .filter(|value| !value.is_nan())
                    .map(|value| value.to_string())
                    .unwrap_or_default(),
            );
        }
        format!("{}\n{}\n", heading.join("\t"), values.join("\t"))
    }

    /// The rows from the root down to the selected one, each on a line.
    pub fn selected_path_text(&mut self) -> String {
        let row = self.selected_row(self.table_shape());
        let rows = &self.table().rows;
        let scopes = rows.tree().scopes();
        let steps = rows.ancestry(row).filter(|&row| row != RowId::ROOT).map(|row| {
            let site =
                rows.label(row).call_site.map(|site| scopes.get(site)).filter(|site| site.line > 0);
            let site = site.map(|site| format!("  (call at {})", scopes.location(site)));
            printable(&(name_of(rows, row) + &site.unwrap_or_default())) + "\n"
        });
        steps.collect::<Vec<_>>().into_iter().rev().collect()
    }
}
