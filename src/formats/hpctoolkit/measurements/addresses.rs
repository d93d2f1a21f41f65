//! The addresses in the measurements, and the code that they are resolved to.

use rustc_hash::FxHashMap;

use crate::profile::ScopeId;

/// What an address stands for, from the outside in: each node's scope, and the line that calls it.
#[derive(Clone, Default)]
pub struct ResolvedAddress {
    pub steps: Vec<(ScopeId, Option<ScopeId>)>,
    pub line: Option<ScopeId>,
}

/// For each module's path, its addresses that occur, ascending, and what they were found to be.
pub type AddressTable = FxHashMap<String, Vec<(u64, Option<ResolvedAddress>)>>;
