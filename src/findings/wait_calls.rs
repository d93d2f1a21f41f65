//! The calls of MPI and OpenMP that wait for others.

use crate::profile::{NodeId, Tree};

pub struct Family {
    pub name: &'static str,
    pattern: &'static str,
    /// The pattern of functions that do the program's work. A call with one of them below it
    /// doesn't count as waiting.
    unless: Option<&'static str>,
}

pub const FAMILIES: [Family; 2] = [
    Family {
        name: "MPI",
        pattern: r"/^(?i)p?mpi_(wait(all|any|some)?|test(all|any|some)?|barrier|[sr]?send|m?recv|sendrecv(_replace)?|[im]?probe|bcast|(all)?reduce(_scatter(_block)?)?|(ex)?scan|(neighbor_)?(all)?gatherv?|scatterv?|(neighbor_)?alltoall[vw]?|win_(fence|lock|wait|flush)(_all)?|finalize)_*(f08_*)?\b/",
        unless: None,
    },
    Family {
        name: "OpenMP",
        pattern: r"/^(<omp (idle|\w+ wait)>|(GOMP|gomp|__kmpc?)_(\w*barrier|wait|taskwait|critical)|!\$omp (implicit )?barrier)/",
        unless: Some("/^(gomp_barrier_handle_tasks|__kmp_invoke_task)/"),
    },
];

impl Family {
    /// The outermost calls of this family. `matches` gives the nodes of a pattern, ascending.
    pub fn calls(&self, tree: &Tree, matches: impl Fn(&str) -> Vec<NodeId>) -> Vec<NodeId> {
        let mut calls = matches(self.pattern);
        if let Some(pattern) = self.unless.filter(|_| !calls.is_empty()) {
            let tasks = matches(pattern);
            let next_task = |call: NodeId| tasks.get(tasks.partition_point(|&task| task < call));
            calls
                .retain(|&call| next_task(call).is_none_or(|&task| task >= tree.subtree_end(call)));
        }
        tree.outermost(&calls).collect()
    }
}
