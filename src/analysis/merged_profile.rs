//! Puts inputs together as a `Setup` says: one tree, and the columns of each run on it.

use std::cell::Cell;
use std::sync::Arc;

use super::merge::{Rules, merge};
use super::run::Part;
use super::scaling::compare;
use super::setup::InputSetup;
use super::sums::sums;
use super::trace::profiles_in_range;
use super::{Mode, Outcome, Run, Setup};
use crate::error::{Error, Result};
use crate::profile::{Profile, Tree, make_unique};
use crate::storage::InputFile;

#[derive(Clone)]
pub struct Input {
    /// The input's name, which is unique among the inputs.
    pub id: String,
    pub is_database: bool,
    pub profile: Arc<Profile>,
    /// A database's copies of source files, each with its path within the database.
    pub copies: Arc<[(String, InputFile)]>,
}

#[derive(Clone)]
pub struct MergedProfile {
    /// The merged tree with the metrics of all runs. Its own sources mean nothing: the runs have
    /// them.
    pub profile: Arc<Profile>,
    pub runs: Vec<Run>,
    pub baseline: usize,
    /// The setup that was applied, with its mode decided and every input listed.
    pub setup: Setup,
    /// For each input of the setup, the number of ranks in its data.
    pub measured_ranks: Vec<u32>,
    /// The metric of the last run that the scaling loss is of.
    pub scaled: Option<String>,
    /// What each of the setup's transforms did.
    pub outcomes: Vec<Outcome>,
    /// Whether the costs are computed from a trace of which a part was damaged or could not be read.
    pub has_trace_defects: bool,
}

impl MergedProfile {
    /// `notices` come from reading the inputs. The setup's transforms are left to
    /// [`Self::transformed`].
    pub async fn new(
        inputs: &[Input],
        setup: Setup,
        mut notices: Vec<String>,
        done: &Cell<f64>,
    ) -> Result<Self> {
        let (mut setup, listed) = completed(Setup { transforms: Vec::new(), ..setup }, inputs);
        let chosen: Vec<_> =
            setup.inputs.iter().zip(&listed).filter(|(input, _)| !input.removed).collect();
        let mut names: Vec<_> = chosen
            .iter()
            .map(|(input, _)| input.name.clone().unwrap_or_else(|| input.id.clone()))
            .collect();
        make_unique(&mut names);
        let mut profiles: Vec<_> = chosen.iter().map(|(_, profile)| Arc::clone(profile)).collect();
        let choice = setup.chosen_sources();
        let mut has_trace_defects = false;
        if let Some(time_range) = &setup.excerpt {
            let defects;
            (profiles, defects) = profiles_in_range(
                names.iter().cloned().zip(profiles).collect(),
                &setup,
                time_range,
                done,
            )
            .await?;
            has_trace_defects = !defects.is_empty();
            notices.extend(defects);
        }
        let (tree, parts) = join(names, &profiles, &setup, &mut notices);

        let mut runs = match setup.mode {
            Some(Mode::Compare) => parts
                .iter()
                .zip(&chosen)
                .map(|(part, (input, _))| {
                    let run = Run::new(part.name.clone(), vec![part.clone()], choice, &setup);
                    Run {
                        ranks: input.ranks.filter(|&ranks| ranks > 0).unwrap_or(run.ranks),
                        ..run
                    }
                })
                .collect(),
            _ => vec![Run::new(String::new(), parts.clone(), choice, &setup)],
        };
        if runs.iter().all(|run| run.members.is_empty() && !run.is_whole) {
            return Err(Error::request("No source fits this choice. Try 0-7, rank 3 or thread 0."));
        }
        let baseline =
            chosen.iter().position(|(input, _)| Some(&input.id) == setup.baseline.as_ref());
        let baseline = baseline.filter(|&run| run < runs.len()).unwrap_or(0);
        if let Some(pair) = setup.singled_out.as_ref().and_then(|label| single_out(&runs, label)) {
            (runs, setup.scaling) = (pair, None);
        } else {
            setup.singled_out = None;
        }

        let is_as_loaded = matches!(&runs[..], [run] if run.is_whole && run.parts.len() == 1)
            && setup.mode == Some(Mode::Pool)
            && notices == profiles[0].notices;
        let (mut profile, mut scaled) = (profiles[0].clone(), None);
        if !is_as_loaded {
            let mut metrics = Vec::new();
            for (index, run) in runs.iter().enumerate() {
                metrics.extend(
                    sums(run, &tree, setup.counts_idle, done)
                        .await?
                        .into_iter()
                        .map(|metric| metric.of_run(index, &run.name)),
                );
            }
            if runs.len() > 1 {
                scaled = compare(
                    &mut metrics,
                    &runs,
                    setup.scaling,
                    &setup.scaled,
                    tree.len(),
                    &mut notices,
                );
            }
            let (title, format) = described(&parts, setup.mode);
            let accesses = if parts.len() == 1 { profile.accesses.clone() } else { Vec::new() };
            make_unique(metrics.iter_mut().map(|metric| &mut metric.name));
            let rounding =
                profiles.iter().fold(0.0, |most: f64, profile| most.max(profile.rounding));
            profile = Arc::new(Profile {
                title,
                format,
                rounding,
                accesses,
                notices,
                ..profile.with_tree(tree, metrics)
            });
        }
        let measured_ranks = listed.iter().map(|profile| profile.rank_count()).collect();
        let outcomes = Vec::new();
        Ok(Self {
            profile,
            runs,
            baseline,
            setup,
            measured_ranks,
            scaled,
            outcomes,
            has_trace_defects,
        })
    }

