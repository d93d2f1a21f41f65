//! The tree table.

pub mod columns;
pub mod headings;
mod lines;
pub mod navigation;

pub use lines::TablePane;
