//! Puts inputs together as a `Setup` says: one tree, and the columns of each run on it.

use std::cell::Cell;
use std::sync::Arc;

use super::deferred::read_deferred;
use super::merge::{Rules, merge};
use super::runs::{Arrangement, Choice, Input, Member, Part, Run, compare, scale_by_threads};
use super::study::{Predictor, Repeats};
use super::summary::{Categories, check_rules};
use super::sums::sums;
use super::trace::{Traces, profiles_in_range};
use super::{Mode, Outcome, Setup};
use crate::error::{Error, Result};
use crate::profile::{Profile, Sorting, Tree, in_run, make_unique};

#[derive(Clone)]
pub struct MergedProfile {
    /// The merged tree with the metrics of all runs. Its own sources mean nothing: the runs have
    /// them.
    pub profile: Arc<Profile>,
    pub runs: Vec<Run>,
    pub baseline: usize,
    /// The setup that was applied, with its mode decided and every input listed.
    pub setup: Setup,
    pub arrangement: Arc<Arrangement>,
    /// The metric that the scaling loss is of.
    pub scaled: Option<String>,
    /// Where `runs` are configurations: what they were made from, and its metrics after transforms.
    pub single_runs: Option<Arc<Self>>,
    pub repeats: Option<Repeats>,
    /// The models behind the metric `predicted`.
    pub predictor: Option<Arc<Predictor>>,
    /// What each of the setup's transforms did.
    pub outcomes: Vec<Outcome>,
    /// Whether the costs are computed from a trace of which a part was damaged or could not be read.
    pub has_trace_defects: bool,
}

impl MergedProfile {
    /// One run for each execution, whatever the setup's study groups. `notices` come from reading
    /// the inputs.
    pub(super) async fn ungrouped(
        inputs: &[Input],
        setup: Setup,
        mut notices: Vec<String>,
        done: &Cell<f64>,
    ) -> Result<Self> {
        check_rules(&setup.categories)?;
        let arrangement = Arc::new(Arrangement::new(inputs, &setup)?);
        let mut setup = Setup { transforms: Vec::new(), ..arrangement.setup.clone() };
        notices.extend(arrangement.notices.iter().cloned());
        let mut parts: Vec<_> = arrangement.used().flat_map(|run| run.parts.clone()).collect();
        let mut has_trace_defects = false;
        if let Some(time_range) = &setup.excerpt {
            let runs = arrangement.used().map(|run| (&*run.name, Vec::from_iter(&run.parts)));
            let traces = Traces::open(Traces::inputs(runs, &setup)).await.all_readable()?;
            let profiles = profiles_in_range(&traces, &setup, time_range, done).await?;
            parts.iter_mut().zip(profiles).for_each(|(part, profile)| part.profile = profile);
            has_trace_defects = !traces.notices().is_empty();
            notices.extend(traces.notices());
        } else {
            read_deferred(&mut parts, &setup.more_metrics, &mut notices).await?;
        }
        let (tree, parts) = join(parts, &setup, &mut notices);
        let mut runs = runs_of(&arrangement, &parts, &setup, &mut notices)?;
        if setup.scaling.is_some() && runs.len() > 1 {
            notices.extend(scale_by_threads(&mut runs, &setup, done).await?);
            // Without a count for each run, the order that the user gave is the better guess.
            if runs.iter().all(|run| run.threads.is_some() || run.plan.has_count()) {
                runs.order_by_key(|run| run.scale().0.all);
            }
        }
        let baseline = runs.iter().position(|run| Some(&run.id) == setup.baseline.as_ref());
        setup.baseline.take_if(|_| baseline.is_none() && !setup.study.groups());
        let baseline = baseline.unwrap_or(0);
        let title = title_of(&runs);
        let singled_out = setup.singled_out.as_ref().filter(|_| !setup.study.is_on());
        if let Some(pair) = singled_out.and_then(|id| single_out(&runs, id)) {
            (runs, setup.scaling) = (pair, None);
        } else {
            setup.singled_out = None;
        }

        let is_as_loaded = matches!(&runs[..], [run] if run.is_whole && run.parts.len() == 1)
            && setup.mode == Some(Mode::Pool)
            && notices == parts[0].profile.notices;
        let (mut profile, mut scaled) = (parts[0].profile.clone(), None);
        if !is_as_loaded {
            let mut metrics = Vec::new();
            for (index, run) in runs.iter().enumerate() {
                let own = sums(run, &tree, setup.counts_idle, &mut notices, done).await?;
                metrics.extend(own.into_iter().map(|metric| metric.of_run(index, &run.name)));
            }
            if runs.len() > 1 && !setup.study.groups() {
                let (scaling, leading) = (setup.scaling, &setup.scaled);
                scaled = compare(
                    &mut metrics,
                    &runs,
                    baseline,
                    scaling,
                    leading,
                    tree.len(),
                    &mut notices,
                );
            }
            let is_uniform = parts.iter().all(|part| part.profile.format == profile.format);
            let format = if is_uniform { profile.format } else { "Several formats" };
            let accesses = if parts.len() == 1 { profile.accesses.clone() } else { Vec::new() };
            make_unique(metrics.iter_mut().map(|metric| &mut metric.name));
            let rounding =
                parts.iter().fold(0.0, |most: f64, part| most.max(part.profile.rounding));
            profile = Arc::new(Profile {
                title,
                format,
                rounding,
                accesses,
                notices,
                ..profile.with_tree(tree, metrics)
            });
        }
        let outcomes = Vec::new();
        Ok(Self {
            profile,
            runs,
            baseline,
            setup,
            arrangement,
            scaled,
            single_runs: None,
            repeats: None,
            predictor: None,
            outcomes,
            has_trace_defects,
        })
    }

