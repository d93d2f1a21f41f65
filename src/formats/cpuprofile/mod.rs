//! The `.cpuprofile` of V8 and other JavaScript engines: one thread's tree, and the node of each
//! sample. A `.heapprofile` is such a tree with the bytes of each node.

mod document;

use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{Format, Found, Layout};
use super::support::head::contains;
use super::support::json::{self, Number};
use super::support::samples::{Position, Samples};
use super::support::script_functions::{self, ScriptFunction};
use crate::error::{Defect, Result};
use crate::profile::{IDLE, Kind, NameId, NodeId, Profile, ScopeId};
pub use document::Document;
use document::{CallFrame, Node};

pub const FORMAT: Format = Format {
    description: ".cpuprofile and .heapprofile",
    layout: Layout::File,
    recognises: |head| {
        let is_nested = contains(head, "\"head\"") && contains(head, "\"functionName\"");
        json::is_object(head) && (contains(head, "\"callFrame\"") || is_nested)
    },
    read: |found| Box::pin(read(found)),
};

async fn read(found: &Found) -> Result<Profile> {
    let document: Document = json::read(&found.main).await?;
    let profile = document.in_current_layout().and_then(|own| profile_of(&own, found));
    profile.map_err(|defect| found.main.error(defect))
}

fn key(id: Number) -> i64 {
    id.0 as i64
}

fn function_of(frame: &CallFrame, samples: &mut Samples) -> ScriptFunction {
    let [name, url] =
        [&frame.function_name, &frame.url].map(|own| own.as_ref().map_or(&[][..], |text| &text.0));
    let [line, column] = [frame.line_number, frame.column_number]
        .map(|own| own.map_or(0, |own| (own.0 + 1.0) as u32));
    let name = samples.name(if name.is_empty() { b"(anonymous)" } else { name });
    ScriptFunction {
        name,
        file: samples.name(url.strip_prefix(b"file://").unwrap_or(url)),
        line,
        column,
    }
}

/// For each of the file's nodes, its function and its node in the tree, unless no top leads to it.
fn tree_of(
    nodes: &[Node<Number>],
    positions: &FxHashMap<i64, usize>,
    samples: &mut Samples,
) -> Vec<Option<(ScopeId, NodeId)>> {
    let function = |node: &Node<Number>| {
        function_of(node.call_frame.as_ref().unwrap_or(&CallFrame::default()), samples)
    };
    let scopes = script_functions::scopes(&Vec::from_iter(nodes.iter().map(function)), samples);
    let position = |id: &Number| positions.get(&key(*id)).copied();
    let mut children = vec![Vec::new(); nodes.len()];
    for (own, node) in nodes.iter().enumerate() {
        children[own].extend(node.children.iter().flatten().filter_map(position));
        node.parent.iter().filter_map(position).for_each(|parent| children[parent].push(own));
    }
    let called = FxHashSet::from_iter(children.iter().flatten().copied());
    let tops = (0..nodes.len()).rev().filter(|own| !called.contains(own));
    let (mut pending, mut placed) =
        (Vec::from_iter(tops.map(|own| (None, own))), vec![None; nodes.len()]);
    while let Some((parent, own)) = pending.pop() {
        let name = samples.tree.scopes.name(samples.tree.scopes.get(scopes[own]).name);
        let node = match parent {
            None if name == "(root)" => NodeId::ROOT,
            _ => samples.call(Position(parent.unwrap_or(NodeId::ROOT), None), scopes[own]),
        };
        placed[own].get_or_insert((scopes[own], node));
        // Removing the list of children ends any cycle.
        pending.extend(
            std::mem::take(&mut children[own]).into_iter().rev().map(|child| (Some(node), child)),
        );
    }
    placed
}

/// Adds a node's own cost, shared among its lines as its `positionTicks` are.
fn add_cost(
    samples: &mut Samples,
    [metric, source]: [usize; 2],
    node: &Node<Number>,
    (function, frame): (ScopeId, NodeId),
    cost: f64,
) {
    let lines = Vec::from_iter(
        node.position_ticks
            .iter()
            .flatten()
            .filter(|own| own.ticks.0 > 0.0 && frame != NodeId::ROOT),
    );
    let (all_ticks, mut ticks, mut given) =
        (lines.iter().map(|own| own.ticks.0).sum::<f64>(), 0.0, 0.0);
    for own in lines {
        ticks += own.ticks.0;
        // Whole numbers stay whole, and the shares add up to the cost exactly.
        let until =
            if ticks == all_ticks { cost } else { (cost * ticks / all_ticks).round().min(cost) };
        if until > given {
            let line = samples.line_in(function, own.line.0 as u32);
            let statement = samples.statement(Position(frame, line));
            samples.add(metric, source, statement, until - given);
        }
        given = until;
    }
    samples.add(metric, source, frame, cost - given);
}

