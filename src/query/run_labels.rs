//! Short names for runs, for where the whole ones don't fit.

use crate::analysis::MergedProfile;

pub fn run_labels(merged: &MergedProfile) -> Vec<String> {
    distinct_parts(&Vec::from_iter(merged.runs.iter().map(|run| &*run.name)))
}

/// Each name without the words that all of them start or end with.
pub fn distinct_parts(names: &[&str]) -> Vec<String> {
    const SEPARATORS: [char; 4] = ['-', '_', '.', ' '];
    let mut words: Vec<Vec<_>> =
        names.iter().map(|name| name.split_inclusive(SEPARATORS).collect()).collect();
    let can_go = |words: &[Vec<&str>], word: fn(&[&str]) -> usize| {
        words.iter().all(|name| name.len() > 1 && name[word(name)] == words[0][word(&words[0])])
    };
    while can_go(&words, |_| 0) {
        words.iter_mut().for_each(|name| _ = name.remove(0));
    }
    while can_go(&words, |name| name.len() - 1) {
        words.iter_mut().for_each(|name| _ = name.pop());
    }
    words.iter().map(|name| name.concat().trim_end_matches(SEPARATORS).to_owned()).collect()
}
