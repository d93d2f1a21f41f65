//! Builds a profile from call stacks and their weights, for the formats that hold just that.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::timeline::SampleTimeline;
use crate::error::Defect;
use crate::profile::{
    Column, ColumnBuilder, InMemoryValues, Kind, Metric, NameId, NodeId, Profile, Scope, ScopeId,
    Source, SourceColumns, Sources, Taxonomy, TreeBuilder, check_metric_count, check_source_count,
};

#[derive(Default)]
struct Costs {
    is_hidden: bool,
    unit: Option<String>,
    /// For each source, the nodes' own costs, and the inclusive cost that is in none of their
    /// children.
    by_source: Vec<[ColumnBuilder; 2]>,
}

/// Finds a node's child by scope and call site. Most nodes have few children, and walking a short
/// list is faster than hashing.
#[derive(Default)]
struct Children {
    /// For each node, its last listed child, and its sibling that was listed before it. The root
    /// ends a list.
    links: Vec<[NodeId; 2]>,
    unlisted: FxHashMap<(NodeId, ScopeId, Option<ScopeId>), NodeId>,
}

const MOST_LISTED: usize = 8;

#[derive(Default)]
pub struct Samples {
    pub tree: TreeBuilder,
    children: Children,
    metrics: IndexMap<String, Costs, FxBuildHasher>,
    /// The position in `metrics` of the one that counts calls.
    calls: Option<usize>,
    /// If there are no sources, the whole profile is source 0.
    pub sources: Vec<Source>,
    pub timeline: SampleTimeline,
}

/// A place on a stack: a node, and the line that it is at, if that is known.
#[derive(Clone, Copy)]
pub struct Position(pub NodeId, pub Option<ScopeId>);

impl Position {
    pub const TOP: Self = Self(NodeId::ROOT, None);
}

impl Samples {
    pub fn name(&mut self, text: &[u8]) -> NameId {
        self.tree.scopes.intern_name(&String::from_utf8_lossy(text))
    }

    pub fn scope(&mut self, kind: Kind, [name, file, module]: [NameId; 3], line: u32) -> ScopeId {
        self.tree.scopes.intern(Scope { kind, name, file, module, line })
    }

    /// A line in the file and module of `function`. Line 0 is unknown.
    pub fn line_in(&mut self, function: ScopeId, line: u32) -> Option<ScopeId> {
        let Scope { file, module, .. } = self.tree.scopes.get(function);
        (line > 0).then(|| self.scope(Kind::Line, [NameId::NONE, file, module], line))
    }

    /// The node that `scope` has when it is called from `caller`.
    pub fn call(&mut self, Position(parent, site): Position, scope: ScopeId) -> NodeId {
        let Children { links, unlisted } = &mut self.children;
        // The links need room for the node that may be added.
        links.resize(links.len().max(self.tree.len() + 1), [NodeId::ROOT; 2]);
        let last = links[parent.index()][0];
        let mut child = last;
        for _ in 0..MOST_LISTED {
            if child == NodeId::ROOT {
                let new = self.tree.push(parent, scope, site);
                (links[parent.index()][0], links[new.index()][1]) = (new, last);
                return new;
            } else if self.tree.is_call(child, scope, site) {
                return child;
            }
            child = links[child.index()][1];
        }
        *unlisted
            .entry((parent, scope, site))
            .or_insert_with(|| self.tree.push(parent, scope, site))
    }

    /// The node that gets the cost of a sample at `position`.
    pub fn statement(&mut self, Position(frame, line): Position) -> NodeId {
        line.map_or(frame, |line| self.call(Position(frame, None), line))
    }

    pub fn metric(&mut self, name: &str, unit: Option<&str>) -> usize {
        let known = self.metrics.get_index_of(name);
        known.unwrap_or_else(|| {
            self.metrics
                .insert_full(
                    name.to_owned(),
                    Costs { unit: unit.map(str::to_owned), ..Costs::default() },
                )
                .0
        })
    }

    /// As [`Self::metric`], for one that a first view has no columns for.
    pub fn hidden_metric(&mut self, name: &str, unit: Option<&str>) -> usize {
        let metric = self.metric(name, unit);
        self.metrics[metric].is_hidden = true;
        metric
    }

    /// The metric that counts calls. It comes last in the profile, so that it never leads.
    pub fn calls_metric(&mut self, name: &str) -> usize {
        self.calls.unwrap_or_else(|| {
            let taken = self.metrics.contains_key(name).then(|| format!("{name} #2"));
            let metric = self.metric(taken.as_deref().unwrap_or(name), None);
            *self.calls.insert(metric)
        })
    }

    fn columns(&mut self, metric: usize, source: usize) -> &mut [ColumnBuilder; 2] {
        let by_source = &mut self.metrics[metric].by_source;
        if by_source.len() <= source {
            by_source.resize(source + 1, Default::default());
        }
        &mut by_source[source]
    }