fn profile_of(document: &Document, found: &Found) -> Result<Profile, Defect> {
    let mut samples = Samples::default();
    let notices = add_profile(document, &mut samples, 0, ["time", "samples"]);
    let mut profile = samples.finish(found.name(), "cpuprofile")?;
    profile.notices.extend(notices.iter().map(|notice| format!("{}: {notice}", found.main.path())));
    Ok(profile)
}

/// Adds the time and the number of the samples under these names. The source's timeline starts
/// with 0 at the first sample. Returns what is odd about the profile.
pub fn add_profile(
    document: &Document,
    samples: &mut Samples,
    source: usize,
    [time, count]: [&str; 2],
) -> Vec<String> {
    let (nodes, ids, mut notices) = (&document.nodes, document.sampled_ids(), Vec::new());
    let positions =
        nodes.iter().enumerate().filter_map(|(own, node)| Some((key(node.id?), own))).collect();
    let placed = tree_of(nodes, &positions, samples);
    let sampled = Vec::from_iter(
        ids.iter().map(|&id| positions.get(&key(id)).copied().filter(|&own| placed[own].is_some())),
    );
    // The costs of each node, and last those of the samples whose node the file lacks.
    let slot = |own: Option<usize>| own.unwrap_or(nodes.len());
    let mut columns = Vec::new();
    let mut unknown = None;
    let mut node_of =
        |own: Option<usize>, samples: &mut Samples| match own.and_then(|own| placed[own]) {
            Some((_, node)) => node,
            None => *unknown.get_or_insert_with(|| {
                let names = [samples.name(b"<unknown>"), NameId::NONE, NameId::NONE];
                let function = samples.scope(Kind::Function, names, 0);
                samples.call(Position::TOP, function)
            }),
        };

    if let Some(deltas) =
        document.time_deltas.as_ref().filter(|own| !own.is_empty() && !ids.is_empty())
    {
        if deltas.len() != ids.len() {
            notices.push(format!(
                "it has {} samples and {} times. A sample whose end is not known has no time.",
                ids.len(),
                deltas.len()
            ));
        }
        // A sample lasts until the next. Where the clock steps back, time stands still until it has
        // caught up.
        let (mut times, mut now, mut behind) = (vec![0.0; nodes.len() + 1], 0.0, 0.0);
        for (&own, Number(delta)) in sampled.iter().zip(deltas[1..].iter().chain(&[Number(0.0)])) {
            let (node, length) = (node_of(own, samples), (delta + behind).max(0.0));
            let is_idle = samples.tree.scopes.name(samples.tree.scope(node).name) == "(idle)";
            times[slot(own)] += length;
            samples.timeline.add(source, now / 1e6, if is_idle { IDLE } else { node });
            (now, behind) = (now + length, (delta + behind).min(0.0));
        }
        columns.push((time, Some("microseconds"), times));
    }
    let stated = |field: fn(&Node<Number>) -> Option<Number>| {
        Vec::from_iter(nodes.iter().map(|node| field(node).unwrap_or_default().0))
    };
    if nodes.iter().any(|node| node.self_size.is_some()) {
        columns.push(("bytes", Some("bytes"), stated(|node| node.self_size)));
    } else if ids.is_empty() {
        // `hitCount` disagrees with the samples, and serves only where there are none.
        columns.push((count, None, stated(|node| node.hit_count)));
    } else {
        let mut counts = vec![0.0; nodes.len() + 1];
        sampled.iter().for_each(|&own| counts[slot(own)] += 1.0);
        columns.push((count, None, counts));
    }
    for (name, unit, costs) in columns {
        let metric = samples.metric(name, unit);
        for (own, cost) in costs.into_iter().enumerate().filter(|own| own.1 != 0.0) {
            match placed.get(own).copied().flatten() {
                Some(place) => add_cost(samples, [metric, source], &nodes[own], place, cost),
                None => {
                    let node = node_of(None, samples);
                    samples.add(metric, source, node, cost);
                }
            }
        }
    }
    notices.extend(unknown.map(|_| {
        "some samples are of nodes that are not in its tree. They stand as <unknown>.".to_owned()
    }));
    notices
}
