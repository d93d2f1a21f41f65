//! The call graph: one vertex for each function, whatever called it.

use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::profile::corrections::Correction;
use crate::profile::statistics::descending;
use crate::profile::{Mark, Metric, NodeId, Sorting, Tree};

/// An inclusive cost in which a recursion counts once.
#[derive(Clone, Copy)]
pub struct Weight {
    pub cost: f64,
    /// What ranks it: the cost, but gains and losses don't cancel.
    magnitude: f64,
    /// The costliest context that is a part of it.
    pub node: NodeId,
    highest: f64,
    covered_until: NodeId,
}

impl Weight {
    fn new(node: NodeId) -> Self {
        Self { cost: 0.0, magnitude: 0.0, node, highest: f64::MIN, covered_until: NodeId::ROOT }
    }

    /// Contexts must come in preorder.
    fn add(&mut self, tree: &Tree, node: NodeId, [cost, magnitude]: [f64; 2]) {
        if node >= self.covered_until {
            (self.cost, self.covered_until) = (self.cost + cost, tree.subtree_end(node));
            self.magnitude += magnitude;
            if magnitude > self.highest {
                (self.highest, self.node) = (magnitude, node);
            }
        }
    }

    fn correct(&mut self, amount: f64) {
        self.cost += amount;
        self.magnitude = (self.magnitude + amount).max(self.cost.abs());
    }
}

pub struct Vertex {
    pub inclusive: Weight,
    pub exclusive: f64,
    pub is_incomplete: bool,
    /// Whether some context of it has no caller.
    is_top: bool,
    /// Functions that can reach each other share a number, from 1.
    pub cycle: Option<usize>,
    /// Positions among the edges, the costliest first.
    pub callers: Vec<usize>,
    pub callees: Vec<usize>,
}

pub struct Edge {
    pub caller: usize,
    pub callee: usize,
    pub weight: Weight,
}

pub struct Graph {
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
    /// By scope.
    vertex_of: Vec<Option<usize>>,
}

/// More edges than this for each vertex make a picture unreadable, and slow to lay out.
const EDGES_A_VERTEX: usize = 3;

impl Graph {
    /// The graph of what is at or below `tops`, which must be ascending.
    pub fn new(tree: &Tree, metric: &Metric, magnitudes: &Metric, tops: &[NodeId]) -> Self {
        let mut is_inside = vec![false; tree.len()];
        for top in tree.outermost(tops) {
            is_inside[top.index()..tree.subtree_end(top).index()].fill(true);
        }
        let (callers, is_lexical) =
            (tree.callers(), tree.by_node(&|scope| scope.kind.is_lexical()));
        let (mut vertices, mut vertex_of) = (Vec::<Vertex>::new(), vec![None; tree.scopes().len()]);
        let mut edges = IndexMap::<(u32, u32), Weight, FxBuildHasher>::default();
        for node in tree.counted().filter(|node| is_inside[node.index()]) {
            let caller = Some(callers[node.index()]).filter(|caller| is_inside[caller.index()]);
            let caller = caller.and_then(|caller| vertex_of[tree.scope_id(caller).index()]);
            let is_incomplete = tree.has(node, Mark::Incomplete);
            if is_lexical[node.index()] {
                caller
                    .into_iter()
                    .for_each(|host: usize| vertices[host].is_incomplete |= is_incomplete);
                continue;
            }
            let own = *vertex_of[tree.scope_id(node).index()].get_or_insert_with(|| {
                let (callers, callees) = Default::default();
                vertices.push(Vertex {
                    inclusive: Weight::new(node),
                    exclusive: 0.0,
                    is_incomplete,
                    is_top: false,
                    cycle: None,
                    callers,
                    callees,
                });
                vertices.len() - 1
            });
            let (vertex, cost) =
                (&mut vertices[own], [metric, magnitudes].map(|own| own.inclusive.get(node)));
            vertex.inclusive.add(tree, node, cost);
            vertex.exclusive += metric.exclusive.get(node);
            vertex.is_incomplete |= is_incomplete;
            match caller {
                Some(caller) => edges
                    .entry((caller as u32, own as u32))
                    .or_insert(Weight::new(node))
                    .add(tree, node, cost),
                None => vertex.is_top = true,
            }
        }
        // The totals that a file states are those of the whole profile.
        let corrections = metric.corrections.iter().filter(|_| is_inside[0]);
        for &Correction { node, is_call, amount } in corrections.flat_map(|own| &own.list) {
            let vertex = |node: NodeId| vertex_of[tree.scope_id(node).index()];
            match (vertex(callers[node.index()]), vertex(node)) {
                (_, Some(own)) if !is_call => vertices[own].inclusive.correct(amount),
                (Some(caller), Some(own)) => {
                    edges
                        .entry((caller as u32, own as u32))
                        .and_modify(|edge| edge.correct(amount));
                }
                _ => {}
            }
        }
        let edges = edges.into_iter().map(|((caller, callee), weight)| Edge {
            caller: caller as usize,
            callee: callee as usize,
            weight,
        });
        let mut graph = Self { vertices, edges: edges.collect(), vertex_of };
        graph.edges.order_by_key(|edge| descending(edge.weight.magnitude));
        for (index, edge) in graph.edges.iter().enumerate() {
            graph.vertices[edge.caller].callees.push(index);
            graph.vertices[edge.callee].callers.push(index);
        }
        graph.number_cycles();
        graph
    }

