//! A run: some inputs' sources, seen through the merged tree.

use std::cell::Cell;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::merge::UNPLACED;
use super::selection::Selection;
use super::{Grouping, NodeMap, Setup};
use crate::error::Result;
use crate::profile::{Cost, Metric, NodeId, Profile, Source, costs_of};
use crate::storage::pause;

/// A scan fetches about this many bytes at a time, and then lets the host answer other questions.
const BATCH_BYTES: u64 = 16 << 20;
const LARGEST_BATCH: u64 = 256;

/// One input of a run.
pub struct Part {
    pub name: String,
    pub profile: Arc<Profile>,
    /// The merged node of each of this input's nodes. `None` if the merged tree is this input's
    /// own.
    pub map: Option<Vec<NodeId>>,
}

impl Part {
    pub fn place(&self, node: NodeId) -> Option<NodeId> {
        Some(self.map.as_ref().map_or(node, |map| map[node.index()]))
            .filter(|&node| node != UNPLACED)
    }

    /// This input's form of `metric`, and the factor that converts its values to `metric`'s unit.
    pub fn counterpart(&self, metric: &Metric) -> Option<(&Metric, f64)> {
        self.profile.metrics.iter().find_map(|own| Some((own, own.factor_to(metric)?)))
    }
}

/// One of the things that statistics are taken over: a source, or a group of them.
#[derive(Clone)]
pub struct Member {
    pub label: String,
    pub part: usize,
    pub sources: Vec<usize>,
}

#[derive(Clone)]
pub struct Run {
    pub name: String,
    pub ranks: u32,
    pub parts: Vec<Arc<Part>>,
    pub members: Vec<Member>,
    /// Whether the members are all sources of the parts, so that the stored sums are theirs.
    pub is_whole: bool,
    /// Whether the run's columns hold the mean of the members instead of their sum.
    pub is_mean: bool,
    /// The label of each source that the typed choice admits, also if it is excluded.
    pub listed: Vec<String>,
    /// About how many bytes [`Self::scan`] reads.
    pub size: u64,
    /// The map from the merged tree to the one that is shown, if transforms have changed it.
    pub node_map: Option<Arc<NodeMap>>,
}

impl Run {
    /// `choice` selects sources, in the syntax of `Setup::sources`.
    pub fn new(name: String, parts: Vec<Arc<Part>>, choice: &str, setup: &Setup) -> Self {
        let selection = Selection::parse(choice);
        let excluded: rustc_hash::FxHashSet<_> = setup.excluded.iter().collect();
        let mut members = IndexMap::<_, Vec<usize>, FxBuildHasher>::default();
        let (mut listed, mut position, mut is_whole) = (Vec::new(), 0, true);
        for (part, Part { name, profile, .. }) in parts.iter().map(|part| &**part).enumerate() {
            let label_of = |source: &Source| label_in_run(name, source, parts.len() > 1);
            let mut sources: Vec<_> = profile.sources.list.iter().enumerate().collect();
            sources.sort_by_cached_key(|&(_, source)| (source.id("rank"), source));
            for (index, source) in sources {
                let label = label_of(source);
                let is_listed = selection.admits(source, &label, position);
                position += 1;
                if is_listed && !excluded.contains(&label) {
                    // Only a group has several sources: two sources with the same label stay two
                    // members.
                    let key = match setup.grouping.and_then(|grouping| group_of(source, grouping)) {
                        Some(group) => (part, label_of(&group), None),
                        None => (part, label.clone(), Some(index)),
                    };
                    members.entry(key).or_default().push(index);
                } else {
                    is_whole = false;
                }
                listed.extend(is_listed.then_some(label));
            }
        }
        let members = members
            .into_iter()
            .map(|((part, label, _), sources)| Member { label, part, sources })
            .collect();
        let ranks = parts.iter().map(|part| part.profile.rank_count()).sum();
        let values = parts.iter().filter_map(|part| part.profile.sources.values.as_ref());
        let size = values.fold(0, |sum: u64, values| sum.saturating_add(values.size()));
        Self { name, ranks, parts, members, is_whole, is_mean: false, listed, size, node_map: None }
    }

    /// Visits the members in their order, with a position among `metrics` and costs in the shown
    /// tree and that metric's unit. A member may be visited several times in a row, or not at all.
    pub async fn scan(
        &self,
        metrics: &[&Metric],
        done: &Cell<f64>,
        mut visit: impl FnMut(usize, usize, &mut dyn Iterator<Item = Cost>),
    ) -> Result<()> {
        let members: Vec<_> = self.members.iter().enumerate().collect();
        let mut node_map =
            self.node_map.as_ref().map(|node_map| (node_map, node_map.scratch(), Vec::new()));
        for of_part in members.chunk_by(|a, b| a.1.part == b.1.part) {
            let part = &self.parts[of_part[0].1.part];
            let own: Vec<_> = metrics
                .iter()
                .enumerate()
                .filter_map(|(i, metric)| Some((i, part.counterpart(metric)?)))
                .collect();
            let mut pass_on = |member: usize, position: usize, costs: &[Cost]| {
                let (metric, (_, factor)) = own[position];
                let placed = |cost: &Cost| {
                    Some(Cost {
                        node: part.place(cost.node)?,
                        inclusive: cost.inclusive * factor,
                        exclusive: cost.exclusive * factor,
                    })
                };
                let mut costs = costs.iter().filter_map(placed);
                let Some((node_map, scratch, moved)) = &mut node_map else {
                    return visit(member, metric, &mut costs);
                };
                node_map.apply(&mut costs, scratch, |cost| moved.push(cost));
                visit(member, metric, &mut moved.drain(..));
            };
            let Some(values) = &part.profile.sources.values else {
                for (position, (_, (metric, _))) in own.iter().enumerate() {
                    pass_on(
                        of_part[0].0,
                        position,
                        &costs_of(&metric.inclusive, &metric.exclusive),
                    );
                }
                pause().await;
                continue;
            };
            let names: Vec<_> = own.iter().map(|(_, (metric, _))| &*metric.name).collect();
            let sources = of_part.iter().flat_map(|&(member, Member { sources, .. })| {
                sources.iter().map(move |&source| (source, member))
            });
            let sources: Vec<_> = sources.collect();
            let source_size = values.size() / part.profile.sources.list.len().max(1) as u64;
            for batch in
                sources.chunks((BATCH_BYTES / source_size.max(1)).clamp(1, LARGEST_BATCH) as usize)
            {
                let member_of: rustc_hash::FxHashMap<_, _> = batch.iter().copied().collect();
                let indexes: Vec<_> = batch.iter().map(|&(source, _)| source).collect();
                values
                    .scan(&names, &indexes, &mut |source, position, costs| {
                        pass_on(member_of[&source], position, costs)
                    })
                    .await?;
                done.set(batch[0].1 as f64 / self.members.len() as f64);
                pause().await;
            }
        }
        Ok(())
    }
}

/// A source's label. Where a run has several inputs, it starts with the name of the source's input.
pub fn label_in_run(input: &str, source: &Source, is_one_of_several: bool) -> String {
    match source.label() {
        label if label.is_empty() => input.to_owned(),
        label if is_one_of_several => format!("{input} {label}"),
        label => label,
    }
}

/// The rank or node that `source` belongs to, or `None` if it has no such id.
fn group_of(source: &Source, grouping: Grouping) -> Option<Source> {
    let kind = if grouping == Grouping::Rank { "rank" } else { "node" };
    Some(Source(vec![(kind.into(), source.id(kind)?)]))
}
