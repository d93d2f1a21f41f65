//! The lines under an SVG figure that say what its colours mean.

use std::io::{self, Write};

use super::escaping::xml_text;

const SWATCH: f64 = 12.0;
const GAP: f64 = 5.0;

/// Some colours side by side, and then a text. Either may be missing.
pub struct KeyEntry {
    pub fills: Vec<String>,
    pub text: String,
}

/// The entries, each with its distance from the left and the number of its line.
pub struct ColourKey(Vec<(KeyEntry, f64, u32)>);

impl ColourKey {
    /// `letter` is the width of a letter.
    pub fn new(entries: Vec<KeyEntry>, width: f64, letter: f64) -> Self {
        let (mut right, mut line) = (0.0, 0);
        let place = |entry: KeyEntry| {
            let own = entry.fills.len() as f64 * SWATCH
                + entry.text.chars().count() as f64 * letter
                + 2.0 * GAP;
            if right > 0.0 && right + own > width {
                (right, line) = (0.0, line + 1);
            }
            right += own;
            (entry, right - own, line)
        };
        Self(entries.into_iter().map(place).collect())
    }

    pub fn line_count(&self) -> u32 {
        self.0.last().map_or(0, |last| last.2 + 1)
    }

    pub fn draw(
        &self,
        [left, top]: [f64; 2],
        line_height: f64,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        for (KeyEntry { fills, text }, offset, line) in &self.0 {
            let (mut x, y) = (left + offset, top + f64::from(*line) * line_height);
            for fill in fills {
                write!(
                    out,
                    r#"<path d="M{x:.1} {y}h{SWATCH}v{SWATCH}h-{SWATCH}z" fill="{fill}"/>"#
                )?;
                x += SWATCH;
            }
            let x = if fills.is_empty() { x } else { x + GAP };
            writeln!(
                out,
                r#"<text x="{x:.1}" y="{}">{}</text>"#,
                y + SWATCH - 2.0,
                xml_text(text)
            )?;
        }
        Ok(())
    }
}
