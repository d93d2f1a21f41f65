//! Chooses sources by what the user types: `0-7, rank 12 thread 0, stream`.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::source_naming::SourceNaming;
use crate::profile::Source;

/// What the user has typed, and what is unticked.
pub struct Choice<'a> {
    selection: Selection,
    excluded: FxHashSet<&'a str>,
}

impl<'a> Choice<'a> {
    pub fn new(typed: &str, excluded: &'a [String]) -> Self {
        let excluded = excluded.iter().map(String::as_str).collect();
        Self { selection: Selection::parse(typed), excluded }
    }

    /// Whether the typed text admits the source, which is at `position` in its run.
    pub fn lists(&self, naming: &SourceNaming, source: &Source, position: usize) -> bool {
        self.selection.0.is_empty()
            || self.selection.admits(&naming.ranked(source), &naming.label(source), position)
    }

    pub fn excludes(&self, naming: &SourceNaming, source: &Source) -> bool {
        !self.excluded.is_empty()
            && naming.ids(source).iter().any(|id| self.excluded.contains(&**id))
    }
}

enum Condition {
    /// A kind of id and its range. Without a kind, the range is of the rank, or else of the
    /// source's position.
    Id(Option<String>, RangeInclusive<u64>),
    Text(String),
}

/// Commas mean "or", and blanks "and".
struct Selection(Vec<Vec<Condition>>);

impl Selection {
    fn parse(text: &str) -> Self {
        let text = text.to_lowercase();
        let mut last_kind = None;
        let alternatives = text.split(',').filter(|part| !part.trim().is_empty()).map(|part| {
            let (mut words, mut conditions) = (part.split_whitespace().peekable(), Vec::new());
            while let Some(word) = words.next() {
                conditions.push(
                    match (range_of(word), words.peek().and_then(|next| range_of(next))) {
                        // A bare number keeps the kind before it: `thread 1, 3` means threads 1 and
                        // 3.
                        (Some(range), _) => Condition::Id(last_kind.clone(), range),
                        (None, Some(range)) => {
                            words.next();
                            last_kind = Some(word.to_owned());
                            Condition::Id(last_kind.clone(), range)
                        }
                        (None, None) => Condition::Text(word.to_owned()),
                    },
                );
            }
            conditions
        });
        Self(alternatives.collect())
    }

    fn admits(&self, source: &Source, label: &str, position: usize) -> bool {
        let holds = |condition: &Condition| match condition {
            Condition::Id(None, range) => {
                range.contains(&source.id("rank").unwrap_or(position as u64))
            }
            Condition::Id(Some(kind), range) => {
                source.0.iter().any(|id| id.0.ends_with(&**kind) && range.contains(&id.1))
            }
            // `worker=1` must not choose `worker=10`.
            Condition::Text(text) if text.contains('=') => {
                label.to_lowercase().split(' ').any(|word| word == text)
            }
            Condition::Text(text) => label.to_lowercase().contains(text),
        };
        self.0.is_empty() || self.0.iter().any(|conditions| conditions.iter().all(holds))
    }
}

fn range_of(word: &str) -> Option<RangeInclusive<u64>> {
    let (first, last) = word.split_once('-').unwrap_or((word, word));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_mean_or_and_blanks_and() {
        let mut sources: Vec<_> = (0..6).map(|i| Source::of_thread(i / 2, i % 2)).collect();
        sources.push(Source(vec![("rank".into(), 2), ("GPU stream".into(), 7)]));
        for (text, expected) in [
            ("", &[0, 1, 2, 3, 4, 5, 6][..]),
            ("0, 2", &[0, 1, 4, 5, 6]),
            ("Rank 0-1 thread 1", &[1, 3]),
            ("thread 5, 0", &[0, 2, 4]),
            ("gpu", &[6]),
            ("stream 7, rank 0 thread 0", &[0, 6]),
            ("9", &[]),
        ] {
            let selection = Selection::parse(text);
            let admitted = (0..sources.len())
                .filter(|&i| selection.admits(&sources[i], &sources[i].label(), i));
            assert_eq!(Vec::from_iter(admitted), expected, "{text}");
        }
    }
}