    fn number_cycles(&mut self) {
        let pairs = self.edges.iter().map(|edge| (edge.caller as u32, edge.callee as u32));
        // Tarjan's algorithm there recurses, and a chain of calls can be a million long.
        let mut cycles =
            petgraph::algo::kosaraju_scc(&petgraph::Graph::<(), ()>::from_edges(pairs));
        cycles.retain(|members| members.len() > 1);
        cycles.order_by_key(|members| {
            members
                .iter()
                .map(|member| descending(self.vertices[member.index()].inclusive.magnitude))
                .min()
        });
        for (number, members) in (1..).zip(cycles) {
            members
                .into_iter()
                .for_each(|member| self.vertices[member.index()].cycle = Some(number));
        }
    }

    /// Of the function that holds `node`.
    pub fn vertex(&self, tree: &Tree, node: NodeId) -> Option<usize> {
        self.vertex_of[tree.scope_id(tree.frame(node)).index()]
    }

    /// Up to `limit` vertices, and edges between them: the costliest that a top function reaches
    /// through others of them, or else what reaches `centre` and what that reaches.
    pub fn part(&self, centre: Option<usize>, limit: usize) -> (Vec<usize>, Vec<usize>) {
        let mut costliest: Vec<_> = (0..self.vertices.len())
            .filter(|&vertex| self.vertices[vertex].inclusive.magnitude > 0.0)
            .collect();
        costliest.order_by_key(|&vertex| descending(self.vertices[vertex].inclusive.magnitude));
        let mut is_allowed = vec![centre.is_some(); self.vertices.len()];
        costliest.iter().take(limit).for_each(|&vertex| is_allowed[vertex] = true);
        let starts: Vec<_> = match centre {
            Some(centre) => vec![(centre, false), (centre, true)],
            None => costliest
                .into_iter()
                .filter(|&vertex| self.vertices[vertex].is_top)
                .map(|vertex| (vertex, false))
                .collect(),
        };
        // Edges are in the order of their cost, and the costliest is followed first. A start has none.
        let mut pending: BinaryHeap<_> = starts
            .into_iter()
            .map(|(vertex, upwards)| (std::cmp::Reverse(None), vertex, upwards))
            .collect();
        let mut is_seen = vec![[false; 2]; self.vertices.len()];
        let (mut vertices, mut edges) = (Vec::new(), Vec::new());
        while let Some((std::cmp::Reverse(edge), vertex, upwards)) = pending.pop() {
            let is_new = is_seen[vertex] == [false; 2];
            if !is_allowed[vertex]
                || is_seen[vertex][usize::from(upwards)]
                || (is_new && vertices.len() >= limit)
            {
                continue;
            }
            is_seen[vertex][usize::from(upwards)] = true;
            vertices.extend(is_new.then_some(vertex));
            edges.extend(edge);
            let own = &self.vertices[vertex];
            for &next in if upwards { &own.callers } else { &own.callees } {
                let Edge { caller, callee, weight } = self.edges[next];
                pending.extend((weight.magnitude > 0.0).then_some((
                    std::cmp::Reverse(Some(next)),
                    if upwards { caller } else { callee },
                    upwards,
                )));
            }
        }
        let is_drawn = |vertex: usize| is_seen[vertex] != [false; 2];
        let others = (0..self.edges.len()).filter(|&edge| {
            is_drawn(self.edges[edge].caller)
                && is_drawn(self.edges[edge].callee)
                && self.edges[edge].weight.magnitude > 0.0
        });
        edges.extend(others.take(EDGES_A_VERTEX * vertices.len()));
        edges.order();
        edges.dedup();
        (vertices, edges)
    }
}
