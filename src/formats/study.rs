//! The runs of a published study, on one tree of functions. `docs/studies.md` has the layout.
//!
//! Sites outlive releases, so every version of it must stay readable.

use std::io::Read;
use std::sync::Arc;

use super::format::{Format, Found, Layout};
use super::index::{Decoded, Decoder, Encoder, packed, read_tree, write_tree};
use crate::error::{Defect, Result};
use crate::profile::{Column, Labels, Metric, Profile, Tree};
use crate::storage::WHOLE;

pub const FORMAT: Format = Format {
    description: "the .study files that callscope publish --study writes",
    layout: Layout::File,
    recognises: |head| head.starts_with(MAGIC),
    read: |found| Box::pin(read(found)),
};

pub const ENDING: &str = ".study";
/// The function that has the cost of the contexts that were left out below its caller.
pub const SMALL_CONTEXTS: &str = "<small contexts>";
const MAGIC: &[u8] = b"CALLSCOPE-STUDY\n";
const VERSION: u8 = 1;
/// Before and after unpacking. Each value takes a byte or more here, and 16 in memory.
const LARGEST: u64 = 64 << 20;

pub struct StudyRun {
    pub name: String,
    /// The folder of the whole run on the site.
    pub published: String,
    pub ranks: u32,
    /// Of the first metric.
    pub sample_count: Option<f64>,
    pub labels: Labels,
    pub metrics: Vec<OwnCosts>,
}

pub struct OwnCosts {
    pub name: String,
    pub unit: Option<String>,
    /// One for each node.
    pub values: Vec<f64>,
}

pub fn write(tree: &Tree, runs: &[StudyRun]) -> Vec<u8> {
    let mut out = Encoder::default();
    write_tree(tree, &mut out);
    out.count(runs.len());
    for StudyRun { name, published, ranks, sample_count, labels, metrics } in runs {
        [name, published].into_iter().for_each(|text| out.text(text));
        out.number((*ranks).into());
        out.number(sample_count.map_or(0, |count| count.round() as u64));
        out.count(labels.len());
        labels.iter().flat_map(|(name, value)| [name, value]).for_each(|text| out.text(text));
        out.count(metrics.len());
        for OwnCosts { name, unit, values } in metrics {
            out.text(name);
            out.text(unit.as_deref().unwrap_or_default());
            out.values(values.iter().copied());
        }
    }
    [MAGIC, &[VERSION], &packed(&out)].concat()
}

fn read_run(section: &mut Decoder<'_>, tree: &Arc<Tree>) -> Decoded<Profile> {
    let (name, published) = (section.text()?.to_owned(), section.text()?.to_owned());
    let (ranks, sample_count) = (section.number()?, section.number()?);
    let labels =
        (0..section.count()?).map(|_| Ok((section.text()?.into(), section.text()?.into())));
    let labels = labels.collect::<Decoded<Labels>>()?;
    let metrics = (0..section.count()?).map(|_| {
        let (name, unit) = (section.text()?, Some(section.text()?).filter(|unit| !unit.is_empty()));
        let own = Column::from_dense(section.values(tree.len())?);
        Ok(Metric { unit: unit.map(str::to_owned), ..Metric::from_own_costs(name, tree, &own) })
    });
    let mut run =
        Profile::new(name, "Callscope study", tree.clone(), metrics.collect::<Decoded<_>>()?);
    (run.sources.is_whole_run, run.sources.are_only_summed) = (true, ranks > 1);
    run.sources.mixes_threads = true;
    run.sources.least_rank_count = ranks.clamp(1, u32::MAX.into()) as usize;
    (run.sample_count, run.published) =
        ((sample_count > 0).then_some(sample_count as f64), Some(published));
    run.set_labels(labels);
    run.check_limits()?;
    run.mark_signed();
    Ok(run)
}

fn parse(bytes: &[u8], title: &str) -> Decoded<Profile> {
    let packed = match bytes.get(MAGIC.len()..) {
        Some([VERSION, rest @ ..]) => rest,
        Some([found, ..]) => {
            return Err(Defect::Version { found: found.to_string(), known: "version 1" });
        }
        _ => return Err(Defect::Truncated),
    };
    let mut unpacked = Vec::new();
    let read =
        flate2::bufread::ZlibDecoder::new(packed).take(LARGEST + 1).read_to_end(&mut unpacked);
    read.map_err(|_| Defect::Damaged("it is garbled or cut short".into()))?;
    if unpacked.len() as u64 > LARGEST {
        return Err(Defect::TooLarge(LARGEST >> 20));
    }
    let section = &mut Decoder(&unpacked);
    let tree = Arc::new(read_tree(section)?);
    let runs = (0..section.count()?).map(|_| read_run(section, &tree).map(Arc::new));
    let runs: Vec<_> = runs.collect::<Decoded<_>>()?;
    let small = tree
        .descendants()
        .filter(|&node| tree.scopes().name(tree.scope(node).name) == SMALL_CONTEXTS);
    let small = Vec::from_iter(small);
    let shares = runs.iter().filter_map(|run| run.metrics.first());
    let most = shares
        .map(|own| own.inclusive.sum(small.iter().copied()) / own.total())
        .fold(0.0, f64::max);
    let notices = Vec::from_iter((most > 0.0).then(|| {
        format!(
            "A study keeps only its costliest contexts. The others, up to {:.1}% of a run, are in {SMALL_CONTEXTS}, and are missing from their functions' sums.",
            100.0 * most
        )
    }));
    Ok(Profile {
        runs,
        notices,
        ..Profile::new(title.to_owned(), "Callscope study", tree, Vec::new())
    })
}

async fn read(found: &Found) -> Result<Profile> {
    found.main.fetch(WHOLE).await;
    parse(&found.main.whole(LARGEST)?, found.name()).map_err(|defect| found.main.error(defect))
}
