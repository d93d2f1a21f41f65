//! What Callscope keeps in the description of a database that it writes, since the format has no place for it.

use serde::{Deserialize, Serialize};

use super::metrics::MetricDescription;
use super::source_names::SourceNames;
use crate::profile::{DataWarning, Labels, Profile, Sorting, Source, Sources, Taxonomy};

const VERSION: u32 = 1;
/// A description is Markdown, so the JSON is in a block of code.
const OPENING: &str = "Written by Callscope.\n\n```json\n";
const CLOSING: &str = "\n```\n";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The leading one comes first.
    pub metrics: Vec<OriginalMetric>,
    pub labels: Labels,
    pub notices: Vec<String>,
    /// These say that cost is missing.
    pub warnings: Vec<String>,
    /// The cost of one sample. It is rounded, so that merging in another order gives the same.
    pub sample_size: Option<f32>,
    pub has_paradigms: bool,
    /// Only if the identifier tuples lack something of them.
    pub source_names: Option<SourceNames>,
    /// The processes that count as ranks, if the sources' own ids have none.
    pub processes: Vec<u64>,
    pub are_label_sets: bool,
    pub mixes_threads: bool,
    pub have_roles: bool,
    pub are_ranks_guessed: bool,
    pub were_ranks_inferred: bool,
    /// If the only profile with values is a sum, the least number of ranks in it.
    pub summed_ranks: Option<u32>,
    /// How many sources are in the sums, and have no profile of their own.
    pub missing_sources: u32,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OriginalMetric {
    /// Its name in the database, which ends in the unit.
    pub stored: String,
    pub name: String,
    pub unit: Option<String>,
    pub shown: bool,
    pub counts_calls: bool,
}

impl Provenance {
    pub fn description(&self) -> String {
        format!(
            "{OPENING}{}{CLOSING}",
            serde_json::json!({ "version": VERSION, "callscope": self })
        )
    }

    /// `None` for a database of another program.
    pub(super) fn read(description: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Stored {
            version: u32,
            callscope: Provenance,
        }
        let text = description.strip_prefix(OPENING)?.trim_end_matches(CLOSING);
        let stored = serde_json::from_str::<Stored>(text).ok().filter(|own| own.version == VERSION);
        let unread = "The database's description is damaged, or of a later Callscope. Its labels and \
                      warnings are not shown.";
        Some(stored.map_or_else(
            || Self { notices: vec![unread.into()], ..Self::default() },
            |own| own.callscope,
        ))
    }

    /// Gives the metrics their names and their order.
    pub(super) fn restore_names(&self, metrics: &mut [MetricDescription]) {
        let originals =
            self.metrics.iter().enumerate().map(|(position, own)| (&*own.stored, position));
        let positions = rustc_hash::FxHashMap::from_iter(originals);
        metrics.order_by_key(|own| positions.get(&*own.name).copied().unwrap_or(usize::MAX));
        for metric in metrics {
            if let Some(&position) = positions.get(&*metric.name) {
                metric.name.clone_from(&self.metrics[position].name);
            }
        }
    }

    pub(super) fn restore_sources(&mut self, sources: &mut [Source]) {
        if self.source_names.as_ref().is_some_and(|names| !names.restore(sources)) {
            let unfit =
                "The database's description doesn't fit its threads, so these have no names.";
            self.notices.push(unfit.to_owned());
            self.processes.clear();
        }
    }

    /// The profile's metrics must have their names restored.
    pub(super) fn apply(self, profile: &mut Profile) {
        let pairs = profile.metrics.iter_mut().zip(&self.metrics);
        for (metric, original) in pairs.filter(|own| own.0.name == own.1.name) {
            (metric.unit, metric.shown) = (original.unit.clone(), original.shown);
        }
        if let Some(calls) = self.metrics.iter().find(|own| own.counts_calls) {
            profile.taxonomy.descriptors =
                Taxonomy::with_calls(&mut profile.metrics, &calls.name).descriptors;
        }
        profile.set_labels(self.labels);
        if let ([only], Some(size)) = (&profile.metrics[..], self.sample_size) {
            profile.sample_count =
                Some(only.total() / f64::from(size)).filter(|own| own.is_normal());
        }
        if self.has_paradigms {
            profile.format = Profile::DATABASE_WITH_PARADIGMS;
        }
        let sources = &mut profile.sources;
        (sources.mixes_threads, sources.have_roles) = (self.mixes_threads, self.have_roles);
        (sources.are_ranks_guessed, sources.were_ranks_inferred) =
            (self.are_ranks_guessed, self.were_ranks_inferred);
        (sources.are_label_sets, sources.processes) = (self.are_label_sets, self.processes.into());
        sources.missing = self.missing_sources as usize;
        if let Some(count) = self.summed_ranks {
            *sources = Sources {
                are_only_summed: true,
                least_rank_count: count.max(1) as usize,
                ..Sources::default()
            };
        }
        profile.notices.extend(self.notices);
        profile.warn(DataWarning::MissingFiles, self.warnings);
    }
}
