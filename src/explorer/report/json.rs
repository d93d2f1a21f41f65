//! The JSON report. Programs depend on it: fields may be added, but none removed or changed.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::Report;
use crate::explorer::screen::has_mark;
use crate::profile::{Kind, Mark, NameId, Side};
use crate::views::{RowId, Shape};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    title: &'a str,
    sources: usize,
    metrics: Vec<MetricEntry<'a>>,
    notices: &'a [&'a String],
    #[serde(serialize_with = "rows")]
    rows: &'a Report<'a>,
}

#[derive(Serialize)]
struct MetricEntry<'a> {
    name: &'a str,
    unit: Option<&'a str>,
    run: usize,
    total: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<&'a str>,
}

#[derive(Serialize)]
struct Row<'a> {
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
    values: (&'a Report<'a>, RowId),
}

#[derive(Serialize)]
struct Value {
    inclusive: Number,
    exclusive: Number,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    stats: BTreeMap<&'static str, Number>,
}

/// A whole number is written without `.0`.
struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_whole = self.0.fract() == 0.0 && self.0.abs() < (1u64 << 53) as f64;
        if is_whole {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let profile = report.profile;
    let metrics = report.metrics.iter().map(|metric| MetricEntry {
        name: &metric.quantity.name,
        unit: metric.quantity.unit.as_deref(),
        run: metric.quantity.run,
        total: Number(metric.value(report.rows, RowId::ROOT, Side::Inclusive)),
        formula: metric.quantity.formula.as_deref(),
    });
    let document = Document {
        version: VERSION,
        title: &profile.title,
        sources: report.source_count,
        metrics: metrics.collect(),
        notices: &report.notices,
        rows: report,
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

fn rows<S: Serializer>(report: &Report<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    let (rows, tree) = (report.rows, report.rows.tree());
    let scopes = tree.scopes();
    let known = |name| (name != NameId::NONE).then(|| scopes.name(name));
    serializer.collect_seq(report.lines.iter().map(|&(row, depth)| {
        let label = rows.label(row);
        let access =
            report.profile.access(rows.members(row)[0]).filter(|_| rows.shape() == Shape::TopDown);
        Row {
            depth,
            kind: label.scope.kind,
            name: scopes.label(label.scope),
            file: known(label.scope.file),
            line: Some(label.scope.line).filter(|&line| line > 0),
            call_line: label.call_site.map(|site| scopes.get(site).line).filter(|&line| line > 0),
            module: known(label.scope.module),
            incomplete: has_mark(rows, row, Mark::Incomplete),
            apart: has_mark(rows, row, Mark::Apart),
            allocator: access.and_then(|a| a.allocator).map(|node| scopes.label(tree.scope(node))),
            address: access.and_then(|a| a.address).map(|address| format!("{address:#x}")),
            values: (report, row),
        }
    }))
}

fn values<S: Serializer>(
    &(report, row): &(&Report<'_>, RowId),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(report.metrics.iter().map(|metric| {
        let side = |side| Number(metric.value(report.rows, row, side));
        let stats = metric
            .statistics(report.rows, row)
            .map(|(name, value)| (name, Number(value)))
            .collect();
        (
            &metric.quantity.name,
            Value { inclusive: side(Side::Inclusive), exclusive: side(Side::Exclusive), stats },
        )
    }))
}
