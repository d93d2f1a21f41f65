//! The addresses in the measurements, and the code that they are resolved to.

use rustc_hash::FxHashMap;

use crate::profile::ScopeId;

/// The code at an address. `steps` go from the function inwards, each with a node's scope and the
/// line that calls it.
#[derive(Clone, Default)]
pub struct ResolvedAddress {
    pub steps: Vec<(ScopeId, Option<ScopeId>)>,
    pub line: Option<ScopeId>,
    /// In a GPU's module, the first address of the function.
    pub function: u64,
}

/// For each module's path, the addresses that occur in it, ascending, each with its code once that
/// is resolved.
pub type AddressTable = FxHashMap<String, Vec<(u64, Option<ResolvedAddress>)>>;

pub fn code_at<'a>(
    table: &'a AddressTable,
    module: &str,
    address: u64,
) -> Option<&'a ResolvedAddress> {
    let known = table.get(module)?;
    known[known.binary_search_by_key(&address, |pair| pair.0).ok()?].1.as_ref()
}

impl ResolvedAddress {
    /// Code of which only the function is known.
    pub fn of_function(function: ScopeId) -> Self {
        Self { steps: vec![(function, None)], ..Self::default() }
    }
}
