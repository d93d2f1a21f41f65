//! The `.cpuprofile` of V8 and other JavaScript engines: one thread's tree, and the node of each
//! sample.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::format::{Format, Found, Layout};
use super::support::head::contains;
use super::support::json::{self, Text};
use super::support::samples::{Position, Samples};
use crate::error::{Defect, Result};
use crate::profile::{IDLE, Kind, NameId, NodeId, Profile};

pub const FORMAT: Format = Format {
    description: ".cpuprofile",
    layout: Layout::File,
    recognises: |head| {
        json::is_object(head)
            && contains(head, "\"callFrame\"")
            && !contains(head, "\"traceEvents\"")
    },
    read: |found| Box::pin(read(found)),
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    nodes: Vec<Node>,
    samples: Option<Vec<u32>>,
    /// For each sample, the microseconds since the one before.
    #[serde(default)]
    time_deltas: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: u32,
    call_frame: CallFrame,
    #[serde(default)]
    children: Vec<u32>,
    parent: Option<u32>,
    hit_count: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    function_name: Text,
    url: Option<Text>,
    /// Lines count from 0, and -1 is unknown.
    line_number: Option<f64>,
}

async fn read(found: &Found) -> Result<Profile> {
    profile_of(&json::read(&found.main).await?, found.name())
        .map_err(|defect| found.main.error(defect))
}

fn tree_of(nodes: &[Node], samples: &mut Samples) -> FxHashMap<u32, NodeId> {
    let by_id: FxHashMap<_, _> = nodes.iter().map(|node| (node.id, node)).collect();
    let mut children = FxHashMap::<_, Vec<_>>::default();
    for node in nodes {
        children.entry(node.id).or_default().extend(&node.children);
        node.parent
            .into_iter()
            .for_each(|parent| children.entry(parent).or_default().push(node.id));
    }
    let called: FxHashSet<_> = children.values().flatten().copied().collect();
    let mut pending: Vec<_> = nodes
        .iter()
        .rev()
        .filter(|node| !called.contains(&node.id))
        .map(|node| (None, node))
        .collect();
    let mut node_ids = FxHashMap::default();
    while let Some((parent, Node { id, call_frame, .. })) = pending.pop() {
        let CallFrame { function_name: Text(name), url, line_number } = call_frame;
        let own = if parent.is_none() && name == b"(root)" {
            NodeId::ROOT
        } else {
            let url = url.as_ref().map_or(&[][..], |url| &url.0);
            let names = [
                samples.name(if name.is_empty() { b"(anonymous)" } else { name }),
                samples.name(url.strip_prefix(b"file://").unwrap_or(url)),
                NameId::NONE,
            ];
            let function = samples.scope(
                Kind::Function,
                names,
                line_number.map_or(0, |line| (line + 1.0) as u32),
            );
            samples.call(Position(parent.unwrap_or(NodeId::ROOT), None), function)
        };
        node_ids.entry(*id).or_insert(own);
        // Removing the list of children ends any cycle.
        let below = children.remove(id).unwrap_or_default().into_iter().rev();
        pending.extend(below.filter_map(|child| Some((Some(own), *by_id.get(&child)?))));
    }
    node_ids
}

fn profile_of(document: &Document, title: &str) -> Result<Profile, Defect> {
    let mut samples = Samples::default();
    let nodes = tree_of(&document.nodes, &mut samples);
    let node = |id: &u32| {
        nodes
            .get(id)
            .copied()
            .ok_or_else(|| Defect::Damaged(format!("node {id} has samples but is not in the tree")))
    };
    if let Some(ids) = document.samples.as_ref().filter(|_| !document.time_deltas.is_empty()) {
        if ids.len() != document.time_deltas.len() {
            return Err(Defect::Damaged("there is not one time for each sample".to_owned()));
        }
        // A sample lasts until the next. Where the clock steps back, time stands still until it has
        // caught up.
        let (time, mut behind) = (samples.metric("time", Some("microseconds")), 0.0);
        let (mut now, deltas) = (0.0, document.time_deltas[1..].iter().chain(&[0.0]));
        for (id, delta) in ids.iter().zip(deltas) {
            let (node, length) = (node(id)?, (delta + behind).max(0.0));
            let is_idle = samples.tree.scopes.name(samples.tree.scope(node).name) == "(idle)";
            samples.add(time, 0, node, length);
            samples.timeline.add(0, now / 1e6, if is_idle { IDLE } else { node });
            (now, behind) = (now + length, (delta + behind).min(0.0));
        }
    }
    let count = samples.metric("samples", None);
    // `hitCount` disagrees with the samples, and serves only where there are none.
    let hits = document
        .nodes
        .iter()
        .filter(|_| document.samples.is_none())
        .filter_map(|node| Some((&node.id, node.hit_count?)));
    for (id, hits) in document.samples.iter().flatten().map(|id| (id, 1.0)).chain(hits) {
        samples.add(count, 0, node(id)?, hits);
    }
    samples.finish(title, "cpuprofile")
}
