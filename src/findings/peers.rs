//! The sources that should have equal work: the ranks, or the threads without the helpers.

use super::rule_context::RuleContext;
use crate::analysis::{
    Calculation, DistributionRequest, Distributions, Grouping, HELPER_BELOW, Member, NodeSets, Run,
    Setup, is_time,
};
use crate::profile::statistics::{Accumulator, descending};
use crate::profile::{NodeId, Side, Sorting};

/// Unless the search is thorough, no more than this many values are looked up.
const MOST_VALUES: usize = 500_000;
const MOST_NAMED: usize = 4;
const FIRST_THREAD: &str = " thread 0";

/// Some contexts, and the side of their cost that is meant.
pub type Set<'a> = (&'a [NodeId], Side);

pub struct Peers {
    pub run: Run,
    /// The examined metric, by its position in the merged profile.
    metric: usize,
    pub noun: &'static str,
    pub grouping: Option<Grouping>,
    /// The statistics of the peers' total costs.
    pub totals: Accumulator,
    /// The ids of the threads that have cost, and are no peers.
    pub others: Vec<String>,
}

/// The cost of some contexts, for each peer.
pub struct Spread {
    pub all: Accumulator,
    /// Each peer's label and value. It is empty where a file has only statistics.
    pub values: Vec<(String, f64)>,
    /// The position of each of these among the members of the peers' run.
    pub members: Vec<usize>,
}

impl Spread {
    /// How many peers have any cost here, if that is known and some have none.
    pub fn active_count(&self) -> Option<usize> {
        Some(self.values.iter().filter(|pair| pair.1 > 0.0).count())
            .filter(|&count| count < self.values.len())
    }

    /// `label` without its node and its thread, where all peers have the same.
    pub fn brief<'a>(&self, label: &'a str) -> &'a str {
        let all = |holds: &dyn Fn(&str) -> bool| self.values.iter().all(|pair| holds(&pair.0));
        let node = label.match_indices(' ').nth(1).map(|(end, _)| label.split_at(end + 1));
        let label = node
            .filter(|(node, _)| node.starts_with("node ") && all(&|own| own.starts_with(node)))
            .map_or(label, |pair| pair.1);
        let first = label.strip_suffix(FIRST_THREAD);
        first.filter(|_| all(&|own| own.ends_with(FIRST_THREAD))).unwrap_or(label)
    }

    /// As in "ranks 4 to 7", if these peers are three or more ranks without a gap.
    fn range_of_ranks(&self, positions: &[usize]) -> Option<String> {
        let first = &self.values[*positions.first()?].0;
        let (start, rest) = first.split_once("rank ")?;
        let (number, end) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
        let ranks = number.parse::<u32>().ok().map(u64::from)?..;
        let is_next =
            |(&at, rank): (&usize, u64)| self.values[at].0 == format!("{start}rank {rank}{end}");
        let is_plain = self.brief(first) == format!("rank {number}");
        let last = ranks.start + positions.len() as u64 - 1;
        (is_plain && positions.len() > 2 && positions.iter().zip(ranks).all(is_next))
            .then(|| format!("ranks {number} to {last}"))
    }

    /// The names of the peers whose values lie in the last quarter of the way from the mean to
    /// `extreme`. They come in their own order if `is_sorted`, and else the nearest first.
    pub fn near(&self, extreme: f64, is_sorted: bool) -> Option<String> {
        let distance = |value: f64| (value - extreme).abs();
        let distance_at = |position: usize| distance(self.values[position].1);
        let is_near = |&position: &usize| distance_at(position) <= distance(self.all.mean) / 4.0;
        let mut near = Vec::from_iter((0..self.values.len()).filter(is_near));
        if let Some(range) = self.range_of_ranks(&near) {
            return Some(range);
        }
        near.order_by_key(|&position| descending(-distance_at(position)));
        let mut named = Vec::from_iter(near.iter().take(MOST_NAMED));
        if is_sorted {
            named.sort_unstable();
        }
        let names = named.into_iter().map(|&position| self.brief(&self.values[position].0));
        let names = Vec::from_iter(names).join(", ");
        match near.len() {
            0 => None,
            1..=MOST_NAMED => Some(names),
            count => Some(format!("{names} and {} more", count - MOST_NAMED)),
        }
    }
}

