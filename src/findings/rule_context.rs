//! What all rules share: the examined metric, the functions, the waiting calls, and the making of a
//! finding.

use std::sync::Arc;

use super::finding::{Finding, FindingColumns, FindingKind, FindingTarget, Gain};
use super::input::FindingsInput;
use super::wait_calls::WAITS_OF_MPI;
use super::wording::gain_text;
use crate::analysis::{
    Categories, Category, Matcher, MergedProfile, Setup, Summary, SummaryRequest, is_time,
    sample_size,
};
use crate::profile::statistics::descending;
use crate::profile::{Metric, NodeId, Side, Sorting, Tree, base_name, in_sentence, seconds_in};
use crate::storage::pause;
use crate::views::summary::{MOSTLY_ON_CORE, seconds};
use crate::views::{RowId, Rows, Shape, percent};

/// The starts of the names of runtime functions. The user can't change those, and wants to know
/// what called them.
const RUNTIMES: [&str; 13] = [
    "<",
    "MPI_",
    "PMPI_",
    "GOMP_",
    "gomp_",
    "__kmp",
    "kmp_",
    "cuda",
    "cuMem",
    "cuCtx",
    "hipMem",
    "__device_stub",
    "__pgi_",
];

const SYSTEM_MODULES: [&str; 10] = [
    "libc.",
    "libc-",
    "libm.",
    "libm-",
    "libstdc++",
    "libpthread",
    "libcuda",
    "libomp",
    "libgomp",
    "vmlinux",
];

/// Failed unwinds, and cost that is in no row, are reported from this share of the total.
pub const LEAST_LOST: f64 = 0.01;

pub struct RuleContext<'a> {
    pub input: &'a FindingsInput,
    pub merged: Arc<MergedProfile>,
    pub setup: Setup,
    /// The examined metric, by its position in the merged profile.
    pub metric: usize,
    /// The outermost calls that wait, for each of `FAMILIES`.
    pub waits: [Vec<NodeId>; 2],
    /// For each node, whether it is a call that waits, or lies below one.
    pub is_waiting: Vec<bool>,
    /// The same for all calls whose insides the user can't change, such as those of I/O.
    pub is_opaque: Vec<bool>,
    pub categories: Categories,
    pub summary: Summary,
    rows: Rows,
    function_rows: Vec<RowId>,
}

impl<'a> RuleContext<'a> {
    pub async fn new(
        input: &'a FindingsInput,
        merged: Arc<MergedProfile>,
        setup: Setup,
        metric: usize,
    ) -> Self {
        let mut rows = Rows::new(&merged.profile, Shape::BottomUp);
        let function_rows = rows.children(RowId::ROOT);
        pause().await;
        let (categories, examined) = (merged.categories(), &merged.profile.metrics[metric]);
        pause().await;
        let request = SummaryRequest {
            merged: &merged,
            categories: &categories,
            run: examined.run,
            leading: Some(metric),
            tops: &[NodeId::ROOT],
            is_thorough: input.request.is_thorough,
            done: &input.done,
        };
        let summary = input.tolerate(request.summary().await).unwrap_or_default();
        let (is_opaque, counts_time) = (categories.in_opaque_calls(rows.tree()), is_time(examined));
        let (is_waiting, waits) = (vec![false; is_opaque.len()], Default::default());
        let mut context = Self {
            input,
            merged,
            setup,
            metric,
            waits,
            is_waiting,
            is_opaque,
            categories,
            summary,
            rows,
            function_rows,
        };
        pause().await;
        let is_barrier = |node: &NodeId| {
            context.is_opaque[node.index()] && context.categories.of(*node) == Category::OpenMp
        };
        let barriers =
            context.tree().counted().filter(|&node| !context.tree().kind(node).is_lexical());
        let calls = [context.matches(WAITS_OF_MPI), barriers.filter(is_barrier).collect()];
        context.waits = calls.map(|own| context.tree().outermost(&own).collect());
        for &call in context.waits.iter().flatten() {
            context.is_waiting[call.index()..context.rows.tree().subtree_end(call).index()]
                .fill(true);
        }
        // Bytes that are allocated all lie in malloc, which says nothing.
        for (is_opaque, is_waiting) in context.is_opaque.iter_mut().zip(&context.is_waiting) {
            *is_opaque = (*is_opaque && counts_time) || *is_waiting;
        }
        context
    }

    /// Whether the node lies below an opaque call.
    pub fn is_hidden(&self, node: NodeId) -> bool {
        self.is_opaque[self.tree().parent(node).index()]
    }

