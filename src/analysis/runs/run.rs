//! A run: some inputs' sources, seen through the merged tree.

use std::cell::Cell;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::plan::{Part, RunPlan, count_ranks};
use super::selection::Choice;
use super::source_naming::SourceNaming;
use crate::analysis::setup::{Grouping, Setup};
use crate::analysis::transform::NodeMap;
use crate::error::Result;
use crate::profile::{Cost, Metric, Sorting, Source, costs_of};
use crate::storage::pause;

/// A scan fetches about this many bytes at a time, and then lets the host answer other questions.
const BATCH_BYTES: u64 = 16 << 20;
const LARGEST_BATCH: u64 = 256;

/// A source, by the position of its input in the run and its own position in that input.
pub type SourceIndex = (usize, usize);

/// One of the things that statistics are taken over: a source, or a group of them.
#[derive(Clone)]
pub struct Member {
    pub label: String,
    pub sources: Vec<SourceIndex>,
    /// What the sources have in common, if the member is a rank or a node.
    grouping: Option<Grouping>,
}

/// How many ranks or threads count, and how many there are.
#[derive(Clone, Copy, PartialEq)]
pub struct Count {
    pub chosen: u32,
    pub all: u32,
}

#[derive(Clone)]
pub struct Run {
    pub id: String,
    /// The names of the run's metrics start with it. It is empty where no runs are compared.
    pub name: String,
    pub plan: Arc<RunPlan>,
    pub ranks: Count,
    /// The working threads, in a scaling study that goes by those.
    pub threads: Option<Count>,
    pub parts: Vec<Arc<Part>>,
    pub members: Vec<Member>,
    /// So many members at the end are helper processes. They are in the sums, but in no statistic.
    pub helper_count: usize,
    /// Whether the members are all sources of the parts, so that the stored sums are theirs.
    pub is_whole: bool,
    /// Whether the run's columns hold the mean of the members instead of their sum.
    pub is_mean: bool,
    /// The sources that the typed choice admits, also if they are unticked.
    pub listed: Vec<SourceIndex>,
    /// About how many bytes [`Self::scan`] reads.
    pub size: u64,
    /// The map from the merged tree to the one that is shown, if transforms have changed it.
    pub node_map: Option<Arc<NodeMap>>,
    /// Of a configuration, the runs whose mean it is, each with its position among all runs.
    pub repeats: Arc<[(usize, Run)]>,
}

impl Run {
    /// `parts` are those of `plan`, once they are merged.
    pub fn new(name: String, plan: Arc<RunPlan>, parts: Vec<Arc<Part>>, setup: &Setup) -> Self {
        let values = parts.iter().filter_map(|part| part.profile.sources.values.as_ref());
        let mut run = Self {
            id: plan.id.clone(),
            name,
            ranks: Count { chosen: plan.ranks(), all: plan.ranks() },
            plan,
            threads: None,
            size: values.fold(0, |sum: u64, values| sum.saturating_add(values.size())),
            parts,
            members: Vec::new(),
            helper_count: 0,
            is_whole: true,
            is_mean: false,
            listed: Vec::new(),
            node_map: None,
            repeats: Arc::default(),
        };
        run.choose(setup);
        run
    }

    /// The same run, with the sources that `setup` chooses and groups.
    pub fn regrouped(&self, setup: &Setup) -> Self {
        let regrouped = |(position, own): &(usize, Self)| (*position, own.regrouped(setup));
        let fresh = match self.repeats.is_empty() {
            true => Self::new(self.name.clone(), self.plan.clone(), self.parts.clone(), setup),
            false => Self::mean_of(self.repeats.iter().map(regrouped).collect(), self.plan.clone()),
        };
        Self { threads: self.threads, node_map: self.node_map.clone(), ..fresh }
    }