    /// Whether the inputs were put together as `setup` says, whatever the transforms. The setup must
    /// list every input. A single input needs no mode.
    pub fn is_merged_as(&self, setup: &Setup) -> bool {
        let mode = setup.mode.or((setup.inputs.len() == 1).then_some(Mode::Pool));
        // A scaling that was asked for and dropped has left a notice.
        self.arrangement.setup.scaling == setup.scaling
            && self.setup
                == Setup { mode, transforms: self.setup.transforms.clone(), ..setup.clone() }
    }

    /// About how much memory the tree, the columns and the maps take. Some of it may be an input's.
    pub fn byte_size(&self) -> usize {
        const NODE_BYTES: usize = 18;
        let of_repeats = self.repeats.iter().flat_map(|own| &own.profile.metrics);
        let metrics = self.profile.metrics.iter().chain(of_repeats);
        let columns = metrics.map(|own| own.inclusive.byte_size() + own.exclusive.byte_size());
        let maps = self.parts().flat_map(|part| part.map.as_deref());
        let maps = maps.chain(self.node_map().map(|node_map| &node_map.targets[..]));
        NODE_BYTES * self.profile.tree.len()
            + columns.sum::<usize>()
            + maps.map(size_of_val).sum::<usize>()
    }

    /// The runs without the twin that singling out a source makes.
    pub fn distinct_runs(&self) -> &[Run] {
        if self.setup.singled_out.is_some() { &self.runs[..1] } else { &self.runs }
    }

    /// Each input that takes part, once.
    pub fn parts(&self) -> impl Iterator<Item = &Arc<Part>> {
        self.distinct_runs().iter().flat_map(Run::executions).flat_map(|run| &run.parts)
    }

    /// The traces of [`Self::parts`], in that order.
    pub fn traces(&self) -> impl Future<Output = Traces> + use<> {
        let runs = self.distinct_runs().iter().flat_map(Run::executions);
        let runs = runs.map(|run| (&*run.name, run.parts.iter().map(|part| &**part).collect()));
        Traces::open(Traces::inputs(runs, &self.setup))
    }

    /// What users call the things that statistics are taken over.
    pub fn noun(&self) -> &'static str {
        self.runs.iter().max_by_key(|run| run.peers().len()).map_or("ranks", Run::noun)
    }

    pub fn categories(&self) -> Categories {
        Categories::new(&self.profile, &self.setup.categories)
    }

    pub fn source_count(&self) -> usize {
        let members = self.runs.iter().flat_map(|run| &run.members);
        members.map(|member| member.sources.len()).sum()
    }

    /// A metric's name, if `name` has the id of its run in the place of the run's name. A run of one
    /// input had its id for a name in the first release, and saved formulas still say so.
    pub fn metric_by_run_id(&self, name: &str) -> Option<String> {
        let mut runs = self.runs.iter().filter(|run| !run.name.is_empty());
        runs.find_map(|run| {
            Some(in_run(&run.name, name.strip_prefix(&run.id)?.strip_prefix(": ")?).0)
        })
    }
}

