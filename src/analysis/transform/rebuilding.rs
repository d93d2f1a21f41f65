//! Builds the tree that results from the nodes' actions. Nodes that become equal siblings are
//! merged.

use super::merging_builder::MergingBuilder;
use super::node_actions::NodeAction;
use crate::analysis::merge::UNPLACED;
use crate::profile::{Kind, Mark, NodeId, Profile, ScopeId, Tree};

/// An old node on the path from the root to the current one.
#[derive(Clone, Copy)]
struct Open {
    end: NodeId,
    /// The new node that its children go to. `depth` is the depth of that node, and `cost_target`
    /// gets the own cost of children that are removed.
    host: NodeId,
    depth: usize,
    cost_target: NodeId,
    /// Below a hidden or dropped function, the call site that replaces its callees' own.
    site: Option<Option<ScopeId>>,
    /// The entries of `path` and `latest` that this node replaced. They are restored when it
    /// closes.
    replaced: Option<(NodeId, ScopeId, (NodeId, usize))>,
}

/// Returns the new tree, and for each old node the new one that gets its own cost. If the profile
/// counts calls, it also returns the new node that gets each one's count.
pub fn rebuild(profile: &Profile, actions: &[NodeAction]) -> (Tree, [Vec<NodeId>; 2]) {
    let old = &*profile.tree;
    let kept = actions.iter().filter(|&&action| action != NodeAction::Dropped);
    let mut new = MergingBuilder::new(old.scopes().clone(), kept.count());
    let mut targets = vec![UNPLACED; old.len()];
    targets[0] = if actions[0] == NodeAction::Kept { NodeId::ROOT } else { UNPLACED };
    let has_calls = profile.metrics.iter().any(|metric| metric.counts_calls);
    let mut call_targets = vec![UNPLACED; if has_calls { old.len() } else { 0 }];
    // `path` has the new nodes down to the host, by depth. `latest` has, for each scope, its last
    // new node and the depth of that.
    let (mut path, mut latest) = (vec![NodeId::ROOT], vec![(NodeId::ROOT, 0); old.scopes().len()]);
    let root = Open {
        end: UNPLACED,
        host: NodeId::ROOT,
        depth: 0,
        cost_target: NodeId::ROOT,
        site: None,
        replaced: None,
    };
    let (mut open, mut is_called_from) = (vec![root], Vec::new());
    for node in old.descendants() {
        while let Some(closed) = open.pop_if(|open| open.end <= node) {
            if let Some((earlier, scope, last)) = closed.replaced {
                (path[closed.depth], latest[scope.index()]) = (earlier, last);
            }
        }
        let (outer, scope, action) =
            (open[open.len() - 1], old.scope_id(node), actions[node.index()]);
        let site = old.call_site(node).and(outer.site.unwrap_or(old.call_site(node)));
        let mut own = Open { end: old.subtree_end(node), replaced: None, ..outer };
        let (above, depth) = latest[scope.index()];
        match action {
            NodeAction::Dropped => (own.host, own.depth, own.site) = (NodeId::ROOT, 0, Some(None)),
            NodeAction::Dissolved => {}
            NodeAction::Pruned => new.tree.mark(outer.host, Mark::Incomplete),
            NodeAction::Hidden => {
                own.site = Some(site);
                if let Some(line) = site
                    .filter(|&line| old.scopes().get(line).line > 0 && outer.host != NodeId::ROOT)
                {
                    own.cost_target = new.child(outer.host, line, None, node);
                    is_called_from.push(own.cost_target);
                }
            }
            NodeAction::Recursive if depth > 0 && depth <= outer.depth && path[depth] == above => {
                own = Open { host: above, depth, cost_target: above, site: None, ..own };
            }
            NodeAction::Kept | NodeAction::Emptied | NodeAction::Recursive => {
                let is_unmoved = outer.replaced.is_some() || open.len() == 1;
                let host = new.child(
                    outer.host,
                    scope,
                    site,
                    if is_unmoved { old.parent(node) } else { node },
                );
                own = Open { host, depth: outer.depth + 1, cost_target: host, site: None, ..own };
                path.resize(path.len().max(own.depth + 1), NodeId::ROOT);
                let earlier = std::mem::replace(&mut path[own.depth], host);
                own.replaced = Some((
                    earlier,
                    scope,
                    std::mem::replace(&mut latest[scope.index()], (host, own.depth)),
                ));
                Mark::ALL
                    .into_iter()
                    .filter(|&mark| old.has(node, mark))
                    .for_each(|mark| new.tree.mark(host, mark));
            }
        }
        targets[node.index()] = if matches!(action, NodeAction::Dropped | NodeAction::Emptied) {
            UNPLACED
        } else {
            own.cost_target
        };
        if has_calls
            && matches!(action, NodeAction::Kept | NodeAction::Emptied | NodeAction::Recursive)
        {
            call_targets[node.index()] = own.host;
        }
        open.push(own);
    }
    let mut stays = vec![true; new.tree.len()];
    is_called_from.iter().for_each(|line| stays[line.index()] = false);
    // A line is added only for a hidden function that brings cost to it.
    if !is_called_from.is_empty() {
        let is_kept_line = |node: &NodeId| {
            actions[node.index()] == NodeAction::Kept && old.kind(*node) == Kind::Line
        };
        let costly = profile.metrics.iter().flat_map(|metric| metric.exclusive.entries());
        let needed = old.descendants().filter(is_kept_line).chain(costly.map(|own| own.0));
        needed
            .map(|node| targets[node.index()])
            .filter(|&target| target != UNPLACED)
            .for_each(|target| stays[target.index()] = true);
    }
    let (tree, new_id) = new.tree.finish(|node| stays[node.index()]);
    targets
        .iter_mut()
        .chain(&mut call_targets)
        .filter(|target| **target != UNPLACED)
        .for_each(|target| *target = new_id[target.index()]);
    (tree, [targets, call_targets])
}
