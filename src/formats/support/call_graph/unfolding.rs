//! Shares what a function spends among its contexts in proportion, as gprof does.
//!
//! Doing so for every path would take exponential space, so small amounts are not shared out, but
//! given whole to the first context with room for them. Either way, each call's total stays exact.

use super::flow::Flow;
use crate::profile::ScopeId;

/// An amount below such a share of the total is not shared out in proportion. The next share is
/// tried if one gives too many contexts.
const LEAST_SHARES: [f64; 3] = [5e-4, 2e-2, f64::INFINITY];
/// So many contexts are allowed, and more for each of the graph's lines and calls.
const MOST_STEPS: (usize, usize) = (100_000, 40);

/// A call in one context, or a line's own cost there.
#[derive(Clone, Copy)]
pub struct Step {
    /// The position of the step that leads here, which comes before this one.
    pub caller: Option<usize>,
    pub line: Option<ScopeId>,
    /// The function that is called, or `None` for an own cost.
    pub callee: Option<usize>,
    pub weight: f64,
}

/// A step that calls a function, and how much cost goes through it.
#[derive(Clone)]
struct Context {
    step: usize,
    weight: f64,
}

/// `None` if the flow has too many paths.
pub fn steps(flow: &Flow) -> Option<Vec<Step>> {
    let total: f64 = flow.vertices.iter().map(|vertex| vertex.own_cost()).sum();
    let size: usize =
        flow.vertices.iter().map(|vertex| vertex.own.len() + vertex.calls.len()).sum();
    let limit = MOST_STEPS.0 + MOST_STEPS.1 * size;
    LEAST_SHARES.into_iter().find_map(|share| steps_within(flow, total * share, limit))
}

fn steps_within(flow: &Flow, least: f64, limit: usize) -> Option<Vec<Step>> {
    let (mut steps, mut contexts) = (Vec::new(), vec![Vec::new(); flow.vertices.len()]);
    for &position in flow.order.iter().rev() {
        let (vertex, mut own) = (&flow.vertices[position], std::mem::take(&mut contexts[position]));
        if vertex.uncalled > 0.0 {
            let (callee, weight) = (Some(vertex.function), vertex.uncalled);
            own.push(Context { step: steps.len(), weight });
            steps.push(Step { caller: None, line: None, callee, weight });
        }
        let lines = vertex.own.iter().map(|&(line, amount)| (line, None, amount));
        let calls = vertex.calls.iter().map(|call| (call.line, Some(call.callee), call.amount));
        let sites = Vec::from_iter(lines.chain(calls));
        share_out(
            &own,
            sites.iter().map(|site| site.2).collect(),
            least,
            &mut |context, site, weight| {
                let (line, callee, _) = sites[site];
                callee.iter().for_each(|&callee| {
                    contexts[callee].push(Context { step: steps.len(), weight })
                });
                let callee = callee.map(|callee| flow.vertices[callee].function);
                steps.push(Step { caller: Some(context.step), line, callee, weight });
            },
        );
        if steps.len() > limit {
            return None;
        }
    }
    Some(steps)
}

/// Splits each amount among the contexts, so that each gets its weight. Whole numbers stay whole.
fn share_out(
    contexts: &[Context],
    mut amounts: Vec<f64>,
    least: f64,
    give: &mut dyn FnMut(&Context, usize, f64),
) {
    let whole: f64 = amounts.iter().sum();
    let large: Vec<_> =
        amounts.iter().copied().enumerate().filter(|&(_, amount)| amount >= least).collect();
    let mut shares = Vec::<(usize, usize, f64)>::new();
    let mut room: Vec<_> = contexts.iter().map(|context| context.weight).collect();
    for (position, context) in
        contexts.iter().enumerate().filter(|(_, context)| context.weight >= least)
    {
        for &(index, amount) in &large {
            let share =
                (amount * (context.weight / whole)).floor().min(amounts[index]).min(room[position]);
            if share >= least && share > 0.0 {
                shares.push((position, index, share));
                (room[position], amounts[index]) = (room[position] - share, amounts[index] - share);
            }
        }
    }
    let mut position = 0;
    for (index, mut amount) in amounts.into_iter().enumerate() {
        while amount > 0.0 && position < contexts.len() {
            // The last context takes what rounding has left.
            let share =
                if position + 1 == contexts.len() { amount } else { amount.min(room[position]) };
            shares.extend((share > 0.0).then_some((position, index, share)));
            (room[position], amount) = (room[position] - share, amount - share);
            position += usize::from(amount > 0.0);
        }
    }
    shares.sort_unstable_by_key(|share| (share.0, share.1));
    for same in shares.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        give(&contexts[same[0].0], same[0].1, same.iter().map(|share| share.2).sum());
    }
}
