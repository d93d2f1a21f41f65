//! The findings as a comment on a pull request.

use std::io::{self, Write};

use super::escaping::markdown_text;
use crate::findings::{Finding, FindingKind, Findings};

const MOST_ROWS: usize = 8;

/// `link_to` gives the address of a finding's view, or without a finding that of the first view.
pub fn write_findings(
    findings: &Findings,
    link_to: &dyn Fn(Option<&Finding>) -> Option<String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    if let Some((verdict, rest)) =
        findings.judgement.as_ref().and_then(|own| own.text.split_once(':'))
    {
        writeln!(out, "**{verdict}:**{}\n", markdown_text(rest))?;
    }
    // A pull request is about what changed, and about whether that can be trusted.
    let is_wanted =
        |own: &&Finding| findings.judgement.is_none() || own.run.is_some() || own.gain.is_none();
    let wanted =
        Vec::from_iter(findings.list.iter().filter(|own| own.part_of.is_none()).filter(is_wanted));
    match wanted.is_empty() {
        true => writeln!(out, "No function stands out.")?,
        false => writeln!(out, "| Finding | What | At most to gain |\n| --- | --- | ---: |")?,
    }
    for &finding in wanted.iter().take(MOST_ROWS) {
        let (kind, message) = (kind_name(finding.kind), markdown_text(&finding.message));
        let kind = link_to(Some(finding))
            .map_or(kind.clone(), |link| format!("[{kind}]({})", destination(&link)));
        let gain = finding.gain.as_ref().map(|gain| format!("{:.1}%", gain.size()));
        writeln!(out, "| {kind} | {message} | {} |", gain.unwrap_or_default())?;
    }
    let more =
        (wanted.len() > MOST_ROWS).then(|| format!("There are {} more.", wanted.len() - MOST_ROWS));
    for note in more.into_iter().chain(findings.notices()) {
        writeln!(out, "\n{}", markdown_text(&note))?;
    }
    link_to(None)
        .map_or(Ok(()), |link| writeln!(out, "\n[Open in Callscope]({})", destination(&link)))
}

pub fn kind_name(kind: FindingKind) -> String {
    serde_json::to_value(kind)
        .ok()
        .and_then(|own| Some(own.as_str()?.to_owned()))
        .unwrap_or_default()
}

/// An address in which nothing ends a link or a table's cell.
pub fn destination(address: &str) -> String {
    const SPECIAL: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS
        .add(b' ')
        .add(b'(')
        .add(b')')
        .add(b'<')
        .add(b'>')
        .add(b'|')
        .add(b'\\');
    percent_encoding::utf8_percent_encode(address, SPECIAL).to_string()
}