    /// Whether the inputs were put together as `setup` says, whatever the transforms. The setup must
    /// list every input. A single input needs no mode.
    pub fn is_merged_as(&self, setup: &Setup) -> bool {
        let mode = setup.mode.or((setup.inputs.len() == 1).then_some(Mode::Pool));
        self.setup == Setup { mode, transforms: self.setup.transforms.clone(), ..setup.clone() }
    }

    /// About how much memory the tree, the columns and the maps take. Some of it may be an input's.
    pub fn byte_size(&self) -> usize {
        const NODE_BYTES: usize = 18;
        let metrics = self.profile.metrics.iter();
        let columns = metrics.map(|own| own.inclusive.byte_size() + own.exclusive.byte_size());
        let maps = self.parts().flat_map(|part| &part.map);
        let maps = maps.chain(self.node_map().map(|node_map| &node_map.targets));
        NODE_BYTES * self.profile.tree.len()
            + columns.sum::<usize>()
            + maps.map(|map| size_of_val(&map[..])).sum::<usize>()
    }

    /// Each input that takes part, once.
    pub fn parts(&self) -> impl Iterator<Item = &Arc<Part>> {
        let distinct = if self.setup.singled_out.is_some() { &self.runs[..1] } else { &self.runs };
        distinct.iter().flat_map(|run| &run.parts)
    }

    pub fn source_count(&self) -> usize {
        self.runs.iter().flat_map(|run| &run.members).map(|member| member.sources.len()).sum()
    }
}

/// Lists every input, and decides the mode. Also returns the listed inputs' profiles.
fn completed(mut setup: Setup, inputs: &[Input]) -> (Setup, Vec<Arc<Profile>>) {
    let mut unlisted: indexmap::IndexMap<_, _, rustc_hash::FxBuildHasher> =
        inputs.iter().map(|input| (&*input.id, Some(&input.profile))).collect();
    let mut profiles = Vec::new();
    setup.inputs.retain(|input| {
        unlisted
            .get_mut(&*input.id)
            .and_then(Option::take)
            .map(|profile| profiles.push(profile.clone()))
            .is_some()
    });
    for (id, profile) in unlisted.into_iter().filter_map(|(id, profile)| Some((id, profile?))) {
        setup.inputs.push(InputSetup { id: id.to_owned(), ..InputSetup::default() });
        profiles.push(profile.clone());
    }
    setup.inputs[0].removed &= setup.inputs.iter().any(|input| !input.removed);
    // Two files are mostly a before and an after. Many files of one thread each are one run.
    let are_runs = profiles.len() == 2
        || (profiles.len() > 2
            && inputs
                .iter()
                .any(|input| input.is_database || input.profile.sources.list.len() > 1));
    setup.mode = setup.mode.or(Some(if are_runs { Mode::Compare } else { Mode::Pool }));
    (setup, profiles)
}

fn join(
    names: Vec<String>,
    profiles: &[Arc<Profile>],
    setup: &Setup,
    notices: &mut Vec<String>,
) -> (Arc<Tree>, Vec<Arc<Part>>) {
    let part = |((name, profile), map): ((String, &Arc<Profile>), _)| {
        Arc::new(Part { name, profile: profile.clone(), map })
    };
    if let [only] = profiles {
        return (
            only.tree.clone(),
            names.into_iter().zip(profiles).zip([None]).map(part).collect(),
        );
    }
    let trees: Vec<_> = profiles.iter().map(|profile| &*profile.tree).collect();
    let joined = merge(
        &trees,
        Rules { across_builds: setup.mode == Some(Mode::Compare), onto_first: setup.onto_first },
    );
    if joined.has_functions_only {
        notices
            .push("Some inputs have no loops and lines, so only functions are shown.".to_owned());
    }
    let unplaced =
        names.iter().zip(profiles).zip(&joined.unplaced).filter_map(|((name, profile), nodes)| {
            let metric = profile.metrics.iter().find(|metric| metric.total() > 0.0)?;
            let share = 100.0 * metric.inclusive.sum(nodes.iter().copied()) / metric.total();
            (share > 0.0).then(|| format!("{name}: {share:.2}% of {}", metric.name))
        });
    let unplaced: Vec<_> = unplaced.collect();
    if !unplaced.is_empty() {
        let unplaced = unplaced.join("; ");
        notices.push(format!("This cost found no place in the tree of {}, and stays with the rows marked partial. {unplaced}.", names[0]));
    }
    let parts = names.into_iter().zip(profiles).zip(joined.maps.into_iter().map(Some)).map(part);
    (Arc::new(joined.tree), parts.collect())
}

/// Splits a single run in two: the mean of the other members, and the member called `label`.
fn single_out(runs: &[Run], label: &str) -> Option<Vec<Run>> {
    let [run] = runs else { return None };
    let (one, others): (Vec<_>, Vec<_>) =
        run.members.iter().cloned().partition(|member| member.label == label);
    let of = |name: &str, members, is_mean| Run {
        name: name.to_owned(),
        members,
        is_whole: false,
        is_mean,
        ..run.clone()
    };
    (!one.is_empty() && !others.is_empty())
        .then(|| vec![of("mean of the others", others, true), of(label, one, false)])
}

fn described(parts: &[Arc<Part>], mode: Option<Mode>) -> (String, &'static str) {
    let title = match (parts, mode) {
        ([only], _) => only.profile.title.clone(),
        ([a, b], Some(Mode::Compare)) => format!("{} and {}", a.name, b.name),
        _ => format!("{} and {} more", parts[0].name, parts.len() - 1),
    };
    let is_uniform = parts.iter().all(|part| part.profile.format == parts[0].profile.format);
    (title, if is_uniform { parts[0].profile.format } else { "Several formats" })
}
