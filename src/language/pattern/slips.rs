//! Recognises a pattern's keywords where they are mistyped.

use std::ops::Range;

use super::KINDS;
use crate::language::syntax::{Fault, Span};

/// A fault if the word at `place` is nearly one of `keywords`, each of which is a `noun`.
pub fn mistyped<'a>(
    text: &str,
    place: &Range<usize>,
    noun: &str,
    keywords: impl IntoIterator<Item = &'a str>,
) -> Option<Fault> {
    // Any name may stand where a keyword does, so this is stricter than for a metric's name.
    let word = Some(&text[place.clone()]).filter(|word| word.len() < 16)?;
    let edits = |keyword: &str| strsim::osa_distance(&word.to_lowercase(), keyword);
    let meant = keywords.into_iter().min_by_key(|keyword| edits(keyword))?;
    let is_plain = word.chars().all(char::is_alphabetic);
    (is_plain && word != meant && edits(meant) <= 1 + meant.len() / 7).then(|| {
        Fault::at(text, &Span(place.clone()), format!("There is no {noun} {word}."))
            .suggesting(Some(meant.to_owned()))
    })
}

pub fn mistyped_kind(text: &str, place: &Range<usize>) -> Option<Fault> {
    mistyped(text, place, "kind", KINDS.map(|kind| kind.0))
}

pub fn mistyped_condition(text: &str, place: &Range<usize>) -> Option<Fault> {
    let keywords = ["inclusive", "exclusive", "line", "callers", "file", "module"];
    mistyped(text, place, "condition or metric", keywords)
}
