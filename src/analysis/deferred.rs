//! Reads the metrics that a large file has put off, once a setup asks for them.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::runs::Part;
use crate::error::Result;
use crate::profile::Profile;

/// The metrics that any of `profiles` has yet to read.
pub fn deferred_metrics<'a>(profiles: impl Iterator<Item = &'a Profile>) -> Vec<String> {
    let names = profiles.flat_map(|profile| &profile.deferred).flat_map(|own| &own.names);
    IndexSet::<_, FxBuildHasher>::from_iter(names).into_iter().cloned().collect()
}

/// Gives `parts` the metrics that are `wanted`, and those that another part has: a sum must not
/// lack an input.
pub async fn read_deferred(
    parts: &mut [Part],
    wanted: &[String],
    notices: &mut Vec<String>,
) -> Result<()> {
    let deferred = |parts: &[Part]| deferred_metrics(parts.iter().map(|part| &*part.profile));
    let mut names = deferred(parts);
    let all = || parts.iter().flat_map(|part| &part.profile.metrics);
    names.retain(|name| wanted.contains(name) || all().any(|own| own.name == *name));
    for part in parts.iter_mut().filter(|_| !names.is_empty()) {
        let Some(own) = &part.profile.deferred else { continue };
        let mut profile = own.reader.read(&names).await?;
        profile.mark_signed();
        let new =
            Vec::from_iter(profile.notices.iter().filter(|own| !notices.contains(own)).cloned());
        notices.extend(new);
        part.profile = Arc::new(profile);
    }
    let left = deferred(parts).join(", ");
    notices.extend((!left.is_empty()).then(|| {
        format!("These metrics are large, and not read yet: {left}. Choose one under Columns, or name it in --metric.")
    }));
    Ok(())
}