    /// All contexts of the node's function, as its row has them.
    pub fn contexts_of(&self, node: NodeId) -> Vec<NodeId> {
        let mut rows = self.function_rows.iter().map(|&row| self.rows.members(row));
        rows.find(|own| own.binary_search(&node).is_ok()).map_or(vec![node], |own| own.to_vec())
    }

    /// Among how many a gain in `metric` is shared, if the run gets shorter by each one's part.
    pub fn sharers(&self, metric: &Metric) -> Option<f64> {
        let Summary { ranks, threads, is_team, .. } = self.summary;
        let threads = threads.filter(|&count| is_team || count == ranks);
        if is_time(metric) { threads } else { Some(ranks) }.map(f64::from)
    }

    /// The gain also in elapsed time, where that is known.
    pub fn timed(&self, gain: Option<Gain>, metric: &Metric, sharers: Option<f64>) -> Option<Gain> {
        let (summary, gain) = (&self.summary, gain?);
        let is_held_up =
            summary.is_least_elapsed || summary.on_core.is_some_and(|own| own < MOSTLY_ON_CORE);
        let whole = match summary.longest.filter(|_| is_held_up && is_time(metric)) {
            Some(longest) => summary.elapsed.map(|_| (longest, "the time on the cores")),
            None => summary.elapsed.map(|elapsed| (elapsed, "the elapsed time")),
        };
        let factor = metric.unit.as_deref().and_then(seconds_in);
        let Some(((whole, title), (factor, sharers))) = whole.zip(factor.zip(sharers)) else {
            return Some(gain);
        };
        let saved = (gain.value * factor / sharers).min(whole);
        let text = gain_text(&seconds(saved), saved / whole, title);
        Some(Gain {
            seconds: Some(saved),
            elapsed_percent: Some(100.0 * saved / whole),
            text,
            ..gain
        })
    }

    pub fn tree(&self) -> &Tree {
        self.rows.tree()
    }

    pub fn metric(&self) -> &Metric {
        &self.merged.profile.metrics[self.metric]
    }

    pub fn sample_size(&self) -> Option<f64> {
        sample_size(&self.merged.runs[self.metric().run], self.metric())
    }

    /// The metrics of the examined run.
    pub fn metrics(&self) -> impl Iterator<Item = &Metric> {
        self.merged.profile.metrics.iter().filter(|metric| metric.run == self.metric().run)
    }

    /// The position of the examined metric's counterpart in `run`, and the factor from that to the
    /// examined metric's unit.
    pub fn counterpart(&self, run: usize) -> Option<(usize, f64)> {
        let (first, metrics) = self.merged.profile.metrics_of_run(run);
        let mut of_run = (first..).zip(metrics).filter(|(_, own)| own.total() > 0.0);
        of_run.find_map(|(position, own)| Some((position, own.factor_to(self.metric())?)))
    }

    /// For each function, the contexts for which `keeps` holds. A function with no such context is
    /// left out.
    pub fn functions(&self, keeps: &dyn Fn(NodeId) -> bool) -> Vec<Vec<NodeId>> {
        let kept = |&row: &RowId| {
            Vec::from_iter(self.rows.members(row).iter().copied().filter(|&node| keeps(node)))
        };
        self.function_rows.iter().map(kept).filter(|contexts| !contexts.is_empty()).collect()
    }

    /// The nodes that `pattern` matches, ascending, and without those below an artificial root.
    pub fn matches(&self, pattern: &str) -> Vec<NodeId> {
        let matcher = Matcher::new(pattern, &self.merged, &[], &self.metric().name)
            .expect("the rules' patterns are sound");
        self.tree().counted().filter(|node| matcher.is_match[node.index()]).collect()
    }

    pub fn full_name(&self, node: NodeId) -> String {
        self.tree().scopes().label(self.tree().scope(node))
    }

    /// The node's name, shortened to stand in a sentence.
    pub fn name(&self, node: NodeId) -> String {
        let caption = self.tree().scopes().caption(self.tree().scope(node));
        let module = base_name(self.tree().scopes().name(self.tree().scope(node).module));
        match self.tree().kind(node).is_lexical() {
            true => caption,
            false if caption == "[unknown]" && !module.is_empty() => {
                format!("{caption} in {module}")
            }
            false => in_sentence(&caption),
        }
    }

