//! Prints the rows of a view, as `callscope report` does.

mod content;
mod csv;
mod json;
mod selection;
mod text;

pub use content::column_title;
pub use selection::{Report, ReportedTable};