    /// The configuration of `repeats`. Each member is the mean of those that have its place in them:
    /// the same rank, and the same position within that. Threads' ids differ from run to run.
    pub fn mean_of(repeats: Arc<[(usize, Self)]>, plan: Arc<RunPlan>) -> Self {
        let (runs, weight) = (repeats.iter().map(|own| &own.1), (repeats.len() as f64).recip());
        let mut members = IndexMap::<_, Member, FxBuildHasher>::default();
        let (mut parts, mut listed) = (Vec::new(), Vec::new());
        for run in runs.clone() {
            let mut counts = rustc_hash::FxHashMap::<_, usize>::default();
            let moved = |&(part, source): &SourceIndex| (parts.len() + part, source);
            for (position, member) in run.members.iter().enumerate() {
                let ((naming, source), is_helper) =
                    (run.source(member.sources[0]), position >= run.peers().len());
                let rank = naming.rank(source).filter(|_| member.grouping != Some(Grouping::Node));
                let place =
                    *counts.entry((is_helper, rank)).and_modify(|own| *own += 1).or_default();
                let empty = || Member { sources: Vec::new(), ..member.clone() };
                let joined = members.entry((is_helper, rank, place)).or_insert_with(empty);
                joined.sources.extend(member.sources.iter().map(moved));
            }
            listed.extend(run.listed.iter().map(moved));
            parts.extend(
                run.parts.iter().map(|part| Arc::new(Part { weight, ..Part::clone(part) })),
            );
        }
        members.sort_by_key(|key, _| key.0);
        let fullest = runs.clone().rev().max_by_key(|run| run.ranks.chosen);
        Self {
            id: plan.id.clone(),
            name: plan.name.clone(),
            plan,
            parts,
            helper_count: members.keys().filter(|key| key.0).count(),
            members: members.into_values().collect(),
            is_whole: runs.clone().all(|run| run.is_whole),
            listed,
            size: runs.fold(0, |sum, run| sum.saturating_add(run.size)),
            repeats: repeats.clone(),
            ..fullest.unwrap_or(&repeats[0].1).clone()
        }
    }

    /// The repeats of a configuration, or else the run itself.
    pub fn executions(&self) -> impl Iterator<Item = &Self> {
        let alone = self.repeats.is_empty().then_some(self);
        self.repeats.iter().map(|own| &own.1).chain(alone)
    }

    fn choose(&mut self, setup: &Setup) {
        let choice = Choice::new(setup.chosen_sources(), &setup.excluded);
        let mut members = IndexMap::<_, Member, FxBuildHasher>::default();
        let (mut helpers, mut position) = (Vec::new(), 0);
        for (part, Part { naming, profile, .. }) in self.parts.iter().map(|own| &**own).enumerate()
        {
            let mut sources: Vec<_> = profile.sources.list.iter().enumerate().collect();
            sources.order_by_key(|&(_, source)| (naming.rank(source), source));
            members.reserve(sources.len());
            for (index, source) in sources {
                let is_listed = choice.lists(naming, source, position);
                position += 1;
                self.listed.extend(is_listed.then_some((part, index)));
                if !is_listed || choice.excludes(naming, source) {
                    self.is_whole = false;
                    continue;
                }
                let group = setup.grouping.and_then(|grouping| naming.group(source, grouping));
                // Two sources with the same label stay two members.
                let (key, label, grouping) = match group {
                    _ if !setup.group_label.is_empty() => {
                        let without = || format!("no {}", setup.group_label);
                        let label = source.label_of(&setup.group_label).unwrap_or_else(without);
                        (Ok(label.clone()), label, None)
                    }
                    Some(group) => (Ok(group.id), group.label, setup.grouping),
                    None => (Err((part, index)), naming.label(source), None),
                };
                let member = Member { label, sources: Vec::new(), grouping };
                if setup.grouping == Some(Grouping::Rank) && naming.is_helper(source) {
                    helpers.push(Member { sources: vec![(part, index)], ..member });
                } else {
                    members.entry(key).or_insert(member).sources.push((part, index));
                }
            }
        }
        self.helper_count = helpers.len();
        self.members = members.into_values().chain(helpers).collect();
        if !self.is_whole || setup.excerpt.is_some() {
            self.count_chosen_ranks();
        }
    }

