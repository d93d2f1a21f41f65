//! Finds a node again after the stack of transforms has changed.

use std::sync::Arc;

use super::NodeMap;
use crate::analysis::MergedProfile;
use crate::profile::{NodeId, Tree};

/// From the nodes of one transformed tree to those of another, by way of the merged tree.
pub struct NodeTranslation<'a> {
    /// For each earlier node, the first merged node whose cost it got. `None` without transforms.
    origins: Option<Vec<Option<NodeId>>>,
    onward: Option<&'a NodeMap>,
}

impl<'a> NodeTranslation<'a> {
    /// Whether both profiles come from one merged tree.
    pub fn exists(earlier: &MergedProfile, later: &MergedProfile) -> bool {
        Arc::ptr_eq(merged_tree(earlier), merged_tree(later))
    }

    /// `None` unless both profiles come from one merged tree.
    pub fn new(earlier: &MergedProfile, later: &'a MergedProfile) -> Option<Self> {
        if !Self::exists(earlier, later) {
            return None;
        }
        let origins = earlier.node_map().map(|node_map| {
            let mut origins = vec![None; node_map.to.len()];
            for origin in (0..node_map.from.len() as u32).rev().map(NodeId) {
                if let Some(target) = node_map.target(origin) {
                    origins[target.index()] = Some(origin);
                }
            }
            origins
        });
        Some(Self { origins, onward: later.node_map() })
    }

    /// The later node that has `node`'s own cost. It is another function's if `node` was hidden.
    pub fn get(&self, node: NodeId) -> Option<NodeId> {
        let origin = self.origins.as_ref().map_or(Some(node), |origins| origins[node.index()])?;
        self.onward.map_or(Some(origin), |node_map| node_map.target(origin))
    }
}

fn merged_tree(merged: &MergedProfile) -> &Arc<Tree> {
    merged.node_map().map_or(&merged.profile.tree, |node_map| &node_map.from)
}
