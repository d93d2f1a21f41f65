//! Asks the trace what makes the ranks late that others wait for.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::input::MOST_RECORDS;
use super::rule_context::RuleContext;
use crate::analysis::{Category, Grouping, Setup, Traces, main_sources, nanoseconds, nodes_at};
use crate::profile::{ABSENT, IDLE, NodeId};

const MOST_RANKS: usize = 64;
const MOMENTS: i64 = 8192;
const MOSTLY: f64 = 0.75;

/// Where the main threads of some ranks are at evenly spaced moments.
pub struct Timeline {
    /// For each rank: its label, and its node at each moment, or `ABSENT`.
    ranks: Vec<(String, Vec<NodeId>)>,
}

/// Why ranks wait in some calls.
pub struct Delay {
    /// The function that delays them most, its share of the waiting, and the rank that has most of that.
    pub function: Option<(NodeId, f64, Option<String>)>,
    /// The share of the waiting in which no rank works.
    pub together: f64,
}

impl Timeline {
    /// `None` without a trace of several ranks on one clock, or if reading it would take long.
    pub async fn read(context: &RuleContext<'_>) -> Option<Self> {
        let (merged, input) = (&context.merged, context.input);
        let by_thread = Setup { grouping: Some(Grouping::Thread), ..merged.setup.clone() };
        let run = merged.runs[context.metric().run].executions().next()?.regrouped(&by_thread);
        let parts = run.parts.iter().map(|part| &**part).collect();
        let traces = Traces::open(Traces::inputs([("", parts)].into_iter(), &merged.setup)).await;
        let traces = input
            .tolerate(traces.all_readable())
            .filter(|own| !own.share_clock.contains(&false))?;
        let lanes = traces.lanes(&merged.setup, "", false);
        let by_source: FxHashMap<_, _> =
            lanes.iter().map(|own| ((own.input, &own.own().source), own)).collect();
        let mains = main_sources(&run).filter_map(|index| {
            let (naming, source) = run.source(index);
            Some((naming.group(source, Grouping::Rank)?.label, *by_source.get(&(index.0, source))?))
        });
        let mains = Vec::from_iter(mains);
        let records: u64 = mains.iter().map(|own| own.1.own().count).sum();
        // Among many ranks, the late one might not be among those that are read.
        if !(2..=MOST_RANKS).contains(&mains.len())
            || (records > MOST_RECORDS && !input.request.is_thorough)
        {
            return None;
        }
        let range = merged.setup.excerpt.as_ref().map(|own| [own.from, own.to].map(nanoseconds));
        let [from, to] = range.unwrap_or([0, traces.duration()]);
        let (step, mut ranks) = ((to - from) / MOMENTS + 1, Vec::new());
        for (label, lane) in mains {
            let times = Vec::from_iter((0..MOMENTS).map(|own| lane.origin + from + own * step));
            let mut nodes =
                input.tolerate(nodes_at(&lane.trace, &[lane.line], &times, step).await)?.pop()?;
            let mut latest = ABSENT;
            for node in &mut nodes {
                let placed = Some(*node)
                    .filter(|&own| own < ABSENT)
                    .and_then(|own| run.parts[lane.input].place(own));
                let shown = placed
                    .and_then(|own| merged.node_map().map_or(Some(own), |map| map.target(own)));
                // A rank that is off its core is still where it was.
                latest = if *node == IDLE { latest } else { shown.unwrap_or(ABSENT) };
                *node = latest;
            }
            ranks.push((label, nodes));
        }
        Some(Self { ranks })
    }

    /// `calls` ascend. `function_of` gives the function that a working node is counted for.
    ///
    /// What the late rank runs last is often innocent. So each wait is shared among the functions in which
    /// that rank has spent longer than the waiting one, since this last waited.
    pub fn delay(
        &self,
        context: &RuleContext<'_>,
        calls: &[NodeId],
        function_of: &dyn Fn(NodeId) -> NodeId,
    ) -> Option<Delay> {
        let (tree, mut functions) = (context.tree(), FxHashMap::default());
        let works = |node: NodeId| node < ABSENT && context.categories.of(node) != Category::Mpi;
        let mut blame = IndexMap::<_, (NodeId, Vec<f64>), FxBuildHasher>::default();
        let (mut waited, mut together) = (0.0, 0.0);
        for (_, own) in &self.ranks {
            let waits = |node: &NodeId| *node < ABSENT && context.is_waiting[node.index()];
            let (mut since, mut start) = (0, 0);
            for stretch in own.chunk_by(|a, b| waits(a) == waits(b)) {
                let moments = start..start + stretch.len();
                start = moments.end;
                if !waits(&stretch[0]) {
                    continue;
                }
                let since = std::mem::replace(&mut since, moments.end);
                let counted = moments.filter(|&moment| tree.is_within(own[moment], calls));
                let worker =
                    |moment: usize| self.ranks.iter().position(|other| works(other.1[moment]));
                let workers = Vec::from_iter(counted.map(|moment| (moment, worker(moment))));
                let caused = workers.iter().filter(|own| own.1.is_some()).count() as f64;
                (waited, together) =
                    (waited + workers.len() as f64, together + workers.len() as f64 - caused);
                let Some((end, late)) = workers.iter().rev().find_map(|own| Some((own.0, own.1?)))
                else {
                    continue;
                };
                let mut excess = IndexMap::<_, (NodeId, f64), FxBuildHasher>::default();
                for (nodes, sign) in [(&self.ranks[late].1, 1.0), (own, -1.0)] {
                    for &node in nodes[since..=end].iter().filter(|&&node| works(node)) {
                        let function = *functions.entry(node).or_insert_with(|| function_of(node));
                        excess.entry(tree.scope_id(function)).or_insert((function, 0.0)).1 += sign;
                    }
                }
                excess.retain(|_, own| own.1 > 0.0);
                let sum: f64 = excess.values().map(|own| own.1).sum();
                for (scope, (function, longer)) in excess {
                    let entry = blame
                        .entry(scope)
                        .or_insert_with(|| (function, vec![0.0; self.ranks.len()]));
                    entry.1[late] += caused * longer / sum;
                }
            }
        }
        let sums =
            blame.into_values().map(|(node, by_rank)| (by_rank.iter().sum::<f64>(), node, by_rank));
        let function = sums.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(sum, node, by_rank)| {
            let late = by_rank.iter().position(|&own| own > MOSTLY * sum);
            (node, sum / waited, late.map(|rank| self.ranks[rank].0.clone()))
        });
        (waited > 0.0).then(|| Delay { function, together: together / waited })
    }
}