/// `parts` are those of the runs that take part, in their order.
fn runs_of(
    arrangement: &Arrangement,
    parts: &[Arc<Part>],
    setup: &Setup,
    notices: &mut Vec<String>,
) -> Result<Vec<Run>> {
    let mut parts = parts.iter().cloned();
    let runs = arrangement.used().map(|plan| {
        let name = if setup.mode == Some(Mode::Compare) { &plan.name } else { "" };
        Run::new(
            name.to_owned(),
            plan.clone(),
            parts.by_ref().take(plan.parts.len()).collect(),
            setup,
        )
    });
    let runs: Vec<_> = runs.collect();
    let empty = runs.iter().filter(|run| run.members.is_empty() && !run.is_whole);
    let empty: Vec<_> = empty.map(|run| &*run.name).collect();
    if empty.len() == runs.len() {
        return Err(Error::request(match setup.excluded.is_empty() {
            true => "No rank or thread fits this choice. Try 0-7, rank 3 or thread 0.",
            false => "At least one rank or thread must count.",
        }));
    } else if !empty.is_empty() {
        notices.push(format!(
            "No rank or thread of {} is chosen, so it shows no cost.",
            empty.join(", ")
        ));
    }
    Ok(runs)
}

fn join(
    mut parts: Vec<Part>,
    setup: &Setup,
    notices: &mut Vec<String>,
) -> (Arc<Tree>, Vec<Arc<Part>>) {
    // The runs of a published study share one tree.
    let first = parts[0].profile.tree.clone();
    if parts.iter().all(|part| Arc::ptr_eq(&part.profile.tree, &first)) {
        return (first, parts.into_iter().map(Arc::new).collect());
    }
    let trees: Vec<_> = parts.iter().map(|part| &*part.profile.tree).collect();
    let joined = merge(
        &trees,
        Rules { across_builds: setup.mode == Some(Mode::Compare), onto_first: setup.onto_first },
    );
    if joined.has_functions_only {
        notices
            .push("Some inputs have no loops and lines, so only functions are shown.".to_owned());
    }
    let unplaced = parts.iter().zip(&joined.unplaced).filter_map(|(part, nodes)| {
        let metric = part.profile.metrics.iter().find(|metric| metric.total() > 0.0)?;
        let share = 100.0 * metric.inclusive.sum(nodes.iter().copied()) / metric.total();
        (share > 0.0).then(|| format!("{}: {share:.2}% of {}", part.name(), metric.name))
    });
    let unplaced: Vec<_> = unplaced.collect();
    if !unplaced.is_empty() {
        let unplaced = unplaced.join("; ");
        notices.push(format!("This cost found no place in the tree of {}, and stays with the rows marked partial. {unplaced}.", parts[0].name()));
    }
    parts.iter_mut().zip(joined.maps).for_each(|(part, map)| part.map = Some(map.into()));
    (Arc::new(joined.tree), parts.into_iter().map(Arc::new).collect())
}

/// Splits a single run in two: the mean of the other members, and those that `id` means.
fn single_out(runs: &[Run], id: &str) -> Option<Vec<Run>> {
    const OTHERS: &str = "mean of the others";
    const LONGEST_NAME: usize = 40;
    let [run] = runs else { return None };
    let choice = id.strip_prefix("mean of ").map(|typed| Choice::new(typed, &[]));
    let is_meant = |member: &Member| {
        let (naming, source) = run.source(member.sources[0]);
        choice
            .as_ref()
            .map_or_else(|| run.member_id(member) == id, |own| own.lists(naming, source, 0))
    };
    let (one, others): (Vec<_>, Vec<_>) = run.peers().iter().cloned().partition(is_meant);
    let of = |id: &str, name: &str, members, is_mean| {
        let (id, name, helper_count) = (id.to_owned(), name.to_owned(), 0);
        let mut own =
            Run { id, name, members, helper_count, is_whole: false, is_mean, ..run.clone() };
        own.count_chosen_ranks();
        own
    };
    let label = match &one[..] {
        [] => return None,
        [only] => only.label.clone(),
        _ if id.len() <= LONGEST_NAME => id.to_owned(),
        several => format!("mean of {} {}", several.len(), run.noun()),
    };
    let is_mean = one.len() > 1;
    (!others.is_empty())
        .then(|| vec![of(OTHERS, OTHERS, others, true), of(id, &label, one, is_mean)])
}

pub(super) fn title_of(runs: &[Run]) -> String {
    match runs {
        [run] if run.parts.len() == 1 => run.parts[0].profile.title.clone(),
        [run] => run.plan.name.clone(),
        [a, b] => format!("{} and {}", a.name, b.name),
        _ => format!("{} and {} more", runs[0].name, runs.len() - 1),
    }
}
