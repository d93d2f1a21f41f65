//! Whether a file is named as another rank's profile would be.

use rustc_hash::FxHashSet;

use crate::storage::{InputFile, without_compression_ending};

/// Logs and notes have these endings too.
const COMMON_ENDINGS: [&str; 5] = ["txt", "log", "out", "err", "json"];

fn without_digits(name: &str) -> String {
    name.replace(|letter: char| letter.is_ascii_digit(), "")
}

fn telling_ending(name: &str) -> Option<&str> {
    Some(name.rsplit_once('.')?.1).filter(|ending| !COMMON_ENDINGS.contains(ending))
}

/// The name without the endings that converting a recording changes: `rank2` of `rank2.perf.data`.
fn stem(name: &str) -> &str {
    let through_number = name.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    if through_number.is_empty() { name } else { through_number }
}

/// The names of some profiles.
#[derive(Default)]
pub struct Likeness {
    shapes: FxHashSet<String>,
    endings: FxHashSet<String>,
    /// Each folder followed by a stem in it, with and without its digits.
    stems: FxHashSet<String>,
}

impl Likeness {
    pub fn to<'a>(profiles: impl Iterator<Item = &'a InputFile>) -> Self {
        let mut likeness = Self::default();
        for file in profiles {
            likeness.shapes.insert(without_digits(file.name()));
            likeness.endings.extend(telling_ending(file.name()).map(str::to_owned));
            likeness.stems.extend(Self::stems_of(file));
        }
        likeness
    }

    fn stems_of(file: &InputFile) -> [String; 2] {
        let stem = stem(file.name());
        [stem, &without_digits(stem)].map(|own| format!("{}{own}", file.folder()))
    }

    /// Whether the name differs from a profile's only in its digits, or has its unusual ending.
    pub fn of_name(&self, file: &InputFile) -> bool {
        let name = without_compression_ending(file.name());
        self.shapes.contains(&without_digits(name))
            || telling_ending(name).is_some_and(|ending| self.endings.contains(ending))
    }

    /// Whether it is like `rank2.data`, in a folder that has `rank1.perf` but no `rank2.perf`.
    pub fn of_missing_rank(&self, file: &InputFile) -> bool {
        let [own, shape] = Self::stems_of(file);
        self.stems.contains(&shape) && !self.stems.contains(&own)
    }
}
