//! Takes labels from paths, by a template such as `np{ranks}/run{repeat}/rank{rank}.perf`.

use std::ops::Range;

use regex_lite::Regex;

use crate::error::{Error, Result};
pub use crate::profile::Labels;
use crate::storage::without_compression_ending;

/// The label of a file's rank. It tells the files of a run apart, so it is no label of the run.
const RANK: &str = "rank";
/// The label of a run's number of ranks.
pub const RANKS: &str = "ranks";
const EXAMPLE: &str = "np{ranks}/rank{rank}.perf";
const LONGEST_TEMPLATE: usize = 1000;

pub struct Template {
    regex: Regex,
    /// The label of each of the regular expression's groups, after that of the whole match.
    names: Vec<String>,
    /// How many names at the end of a path it covers.
    pub depth: usize,
}

pub struct Labelled {
    /// How much of the path lies before the match.
    pub start: usize,
    pub labels: Labels,
    /// The rank, and where it stands in the path.
    pub rank: Option<(u64, Range<usize>)>,
}

impl Template {
    /// `None` for an empty text.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let refused = |why: &str| {
            Error::request(format!("The template {text} {why}. Write it like {EXAMPLE}."))
        };
        // A profile is known by the name that it has once it is unpacked.
        let whole =
            without_compression_ending(text.trim().trim_start_matches("./").trim_matches('/'));
        if whole.is_empty() {
            return Ok(None);
        } else if whole.len() > LONGEST_TEMPLATE {
            return Err(Error::request("The template is longer than 1,000 letters."));
        }
        let (mut pattern, mut names, mut rest) = (String::new(), Vec::new(), whole);
        while let Some(at) = rest.find(['{', '}', '*']) {
            pattern += &regex_lite::escape(&rest[..at]);
            if let Some(after) = rest[at..].strip_prefix('*') {
                (pattern, rest) = (pattern + "[^/]*?", after);
                continue;
            }
            let label = rest[at..].strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (name, after) = label.ok_or_else(|| refused("has a brace without its partner"))?;
            if name.is_empty() || name.contains(['{', '/', '=', '*']) {
                return Err(refused("has braces without a label's name in them"));
            }
            pattern += if matches!(name, RANK | RANKS) { "([0-9]+)" } else { "([^/]+?)" };
            names.push(name.to_owned());
            rest = after;
        }
        if names.is_empty() {
            return Err(refused("names no label"));
        }
        let pattern = format!("(?:^|/)({pattern}{})$", regex_lite::escape(rest));
        let regex = Regex::new(&pattern).map_err(|_| refused("is too large"))?;
        Ok(Some(Self { regex, names, depth: whole.split('/').count() }))
    }

    /// `None` if the end of `path` doesn't fit, or gives one label two values.
    pub fn apply(&self, path: &str) -> Option<Labelled> {
        let captures = self.regex.captures(path)?;
        let (mut labels, mut rank) = (Labels::new(), None);
        for (name, value) in self.names.iter().zip(captures.iter().skip(2).flatten()) {
            if name == RANK {
                rank = Some((value.as_str().parse().ok()?, value.range()));
            }
            match value_of(&labels, name) {
                Some(known) if !is_same(known, value.as_str()) => return None,
                Some(_) => {}
                None => labels.push((name.clone(), value.as_str().to_owned())),
            }
        }
        labels.retain(|label| label.0 != RANK);
        Some(Labelled { start: captures.get(1)?.start(), labels, rank })
    }
}

pub fn value_of<'a>(labels: &'a Labels, name: &str) -> Option<&'a str> {
    labels.iter().find(|label| label.0 == name).map(|label| &*label.1)
}

/// `04` is the same as `4`.
fn is_same(a: &str, b: &str) -> bool {
    a == b || a.parse::<u64>().is_ok_and(|a| b.parse() == Ok(a))
}

/// Whether each run meets `conditions`, which are `LABEL=VALUE`. Values of one label are
/// alternatives, and all labels must fit. It is an error if no run does.
pub fn meet(conditions: &[String], runs: &[Labels]) -> Result<Vec<bool>> {
    let mut wanted = Vec::new();
    for text in conditions {
        let (name, value) = text.split_once('=').ok_or_else(|| {
            Error::request(format!("{text} needs a label and a value, as in ranks=4."))
        })?;
        let (name, value) = (name.trim(), value.trim());
        if runs.iter().all(|labels| value_of(labels, name).is_none()) {
            let known = listed(runs.iter().flatten().map(|label| &*label.0));
            return Err(Error::request(format!(
                "No run has the label {name}. They have: {known}. A template gives them more."
            )));
        }
        wanted.push((name, value));
    }
    let meets = |labels: &Labels| {
        let holds = |name, value| value_of(labels, name).is_some_and(|own| is_same(own, value));
        let any_holds = |name| wanted.iter().any(|other| other.0 == name && holds(name, other.1));
        wanted.iter().all(|&(name, _)| any_holds(name))
    };
    let are_met: Vec<_> = runs.iter().map(meets).collect();
    if are_met.contains(&true) {
        return Ok(are_met);
    }
    let name = wanted[0].0;
    let values = listed(runs.iter().filter_map(|labels| value_of(labels, name)));
    Err(Error::request(format!("No run has {}. {name} is: {values}.", conditions.join(" and "))))
}

pub fn listed<'a>(words: impl Iterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 20;
    let distinct: indexmap::IndexSet<_, rustc_hash::FxBuildHasher> = words.collect();
    let more = (distinct.len() > MOST_LISTED).then_some("…");
    Vec::from_iter(distinct.into_iter().take(MOST_LISTED).chain(more)).join(", ")
}
