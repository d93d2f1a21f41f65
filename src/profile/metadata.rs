//! What a file says about its run, such as the compiler or the host.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// Names and values, in the order of the file or of the template.
pub type Labels = Vec<(String, String)>;

/// Labels cross to the page with every run. A longer value ends in `…`.
const LONGEST_VALUE: usize = 1000;
const MOST_LABELS: usize = 1000;

/// The labels, and a notice if there were too many. Empty values are left out. The values of a name that
/// comes again are joined by commas.
pub fn labels_of(items: impl IntoIterator<Item = (String, String)>) -> (Labels, Option<String>) {
    let mut all = IndexMap::<String, String, FxBuildHasher>::default();
    for (name, value) in items {
        let (name, value) = (name.trim(), value.trim());
        if !name.is_empty() && !value.is_empty() {
            let known = all.entry(clipped(name.to_owned())).or_default();
            if known != value {
                known.extend([if known.is_empty() { "" } else { ", " }, value]);
            }
        }
    }
    let notice = (all.len() > MOST_LABELS).then(|| {
        format!("Of {} items of metadata, the first {MOST_LABELS} are labels.", all.len())
    });
    (all.into_iter().take(MOST_LABELS).map(|own| (own.0, clipped(own.1))).collect(), notice)
}

/// `text`, or its start and `…`.
pub fn clipped(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(LONGEST_VALUE) {
        text.replace_range(end.., "…");
    }
    text
}
