//! Which contexts make up the cost of each line of a source file.

use crate::profile::{Kind, NameId, NodeId, Profile, ScopeId, Sorting};

pub struct LineCost {
    pub line: u32,
    pub node: NodeId,
    /// A call is a part of its line's inclusive cost, but the callee's exclusive cost is not the line's.
    pub is_call: bool,
}

/// By line, and then by node. With `frames`, which must ascend, only what lies at or below them counts.
pub fn costs_by_line(profile: &Profile, file: NameId, frames: Option<&[NodeId]>) -> Vec<LineCost> {
    let tree = &profile.tree;
    let lines: Vec<_> =
        tree.scopes().iter().map(|scope| (scope.file == file).then_some(scope.line)).collect();
    let line_of = |scope: ScopeId| lines[scope.index()];
    let mut costs = Vec::new();
    let mut add = |node: NodeId, is_top: bool| {
        let own = line_of(tree.scope_id(node)).filter(|_| match tree.kind(node) {
            Kind::Line => true,
            // Where a profile has no statements, a function's cost stands at its first line.
            kind => {
                kind.is_function()
                    && tree.children(node).all(|child| !tree.kind(child).is_lexical())
                    && profile.metrics.iter().any(|metric| metric.exclusive.get(node) != 0.0)
            }
        });
        let call =
            tree.call_site(node).and_then(line_of).filter(|&line| !is_top && Some(line) != own);
        costs.extend(own.map(|line| LineCost { line, node, is_call: false }));
        costs.extend(call.map(|line| LineCost { line, node, is_call: true }));
    };
    match frames {
        None => tree.counted().for_each(|node| add(node, false)),
        Some(frames) => tree.outermost(frames).for_each(|top| {
            (top.0..tree.subtree_end(top).0).for_each(|node| add(NodeId(node), node == top.0))
        }),
    }
    costs.order_by_key(|cost| cost.line);
    costs
}
