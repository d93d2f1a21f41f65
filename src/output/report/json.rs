//! The JSON report. Programs depend on it: fields may be added, but none removed or changed.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::content::Content;
use crate::output::json_number::JsonNumber;
use crate::profile::{Kind, Mark, Side};
use crate::query::Row;
use crate::views::RowId;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    title: &'a str,
    sources: usize,
    runs: Vec<RunEntry<'a>>,
    metrics: Vec<MetricEntry<'a>>,
    notices: &'a [&'a String],
    #[serde(serialize_with = "rows")]
    rows: &'a Content<'a>,
}

#[derive(Serialize)]
struct RunEntry<'a> {
    name: &'a str,
    ranks: u32,
    labels: BTreeMap<&'a str, &'a str>,
    repeats: u32,
}

#[derive(Serialize)]
struct MetricEntry<'a> {
    name: &'a str,
    unit: Option<&'a str>,
    run: usize,
    total: JsonNumber,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<&'a str>,
}

#[derive(Serialize)]
struct RowEntry<'a> {
    depth: u32,
    kind: Kind,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call_line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    module: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    apart: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    allocator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    #[serde(serialize_with = "values")]
    values: (&'a Content<'a>, RowId),
}

#[derive(Serialize)]
struct Value {
    inclusive: JsonNumber,
    exclusive: JsonNumber,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    stats: BTreeMap<&'static str, JsonNumber>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats: Option<Repeats>,
    #[serde(flatten)]
    prediction: Option<Prediction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exclusive_fit: Option<Prediction>,
}

#[derive(Serialize)]
struct Repeats {
    n: u32,
    stddev: JsonNumber,
    low: JsonNumber,
    high: JsonNumber,
}

#[derive(Serialize)]
struct Prediction {
    model: String,
    low: JsonNumber,
    high: JsonNumber,
    caveat: Option<String>,
}

pub fn write(report: &Content<'_>, out: &mut dyn Write) -> io::Result<()> {
    let profile = report.profile;
    let metrics = report.metrics.iter().map(|metric| MetricEntry {
        name: &metric.definition.name,
        unit: metric.definition.unit.as_deref(),
        run: metric.definition.run,
        total: JsonNumber(metric.value(report.rows, RowId::ROOT, Side::Inclusive)),
        formula: metric.definition.formula.as_deref(),
    });
    let runs = report.runs.iter().map(|run| RunEntry {
        name: run.title(),
        ranks: run.ranks.chosen,
        labels: run.plan.all_labels().map(|(name, value)| (&**name, &**value)).collect(),
        repeats: run.executions().count() as u32,
    });
    let document = Document {
        version: VERSION,
        title: &profile.title,
        sources: report.source_count,
        runs: runs.collect(),
        metrics: metrics.collect(),
        notices: &report.notices,
        rows: report,
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

fn rows<S: Serializer>(report: &Content<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    let (rows, tree) = (report.rows, report.rows.tree());
    let scopes = tree.scopes();
    serializer.collect_seq(report.lines.iter().map(|&(row, depth)| {
        let own = Row::new(rows, row);
        let access = own.access(report.profile);
        RowEntry {
            depth,
            kind: own.scope.kind,
            name: own.full_name(),
            file: own.file(),
            line: own.line(),
            call_line: own.call_line(),
            module: own.module(),
            incomplete: own.has(Mark::Incomplete),
            apart: own.has(Mark::Apart),
            allocator: access.and_then(|a| a.allocator).map(|node| scopes.label(tree.scope(node))),
            address: access.and_then(|a| a.address).map(|address| format!("{address:#x}")),
            values: (report, row),
        }
    }))
}

fn values<S: Serializer>(
    &(report, row): &(&Content<'_>, RowId),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(report.metrics.iter().map(|metric| {
        let side = |side| JsonNumber(metric.value(report.rows, row, side));
        let stats = metric
            .statistics(report.rows, row)
            .map(|(name, value)| (name, JsonNumber(value)))
            .collect();
        let [inclusive, exclusive] = Side::BOTH.map(|side| &metric.evaluators[side as usize]);
        let repeats = inclusive.repeats(report.rows, row).map(|own| {
            let [stddev, low, high] =
                [own.variance.sqrt(), own.mean - own.margin(), own.mean + own.margin()]
                    .map(JsonNumber);
            Repeats { n: own.count as u32, stddev, low, high }
        });
        let [prediction, exclusive_fit] = [inclusive, exclusive].map(|evaluator| {
            let (model, caveat) = report.model(evaluator, row)?;
            let [low, high] = evaluator.interval(report.rows, row)?.map(JsonNumber);
            Some(Prediction { model, low, high, caveat })
        });
        let [inclusive, exclusive] = Side::BOTH.map(side);
        (
            &metric.definition.name,
            Value { inclusive, exclusive, stats, repeats, prediction, exclusive_fit },
        )
    }))
}
