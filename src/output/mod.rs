//! Writes reports, exports and figures from queries. Nothing here knows the page's state.

mod caption;
pub mod clipboard;
mod colours;
mod dot;
mod escaping;
mod figure;
pub mod findings;
mod job;
mod json_number;
mod options;
mod profile_export;
mod report;

pub use caption::Caption;
pub use dot::{Dot, GraphExport, with_percent};
pub use figure::Figure;
pub use job::OutputJob;
pub use options::{ExportFormat, ReportFormat, ReportOptions};
pub use profile_export::{ProfileExport, ProfileFormat};
pub use report::{Report, ReportedTable};
