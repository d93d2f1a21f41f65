//! Cube's `.cubex`, as Score-P and Scalasca write it: a value for each metric, call path and location.
//!
//! The file has no sums, so a metric costs a pass over all its values. Of a large file, only the
//! leading metric is read at first.

mod anchor;
mod archive;
mod places;
mod rows;
mod values;

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use super::format::{Format, Found, Layout};
use crate::error::{Defect, Result};
use crate::profile::{
    Deferred, Labels, MetricDescriptor, MoreMetrics, Pending, Profile, Sorting, Source, Sources,
    Taxonomy, check_metric_count, make_unique,
};
use crate::storage::{InputFile, is_cube};
use anchor::{Anchor, MetricEntry};
use archive::Members;
use places::CallTree;
use rows::ValueType;
use values::{StoredMetric, Values};

pub const FORMAT: Format = Format {
    description: "Cube's .cubex, as from Score-P and Scalasca",
    layout: Layout::File,
    recognises: is_cube,
    read: |found| Box::pin(read(found)),
};

const LARGEST_ANCHOR: u64 = 1 << 30;
/// If the metrics after the first have more bytes than this, each is read when it is asked for.
const MOST_BYTES_AT_ONCE: u64 = 32 << 20;
const VISITS: &str = "visits";
const CLUSTERED: &str = "Score-P has clustered the iterations of this run, so a row for a cluster stands for several of them.";

struct Cube {
    title: String,
    values: Arc<Values>,
    sources: Vec<Source>,
    labels: Labels,
    entries: Vec<MetricEntry>,
    notices: Vec<String>,
}

impl Cube {
    /// The profile with the leading metric, and with those for which `is_wanted` holds.
    async fn profile(self: &Arc<Self>, is_wanted: &dyn Fn(&String) -> bool) -> Result<Profile> {
        let (mut metrics, mut names) = (Vec::new(), Vec::new());
        for stored in &self.values.metrics {
            if metrics.is_empty() || is_wanted(&stored.name) {
                metrics.push(self.values.sums(stored).await?);
            } else {
                names.push(stored.name.clone());
            }
        }
        metrics.iter_mut().skip(1).for_each(|own| own.shown = own.name == VISITS);
        let mut profile =
            Profile::new(self.title.clone(), "Cube", self.values.calls.tree.clone(), metrics);
        profile.taxonomy = Taxonomy::with_calls(&mut profile.metrics, VISITS);
        self.describe(&mut profile.taxonomy.descriptors);
        profile.sources = Sources {
            is_whole_run: true,
            have_roles: self.sources.iter().any(Source::is_gpu),
            ..Sources::new(self.sources.clone(), self.values.clone())
        };
        profile.deferred =
            (!names.is_empty()).then(|| Deferred { names, reader: Arc::new(self.clone()) });
        profile.notices.clone_from(&self.notices);
        profile.set_labels(self.labels.clone());
        Ok(profile)
    }

    /// Adds the file's descriptions, and its hierarchy among the metrics that come earlier.
    fn describe(&self, descriptors: &mut [MetricDescriptor]) {
        let entries =
            rustc_hash::FxHashMap::from_iter(self.entries.iter().map(|own| (&own.name, own)));
        let mut earlier = rustc_hash::FxHashSet::default();
        for descriptor in descriptors {
            let entry = entries[&descriptor.name];
            let parent = entry.parent.map(|parent| &self.entries[parent].name);
            descriptor.parent = parent.filter(|name| earlier.contains(name)).cloned();
            if descriptor.description.is_empty() {
                descriptor.description.clone_from(&entry.description);
            }
            earlier.insert(&entry.name);
        }
    }
}

impl MoreMetrics for Arc<Cube> {
    fn read<'a>(&'a self, names: &'a [String]) -> Pending<'a, Profile> {
        Box::pin(async { self.profile(&|name| names.contains(name)).await })
    }
}

