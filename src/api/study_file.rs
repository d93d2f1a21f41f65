//! Reduces runs to what a published study keeps: the costliest contexts of functions, and their sums.

use rustc_hash::FxHashMap;

use crate::analysis::{MergedProfile, Run};
use crate::formats::study::{self, OwnCosts, SMALL_CONTEXTS, StudyRun};
use crate::profile::statistics::descending;
use crate::profile::{Kind, Metric, NodeId, Scope, Sorting, Tree, TreeBuilder};

/// A host's time and a GPU's, at most.
const MOST_METRICS: usize = 2;

/// The tree of the functions among the nodes that are `kept`, without call sites, and the node that
/// gets each old one's own cost.
fn functions(tree: &Tree, is_kept: &dyn Fn(NodeId) -> bool) -> (Tree, Vec<NodeId>) {
    let (mut new, mut children) = (TreeBuilder::default(), FxHashMap::default());
    let (mut targets, mut is_small) = (vec![NodeId::ROOT; tree.len()], vec![false; tree.len()]);
    for node in tree.counted() {
        let (own, above, scope) = (node.index(), tree.parent(node).index(), tree.scope(node));
        (targets[own], is_small[own]) = (targets[above], is_small[above]);
        if is_small[own] || scope.kind.is_lexical() {
            continue;
        }
        is_small[own] = !is_kept(node);
        let [name, file, module] =
            [scope.name, scope.file, scope.module].map(|id| tree.scopes().name(id));
        let scope = match is_small[own] {
            true => Scope::named(Kind::Function, new.scopes.intern_as_it_is(SMALL_CONTEXTS)),
            false => {
                let [name, file, module] =
                    [name, file, module].map(|own| new.scopes.intern_as_it_is(own));
                Scope { name, file, module, ..scope }
            }
        };
        let (parent, scope) = (targets[above], new.scopes.intern(scope));
        targets[own] =
            *children.entry((parent, scope)).or_insert_with(|| new.push(parent, scope, None));
    }
    let (tree, new_id) = new.finish(|_| true);
    (tree, targets.into_iter().map(|node| new_id[node.index()]).collect())
}

fn kept_metrics(merged: &MergedProfile, run: usize) -> impl Iterator<Item = &Metric> {
    let mut costs = Vec::from_iter(merged.profile.metrics_of_run(run).1);
    costs.retain(|own| own.total() != 0.0 && !own.counts_calls);
    costs.order_by_key(|own| !own.shown);
    costs
        .into_iter()
        .enumerate()
        .filter(|(place, own)| *place == 0 || own.shown)
        .map(|own| own.1)
        .take(MOST_METRICS)
}

/// The file of all runs of `merged`, with the contexts that have the largest share of any run.
/// `describe` gives all of a run but its costs.
pub fn study_file(
    merged: &MergedProfile,
    most_contexts: usize,
    describe: &dyn Fn(&Run) -> StudyRun,
) -> Vec<u8> {
    let (tree, mut shares) = (&*merged.profile.tree, vec![0.0f64; merged.profile.tree.len()]);
    for metric in (0..merged.runs.len()).flat_map(|run| kept_metrics(merged, run)) {
        for (node, value) in metric.inclusive.entries() {
            shares[node.index()] = shares[node.index()].max((value / metric.total()).abs());
        }
    }
    let mut ranked = Vec::from_iter(tree.counted().filter(|&node| !tree.kind(node).is_lexical()));
    ranked.order_by_key(|&node| (descending(shares[node.index()]), node));
    let mut is_kept = vec![false; tree.len()];
    ranked.into_iter().take(most_contexts).for_each(|node| is_kept[node.index()] = true);
    let (reduced, targets) = functions(tree, &|node| is_kept[node.index()]);

    let own_costs = |metric: &Metric| {
        let mut values = vec![0.0; reduced.len()];
        for node in [NodeId::ROOT].into_iter().chain(tree.counted()) {
            values[targets[node.index()].index()] +=
                Metric::beyond_children(&metric.inclusive, tree, node, merged.profile.rounding);
        }
        OwnCosts { name: metric.bare_name().to_owned(), unit: metric.unit.clone(), values }
    };
    let runs = merged.runs.iter().enumerate().map(|(position, run)| {
        let first = kept_metrics(merged, position).next();
        let size = first.map_or(0.0, |metric| merged.sample_size(position, metric));
        let metrics = Vec::from_iter(kept_metrics(merged, position).map(own_costs));
        let sample_count =
            first.filter(|_| size > 0.0 && metrics.len() == 1).map(|metric| metric.total() / size);
        StudyRun { metrics, sample_count, ..describe(run) }
    });
    study::write(&reduced, &Vec::from_iter(runs))
}
