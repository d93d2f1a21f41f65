//! Reads ranks from paths: `rank3.perf`, `perf.data.3.txt`, `r03/out.folded`.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::profile::{Sorting, base_name};

/// These mean a rank in some names, and a revision or a count in others.
const AMBIGUOUS_WORDS: [&str; 6] = ["r", "p", "pe", "proc", "process", "task"];
/// A number after one of these counts something else.
const OTHER_WORDS: [&str; 20] = [
    "run", "repeat", "rep", "trial", "try", "take", "iter", "step", "commit", "build", "version",
    "v", "n", "np", "size", "ranks", "nodes", "threads", "thread", "node",
];
/// Bare numbers that lie further apart than this, on average, are sizes and no ranks.
const WIDEST_STEP: u64 = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct NamedRank {
    pub rank: u64,
    pub thread: Option<u64>,
    /// Where the rank stands in the path.
    pub start: usize,
    /// The path with `*` for rank and thread. The files of one run mostly share it.
    pub stem: String,
}

impl NamedRank {
    pub fn new(path: &str, rank: u64, place: Range<usize>) -> Self {
        let thread = numbers(path, path.len() - base_name(path).len()..path.len())
            .find(|number| matches!(&*number.word, "t" | "thread") && number.place != place);
        let mut places = vec![place.clone()];
        places.extend(thread.as_ref().map(|thread| thread.place.clone()));
        places.order_by_key(|place| place.start);
        let (mut stem, mut done) = (String::new(), 0);
        for place in places {
            stem = stem + path.get(done..place.start).unwrap_or_default() + "*";
            done = place.end.max(done);
        }
        let thread = thread.map(|thread| thread.value);
        Self { rank, thread, start: place.start, stem: stem + &path[done..] }
    }
}

struct Number {
    value: u64,
    place: Range<usize>,
    /// The letters before it, in lower case. One separator may stand between.
    word: String,
    /// Whether it touches no letter, and is not the second part of a version.
    stands_alone: bool,
}

/// The numbers in a part of `path`.
fn numbers(path: &str, part: Range<usize>) -> impl Iterator<Item = Number> {
    let (text, mut done) = (&path[part.clone()], 0);
    std::iter::from_fn(move || {
        let start = done + text[done..].find(|c: char| c.is_ascii_digit())?;
        done = text[start..].find(|c: char| !c.is_ascii_digit()).map_or(text.len(), |n| start + n);
        let (before, after) = (&text[..start], &text[done..]);
        let lead = before.strip_suffix(['.', '-', '_', '=', ' ']).unwrap_or(before);
        let word = &lead[lead.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..];
        Some(Number {
            value: text[start..done].parse().unwrap_or(u64::MAX),
            place: part.start + start..part.start + done,
            word: word.to_ascii_lowercase(),
            stands_alone: !before.ends_with(char::is_alphabetic)
                && !after.starts_with(char::is_alphabetic)
                && !lead.ends_with(|c: char| c.is_ascii_digit()),
        })
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Evidence {
    SaysRank,
    AmbiguousWord,
    BareNumber,
}

/// The numbers that may be the rank, the likeliest first. Of a folder, only a word tells.
fn candidates(path: &str) -> Vec<(Evidence, NamedRank)> {
    let name = path.len() - base_name(path).len();
    let parent = path[..name].trim_end_matches('/');
    let folder = parent.len() - base_name(parent).len()..parent.len();
    let all = numbers(path, name..path.len()).chain(numbers(path, folder));
    let mut found =
        Vec::from_iter(all.filter_map(|Number { value, place, word, stands_alone }| {
            let is_bare = stands_alone && place.start >= name && !OTHER_WORDS.contains(&&*word);
            let evidence = match &*word {
                _ if value > u32::MAX.into() => return None,
                word if word.ends_with("rank") => Evidence::SaysRank,
                word if AMBIGUOUS_WORDS.contains(&word) => Evidence::AmbiguousWord,
                _ => is_bare.then_some(Evidence::BareNumber)?,
            };
            Some((evidence, NamedRank::new(path, value, place)))
        }));
    found.order_by_key(|candidate| candidate.0);
    found
}

/// The rank that each path names. Unless it says "rank", its fellows must count from 0, as ranks do.
pub fn named_ranks(paths: &[&str]) -> Vec<Option<NamedRank>> {
    let all: Vec<_> = paths.iter().map(|path| candidates(path)).collect();
    let mut fellows = FxHashMap::<&str, Vec<u64>>::default();
    for (_, named) in all.iter().flatten() {
        fellows.entry(&named.stem).or_default().push(named.rank);
    }
    fellows.values_mut().for_each(|ranks| ranks.sort_unstable());
    // A run on one rank has no fellows, so it goes by the other runs' files of the same name.
    let several = fellows.iter().filter(|(_, ranks)| ranks.len() > 1 && ranks[0] == 0);
    let usual: rustc_hash::FxHashSet<_> = several.map(|(stem, _)| ending(stem)).collect();
    let is_sound = |(evidence, named): &&(Evidence, NamedRank)| {
        let ranks = &fellows[&*named.stem];
        let counts_up = ranks[0] == 0 && usual.contains(ending(&named.stem));
        match evidence {
            Evidence::SaysRank => true,
            Evidence::AmbiguousWord => counts_up,
            Evidence::BareNumber => {
                counts_up && ranks[ranks.len() - 1] < WIDEST_STEP * ranks.len() as u64
            }
        }
    };
    all.iter().map(|own| own.iter().find(is_sound).map(|found| found.1.clone())).collect()
}

/// A stem from the name that holds the rank onwards.
fn ending(stem: &str) -> &str {
    let before = &stem[..stem.find('*').unwrap_or(0)];
    &stem[before.len() - base_name(before).len()..]
}
