//! The per-thread value files that lie beside an `experiment.xml`.

use crate::error::Result;
use crate::formats::Found;

pub async fn count(found: &Found) -> Result<usize> {
    let Some(merged) = found.siblings().find(|file| file.name().ends_with(".mdb")) else {
        return Ok(found.siblings().filter(|file| file.name().ends_with(".metric-db")).count());
    };
    merged.fetch(0..8).await;
    let header = merged.read(4..8)?;
    Ok(header.iter().fold(0, |count, &byte| count << 8 | usize::from(byte)))
}
