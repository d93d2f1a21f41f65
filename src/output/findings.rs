//! What `callscope findings` prints, and the verdict of its `--fail-above`.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::escaping::printable_message;
use super::json_number::JsonNumber;
use super::markdown::kind_name;
use super::style::{Style, Tone};
use crate::error::{Error, Result};
use crate::findings::{Finding, FindingKind, Findings, Number, Verdict};

/// Programs depend on the JSON: fields may be added, but none removed or changed.
const VERSION: u32 = 1;

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum FindingsFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    growth_percent: Option<JsonNumber>,
    #[serde(flatten)]
    verdict: Option<VerdictEntry<'a>>,
    findings: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct VerdictEntry<'a> {
    verdict: Verdict,
    conclusion: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    growth_interval: Option<[JsonNumber; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats_needed: Option<u32>,
}

#[derive(Serialize)]
struct Entry<'a> {
    kind: FindingKind,
    function: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<&'a str>,
    cause: Option<&'a str>,
    message: &'a str,
    numbers: &'a [Number],
    evidence: &'a [String],
    advice: &'a str,
    part_of: Option<usize>,
    gain: Option<GainEntry<'a>>,
    state: String,
}

#[derive(Serialize)]
struct GainEntry<'a> {
    metric: &'a str,
    value: JsonNumber,
    percent: JsonNumber,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
}

/// `state_of` gives the `state=` of the link that shows a finding.
pub fn write_json(
    findings: &Findings,
    state_of: impl Fn(&Finding) -> String,
    out: &mut dyn Write,
) -> io::Result<()> {
    let entries = findings.list.iter().map(|finding| Entry {
        kind: finding.kind,
        function: finding.function.as_deref(),
        run: finding.run.as_deref(),
        cause: finding.cause.as_deref(),
        message: &finding.message,
        numbers: &finding.numbers,
        advice: finding.advice,
        part_of: finding.part_of,
        evidence: &finding.evidence,
        gain: finding.gain.as_ref().map(|gain| GainEntry {
            metric: &gain.metric,
            value: JsonNumber(gain.value),
            percent: JsonNumber(gain.percent),
            seconds: gain.seconds,
        }),
        state: state_of(finding),
    });
    let growth_percent = findings.growth.map(JsonNumber);
    let verdict = findings.judgement.as_ref().map(|own| VerdictEntry {
        verdict: own.verdict,
        conclusion: &own.text,
        growth_interval: own.interval.map(|ends| ends.map(JsonNumber)),
        repeats_needed: own.repeats_needed,
    });
    let document =
        Document { version: VERSION, growth_percent, verdict, findings: entries.collect() };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

pub fn write_text(findings: &Findings, style: Style, out: &mut dyn Write) -> io::Result<()> {
    write_list(findings, style, out)?;
    let Some(judgement) = &findings.judgement else { return Ok(()) };
    writeln!(out, "\n{}", style.paint(Tone::Heading, &printable_message(&judgement.text)))
}

fn write_list(findings: &Findings, style: Style, out: &mut dyn Write) -> io::Result<()> {
    if findings.list.is_empty() && findings.is_signed {
        return writeln!(out, "Hot spots are not looked for in a metric with negative values.");
    } else if findings.list.is_empty() {
        return writeln!(out, "Nothing stands out.");
    }
    let mut number = 0;
    for Finding { kind, message, evidence, gain, advice, part_of, .. } in &findings.list {
        let tone = if gain.is_some() { Tone::Hot } else { Tone::Warm };
        let (kind, message) =
            (style.paint(tone, &format!("[{}]", kind_name(*kind))), printable_message(message));
        if part_of.is_some() {
            writeln!(out, "   {kind} {message}")?;
            continue;
        }
        number += 1;
        let gap = if number > 1 { "\n" } else { "" };
        writeln!(out, "{gap}{number}. {kind} {}", style.paint(Tone::Heading, &message))?;
        let lines = evidence.iter().chain(gain.iter().map(|gain| &gain.text)).map(String::as_str);
        lines
            .chain([*advice])
            .try_for_each(|line| writeln!(out, "   {}", printable_message(line)))?;
    }
    Ok(())
}

/// What `--fail-above` looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Gate {
    /// Each run's total.
    Total,
    /// The total, or one finding.
    Any,
}

/// A sentence on the worst regression, if that is above `limit` percent. What can't be judged is an
/// error.
pub fn judge(findings: &Findings, limit: f64, gate: Gate) -> Result<Option<String>> {
    const MOST_DOUBTS: usize = 5;
    if !findings.doubts.is_empty() || findings.totals.is_empty() {
        let doubts = findings.doubts.iter().take(MOST_DOUBTS).map(|doubt| format!("\n  {doubt}"));
        let doubts = Some(String::from_iter(doubts)).filter(|text| !text.is_empty());
        let why =
            doubts.unwrap_or_else(|| " The runs have no metric with values in common.".to_owned());
        return Err(Error::request(format!("--fail-above can't judge these inputs.{why}")));
    }
    let totals = findings.totals.iter().filter(|own| own.is_significant || own.growth.is_nan());
    let totals = totals.map(|own| (format!("the total of {}", own.run), own.growth));
    let between_runs = findings.list.iter().filter(|finding| {
        gate == Gate::Any
            && matches!(
                finding.kind,
                FindingKind::Regression | FindingKind::ScalingLoss | FindingKind::Change
            )
    });
    let single = between_runs.filter_map(|finding| {
        let place = finding.function.as_deref().unwrap_or("the rest of the program");
        let step = finding.run.as_ref().filter(|_| finding.kind == FindingKind::Change);
        let since = step.map(|name| format!(", from {name} on")).unwrap_or_default();
        Some((place.to_owned() + &since, finding.gain.as_ref()?.percent))
    });
    // Sums of fractions differ in their last digits.
    let above = single.chain(totals).filter(|own| own.1 > limit + 1e-9 || own.1.is_nan());
    Ok(above.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, worst)| {
        format!("A regression of {worst:.1}% is above the limit of {limit}%. It is in {place}.")
    }))
}
