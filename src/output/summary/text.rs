//! The summary for a terminal.

use std::io::{self, Write};

use super::document::{Document, factor_table};
use crate::output::escaping::printable;
use crate::output::{Style, Tone};

/// In letters.
const BAR: f64 = 40.0;

pub fn write(document: &Document, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let views = document.views();
    for (position, view) in views.iter().enumerate() {
        let name = if views.len() > 1 { &view.name } else { &document.title };
        let heading = printable(&format!("{name}: {}", view.facts.join(", ")));
        writeln!(
            out,
            "{}{}",
            if position > 0 { "\n" } else { "" },
            style.paint(Tone::Heading, &heading)
        )?;
        view.headline.iter().chain(&view.cautions).try_for_each(|text| writeln!(out, "{text}"))?;
        for (position, own) in view.shares.iter().enumerate() {
            let bar = "█".repeat((own.share * BAR).round() as usize);
            let line = format!("  {:<20}{:>7}  {bar}", own.title, own.text);
            writeln!(out, "{}{}", if position == 0 { "\n" } else { "" }, line.trim_end())?;
        }
    }
    let (table, names) =
        (factor_table(&views), Vec::from_iter(views.iter().map(|own| printable(&own.name))));
    let line = |title: &str, cells: Vec<&str>| {
        let widths = names
            .iter()
            .map(|own| if names.len() > 1 { own.chars().count().max(5) + 2 } else { 7 });
        let cells = cells.into_iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}"));
        format!("  {title:<20}{}", String::from_iter(cells))
    };
    if !table.is_empty() {
        let heading =
            (names.len() > 1).then(|| line("", names.iter().map(|own| &**own).collect()) + "\n");
        write!(out, "\n{}", heading.unwrap_or_default())?;
    }
    for (is_nested, title, cells) in table {
        writeln!(out, "{}", line(&format!("{}{title}", if is_nested { "  " } else { "" }), cells))?;
    }
    document.groups().map_or(Ok(()), |text| writeln!(out, "\n{}", printable(&text)))
}
