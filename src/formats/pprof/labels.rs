//! A pprof file's metadata, and the labels of its samples. Samples with equal labels are a source.

use std::time::{Duration, UNIX_EPOCH};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::document::Document;
use crate::error::Defect;
use crate::profile::{Labels, Sorting, Source};

/// A label with more values is an id of a request, or a time, and would make each sample a source.
const MOST_VALUES: usize = 10_000;
/// The first second of the year 10000, which has no date in RFC 3339.
const END_OF_DATES: u64 = 253_402_300_800;

#[derive(Default)]
pub struct LabelSets {
    /// There are none if no sample has a label.
    pub sources: Vec<Source>,
    /// The source of each of the document's sets of labels.
    pub source_of: Vec<usize>,
    pub notices: Vec<String>,
}

impl Document {
    pub fn label_sources(&self) -> Result<LabelSets, Defect> {
        let mut values = FxHashMap::<_, FxHashSet<_>>::default();
        for label in self.label_sets.iter().flatten() {
            values.entry(label[0]).or_default().insert(label);
        }
        values.retain(|_, own| own.len() > MOST_VALUES);
        let (mut found, mut sources) =
            (LabelSets::default(), IndexSet::<_, FxBuildHasher>::default());
        for &key in values.keys() {
            found.notices.push(format!(
                "The label {} has more than {MOST_VALUES} values, so it can't choose samples.",
                self.text_of(key)?
            ));
        }
        for set in &self.label_sets {
            let kept = set.iter().filter(|label| !values.contains_key(&label[0]));
            let ids = kept.map(|&[key, text, number]| {
                let key = self.text_of(key)?;
                Ok(match (text, number as i64) {
                    (0, 0..) => (key.into(), number),
                    (0, negative) => Source::text_id(&format!("{key}={negative}")),
                    _ => Source::text_id(&format!("{key}={}", self.text_of(text)?)),
                })
            });
            let mut ids = ids.collect::<Result<Vec<_>, Defect>>()?;
            ids.order();
            found.source_of.push(sources.insert_full(ids).0);
        }
        if sources.iter().any(|ids| !ids.is_empty()) {
            let named = |ids: Vec<_>| match ids.is_empty() {
                true => Source(vec![Source::text_id("no labels")]),
                false => Source(ids),
            };
            found.sources = sources.into_iter().map(named).collect();
        }
        Ok(found)
    }

    pub fn metadata(&self) -> Result<Labels, Defect> {
        let mut labels = Labels::new();
        let mut add = |name: &str, value| labels.push((name.to_owned(), value));
        if let Some(&[.., path]) = self.mappings.items.first() {
            add("program", self.text_of(path)?);
        }
        if let seconds @ 1..END_OF_DATES = self.start_nanoseconds / 1_000_000_000 {
            let start = UNIX_EPOCH + Duration::from_secs(seconds);
            add("time", humantime::format_rfc3339_seconds(start).to_string());
        }
        if self.duration_nanoseconds > 0 {
            add("duration", format!("{} s", self.duration_nanoseconds as f64 / 1e9));
        }
        if self.period > 0 {
            add("period", format!("{} {}", self.period, self.text_of(self.period_type[1])?));
        }
        for &comment in &self.comments {
            add("comment", self.text_of(comment)?);
        }
        Ok(labels)
    }
}
