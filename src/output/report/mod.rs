//! Prints the rows of a view, as `callscope report` does.

mod columns;
mod content;
mod csv;
mod json;
mod per_source;
mod places;
mod selection;
mod table;
mod text;

pub use columns::{Column, Texts};
pub use content::column_title;
pub use per_source::PerSourceReport;
pub use selection::{Report, ReportedTable};
pub use table::{Metric, Row, Table};
