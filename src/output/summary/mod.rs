//! What `callscope summary` prints, and the report that the page saves.

mod document;
mod html;
mod json;
mod markdown;
mod text;

use std::io::{self, Write};

use serde::Deserialize;

pub use document::{Document, Entry};

use super::Style;

/// How a summary is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SummaryFormat {
    /// For a terminal.
    Text,
    /// For programs.
    Json,
    /// A report that also has the findings, and the view's notes with their figures.
    Markdown,
    /// The same report, as one page that prints.
    Html,
}

impl Document {
    pub fn write(
        &self,
        format: SummaryFormat,
        style: Style,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match format {
            SummaryFormat::Text => text::write(self, style, out),
            SummaryFormat::Json => json::write(self, out),
            SummaryFormat::Markdown => markdown::write(self, out),
            SummaryFormat::Html => html::write(self, out),
        }
    }
}
