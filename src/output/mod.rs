//! Writes reports, exports and figures from queries. Nothing here knows the page's state.

mod caption;
mod circumstances;
pub mod clipboard;
mod colour_key;
pub mod colours;
pub mod database;
mod dot;
mod escaping;
mod figure;
pub mod findings;
mod job;
mod json_number;
mod labels;
pub mod markdown;
mod options;
mod profile_export;
mod report;
pub mod study;
mod style;
pub mod summary;

pub use caption::Caption;
pub use circumstances::circumstances;
pub use dot::{Dot, GraphExport, graph_of, with_percent};
pub use escaping::printable_message;
pub use figure::Figure;
pub use job::{OutputJob, TaskOutput};
pub use labels::distinct_labels;
pub use options::{ExportFormat, ReportFormat, ReportOptions};
pub use profile_export::{ProfileExport, ProfileFormat};
pub use report::{Column, Metric, PerSourceReport, Report, ReportedTable, Row, Table, Texts};
pub use style::{Style, Tone};
