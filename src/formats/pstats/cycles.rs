//! Takes the cycles out of a pstats graph. Every `import` makes one.
//!
//! The file counts a recursive call's time once, so the times around a cycle don't balance as
//! callgrind's do. A depth-first search from the roots gives a call back into its own path no time,
//! and each function's time is shared among its other callers, as in gprof.

use crate::formats::support::call_graph::CallGraph;
use crate::profile::{ScopeId, Sorting};

#[derive(Clone)]
pub struct Function {
    pub scope: ScopeId,
    pub own: f64,
    pub whole: f64,
    /// How many of its calls have no known caller.
    pub uncalled: f64,
    pub calls: Vec<Call>,
}

#[derive(Clone, Copy)]
pub struct Call {
    pub callee: usize,
    pub time: f64,
    pub count: f64,
}

impl Function {
    pub fn new(scope: ScopeId) -> Self {
        Self { scope, own: 0.0, whole: 0.0, uncalled: 0.0, calls: Vec::new() }
    }

    /// Removes the calls that don't fit into the function's time beside the longer ones. They were
    /// made by a deeper level of it. The longest call comes last in both lists.
    fn take_deeper_calls(&mut self) -> Vec<Call> {
        const SLACK: f64 = 1.01;
        let mut room = self.whole * SLACK;
        self.calls.order_by(|a, b| b.time.total_cmp(&a.time));
        let (mut own, mut deeper): (Vec<_>, Vec<_>) = self.calls.iter().partition(|call| {
            let fits = call.time <= room;
            room -= if fits { call.time } else { 0.0 };
            fits
        });
        own.reverse();
        deeper.reverse();
        self.calls = own;
        deeper
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    Done,
}

/// The calls that close no cycle, each with its caller, and after all calls of its callee. The first
/// call back into a function leads to a copy of it, if that has deeper calls to make.
fn search(functions: &mut Vec<Function>, graph: &mut CallGraph) -> Vec<(usize, Call)> {
    let mut deeper = Vec::from_iter(functions.iter_mut().map(Function::take_deeper_calls));
    let (mut visits, mut forward) = (vec![Visit::New; functions.len()], Vec::new());
    let mut roots = Vec::from_iter(0..functions.len());
    roots.order_by(|&a, &b| {
        let [a, b] = [&functions[a], &functions[b]];
        (b.uncalled > 0.0).cmp(&(a.uncalled > 0.0)).then(b.whole.total_cmp(&a.whole))
    });
    for root in roots {
        let mut path = vec![(root, None)];
        while let Some(&(caller, entered_by)) = path.last() {
            visits[caller] = Visit::Open;
            let Some(mut call) = functions[caller].calls.pop().or_else(|| deeper[caller].pop())
            else {
                visits[caller] = Visit::Done;
                forward.extend(entered_by);
                path.pop();
                continue;
            };
            if visits[call.callee] == Visit::Open && !deeper[call.callee].is_empty() {
                let calls = std::mem::take(&mut deeper[call.callee]);
                functions.push(Function { calls, ..Function::new(functions[call.callee].scope) });
                visits.push(Visit::New);
                deeper.push(Vec::new());
                call.callee = functions.len() - 1;
            }
            graph.count((caller, None, Some(call.callee)), call.count);
            match visits[call.callee] {
                Visit::New => path.push((call.callee, Some((caller, call)))),
                Visit::Done => forward.push((caller, call)),
                Visit::Open => {}
            }
        }
    }
    forward
}

/// The graph's values are the times multiplied by `scale`.
pub fn acyclic(mut functions: Vec<Function>, scale: f64) -> CallGraph {
    let mut graph = CallGraph::default();
    let forward = search(&mut functions, &mut graph);
    let mut claimed = vec![0.0; functions.len()];
    forward.iter().for_each(|(_, call)| claimed[call.callee] += call.time);
    let mut spent = Vec::from_iter(functions.iter().map(|function| function.own));
    for (caller, Call { callee, time, .. }) in forward {
        // What the callers don't claim of a root is its own.
        let is_root = functions[callee].uncalled > 0.0;
        let whole = if is_root { claimed[callee].max(spent[callee]) } else { claimed[callee] };
        let share = if whole > 0.0 { spent[callee] * (time / whole) } else { 0.0 };
        spent[caller] += share;
        graph.add((caller, None, Some(callee)), &[share * scale]);
    }
    for (position, function) in functions.iter().enumerate() {
        graph.functions.push(function.scope);
        graph.add((position, None, None), &[function.own * scale]);
        graph.count((position, None, None), function.uncalled);
    }
    graph
}