    pub fn add(&mut self, metric: usize, source: usize, node: NodeId, value: f64) {
        if value != 0.0 {
            self.columns(metric, source)[0].add(node, value);
        }
    }

    /// Adds inclusive cost that is in no child. It is for a format that knows what a function's
    /// callees cost, but not which they are.
    pub fn add_unplaced(&mut self, metric: usize, source: usize, node: NodeId, value: f64) {
        self.columns(metric, source)[1].add(node, value);
    }

    pub fn finish(self, title: &str, format: &'static str) -> Result<Profile, Defect> {
        Ok(self.finish_with_ids(title, format)?.0)
    }

    /// As `finish`, and also returns the id that each node has in the finished tree.
    pub fn finish_with_ids(
        self,
        title: &str,
        format: &'static str,
    ) -> Result<(Profile, Vec<NodeId>), Defect> {
        check_metric_count(self.metrics.len())?;
        check_source_count(self.sources.len())?;
        drop(self.children);
        let count = self.tree.len();
        let (tree, new_id) = self.tree.finish(|_| true);
        let (mut metrics, mut by_metric) = (Vec::new(), FxHashMap::default());
        let with_unplaced = |own: &Column, unplaced: &Column| {
            let Metric { mut inclusive, exclusive, .. } = Metric::from_own_costs("", &tree, own);
            if !unplaced.is_empty() {
                let mut values = inclusive.to_dense(count);
                unplaced.entries().for_each(|(node, value)| values[node.index()] += value);
                inclusive = Column::from_dense(values);
            }
            (inclusive, exclusive)
        };
        for (name, Costs { is_hidden, unit, by_source }) in self.metrics {
            let (mut sums, mut of_sources) =
                ([(); 2].map(|()| ColumnBuilder::for_nodes(count)), FxHashMap::default());
            for (source, columns) in by_source.into_iter().enumerate() {
                let [own, unplaced] =
                    columns.map(|column| column.renumbered(&new_id).finish(count));
                for (column, sum) in [&own, &unplaced].into_iter().zip(&mut sums) {
                    column.entries().for_each(|(node, value)| sum.add(node, value));
                }
                if self.sources.len() > 1 && !own.is_empty() {
                    let stored = (!unplaced.is_empty()).then(|| with_unplaced(&own, &unplaced));
                    of_sources.insert(
                        source,
                        stored.map_or(SourceColumns::Own(own), |(inclusive, exclusive)| {
                            SourceColumns::Stored(inclusive, exclusive)
                        }),
                    );
                }
            }
            let [own, unplaced] = sums.map(|sum| sum.finish(count));
            let (inclusive, exclusive) = with_unplaced(&own, &unplaced);
            let metric = Metric::new(&name, inclusive, exclusive);
            if !metric.total().is_finite() {
                return Err(Defect::Damaged(format!("the values of {name} add up to no number")));
            }
            metrics.push(Metric {
                unit: unit.or(metric.unit.clone()),
                shown: !is_hidden,
                ..metric
            });
            by_metric.insert(name, of_sources);
        }
        self.calls.into_iter().for_each(|calls| metrics[calls..].rotate_left(1));
        let mut profile = Profile::new(title.to_owned(), format, tree, metrics);
        if let Some(calls) = self.calls.and(profile.metrics.last()).map(|own| own.name.clone()) {
            profile.taxonomy = Taxonomy::with_calls(&mut profile.metrics, &calls);
        }
        match self.sources.len() {
            0 => {}
            1 => profile.sources.list = self.sources,
            _ => {
                profile.sources = Sources::new(
                    self.sources,
                    InMemoryValues { tree: Arc::clone(&profile.tree), columns: by_metric },
                )
            }
        }
        profile.trace = self.timeline.finish(title, &profile.sources.list, &new_id);
        Ok((profile, new_id))
    }
}

/// Stacks of a file's own frame numbers, for when the frames are described after the samples.
#[derive(Default)]
pub struct Trie(IndexSet<(u32, u64), FxBuildHasher>);

impl Trie {
    /// The number of the empty stack. Any other stack's number is one more than its position in the
    /// set.
    pub const EMPTY: u32 = 0;

    pub fn push(&mut self, stack: u32, frame: u64) -> u32 {
        self.0.insert_full((stack, frame)).0 as u32 + 1
    }

    /// The stack without its last frame, and that frame.
    pub fn pop(&self, stack: u32) -> Option<(u32, u64)> {
        Some(self.0[stack.checked_sub(1)? as usize])
    }

    /// The position of each stack, by its number. `step` goes from a caller's position through one
    /// frame.
    pub fn positions(
        self,
        mut step: impl FnMut(Position, u64) -> Result<Position, Defect>,
    ) -> Result<Vec<Position>, Defect> {
        let mut positions = vec![Position::TOP];
        for (stack, frame) in self.0 {
            positions.push(step(positions[stack as usize], frame)?);
        }
        Ok(positions)
    }
}
