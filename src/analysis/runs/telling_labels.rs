//! Finds the labels that tell runs apart. A file may have a hundred, and most say the same.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::labels::Labels;

/// The names whose values differ between `runs`. Those with the fewest values come first: a compiler
/// says more than a time stamp. Of names that split the runs alike, the first list has only the
/// shortest, and the second has all.
pub fn telling_labels<'a>(runs: &[&'a Labels]) -> [Vec<&'a str>; 2] {
    type Values<'a> = IndexSet<&'a str, FxBuildHasher>;
    let mut all = IndexMap::<_, (Values<'_>, Vec<_>), FxBuildHasher>::default();
    for (run, labels) in runs.iter().enumerate() {
        for (name, value) in *labels {
            let (values, split) = all.entry(&**name).or_default();
            split.push((run, values.insert_full(value).0));
        }
    }
    all.retain(|_, own| own.0.len() > 1);
    all.sort_by_cached_key(|name, (values, _)| {
        (values.len(), name.len() + values.iter().map(|value| value.len()).max().unwrap_or(0))
    });
    let mut seen = FxHashSet::default();
    let distinct = all.iter().filter(|(_, own)| seen.insert(&own.1)).map(|(&name, _)| name);
    [distinct.collect(), all.keys().copied().collect()]
}
