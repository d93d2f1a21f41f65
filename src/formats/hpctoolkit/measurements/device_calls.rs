//! Rebuilds the calls between a GPU's functions, as hpcprof does. A GPU samples only addresses, so
//! what a function costs is shared among its call sites as the samples on those are.

use indexmap::IndexSet;
use petgraph::graph::{Graph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::addresses::ResolvedAddress;
use crate::profile::Sorting;

/// A function with more ways to it keeps the costliest.
const MOST_ROUTES: usize = 1000;

/// Functions are known by their first addresses.
pub struct DeviceCall {
    pub site: u64,
    pub caller: u64,
    pub callee: u64,
    pub code: ResolvedAddress,
}

/// What a structure file says about the calls in a GPU's module.
#[derive(Default)]
pub struct DeviceCalls {
    /// Whether hpcstruct has looked for calls at all.
    pub are_known: bool,
    pub functions: IndexSet<u64, FxBuildHasher>,
    pub calls: Vec<DeviceCall>,
}

/// The calls without cycles. Functions are known by their positions.
pub struct Callers {
    /// For each function, the site and the caller of each call of it.
    of: Vec<Vec<(u64, usize)>>,
    /// For each function, a number that is below those of its callers.
    heights: Vec<usize>,
}

/// A stack that leads to a function, and the share of the function's cost that it gets.
pub type Route = (u32, f64);

impl DeviceCalls {
    /// Calls within a cycle are dropped. The calls of its first function then lead to all members.
    pub fn callers(&self) -> Callers {
        let position = |address| self.functions.get_index_of(address);
        let calls = self
            .calls
            .iter()
            .filter_map(|own| Some((own.site, position(&own.caller)?, position(&own.callee)?)));
        let (calls, count) = (Vec::from_iter(calls), self.functions.len());
        let edges =
            calls.iter().rev().map(|own| (own.2, own.1)).chain((0..count).map(|own| (own, own)));
        let upwards = Graph::<(), ()>::from_edges(edges.map(|(a, b)| (a as u32, b as u32)));
        let (components, mut heights) = (petgraph::algo::kosaraju_scc(&upwards), vec![0; count]);
        for (height, members) in components.iter().rev().enumerate() {
            members.iter().for_each(|member| heights[member.index()] = height);
        }
        let (mut search, mut firsts) = (Dfs::empty(&upwards), FxHashMap::default());
        for start in 0..count {
            search.move_to(NodeIndex::new(start));
            while let Some(function) = search.next(&upwards) {
                firsts.entry(heights[function.index()]).or_insert(function.index());
            }
        }
        let (mut of, mut entering) = (vec![Vec::new(); count], FxHashMap::<_, Vec<_>>::default());
        for &(site, caller, callee) in calls.iter().filter(|own| heights[own.1] != heights[own.2]) {
            of[callee].push((site, caller));
            entering.entry(heights[callee]).or_default().push((site, caller));
        }
        for function in (0..count).filter(|&own| firsts[&heights[own]] != own) {
            let of_first = of[firsts[&heights[function]]].clone();
            of[function].extend(of_first);
        }
        // hpcprof loses the members of a cycle that is entered only elsewhere than at its first.
        for function in 0..count {
            if of[function].is_empty() {
                of[function] = entering.get(&heights[function]).cloned().unwrap_or_default();
            }
        }
        Callers { of, heights }
    }
}

impl Callers {
    /// The routes to the `sampled` functions, and whether some were left out. `enter` gives the
    /// route to a kernel that was launched, `samples` those on a call site, and `call` the stack
    /// that goes on through one.
    pub fn routes(
        &self,
        sampled: impl Iterator<Item = usize>,
        enter: impl Fn(usize) -> Option<Route>,
        samples: impl Fn(u64) -> f64,
        mut call: impl FnMut(u32, u64) -> u32,
    ) -> (FxHashMap<usize, Vec<Route>>, bool) {
        let (mut needed, mut done) = (IndexSet::<_, FxBuildHasher>::from_iter(sampled), 0);
        while let Some(&function) = needed.get_index(done) {
            needed.extend(self.of[function].iter().map(|call| call.1));
            done += 1;
        }
        needed.sort_by_cached_key(|&function| std::cmp::Reverse(self.heights[function]));
        let (mut all, mut is_cut) = (FxHashMap::<_, Vec<Route>>::default(), false);
        for function in needed {
            let calls =
                Vec::from_iter(self.of[function].iter().filter(|call| !all[&call.1].is_empty()));
            let total: f64 = calls.iter().map(|call| samples(call.0)).sum();
            let mut ways = Vec::new();
            for &&(site, caller) in &calls {
                let share =
                    if total > 0.0 { samples(site) / total } else { 1.0 / calls.len() as f64 };
                ways.extend(
                    all[&caller]
                        .iter()
                        .filter(|_| share > 0.0)
                        .map(|own| (own.0, site, own.1 * share)),
                );
            }
            let whole: f64 = ways.iter().map(|way| way.2).sum();
            if ways.len() > MOST_ROUTES {
                ways.order_by(|a, b| b.2.total_cmp(&a.2));
                ways.truncate(MOST_ROUTES);
                is_cut = true;
            }
            let scale = whole / ways.iter().map(|way| way.2).sum::<f64>();
            let routes =
                ways.into_iter().map(|(stack, site, share)| (call(stack, site), share * scale));
            let as_kernel = enter(function).filter(|_| self.of[function].is_empty());
            all.insert(function, routes.chain(as_kernel).collect());
        }
        (all, is_cut)
    }
}