    /// As [`Self::name`], and for a library's call also the program's function that makes it.
    pub fn placed_name(&self, node: NodeId) -> String {
        let caller = Some(self.caller(node)).filter(|&own| own != NodeId::ROOT);
        let caller = caller.filter(|_| self.is_opaque[node.index()]);
        self.name(node) + &caller.map(|own| format!(" in {}", self.name(own))).unwrap_or_default()
    }

    /// The nearest function above `node` that is the program's own, or else the root.
    pub fn caller(&self, node: NodeId) -> NodeId {
        self.own_function(self.tree().parent(node))
    }

    /// The same, but it may be the node's own function.
    pub fn own_function(&self, mut node: NodeId) -> NodeId {
        let tree = self.tree();
        loop {
            node = tree.frame(node);
            let name = tree.scopes().name(tree.scope(node).name);
            let module =
                base_name(tree.scopes().name(tree.scope(node).module)).trim_start_matches('<');
            let is_foreign = name.contains("@0x")
                || self.categories.of(node) != Category::Compute
                || RUNTIMES.iter().any(|start| name.starts_with(start))
                || SYSTEM_MODULES.iter().any(|start| module.starts_with(start));
            if node == NodeId::ROOT || (tree.kind(node).is_function() && !is_foreign) {
                return node;
            }
            node = tree.parent(node);
        }
    }

    /// Adds up the values of `nodes`, grouped by the scope of the node that `key` gives for each.
    /// The largest sum comes first, and each comes with the key of its largest value.
    pub fn ranked(
        &self,
        nodes: &[NodeId],
        key: &dyn Fn(NodeId) -> NodeId,
        value: &dyn Fn(NodeId) -> f64,
    ) -> Vec<(NodeId, f64)> {
        let mut sums = indexmap::IndexMap::<_, _, rustc_hash::FxBuildHasher>::default();
        for &node in nodes {
            let (own, value) = (key(node), value(node));
            let (best, most, sum) =
                sums.entry(self.tree().scope_id(own)).or_insert((own, value, 0.0));
            *sum += value;
            if value > *most {
                (*best, *most) = (own, value);
            }
        }
        let mut ranked: Vec<_> = sums
            .into_values()
            .map(|(node, _, sum)| (node, sum))
            .filter(|pair| pair.1 > 0.0)
            .collect();
        ranked.order_by_key(|pair| descending(pair.1));
        ranked
    }

    /// A sentence such as `Called from a (80.0%), b (20.0%).`, where `title` is `Called from`. The
    /// root is left out.
    pub fn listed(&self, title: &str, ranked: &[(NodeId, f64)]) -> Option<String> {
        let named: Vec<_> = ranked.iter().filter(|pair| pair.0 != NodeId::ROOT).collect();
        let sum: f64 = named.iter().map(|pair| pair.1).sum();
        let with_share = |&&(node, value): &&(NodeId, f64)| match named.len() {
            1 => self.name(node),
            _ => format!("{} ({})", self.name(node), percent(value / sum)),
        };
        let list = Vec::from_iter(named.iter().take(3).map(with_share)).join(", ");
        (!named.is_empty()).then(|| format!("{title} {list}."))
    }

    pub fn callers(&self, nodes: &[NodeId], value: &dyn Fn(NodeId) -> f64) -> Option<String> {
        self.listed("Called from", &self.ranked(nodes, &|node| self.caller(node), value))
    }

    /// A finding about the function of `node`, in the examined metric.
    pub fn finding(&self, kind: FindingKind, node: NodeId, side: Side, message: String) -> Finding {
        let (merged, setup) = (self.merged.clone(), self.setup.clone());
        let (is_function, metric) =
            (self.tree().kind(node).is_function(), self.metric().name.clone());
        let target = FindingTarget {
            merged,
            setup,
            node,
            is_function,
            metric,
            side,
            columns: FindingColumns::Cost,
        };
        let function = (node != NodeId::ROOT).then(|| self.full_name(self.tree().frame(node)));
        Finding { function, ..Finding::new(kind, message, target) }
    }

    pub fn warning(
        &self,
        kind: FindingKind,
        node: NodeId,
        message: String,
        evidence: String,
    ) -> Finding {
        Finding { evidence: vec![evidence], ..self.finding(kind, node, Side::Inclusive, message) }
    }
}

pub fn costliest(nodes: &[NodeId], value: &dyn Fn(NodeId) -> f64) -> NodeId {
    nodes
        .iter()
        .copied()
        .rev()
        .max_by(|&a, &b| value(a).total_cmp(&value(b)))
        .unwrap_or(NodeId::ROOT)
}
