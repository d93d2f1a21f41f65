//! Where profiles go in a manifest. A path there keeps the folders that tell runs and ranks apart,
//! and says nothing of those above.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::analysis::{Template, distinct_depth, steps};
use crate::error::Result;
use crate::formats::Found;

pub struct SharedPlace {
    pub path: String,
    /// The start of `path` that stands for what the user gave.
    pub argument: String,
}

/// `labels` is a template that must still fit the paths, or empty.
pub fn shared_places(profiles: &[Found], labels: &str) -> Result<Vec<SharedPlace>> {
    let template = Template::parse(labels)?;
    let needs_no_folder = profiles.len() == 1 && template.is_none();
    let argument_of =
        |found| if needs_no_folder { Found::path(found) } else { Found::argument(found) };
    let inner = |found| &Found::path(found)[argument_of(found).len()..];
    let mut places: IndexMap<_, _, FxBuildHasher> =
        profiles.iter().map(|found| (argument_of(found), String::new())).collect();
    let covered = template.map_or(0, |template| template.depth);
    let above = profiles.iter().map(|found| covered.saturating_sub(steps(inner(found)).len()));
    let depth = above.fold(distinct_depth(&Vec::from_iter(places.keys().copied())), usize::max);
    let mut taken = FxHashSet::default();
    for (argument, place) in &mut places {
        let steps = steps(argument);
        let name = steps[steps.len().saturating_sub(depth)..].join("/");
        let mut names = std::iter::once(name.clone()).chain((2..).map(|n| format!("{name} ({n})")));
        *place = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
    let place_of = |found| {
        let argument = places[argument_of(found)].clone();
        let path = format!("{argument}{}", inner(found)).trim_start_matches('/').to_owned();
        SharedPlace { path, argument }
    };
    Ok(profiles.iter().map(place_of).collect())
}
