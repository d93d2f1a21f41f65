//! What each operation does to each node.

use super::Operation;
use crate::profile::{Kind, Mark, Metric, NodeId, Profile};

#[derive(Clone, Copy, PartialEq)]
pub enum NodeAction {
    Kept,
    /// The node stays only as the path to what is below it, with no cost of its own.
    Emptied,
    /// The node is removed with its own cost. Its children move up.
    Dropped,
    /// The node is removed, and its children move up. Its own cost goes to the nearest node that
    /// stays.
    Dissolved,
    /// As `Dissolved`, but the cost goes to the line that called the node, and so do its calls.
    Hidden,
    /// As `Dissolved`, and the nearest node that stays is marked as incomplete.
    Pruned,
    /// The node is merged with an ancestor of the same scope, if there is one.
    Recursive,
}

pub fn decide(profile: &Profile, operation: Operation, mut is_match: Vec<bool>) -> Vec<NodeAction> {
    let tree = &*profile.tree;
    let is_lexical = tree.by_node(&|scope| scope.kind.is_lexical());
    if matches!(operation, Operation::Focus | Operation::Filter) {
        return only_matches(profile, operation, &is_match, &is_lexical);
    }
    let (mut actions, callers) = (vec![NodeAction::Kept; tree.len()], tree.callers());
    // Whether a node is a match or lies below one.
    let mut is_within = is_match.clone();
    for node in tree.descendants() {
        let (own, parent) = (node.index(), tree.parent(node).index());
        // An artificial root's cost must not become a part of the total.
        if tree.has(node, Mark::Apart) && operation != Operation::Drop {
            is_match[own] &= operation == Operation::Collapse;
            is_within[own] = is_match[own];
            continue;
        }
        let (matches, is_below) = (is_match[own], is_within[parent]);
        is_within[own] |= is_below;
        let is_of_hidden = is_lexical[own] && actions[callers[own].index()] == NodeAction::Hidden;
        let hidden = if is_lexical[own] { NodeAction::Dissolved } else { NodeAction::Hidden };
        actions[own] = match operation {
            Operation::Hide | Operation::CollapseModule if is_of_hidden => NodeAction::Dissolved,
            Operation::Hide if matches => hidden,
            Operation::CollapseModule if matches && is_match[callers[own].index()] => hidden,
            Operation::Collapse | Operation::HideSubtree if is_below => NodeAction::Dissolved,
            Operation::HideSubtree if matches => hidden,
            Operation::Drop if is_within[own] => NodeAction::Dropped,
            Operation::Prune if is_within[own] => NodeAction::Pruned,
            Operation::FoldInlined
                if matches
                    && tree.kind(node) == Kind::Inlined
                    && tree.kind(callers[own]).is_function() =>
            {
                NodeAction::Dissolved
            }
            Operation::CollapseRecursion if matches && !is_lexical[own] => NodeAction::Recursive,
            _ => NodeAction::Kept,
        };
    }
    if operation == Operation::Drop {
        drop_emptied_callers(profile, &mut actions);
    }
    actions
}

fn only_matches(
    profile: &Profile,
    operation: Operation,
    is_match: &[bool],
    is_lexical: &[bool],
) -> Vec<NodeAction> {
    let tree = &*profile.tree;
    let mut actions = vec![NodeAction::Dropped; tree.len()];
    let matches: Vec<_> = tree.counted().filter(|node| is_match[node.index()]).collect();
    for top in tree.outermost(&matches) {
        actions[top.index()..tree.subtree_end(top).index()].fill(NodeAction::Kept);
        // A loop in focus stays in its function.
        let mut node = top;
        while (operation == Operation::Filter || is_lexical[node.index()])
            && actions[tree.parent(node).index()] == NodeAction::Dropped
        {
            node = tree.parent(node);
            actions[node.index()] = NodeAction::Emptied;
        }
    }
    actions
}

fn drop_emptied_callers(profile: &Profile, actions: &mut [NodeAction]) {
    let tree = &*profile.tree;
    let has_own_cost = |node: NodeId| {
        profile.metrics.iter().any(|metric| {
            Metric::beyond_children(&metric.inclusive, tree, node, profile.rounding) != 0.0
        })
    };
    for node in tree.descendants().rev() {
        let mut children = tree.children(node).peekable();
        if actions[node.index()] == NodeAction::Kept
            && children.peek().is_some()
            && children.all(|child| actions[child.index()] == NodeAction::Dropped)
            && !has_own_cost(node)
        {
            actions[node.index()] = NodeAction::Dropped;
        }
    }
}
