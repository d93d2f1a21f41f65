//! The traces beside an `experiment.xml`. A record's id is the `it` of a statement.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::threads::{Table, tables_in, thread_files};
use crate::error::Result;
use crate::formats::format::Found;
use crate::formats::hpctoolkit::trace::{LineRecords, id_map, load_if_small, open_threads};
use crate::formats::support::head::HEAD;
use crate::profile::{
    NodeId, Pending, Profile, Source, Trace, TraceFile, Traced, Tree, is_gpu_metric,
};
use crate::storage::InputFile;

/// hpcrun gave a rank's GPU streams the thread numbers from this one on.
const FIRST_STREAM: u64 = 500;
const END_MARKER: [u8; 8] = 0xffff_ffff_dead_f00d_u64.to_be_bytes();

/// What the XML says about its traces.
#[derive(Default)]
pub struct TraceDeclaration {
    pub ticks_a_second: Option<u64>,
    pub range: [Option<u64>; 2],
    pub ids: Vec<(u32, NodeId)>,
}

struct Traces {
    declared: TraceDeclaration,
    merged: Option<InputFile>,
    singles: Vec<InputFile>,
    folder: String,
    tree: Arc<Tree>,
    sources: Vec<Source>,
    has_gpu_metrics: bool,
}

pub fn traced(found: &Found, declared: TraceDeclaration, profile: &Profile) -> Option<Arc<Traced>> {
    let ending_in =
        |ending| found.siblings().filter(move |file| file.name().ends_with(ending)).cloned();
    let (merged, singles) = (ending_in(".mt").next(), Vec::from_iter(ending_in(".hpctrace")));
    (merged.is_some() || !singles.is_empty()).then(|| {
        Traced::new(Traces {
            declared,
            merged,
            singles,
            folder: found.folder.clone(),
            tree: profile.tree.clone(),
            sources: profile.sources.list.clone(),
            has_gpu_metrics: profile.metrics.iter().any(|metric| is_gpu_metric(&metric.name)),
        })
    })
}

impl TraceFile for Traces {
    fn open(&self) -> Pending<'_, Option<Trace>> {
        Box::pin(self.read())
    }
}

impl Traces {
    async fn read(&self) -> Result<Option<Trace>> {
        let (mut name, mut are_held) = (format!("{}*.hpctrace", self.folder), false);
        let mut tables = thread_files(self.singles.iter(), ".hpctrace");
        if let Some(merged) = &self.merged {
            merged.fetch(0..HEAD).await;
            let file;
            (name, (file, are_held)) = (merged.path().to_owned(), load_if_small(merged).await?);
            if file.size() == Some(0) {
                return Ok(None);
            }
            tables = without_end_marker(&file, tables_in(&file).await?).await?;
        }
        // A thread that has values of its own has a node in its label. All lines of its rank get
        // that node.
        let nodes: FxHashMap<_, _> = self
            .sources
            .iter()
            .filter_map(|source| Some((source.id("rank")?, source.id("node")?)))
            .collect();
        let thread = |(mut source, Table { file, range, .. }): (Source, Table)| {
            let node = source.id("rank").and_then(|rank| nodes.get(&rank));
            source.0.splice(..0, node.map(|&node| ("node".into(), node)));
            let is_gpu = self.has_gpu_metrics && source.id("thread") >= Some(FIRST_STREAM);
            LineRecords { source, is_gpu, file, bytes: range, id_offset: 0 }
        };
        let TraceDeclaration { ticks_a_second, range: [first, last], ids } = &self.declared;
        let ids = id_map(&self.tree, ids.iter().map(|&(id, node)| (id.into(), node)));
        // Files that name no unit are from when hpcrun counted microseconds.
        let ticks_a_second = ticks_a_second.filter(|&ticks| ticks > 0).unwrap_or(1_000_000) as f64;
        let threads = tables.into_iter().map(thread).collect();
        let (trace, encoding) = open_threads(&name, threads, ids, ticks_a_second, are_held).await?;
        let stated = first
            .zip(*last)
            .map(|ends| <[u64; 2]>::from(ends).map(|ticks| encoding.nanoseconds(ticks)));
        Ok(Some(Trace { stated, ..trace }))
    }
}

/// Takes the end marker off the last thread. If the file has lost its end, that thread instead gets
/// an end beyond the file, so that it is reported as cut short.
async fn without_end_marker(
    file: &InputFile,
    mut tables: Vec<(Source, Table)>,
) -> Result<Vec<(Source, Table)>> {
    if let Some((_, Table { range, .. })) = tables.last_mut() {
        if file.size().is_none() {
            file.fetch(range.clone()).await;
        }
        let size = file.size().unwrap_or(0).max(8);
        file.fetch(size - 8..size).await;
        range.end = if file.read(size - 8..size)? == END_MARKER {
            size - 8
        } else {
            size.max(range.start).saturating_add(64)
        };
    }
    Ok(tables)
}
