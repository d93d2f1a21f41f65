//! Where in the tree one run costs more than another.

use super::rule_context::{RuleContext, costliest};
use crate::analysis::Noise;
use crate::profile::statistics::descending;
use crate::profile::{NodeId, Side, Sorting};

const MOST_LISTED: usize = 5;

pub struct GrowthSite {
    pub contexts: Vec<NodeId>,
    pub side: Side,
    pub growth: f64,
}

impl GrowthSite {
    /// The context that grew most, what a sentence calls the site, and whether the growth is spread
    /// over the code below it.
    pub fn subject(
        &self,
        context: &RuleContext<'_>,
        grew: &dyn Fn(NodeId) -> f64,
    ) -> (NodeId, String, bool) {
        let node = costliest(&self.contexts, grew);
        let is_spread = self.side == Side::Inclusive && !context.is_waiting[node.index()];
        let name = match is_spread {
            true if node == NodeId::ROOT => "The rest of the program".to_owned(),
            true => format!("The code below {}", context.name(node)),
            false => context.name(node),
        };
        (node, name, is_spread)
    }
}

/// Finds first the functions whose own cost grew by `least`, and then the deepest contexts that
/// have at least as much of the remaining growth below them. A call that waits counts as a whole.
/// What `noise` explains is no site.
pub fn growth_sites(
    context: &RuleContext<'_>,
    noise: &Noise<'_>,
    growth_at: &dyn Fn(NodeId, Side) -> f64,
    least: f64,
) -> Vec<GrowthSite> {
    let (tree, is_waiting) = (context.tree(), |node: NodeId| context.is_waiting[node.index()]);
    let side = |node| if is_waiting(node) { Side::Inclusive } else { Side::Exclusive };
    let (mut sites, mut left) = (Vec::new(), vec![0.0; tree.len()]);
    let mut spread = Vec::new();
    for contexts in context.functions(&|node| !is_waiting(tree.parent(node))) {
        let own = |&node: &NodeId| growth_at(node, side(node));
        let growth = contexts.iter().map(own).sum();
        if growth >= least
            && noise.is_exceeded(&|metric| metric.over(tree, &contexts, side(contexts[0])))
        {
            sites.push(GrowthSite { side: side(contexts[0]), contexts, growth });
        } else if growth > 0.0 {
            // What only moved from one caller to another is no growth.
            let gained: f64 = contexts.iter().map(|node| own(node).max(0.0)).sum();
            contexts
                .iter()
                .for_each(|node| left[node.index()] = own(node).max(0.0) * growth / gained);
        } else {
            contexts.iter().for_each(|node| left[node.index()] = own(node).min(0.0));
        }
    }
    // What is listed already must not make the rest look sure.
    let is_real = |node: NodeId, [functions, spread]: &[&Vec<GrowthSite>; 2]| {
        let is_below = |own: &NodeId| (node..tree.subtree_end(node)).contains(own);
        let mut tops = Vec::from_iter(spread.iter().map(|site| site.contexts[0]).filter(is_below));
        tops.sort_unstable();
        let is_left = |own: &NodeId| {
            is_below(own) && !tops.iter().any(|&top| (top..tree.subtree_end(top)).contains(own))
        };
        let listed = functions
            .iter()
            .map(|site| (Vec::from_iter(site.contexts.iter().copied().filter(is_left)), site.side));
        let listed = Vec::from_iter(listed.chain([(tops.clone(), Side::Inclusive)]));
        noise.is_exceeded(&|metric| {
            let parts = listed.iter().map(|(contexts, side)| metric.over(tree, contexts, *side));
            metric.inclusive.get(node) - parts.sum::<f64>()
        })
    };
    for node in tree.descendants().rev() {
        let growth = left[node.index()].min(growth_at(node, Side::Inclusive).max(0.0));
        if growth >= least && tree.kind(node).is_function() && is_real(node, &[&sites, &spread]) {
            spread.push(GrowthSite { contexts: vec![node], side: Side::Inclusive, growth });
        } else {
            left[tree.parent(node).index()] += left[node.index()].min(growth);
        }
    }
    let growth = left[0].min(growth_at(NodeId::ROOT, Side::Inclusive));
    spread.extend(
        (growth >= least && is_real(NodeId::ROOT, &[&sites, &spread])).then(|| GrowthSite {
            contexts: vec![NodeId::ROOT],
            side: Side::Inclusive,
            growth,
        }),
    );
    spread.order_by_key(|site| descending(site.growth));
    for site in spread.into_iter().take(MOST_LISTED) {
        if sites
            .iter()
            .all(|known| tree.scope_id(known.contexts[0]) != tree.scope_id(site.contexts[0]))
        {
            sites.push(site);
        }
    }
    sites.order_by_key(|site| descending(site.growth));
    sites.truncate(MOST_LISTED);
    sites
}
