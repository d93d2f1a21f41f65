//! What all rules share: the examined metric, the functions, the waiting calls, and the making of a
//! finding.

use std::sync::Arc;

use super::finding::{Finding, FindingColumns, FindingKind, FindingTarget};
use super::input::FindingsInput;
use super::wait_calls::FAMILIES;
use crate::analysis::{Matcher, MergedProfile, Setup, sample_size};
use crate::profile::statistics::descending;
use crate::profile::{Metric, NodeId, Side, Tree, base_name, in_sentence};
use crate::storage::pause;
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
    pub waits: Vec<Vec<NodeId>>,
    /// For each node, whether it is a call that waits, or lies below one.
    pub is_waiting: Vec<bool>,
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
        let is_waiting = vec![false; rows.tree().len()];
        let mut context = Self {
            input,
            merged,
            setup,
            metric,
            waits: Vec::new(),
            is_waiting,
            rows,
            function_rows,
        };
        for family in &FAMILIES {
            pause().await;
            let calls = family.calls(context.tree(), |pattern| context.matches(pattern));
            for &call in &calls {
                let end = context.tree().subtree_end(call);
                context.is_waiting[call.index()..end.index()].fill(true);
            }
            context.waits.push(calls);
        }
        context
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
        if self.tree().kind(node).is_lexical() { caption } else { in_sentence(&caption) }
    }

    /// The nearest function above `node` that is the program's own, or else the root.
    pub fn caller(&self, mut node: NodeId) -> NodeId {
        let tree = self.tree();
        loop {
            node = tree.frame(tree.parent(node));
            let name = tree.scopes().name(tree.scope(node).name);
            let module =
                base_name(tree.scopes().name(tree.scope(node).module)).trim_start_matches('<');
            let is_foreign = name.contains("@0x")
                || RUNTIMES.iter().any(|start| name.starts_with(start))
                || SYSTEM_MODULES.iter().any(|start| module.starts_with(start));
            if node == NodeId::ROOT || (tree.kind(node).is_function() && !is_foreign) {
                return node;
            }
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
        ranked.sort_by_key(|pair| descending(pair.1));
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
        Finding { kind, function, run: None, message, evidence: Vec::new(), gain: None, target }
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
