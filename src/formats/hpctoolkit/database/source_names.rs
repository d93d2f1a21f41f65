//! The ids of sources as their reader gave them. A database's own are only numbers, of a few fixed kinds.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::profile::Source;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceNames {
    kinds: Vec<String>,
    /// For each source, its ids: a position in `kinds`, and the number if it has one.
    ids: Vec<Vec<(usize, Option<u64>)>>,
    /// If not, they are the ids below the node and the rank, which the database has.
    are_whole: bool,
}

fn is_outer(kind: &str) -> bool {
    matches!(kind, "node" | "rank")
}

impl SourceNames {
    pub fn new(sources: impl Iterator<Item = Source>, are_whole: bool) -> Self {
        let mut kinds = IndexSet::<_, FxBuildHasher>::default();
        let mut stored = |id: (Arc<str>, u64)| {
            let number = (id != Source::text_id(&id.0)).then_some(id.1);
            (kinds.insert_full(id.0).0, number)
        };
        let ids = sources.map(|Source(ids)| {
            ids.into_iter().filter(|id| are_whole || !is_outer(&id.0)).map(&mut stored).collect()
        });
        let ids = ids.collect();
        Self { kinds: kinds.iter().map(|kind| kind.to_string()).collect(), ids, are_whole }
    }

    /// Returns whether they fit the database's sources.
    pub(super) fn restore(&self, sources: &mut [Source]) -> bool {
        let kinds = Vec::from_iter(self.kinds.iter().map(|kind| Source::text_id(kind)));
        let fits = self.ids.len() == sources.len()
            && self.ids.iter().flatten().all(|id| id.0 < kinds.len());
        for (Source(own), ids) in sources.iter_mut().zip(&self.ids).filter(|_| fits) {
            own.retain(|id| !self.are_whole && is_outer(&id.0));
            own.extend(
                ids.iter().map(|&(kind, number)| {
                    (kinds[kind].0.clone(), number.unwrap_or(kinds[kind].1))
                }),
            );
        }
        fits
    }
}
