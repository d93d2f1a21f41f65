//! A column's unit. Caliper states it only if the query does, and it has changed with the versions.

use super::meaning::Attribute;

pub enum Unit {
    Known(String),
    Guessed(&'static str),
    /// The column is a time, but nothing says in which unit.
    Unknown,
    /// The column is a plain number, for all that is known.
    None,
}

/// The major and minor number of a version such as `2.10.0-dev`.
pub fn version(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split(['.', '-']).map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

/// `has_fractions` says whether any of the column's values is not a whole number.
pub fn unit_of(attribute: &Attribute, version: Option<(u32, u32)>, has_fractions: bool) -> Unit {
    let ((steps, base), words) = (attribute.steps(), attribute.words());
    let known = |unit: &str| Unit::Known(unit.to_owned());
    let has_step = |ending: &str| steps.iter().any(|step| step.ends_with(ending));
    let endings = [(".ns", "nsec"), (".us", "usec"), (".ms", "msec"), (".sec", "sec")];
    let in_name = endings.into_iter().find(|(ending, _)| base.ends_with(ending));
    let is_timer =
        matches!(base, "time.duration" | "time.inclusive.duration" | "time" | "time (inc)");
    match (attribute.unit.as_deref(), in_name, version) {
        (Some("percent"), ..) => known("%"),
        (Some(unit), ..) => known(unit),
        _ if has_step("percent_total") || words.contains('%') => known("%"),
        _ if has_step("ratio") => Unit::None,
        _ if words.contains("(s)") || words.contains("(sec)") => known("sec"),
        // The factor of `scale` is not in the file.
        _ if has_step("scale") && (in_name.is_some() || words.contains("duration")) => {
            Unit::Unknown
        }
        (_, Some((_, unit)), _) => known(unit),
        (.., Some(version)) if is_timer && version < (2, 2) => known("usec"),
        // The timer now writes `time.duration.ns`, which Caliper's recipes scale to this name.
        (.., Some(version)) if is_timer && version >= (2, 10) => known("sec"),
        // In between, the timer wrote whole microseconds or, if it was told to, seconds.
        _ if is_timer => Unit::Guessed(if has_fractions { "sec" } else { "usec" }),
        _ if words.contains("time") || words.contains("duration") => Unit::Unknown,
        _ => Unit::None,
    }
}
