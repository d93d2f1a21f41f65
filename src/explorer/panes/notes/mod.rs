mod editing;

pub use editing::{NoteSummary, add, edit, marked_rows, remove, summaries, view_of};
