//! A database's place in a reduction, which merges the databases of some files each into that of all.

use serde::{Deserialize, Serialize};

/// The default is that of an export in one step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stage {
    /// Whether it will be merged with others. It then needs no `cct.db`, and its trace keeps each rank's clock.
    pub is_partial: bool,
    /// Whether its inputs are such partial databases.
    pub joins_parts: bool,
    /// Whether the whole run has several profiles. Each is then a rank at least, and may have its own clock.
    pub has_several_inputs: bool,
    /// That of the whole run.
    pub title: Option<String>,
}