    pub fn count_chosen_ranks(&mut self) {
        let sources = self.members.iter().flat_map(|member| &member.sources);
        let sources = sources.map(|&index| (&*self.parts[index.0], self.source(index).1));
        // In a time range, an input without a chosen line has no metrics.
        let count = count_ranks(sources.filter(|(part, _)| !part.profile.metrics.is_empty()));
        self.ranks.chosen = if count == self.plan.counted { self.ranks.all } else { count };
    }

    /// The run's name, also where no runs are compared.
    pub fn title(&self) -> &str {
        if self.name.is_empty() { &self.plan.name } else { &self.name }
    }

    pub fn source(&self, (part, source): SourceIndex) -> (&SourceNaming, &Source) {
        (&self.parts[part].naming, &self.parts[part].profile.sources.list[source])
    }

    /// The members that statistics are taken over.
    pub fn peers(&self) -> &[Member] {
        &self.members[..self.members.len() - self.helper_count]
    }

    /// What a link knows the member by.
    pub fn member_id(&self, member: &Member) -> String {
        let (naming, source) = self.source(member.sources[0]);
        let group = member.grouping.and_then(|grouping| naming.group(source, grouping));
        group.map_or_else(|| naming.id(source), |group| group.id)
    }

    /// What users call the members: `ranks`, `threads`, `nodes` or `label sets`.
    pub fn noun(&self) -> &'static str {
        let is_by = |grouping| self.peers().iter().any(|own| own.grouping == Some(grouping));
        let has_ranks = self.has_ranks() || self.plan.parts.len() > 1;
        match () {
            () if is_by(Grouping::Node) => "nodes",
            () if is_by(Grouping::Rank) => "ranks",
            () if self.has_label_sets() => "label sets",
            () if has_ranks && self.peers().len() <= self.ranks.chosen as usize => "ranks",
            () => "threads",
        }
    }

    pub fn has_label_sets(&self) -> bool {
        self.parts.iter().any(|part| part.profile.sources.are_label_sets)
    }

    pub fn has_ranks(&self) -> bool {
        self.parts.iter().any(|part| part.naming.is_inferred() || part.profile.has_ranks())
    }

    /// The percent of `metric` that the sources have, if their `total` shows that some are missing.
    pub fn short_percent(&self, metric: &Metric, total: f64) -> Option<f64> {
        Some(100.0 * total / metric.total()).filter(|&percent| percent < 99.9 && self.is_whole)
    }

    /// What a scaling study goes by, and what that is called.
    pub fn scale(&self) -> (Count, &'static str) {
        self.threads.map_or((self.ranks, "ranks"), |threads| (threads, "threads"))
    }

    /// Visits the members in their order, with a position among `metrics` and costs in the shown
    /// tree and that metric's unit. A member may be visited several times in a row, or not at all.
    pub async fn scan(
        &self,
        metrics: &[&Metric],
        done: &Cell<f64>,
        mut visit: impl FnMut(usize, usize, &mut dyn Iterator<Item = Cost>),
    ) -> Result<()> {
        let members = self.members.iter().enumerate();
        let all = members.flat_map(|(member, own)| own.sources.iter().map(move |&at| (member, at)));
        let all: Vec<_> = all.collect();
        let mut node_map =
            self.node_map.as_ref().map(|node_map| (node_map, node_map.scratch(), Vec::new()));
        for of_part in all.chunk_by(|a, b| a.1.0 == b.1.0) {
            let part = &self.parts[of_part[0].1.0];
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
                node_map.apply(metrics[metric], &mut costs, scratch, |cost| moved.push(cost));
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
            let sources = Vec::from_iter(of_part.iter().map(|&(member, at)| (at.1, member)));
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