impl Peers {
    fn request<'a>(
        &'a self,
        context: &'a RuleContext<'_>,
        calculation: &'a Calculation,
        keeps_values: bool,
    ) -> DistributionRequest<'a> {
        let metrics = &context.merged.profile.metrics;
        DistributionRequest {
            run: &self.run,
            metrics,
            calculation,
            counts_idle: context.setup.counts_idle,
            keeps_values,
        }
    }

    /// How many threads share a peer's cost, if that is known.
    pub fn threads_each(&self, context: &RuleContext<'_>) -> Option<f64> {
        let threads =
            context.summary.threads.filter(|_| self.noun != "threads" && is_time(context.metric()));
        Some(threads.map_or(1.0, |own| (f64::from(own) / self.totals.count).max(1.0)))
    }

    /// Whether the values of `node_count` nodes may be read for all peers.
    pub fn affords(&self, context: &RuleContext<'_>, node_count: usize) -> bool {
        let calculation = Calculation::of_cost(self.metric, Side::Inclusive);
        let request = self.request(context, &calculation, false);
        context.input.request.is_thorough
            || request.is_cheap(usize::MAX)
            || (request.is_cheap(node_count) && node_count * self.run.members.len() <= MOST_VALUES)
    }

    /// The distribution of each set over the peers. A source that can't be read gives `None`, so
    /// nothing is found; the view reports the error.
    async fn measure(
        &self,
        context: &RuleContext<'_>,
        sets: &[&[NodeId]],
        side: Side,
        keeps_values: bool,
    ) -> Option<Distributions> {
        let (calculation, mut all) = (Calculation::of_cost(self.metric, side), NodeSets::default());
        for set in sets {
            all.push(&calculation, &|side| match side {
                Side::Inclusive => context.tree().outermost(set).collect(),
                Side::Exclusive => set.to_vec(),
            });
        }
        if !self.affords(context, all.node_count()) {
            return None;
        }
        let request = self.request(context, &calculation, keeps_values);
        context.input.tolerate(request.measure(all, &context.input.done).await)
    }

    /// Each set's statistics, on its side, if they can be read.
    pub async fn statistics(
        &self,
        context: &RuleContext<'_>,
        sets: &[Set<'_>],
    ) -> Vec<Option<Accumulator>> {
        let measure = async |sets: &[&[NodeId]], side| {
            self.measure(context, sets, side, false).await.unwrap_or_default().statistics
        };
        by_side(sets, measure).await
    }

    pub async fn spreads(
        &self,
        context: &RuleContext<'_>,
        sets: &[Set<'_>],
    ) -> Vec<Option<Spread>> {
        by_side(sets, async |sets, side| self.spreads_on(context, sets, side).await).await
    }

    async fn spreads_on(
        &self,
        context: &RuleContext<'_>,
        sets: &[&[NodeId]],
        side: Side,
    ) -> Vec<Spread> {
        let Distributions { statistics, population, values, .. } =
            self.measure(context, sets, side, true).await.unwrap_or_default();
        let labels = || population.iter().map(|&member| self.run.members[member].label.clone());
        let values =
            |set: usize| labels().zip(values.get(set).into_iter().flatten().copied()).collect();
        statistics
            .into_iter()
            .enumerate()
            .map(|(set, all)| Spread { all, values: values(set), members: population.clone() })
            .collect()
    }

    /// The peers of `run`, and the cost of all its sources together. `None` unless two or more
    /// peers have cost.
    async fn new(
        context: &RuleContext<'_>,
        run: Run,
        metric: usize,
        grouping: Option<Grouping>,
    ) -> Option<(Self, f64)> {
        let noun = run.noun();
        let mut peers =
            Self { run, metric, noun, grouping, totals: Accumulator::EMPTY, others: Vec::new() };
        let found = peers.measure(context, &[&[NodeId::ROOT]], Side::Inclusive, true).await?;
        peers.totals = found.statistics[0];
        if let Some(totals) = found.values.first().filter(|_| noun == "threads") {
            let members = found.population.iter().map(|&member| peers.run.members[member].clone());
            peers.keep_workers(members.zip(totals.iter().copied()).collect());
        }
        (peers.totals.count > 1.0).then_some((peers, found.total))
    }

    /// Leaves out the helpers, and the threads whose names differ from the busiest one's in more
    /// than digits.
    fn keep_workers(&mut self, mut members: Vec<(Member, f64)>) {
        let role =
            |member: &Member| member.label.replace(|letter: char| letter.is_ascii_digit(), "");
        let (count, most) = (members.len(), self.totals.max);
        let leading = members.iter().find(|pair| pair.1 == most).map(|pair| role(&pair.0));
        let others = members.extract_if(.., |(member, total)| {
            *total < HELPER_BELOW * most || Some(role(member)) != leading
        });
        self.others = others.map(|(member, _)| self.run.member_id(&member)).collect();
        if members.len() < count {
            self.totals = Accumulator::EMPTY;
            members
                .iter()
                .for_each(|pair| self.totals.combine(Accumulator::repeating(pair.1, 1.0)));
            self.run.members = members.into_iter().map(|pair| pair.0).collect();
            (self.run.helper_count, self.run.is_whole) = (0, false);
        }
    }

    /// The same kind of peers in the baseline, if that is another run.
    pub async fn in_baseline(&self, context: &RuleContext<'_>) -> Option<Self> {
        let baseline = Some(context.merged.baseline).filter(|&run| run != context.metric().run)?;
        let run = grouped(context, baseline, self.grouping);
        Some(Self::new(context, run, context.counterpart(baseline)?.0, self.grouping).await?.0)
    }
}

/// The sides are measured apart, since an index or a file has statistics only of one at a time.
async fn by_side<T>(
    sets: &[Set<'_>],
    measure: impl AsyncFn(&[&[NodeId]], Side) -> Vec<T>,
) -> Vec<Option<T>> {
    let mut measured = Vec::new();
    for side in Side::BOTH {
        let own = Vec::from_iter(sets.iter().filter(|own| own.1 == side).map(|own| own.0));
        let own = if own.is_empty() { Vec::new() } else { measure(&own, side).await };
        measured.push(own.into_iter());
    }
    sets.iter().map(|own| measured[own.1 as usize].next()).collect()
}

fn grouped(context: &RuleContext<'_>, run: usize, grouping: Option<Grouping>) -> Run {
    let group_label = String::new();
    context.merged.runs[run].regrouped(&Setup {
        grouping,
        group_label,
        ..context.merged.setup.clone()
    })
}

/// The ranks, and then the threads if several work in a rank. Also returns what all sources cost
/// together.
pub async fn all_peers(context: &RuleContext<'_>) -> (Vec<Peers>, Option<f64>) {
    let (index, chosen) = (context.metric().run, context.setup.grouping);
    let run = &context.merged.runs[index];
    // Samples with different labels aren't meant to cost the same, nor are threads with different jobs.
    let are_unlike =
        run.has_label_sets() || run.parts.iter().any(|part| part.profile.sources.have_roles);
    if are_unlike && run.ranks.chosen < 2 {
        return (Vec::new(), None);
    }
    let has_all = run.parts.iter().all(|part| part.profile.sources.missing == 0);
    let first = run.executions().next().unwrap_or(run);
    let source_count: usize = first.members.iter().map(|member| member.sources.len()).sum();
    let is_hybrid = chosen.is_none()
        && has_all
        && run.has_ranks()
        && run.ranks.chosen > 1
        && source_count > run.ranks.chosen as usize;
    // Where ranks are grouped by default, it takes a setting to see their threads.
    let finest = match (chosen, context.merged.setup.grouping) {
        _ if are_unlike => Some(Grouping::Rank),
        (None, Some(_)) if source_count > run.peers().len() => Some(Grouping::Thread),
        (_, applied) => applied,
    };
    let (mut all, mut sum) = (Vec::<Peers>::new(), None);
    for grouping in is_hybrid.then_some(Some(Grouping::Rank)).into_iter().chain([finest]) {
        if let Some((peers, total)) =
            Peers::new(context, grouped(context, index, grouping), context.metric, grouping).await
            && all.iter().all(|coarser| coarser.totals.count < peers.totals.count)
        {
            all.push(peers);
            sum = Some(total);
        }
    }
    (all, sum)
}
