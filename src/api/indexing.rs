//! Makes the index of a profile. All of its files must be at hand.

use std::io::Write;

use super::inputs::Inputs;
use super::session::Session;
use crate::analysis::{MergedProfile, nodes_at, statistics_of_nodes};
use crate::error::{Defect, Result};
use crate::formats::index::{
    self, Encoder, IndexWriter, preview, statistics_section, write_coarse_trace, write_statistics,
};
use crate::formats::{Found, discover, write_v4_sections};
use crate::profile::{Metric, Side, Sorting};
use crate::storage::InputFile;

/// Each costs about 30 bytes a context, and time for every value of every source.
const METRICS_WITH_STATISTICS: usize = 8;
/// One pass over the sources covers this many pairs of a node and a metric. Each takes 140 bytes.
const PAIRS_IN_A_PASS: usize = 4_000_000;
/// The cells of a coarse trace, and the fewest and most of them in a line.
const COARSE_CELLS: (usize, usize, usize) = (1 << 19, 16, 1024);

/// Those that the first view has columns for.
fn shown_metrics(session: &Session) -> Vec<&str> {
    let mut shown: Vec<_> = session.explorer.view.columns().map(|key| &*key.metric).collect();
    shown.dedup();
    shown
}

/// An index that has only the first screen, made from a small part of a v4 database. `None` unless the
/// files are one such database.
pub async fn first_screen(files: Vec<InputFile>) -> Option<Vec<u8>> {
    let discovery = discover(files).await.ok().filter(|own| own.failures.is_empty())?;
    let [found] = &discovery.profiles[..] else { return None };
    let roots = found.has_full_index().then(|| found.read_top(&[]))?.await.ok()?;
    let session = Session::new(Inputs::of(found, roots)).ok()?;
    let shown = shown_metrics(&session);
    let profile = found.read_top(&shown).await.ok()?;
    let leading = Vec::from_iter(profile.metrics.iter().filter(|own| shown.contains(&&*own.name)));
    let (mut index, mut bytes) = (IndexWriter::default(), Vec::new());
    index.add(preview::SECTION, &preview::write(&profile, &leading));
    (!leading.is_empty() && index.finish(&mut bytes).is_ok()).then_some(bytes)
}

pub async fn write_index(found: &Found, out: &mut dyn Write) -> Result<()> {
    let session = Session::new(Inputs::of(found, found.read(None).await?))?;
    let (profile, view) = (&session.inputs.list[0].profile, &session.explorer.view);
    let shown = shown_metrics(&session);
    let mut metrics: Vec<_> =
        profile.metrics.iter().filter(|metric| metric.total() != 0.0).collect();
    metrics.order_by_key(|metric| !shown.contains(&&*metric.name));

    let mut index = IndexWriter::default();
    index.depend_on(found, &found.main, None)?;
    index.add(
        preview::SECTION,
        &preview::write(profile, &metrics[..shown.len().min(metrics.len())]),
    );
    // Statistics and traces name nodes, so they need the tree to be in the index too.
    if write_v4_sections(found, profile, &mut index)? {
        metrics.truncate(METRICS_WITH_STATISTICS);
        add_statistics(view.query.merged(), &metrics, &mut index).await?;
        add_coarse_trace(found, view.query.merged(), &mut index).await?;
    }
    Ok(index.finish(out).map_err(Defect::Io)?)
}

async fn add_statistics(
    merged: &MergedProfile,
    metrics: &[&Metric],
    index: &mut IndexWriter,
) -> Result<()> {
    let node_count = merged.profile.tree.len();
    for metrics in metrics.chunks((PAIRS_IN_A_PASS / node_count).max(1)) {
        let all = statistics_of_nodes(&merged.runs[0], metrics, node_count).await?;
        let keys = metrics
            .iter()
            .flat_map(|metric| Side::BOTH.map(|side| statistics_section(&metric.name, side)));
        for (name, statistics) in keys.zip(all).filter(|(_, statistics)| statistics[0].count > 1.0)
        {
            let mut section = Encoder::default();
            write_statistics(&statistics, &mut section);
            index.add(&name, &section);
        }
    }
    Ok(())
}

async fn add_coarse_trace(
    found: &Found,
    merged: &MergedProfile,
    index: &mut IndexWriter,
) -> Result<()> {
    let traces = merged.traces().await;
    let Some(trace) = traces.all().next().filter(|trace| !trace.records.are_held()) else {
        return Ok(());
    };
    let ([start, end], lines) = (trace.extent(), Vec::from_iter(0..trace.lines.len()));
    let count = (COARSE_CELLS.0 / lines.len().max(1)).clamp(COARSE_CELLS.1, COARSE_CELLS.2);
    let step = (end - start) as f64 / count as f64;
    let times: Vec<_> =
        (0..count).map(|column| start + (step * (column as f64 + 0.5)) as i64).collect();
    let mut section = Encoder::default();
    write_coarse_trace(
        [start, end],
        &nodes_at(trace, &lines, &times, step as i64).await?,
        &mut section,
    );
    index.add(index::COARSE_TRACE, &section);
    found
        .files()
        .filter(|file| file.path() == trace.file)
        .try_for_each(|file| index.depend_on(found, file, None))
}
