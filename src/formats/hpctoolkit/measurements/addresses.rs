//! The addresses in the measurements, and the code that they are resolved to.

use rustc_hash::FxHashMap;

use crate::profile::ScopeId;

/// The code at an address. `steps` go from the function inwards, each with a node's scope and the
/// line that calls it.
#[derive(Clone, Default)]
pub struct ResolvedAddress {
    pub steps: Vec<(ScopeId, Option<ScopeId>)>,
    pub line: Option<ScopeId>,
}

/// For each module's path, the addresses that occur in it, ascending, each with its code once that
/// is resolved.
pub type AddressTable = FxHashMap<String, Vec<(u64, Option<ResolvedAddress>)>>;
