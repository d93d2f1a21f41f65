//! Names runs and inputs by what tells their paths apart.

use rustc_hash::FxHashSet;

use crate::profile::make_unique;

/// The names in a path. An input that is given twice differs only by `.`, which is none.
pub fn steps(path: &str) -> Vec<&str> {
    path.split('/').filter(|step| !matches!(*step, "" | ".")).collect()
}

/// The folder that holds `path`, without its closing `/`.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The longest path that each of `paths` is, or lies below.
pub fn common_path<'a>(mut paths: impl Iterator<Item = &'a str>) -> &'a str {
    let mut common = paths.next().unwrap_or_default();
    for path in paths {
        let holds = |folder: &str| {
            path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        while !common.is_empty() && !holds(common) {
            common = parent(common);
        }
    }
    common
}

fn last<'a, 'b>(steps: &'a [&'b str], count: usize) -> &'a [&'b str] {
    &steps[steps.len().saturating_sub(count)..]
}

fn depth_of(paths: &[Vec<&str>]) -> usize {
    let distinct = |depth| FxHashSet::from_iter(paths.iter().map(|own| last(own, depth))).len();
    let all = distinct(usize::MAX);
    (1..).find(|&depth| distinct(depth) == all).unwrap_or(1)
}

/// How many names at the end of `paths` it takes to tell apart those that differ.
pub fn distinct_depth(paths: &[&str]) -> usize {
    depth_of(&Vec::from_iter(paths.iter().map(|path| steps(path))))
}

/// `before` and `after`, for `x/before/prof.folded` and `x/after/prof.folded`. They are unique.
pub fn names_apart(paths: &[&str]) -> Vec<String> {
    let mut paths: Vec<_> = paths.iter().map(|path| steps(path)).collect();
    let differ = paths.iter().any(|own| *own != paths[0]);
    while differ && paths.iter().all(|own| own.len() > 1 && own.last() == paths[0].last()) {
        paths.iter_mut().for_each(|own| _ = own.pop());
    }
    let depth = depth_of(&paths);
    let mut names: Vec<_> = paths.iter().map(|own| last(own, depth).join("/")).collect();
    make_unique(&mut names);
    names
}

/// Whether a run's name says that it is what others are compared with.
pub fn sounds_like_baseline(name: &str) -> bool {
    const WORDS: [&str; 8] =
        ["before", "base", "baseline", "old", "ref", "reference", "orig", "original"];
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
}
