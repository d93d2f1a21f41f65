//! The report as one page of HTML, with no script, for the screen and for paper.

use std::io::{self, Write};

use super::document::{Document, Entry, embedded, factor_table};
use crate::output::colours::of_tint;
use crate::output::escaping::xml_text;
use crate::views::summary::SummaryView;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<style>
@page { margin: 12mm }
body { max-width: 1100px; margin: 1em auto; padding: 0 8px; font: 10pt/1.35 system-ui, sans-serif; color: #1b2029; print-color-adjust: exact }
h1 { margin: 0; font-size: 15pt } h2 { margin: 0; font-size: 10.5pt } p { margin: .25em 0 }
h1, h2, p { overflow-wrap: anywhere }
header { display: flex; flex-wrap: wrap; gap: 0 2em; align-items: start } header > div { flex: 1 1 22em }
table { border-collapse: collapse } th { text-align: left; font-weight: 600 } td, thead th { padding-left: 1em; text-align: right }
th.factor { padding-left: 1.2em; font-weight: normal }
.bar { display: flex; height: 16px; margin: .4em 0 .2em } .key i { display: inline-block; width: .8em; height: .8em; margin-right: .3em }
.key span { display: inline-block; margin-right: 1em } .details { color: #4b5361 }
section { margin-top: .7em; padding-top: .5em; border-top: 1px solid #d5d9e0; break-inside: avoid }
blockquote { margin: .3em 0; padding-left: .7em; border-left: 3px solid #3d6fd8; overflow-wrap: anywhere }
img { display: block; width: 100% } @media print { a { display: none } }
</style>"#;

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let (views, title) = (document.views(), xml_text(&document.title));
    writeln!(out, "{HEAD}\n<title>{title}</title>\n<h1>{title}</h1>\n<header><div>")?;
    views.iter().try_for_each(|view| write_run(view, views.len() > 1, out))?;
    for text in document.groups().iter().chain(&document.circumstances) {
        writeln!(out, "<p>{}</p>", xml_text(text))?;
    }
    writeln!(out, "</div><table>")?;
    let table = factor_table(&views);
    if views.len() > 1 && !table.is_empty() {
        let names =
            String::from_iter(views.iter().map(|own| format!("<th>{}", xml_text(&own.name))));
        writeln!(out, "<thead><tr><td>{names}</thead>")?;
    }
    for (is_nested, title, cells) in table {
        let cells =
            String::from_iter(cells.into_iter().map(|own| format!("<td>{}", xml_text(own))));
        writeln!(
            out,
            "<tr><th{}>{title}{cells}",
            if is_nested { r#" class="factor""# } else { "" }
        )?;
    }
    writeln!(out, "</table></header>")?;
    document.entries.iter().try_for_each(|entry| write_entry(entry, out))
}

fn write_run(view: &SummaryView, is_named: bool, out: &mut dyn Write) -> io::Result<()> {
    let name = if is_named { format!("<b>{}:</b> ", xml_text(&view.name)) } else { String::new() };
    let headline = view.headline.as_deref().unwrap_or_default();
    writeln!(out, "<p>{name}{}. {headline}</p>", xml_text(&view.facts.join(", ")))?;
    let (mut bar, mut key) = (String::new(), String::new());
    for own in &view.shares {
        let colour = of_tint(0.75, own.tint);
        bar += &format!(r#"<div style="flex: {:.4}; background: {colour}"></div>"#, own.share);
        key += &format!(
            r#"<span><i style="background: {colour}"></i>{} {}</span> "#,
            own.title,
            xml_text(&own.text)
        );
    }
    if !bar.is_empty() {
        writeln!(out, r#"<div class="bar">{bar}</div><p class="key">{key}</p>"#)?;
    }
    view.cautions
        .iter()
        .try_for_each(|text| writeln!(out, r#"<p class="details">{}</p>"#, xml_text(text)))
}

fn write_entry(
    entry @ Entry { heading, note, details, figure, .. }: &Entry,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "<section><h2>{}</h2>", xml_text(heading))?;
    if !note.is_empty() {
        writeln!(
            out,
            "<blockquote>{}</blockquote>",
            Vec::from_iter(note.lines().map(xml_text)).join("<br>")
        )?;
    }
    let link =
        entry.link().map(|(text, own)| format!(r#" <a href="{}">{text}</a>"#, xml_text(own)));
    writeln!(
        out,
        r#"<p class="details">{}{}</p>"#,
        xml_text(&details.join(" ")),
        link.unwrap_or_default()
    )?;
    if let Some(svg) = figure {
        writeln!(out, r#"<img alt="Its flame graph" src="{}">"#, embedded(svg))?;
    }
    writeln!(out, "</section>")
}