/// The anchor may be gzipped, under the same name.
async fn anchor_text(file: &InputFile, range: Range<u64>) -> Result<String> {
    let too_large = || file.error(Defect::TooLarge(LARGEST_ANCHOR >> 20));
    if range.end - range.start > LARGEST_ANCHOR {
        return Err(too_large());
    }
    file.fetch(range.clone()).await;
    let mut bytes = file.read(range)?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let packed = std::mem::take(&mut bytes);
        let mut unpacked =
            flate2::bufread::MultiGzDecoder::new(&packed[..]).take(LARGEST_ANCHOR + 1);
        unpacked.read_to_end(&mut bytes).map_err(|error| file.error(error))?;
    }
    (bytes.len() as u64 <= LARGEST_ANCHOR)
        .then(|| String::from_utf8_lossy(&bytes).into_owned())
        .ok_or_else(too_large)
}

/// The metrics that have values, with time first, and a notice on those that can't be shown.
fn stored_metrics(
    entries: &[MetricEntry],
    members: &Members,
) -> Result<(Vec<StoredMetric>, Vec<String>), Defect> {
    let (mut stored, mut derived, mut compound) = (Vec::new(), Vec::new(), Vec::new());
    for MetricEntry { id, name, unit, value_type, storage, .. } in entries {
        let [index, data] =
            ["index", "data"].map(|ending| members.get(&format!("{id}.{ending}")).cloned());
        match (index, data, ValueType::named(value_type)) {
            _ if storage.contains("DERIVED") => derived.push(&**name),
            (_, None, _) => {}
            (None, ..) => return Err(Defect::Damaged(format!("the metric {name} has no index"))),
            (_, _, None) => compound.push(&**name),
            (Some(index), Some(data), Some(value_type)) => stored.push(StoredMetric {
                name: name.clone(),
                unit: Some(unit.clone()).filter(|unit| !matches!(&**unit, "" | "occ" | "#")),
                value_type,
                is_inclusive: storage == "INCLUSIVE",
                members: [index, data],
                rows: Default::default(),
                sums: Default::default(),
            }),
        }
    }
    stored.order_by_key(|own| own.name != "time");
    let reasons =
        [(derived, "are formulas in CubePL"), (compound, "have values that are no single numbers")];
    let notices = reasons.into_iter().filter(|own| !own.0.is_empty()).map(|(names, reason)| {
        let more = if names.len() > 8 { ", …" } else { "" };
        format!(
            "{} metrics {reason}, and are not shown: {}{more}.",
            names.len(),
            names[..names.len().min(8)].join(", ")
        )
    });
    Ok((stored, notices.collect()))
}

async fn read(found: &Found) -> Result<Profile> {
    let (file, in_file) = (&found.main, |defect| found.main.error(defect));
    let members = archive::members(file).await?;
    // The anchor is written last.
    let anchor = members.get("anchor.xml").ok_or_else(|| in_file(Defect::Truncated))?;
    let mut anchor = Anchor::parse(&anchor_text(file, anchor.clone()).await?).map_err(in_file)?;
    check_metric_count(anchor.metrics.len()).map_err(in_file)?;
    make_unique(anchor.metrics.iter_mut().map(|own| &mut own.name));
    let (metrics, mut notices) = stored_metrics(&anchor.metrics, &members).map_err(in_file)?;
    let is_clustered = anchor.labels.iter().any(|own| own.0 == "CLUSTERING" && own.1 == "ON");
    notices.extend(is_clustered.then(|| CLUSTERED.to_owned()));
    let is_small =
        metrics.iter().skip(1).map(StoredMetric::byte_size).sum::<u64>() <= MOST_BYTES_AT_ONCE;
    let (sources, locations) = places::sources(&anchor).map_err(in_file)?.into_iter().unzip();
    let (file, calls, window) = (file.clone(), CallTree::new(&anchor), Default::default());
    let values = Arc::new(Values { file, calls, metrics, locations, window });
    let Anchor { labels, metrics: entries, .. } = anchor;
    Arc::new(Cube { title: found.name().to_owned(), values, sources, labels, entries, notices })
        .profile(&|_| is_small)
        .await
}
