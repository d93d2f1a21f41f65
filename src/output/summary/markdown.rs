//! The report as Markdown. Its figures are at its end, so that the text reads well as it is.

use std::io::{self, Write};

use super::document::{Document, Entry, embedded, factor_table};
use crate::output::escaping::markdown_text;
use crate::output::markdown::destination;

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let views = document.views();
    writeln!(out, "# {}", markdown_text(&document.title))?;
    for view in &views {
        let shares =
            Vec::from_iter(view.shares.iter().map(|own| format!("{} {}", own.title, own.text)));
        let sentences =
            [view.facts.join(", "), shares.join(", ")].into_iter().filter(|own| !own.is_empty());
        let sentences = sentences
            .map(|own| own + ".")
            .chain(view.headline.clone())
            .chain(view.cautions.clone());
        let text = markdown_text(&Vec::from_iter(sentences).join(" "));
        writeln!(out, "\n**{}:** {text}", markdown_text(&view.name))?;
    }
    let table = factor_table(&views);
    if !table.is_empty() {
        let names = Vec::from_iter(views.iter().map(|own| markdown_text(&own.name))).join(" | ");
        writeln!(out, "\n| Efficiency | {names} |\n| --- |{}", " ---: |".repeat(views.len()))?;
    }
    for (is_nested, title, cells) in table {
        writeln!(
            out,
            "| {}{title} | {} |",
            if is_nested { "&emsp;" } else { "" },
            cells.join(" | ")
        )?;
    }
    for text in document.groups().iter().chain(&document.circumstances) {
        writeln!(out, "\n{}", markdown_text(text))?;
    }
    for (number, entry @ Entry { heading, note, details, figure, .. }) in
        (1..).zip(&document.entries)
    {
        writeln!(out, "\n## {}\n", markdown_text(heading))?;
        // An entity at its start keeps a line from being a list, a rule or a block of code.
        let lines = note.lines().map(|line| format!("> &#8288;{}", markdown_text(line)));
        let quoted = Some(Vec::from_iter(lines).join("\\\n")).filter(|own| !own.is_empty());
        let details = (!details.is_empty()).then(|| markdown_text(&details.join(" ")));
        let figure = figure.as_ref().map(|_| format!("![Its flame graph][figure {number}]"));
        let link = entry.link().map(|(text, own)| format!("[{text}]({})", destination(own)));
        writeln!(
            out,
            "{}",
            Vec::from_iter([quoted, details, figure, link].into_iter().flatten()).join("\n\n")
        )?;
    }
    let figures = (1..)
        .zip(&document.entries)
        .filter_map(|(number, own)| Some((number, own.figure.as_ref()?)));
    figures
        .into_iter()
        .try_for_each(|(number, svg)| writeln!(out, "\n[figure {number}]: {}", embedded(svg)))
}
