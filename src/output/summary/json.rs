//! The summary for programs. Fields may be added, but none removed or changed.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::document::Document;
use crate::analysis::{Category, RankMap, Summary, mean_at};
use crate::views::MapView;
use crate::views::summary::SummaryView;

const VERSION: u32 = 1;

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let runs = document.runs.iter().zip(document.views());
    let runs = Vec::from_iter(runs.map(|(summary, view)| run(document, summary, view)));
    let map = document.map.as_ref().map(|(own, view)| map(document, own, view));
    serde_json::to_writer_pretty(
        &mut *out,
        &json!({ "version": VERSION, "runs": runs, "map": map }),
    )?;
    writeln!(out)
}

fn run(document: &Document, summary: &Summary, view: SummaryView) -> Value {
    let shares =
        view.shares.iter().map(|own| (Category::name(own.category).to_owned(), own.share.into()));
    let efficiency = summary.efficiency;
    json!({
        "name": summary.name,
        "ranks": summary.ranks,
        "threads": summary.threads,
        "metric": summary.metric.map(|own| document.query.profile().metrics[own].bare_name()),
        "elapsed_seconds": summary.elapsed,
        "elapsed_is_lower_bound": summary.is_least_elapsed,
        "longest_seconds": summary.longest,
        "on_core": summary.on_core,
        "gpu_seconds": summary.gpu_time,
        "shares": summary.shares.map(|_| Map::from_iter(shares)),
        "efficiency": {
            "parallel": efficiency.ranks.map(|own| own.parallel),
            "load_balance": efficiency.ranks.map(|own| own.load_balance),
            "communication": efficiency.ranks.map(|own| own.communication),
            "threads": efficiency.threads,
            "gpus": efficiency.gpus,
        },
        "cautions": view.cautions,
    })
}

fn map(document: &Document, map: &RankMap, view: &MapView) -> Value {
    let tree = document.query.tree();
    let names = map.functions.iter().map(|own| tree.scopes().label(tree.scope(own.node)));
    let groups = map.groups.iter().map(|ranks| {
        let costs = Vec::from_iter(map.functions.iter().map(|own| mean_at(&own.costs, ranks)));
        json!({ "ranges": map.ranges(ranks), "costs": costs, "rest": mean_at(&map.rest, ranks) })
    });
    json!({
        "run": document.leading,
        "of": map.kind,
        "functions": Vec::from_iter(names),
        "groups": Vec::from_iter(groups),
        "slow": view.slow,
    })
}
