//! A GPU's PC samples. hpcrun hangs each directly below the launch of its kernel.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::addresses::{AddressTable, code_at};
use super::device_calls::DeviceCalls;
use crate::formats::support::samples::Trie;

/// The metrics of [`Launch::kernels`].
pub const KERNEL_COUNTS: [&str; 2] = ["GKER:COUNT", "GKER:SAMPLED_COUNT"];
const NO_CALLS: &str = "Some GPU functions stand directly below their launch, since structs/ has no calls for them. Run hpcstruct --gpucfg yes on the measurement folder.";
const MANY_CALLS: &str = "Some GPU functions have more than 1,000 call paths. The costliest have the cost of the others too.";

/// A metric, a source, a stack and a value.
pub type OwnCost = (u32, u32, u32, f64);

/// What one call has launched in one module.
#[derive(Default)]
pub struct Launch {
    /// An address, a metric and a value.
    pub samples: Vec<(u64, u32, f64)>,
    /// How often each address was sampled.
    pub counts: FxHashMap<u64, f64>,
    /// How often the kernel at an address ran, and how often it was sampled if that is stated.
    pub kernels: FxHashMap<u64, [f64; 2]>,
}

/// The launches by their module, their source and their stack.
#[derive(Default)]
pub struct PcSamples(pub BTreeMap<(usize, u32, u32), Launch>);

/// What the stacks of a profile are made of.
pub struct Stacks<'a> {
    pub modules: &'a IndexSet<String, FxBuildHasher>,
    /// A module's position, and an address in it.
    pub addresses: &'a mut IndexSet<(usize, u64), FxBuildHasher>,
    pub trie: &'a mut Trie,
}

impl Stacks<'_> {
    fn push(&mut self, stack: u32, module: usize, address: u64) -> u32 {
        self.trie.push(stack, self.addresses.insert_full((module, address)).0 as u64)
    }
}

impl PcSamples {
    pub fn modules(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter(|own| !own.1.samples.is_empty()).map(|own| own.0.0)
    }

    /// Each sampled address, with its module.
    pub fn addresses(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0
            .iter()
            .flat_map(|(key, launch)| launch.counts.keys().map(|&address| (key.0, address)))
    }

    /// Adds the samples to `costs`, each below the calls that lead to it. Returns notices.
    pub fn place(
        self,
        mut stacks: Stacks<'_>,
        table: &AddressTable,
        device_calls: &FxHashMap<String, DeviceCalls>,
        costs: &mut Vec<OwnCost>,
    ) -> Vec<String> {
        let (mut graphs, mut notices) =
            (FxHashMap::default(), IndexSet::<_, FxBuildHasher>::default());
        for ((module, source, top), launch) in
            self.0.into_iter().filter(|own| !own.1.samples.is_empty())
        {
            let path = &stacks.modules[module];
            let calls = &device_calls[path];
            let function =
                |address| calls.functions.get_index_of(&code_at(table, path, address)?.function);
            let kernels = FxHashMap::from_iter(
                launch.kernels.iter().filter_map(|(&at, &own)| Some((function(at)?, own))),
            );
            // Where only some launches were sampled, they stand for all.
            let enter = |function| match kernels.get(&function) {
                Some(&[ran, sampled]) => {
                    Some((top, if sampled > 0.0 && ran > 0.0 { ran / sampled } else { 1.0 }))
                }
                None => kernels.is_empty().then_some((top, 1.0)),
            };
            let (routes, is_cut) = graphs.entry(module).or_insert_with(|| calls.callers()).routes(
                launch.samples.iter().filter_map(|own| function(own.0)),
                enter,
                |site| launch.counts.get(&site).copied().unwrap_or(0.0),
                |stack, site| stacks.push(stack, module, site),
            );
            notices.extend(
                is_cut
                    .then_some(MANY_CALLS)
                    .into_iter()
                    .chain((!calls.are_known).then_some(NO_CALLS)),
            );
            for &(address, metric, value) in &launch.samples {
                let found =
                    function(address).map(|own| &routes[&own][..]).filter(|own| !own.is_empty());
                for &(stack, share) in found.unwrap_or(&[(top, 1.0)]) {
                    costs.push((
                        metric,
                        source,
                        stacks.push(stack, module, address),
                        value * share,
                    ));
                }
            }
        }
        notices.into_iter().map(str::to_owned).collect()
    }
}
