//! The user's formulas, and their editor.

mod editing;
mod preview;
mod trial;

pub use editing::{add, define, list, remark_on_faults, show_columns, undefine};
pub use preview::FormulaPane;
pub use trial::trial;
