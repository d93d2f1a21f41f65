//! Applies a transform to a merged profile.

use std::sync::Arc;

use super::node_actions::{self, NodeAction};
use super::node_map::NodeMap;
use super::rebuilding;
use super::step::{Operation, Outcome, Transform};
use crate::analysis::{Matcher, MergedProfile, MetricRegistry, Repeats, Run, TRACE_TIME};
use crate::language::syntax::Fault;
use crate::profile::{MemoryAccess, Metric, NodeId, Profile, Side, Sorting};

/// Transforms are limited because each takes a pass over the tree, and anyone can write a link.
const MOST_STEPS: usize = 100;

impl MergedProfile {
    /// This profile with one more transform applied.
    pub fn transformed(self: &Arc<Self>, step: &Transform) -> Self {
        let mut outcome = Outcome {
            fault: None,
            reasons: Vec::new(),
            match_count: 0,
            totals: self.profile.metrics.iter().map(Metric::total).collect(),
            had_values: self.profile.metrics.iter().map(Metric::has_values).collect(),
        };
        let mut result = match self.matches_of(step, &mut outcome.reasons) {
            Ok(is_match) if is_match.contains(&true) => {
                outcome.match_count = is_match.iter().filter(|&&is_match| is_match).count();
                self.with_actions(&node_actions::decide(&self.profile, step.operation, is_match))
            }
            unmatched => {
                outcome.fault = unmatched.err();
                let keeps_nothing = matches!(step.operation, Operation::Focus | Operation::Filter)
                    && outcome.fault.is_none();
                if keeps_nothing {
                    self.with_actions(&vec![NodeAction::Dropped; self.profile.tree.len()])
                } else {
                    Self::clone(self)
                }
            }
        };
        result.setup.transforms.push(step.clone());
        result.outcomes.push(outcome);
        result
    }

    /// A profile of only the subtrees of `nodes`, which must be ascending.
    pub fn extracted(&self, nodes: &[NodeId]) -> Self {
        let mut is_match = vec![false; self.profile.tree.len()];
        nodes.iter().for_each(|node| is_match[node.index()] = true);
        self.with_actions(&node_actions::decide(&self.profile, Operation::Focus, is_match))
    }

    /// The metrics of a time range take the place of the measured ones, and the other way round. A
    /// step from the other side goes by these, and for any other step there are none.
    pub fn stand_ins(&self, step: &Transform) -> Vec<String> {
        let is_of_trace = step.metrics.iter().any(|name| name.contains(TRACE_TIME));
        let goes_by_metrics =
            step.operation == Operation::Prune || step.pattern.contains("clusive");
        if !goes_by_metrics
            || step.metrics.is_empty()
            || is_of_trace == self.setup.excerpt.is_some()
        {
            return Vec::new();
        }
        let with_values = self.profile.metrics.iter().filter(|metric| metric.total() != 0.0);
        let count = if is_of_trace { 1 } else { usize::MAX };
        let names = with_values.map(|metric| metric.bare_name().to_owned());
        indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter(names)
            .into_iter()
            .take(count)
            .collect()
    }

    fn matches_of(
        self: &Arc<Self>,
        step: &Transform,
        reasons: &mut Vec<(String, usize)>,
    ) -> Result<Vec<bool>, Fault> {
        let stand_ins = self.stand_ins(step);
        let step = &Transform {
            metrics: if stand_ins.is_empty() { step.metrics.clone() } else { stand_ins },
            ..step.clone()
        };
        let leading = step.metrics.first().map_or("", String::as_str);
        if self.outcomes.len() >= MOST_STEPS {
            return Err(Fault::whole(format!("There may be {MOST_STEPS} transforms.")));
        } else if step.operation != Operation::Prune {
            let matcher = Matcher::new(&step.pattern, self, &step.formulas, leading)?;
            if !matcher.is_match.contains(&true) {
                *reasons = matcher.reasons();
            }
            return Ok(matcher.is_match);
        }
        if !(0.0..=100.0).contains(&step.percent) {
            return Err(Fault::whole("The percent to prune below must be from 0 to 100."));
        }
        let (registry, mut is_small) = (
            MetricRegistry::new(self.clone(), &step.formulas),
            vec![true; self.profile.tree.len()],
        );
        for name in step.metrics.iter().collect::<rustc_hash::FxHashSet<_>>() {
            let all: Vec<_> =
                registry.get(name).into_iter().chain(registry.namesakes(name)).collect();
            if all.is_empty() {
                return Err(Fault::whole(format!("There is no metric {name}.")));
            }
            for metric in all
                .into_iter()
                .filter_map(|definition| registry.cost_behind(definition))
                .map(|cost| registry.magnitudes(cost))
            {
                let least = (metric.total() * step.percent / 100.0).abs();
                metric
                    .column(Side::Inclusive)
                    .entries()
                    .filter(|entry| entry.1.abs() >= least)
                    .for_each(|(node, _)| is_small[node.index()] = false);
            }
        }
        is_small[0] = false;
        Ok(if step.percent > 0.0 && !step.metrics.is_empty() { is_small } else { Vec::new() })
    }

    fn with_actions(&self, actions: &[NodeAction]) -> Self {
        let old = &self.profile;
        let (tree, [targets, call_targets]) = rebuilding::rebuild(old, actions);
        let step = NodeMap {
            from: old.tree.clone(),
            to: Arc::new(tree),
            targets,
            call_targets,
            rounding: old.rounding,
        };
        let mut scratch = step.scratch();
        let mut moved = |profile: &Profile| {
            let costs = profile.metrics.iter().filter(|metric| !metric.is_computed);
            Vec::from_iter(costs.map(|metric| step.metric(metric, &mut scratch)))
        };
        let (mut metrics, tree, mut result) = (moved(old), step.to.clone(), self.clone());
        result.repeats = self.repeats.as_ref().map(|Repeats { profile }| Repeats {
            profile: Arc::new(profile.with_tree(tree.clone(), moved(profile))),
        });
        result.predictor = None;
        let failure = (self.scaled.is_some() || self.predictor.is_some())
            .then(|| result.add_computed(&mut metrics, &tree, &mut Vec::new()).err());
        let same =
            |node: NodeId| step.target(node).filter(|&new| tree.scope(new) == old.tree.scope(node));
        let accesses = old.accesses.iter().filter_map(|access| {
            Some(MemoryAccess {
                node: same(access.node)?,
                allocator: access.allocator.and_then(same),
                ..*access
            })
        });
        let mut profile =
            Profile { accesses: accesses.collect(), ..old.with_tree(tree.clone(), metrics) };
        profile.accesses.order_by_key(|access| access.node);
        profile.notices.extend(failure.flatten().map(|error| error.to_string()));
        if self.scaled.is_some() && result.scaled.is_none() {
            let notice = "There is no scaling loss, since the transforms leave a run without cost.";
            profile.notices.push(notice.to_owned());
        }
        let whole = Arc::new(match self.node_map() {
            Some(earlier) => earlier.followed_by(&step),
            None => step,
        });
        let runs = self
            .runs
            .iter()
            .map(|run| Run { node_map: Some(whole.clone()), ..run.clone() })
            .collect();
        Self { profile: Arc::new(profile), runs, ..result }
    }

    /// The map from the merged tree to the transformed one, if they differ.
    pub fn node_map(&self) -> Option<&NodeMap> {
        self.runs[0].node_map.as_deref()
    }
}
