//! Short names that differ from each other, for a legend or the boxes of a graph.

use crate::profile::{Kind, Scope, Scopes, Sorting, base_name, shortened};

/// Each is shortened to `most` letters. Those that are then alike get a word that tells them apart.
pub fn distinct_labels(scopes: &Scopes, listed: &[Scope], most: usize) -> Vec<String> {
    let mut labels =
        Vec::from_iter(listed.iter().map(|&own| shortened(&scopes.caption(own), most)));
    let mut order = Vec::from_iter(0..listed.len());
    order.order_by_key(|&own| &labels[own]);
    let groups =
        Vec::from_iter(order.chunk_by(|&a, &b| labels[a] == labels[b]).filter(|own| own.len() > 1));
    for group in groups {
        let marks = marks(scopes, &Vec::from_iter(group.iter().map(|&own| listed[own])));
        for (&own, mark) in group.iter().zip(marks).filter(|pair| !pair.1.is_empty()) {
            labels[own] += &format!(" {mark}");
        }
    }
    labels
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    let pieces = name.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
    pieces.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty())
}

/// The first of these in which all differ: a word of the name, the kind, the place and the module.
fn marks(scopes: &Scopes, alike: &[Scope]) -> Vec<String> {
    const LONGEST_MARK: usize = 24;
    let names = Vec::from_iter(alike.iter().map(|&own| scopes.caption(own)));
    let own_word = |index: usize| {
        let is_own = |word: &&str| {
            names.iter().filter(|name| words(name).any(|other| other == *word)).count() == 1
        };
        let word = words(&names[index]).filter(|word| word.len() <= LONGEST_MARK).find(is_own);
        word.unwrap_or_default().to_owned()
    };
    let kind =
        |index: usize| if alike[index].kind == Kind::Inlined { "(inlined)" } else { "" }.to_owned();
    let place = |index: usize| format!("at {}", scopes.location(alike[index]));
    let module = |index: usize| format!("[{}]", base_name(scopes.name(alike[index].module)));
    let ways: [&dyn Fn(usize) -> String; 4] = [&own_word, &kind, &place, &module];
    let all_differ =
        |marks: &Vec<String>| (0..marks.len()).all(|own| !marks[..own].contains(&marks[own]));
    let found =
        ways.into_iter().map(|way| Vec::from_iter((0..alike.len()).map(way))).find(all_differ);
    found.unwrap_or_else(|| (1..=alike.len()).map(|number| format!("#{number}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_shorten_alike_are_told_apart() {
        let mut scopes = Scopes::default();
        let mut function = |name: &str, line| {
            let file = scopes.intern_name("src/a.cc");
            Scope { file, line, ..Scope::named(Kind::Function, scopes.intern_name(name)) }
        };
        let listed = [
            function("stress(Domain&, double*) [clone ._omp_fn.4]", 1),
            function("operator()", 10),
            function("main", 3),
            function("stress(Domain&, double*) [clone ._omp_fn.5]", 2),
            function("operator()", 20),
        ];
        let expected = [
            "stress(…) _omp_fn.4",
            "operator() at a.cc:10",
            "main",
            "stress(…) _omp_fn.5",
            "operator() at a.cc:20",
        ];
        assert_eq!(distinct_labels(&scopes, &listed, 12), expected);
    }
}
