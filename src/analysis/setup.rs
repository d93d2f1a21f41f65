//! How the user wants the inputs put together. It is part of every link.

use serde::{Deserialize, Serialize};

use super::Transform;
use crate::profile::Sorting;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The inputs are the sources of one run.
    Pool,
    /// Each file, folder or archive that was opened is a run.
    Compare,
}

/// What stays the same as a program gets more ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scaling {
    /// The size of the whole problem stays the same.
    Strong,
    /// The size of each rank's problem stays the same.
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    Rank,
    Node,
    /// Each source stands alone.
    Thread,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct InputSetup {
    /// The name that the input was opened under.
    pub id: String,
    pub name: Option<String>,
    pub ranks: Option<u32>,
    pub removed: bool,
    /// The id of the run that it belongs to. Without one, that is inferred.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
}

impl InputSetup {
    pub fn of(id: &str) -> Self {
        Self { id: id.to_owned(), ..Self::default() }
    }
}

/// What the user has typed in the place of what was inferred of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default)]
pub struct RunSetup {
    pub id: String,
    pub name: Option<String>,
    pub ranks: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Setup {
    /// Without a mode, one is guessed from the number and kind of the inputs.
    pub mode: Option<Mode>,
    /// The inputs in their order. Those that are not listed come last, in the order in which they
    /// were opened.
    pub inputs: Vec<InputSetup>,
    pub runs: Vec<RunSetup>,
    /// The template that takes labels from paths, such as `np{ranks}/rank{rank}.perf`.
    pub labels: String,
    /// Only the runs with these labels take part. Each is `LABEL=VALUE`.
    #[serde(rename = "where")]
    pub conditions: Vec<String>,
    /// Whether no ranks and no common clock are inferred. Links of version 1 were made without.
    pub is_literal: bool,
    pub onto_first: bool,
    #[serde(skip_serializing_if = "Study::is_empty")]
    pub study: Study,
    /// The id of the run that is the baseline. By default it is the first.
    pub baseline: Option<String>,
    pub scaling: Option<Scaling>,
    /// The metric that is scaled or modelled, with or without its run. By default it is the first.
    pub scaled: String,
    /// The choice of sources, such as `0-7, rank 12 thread 0, stream`. An empty text chooses all.
    pub sources: String,
    /// The ids of sources and ranks that are left out even if `sources` chooses them.
    pub excluded: Vec<String>,
    /// By default, ranks that were inferred are grouped, and other sources are not.
    pub grouping: Option<Grouping>,
    /// The key of a label of samples. Unless it is empty, it groups the sources in place of `grouping`.
    pub group_label: String,
    /// Whether sources with no cost at all count in statistics.
    pub counts_idle: bool,
    /// The id of a source or group that is compared with the mean of the others; or `mean of `, and a
    /// choice of several as in `sources`.
    pub singled_out: Option<String>,
    /// The user's rules for categories of time, each as `io=save_*`.
    pub categories: Vec<String>,
    /// The metrics to read, of those that a large file puts off.
    pub more_metrics: Vec<String>,
    /// The part of the trace that the costs are computed from, instead of the measured ones.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Excerpt"))]
    pub excerpt: Option<TimeRangeProfile>,
    /// The transforms apply in their order, after all other settings.
    pub transforms: Vec<Transform>,
}

/// How runs become configurations, and what those are a series of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Study {
    /// Whether each argument is a configuration, and the runs in it are its repeats.
    pub repeats: bool,
    /// Runs that agree on these labels are one configuration.
    pub group_by: Vec<String>,
    /// Whether the configurations are steps in time.
    pub history: bool,
    /// The label over which cost per rank is fitted. It groups too.
    pub model: Option<String>,
    /// The label's value to predict for. By default it is the largest that was measured.
    pub predict: Option<f64>,
    /// The repeats that are not counted, each by its name or as `id:ID`.
    pub left_out: Vec<String>,
}

impl Study {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The labels that make the configurations.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        let model = self.model.iter().filter(|label| !self.group_by.contains(label));
        model.chain(&self.group_by)
    }

    pub fn groups(&self) -> bool {
        self.repeats || self.keys().count() > 0
    }

    /// Whether an argument may hold several runs, whatever its files are called.
    pub fn is_on(&self) -> bool {
        self.groups() || self.history
    }

    /// What this one leaves open is as in `other`.
    fn or(self, other: Self) -> Self {
        let list = |own: Vec<String>, other| if own.is_empty() { other } else { own };
        Self {
            repeats: self.repeats || other.repeats,
            group_by: list(self.group_by, other.group_by),
            history: self.history || other.history,
            model: self.model.or(other.model),
            predict: self.predict.or(other.predict),
            left_out: list(self.left_out, other.left_out),
        }
    }
}

/// The flags that say how inputs become runs. A manifest may hold them too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default)]
pub struct RunOptions {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub compare: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<String>,
    #[serde(rename = "where", skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
    #[serde(skip_serializing_if = "Study::is_empty")]
    pub study: Study,
}

impl RunOptions {
    pub fn is_empty(&self) -> bool {
        !self.compare
            && self.labels.is_none()
            && self.conditions.is_empty()
            && self.study.is_empty()
    }

    /// What these flags leave open is as in `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            compare: self.compare || other.compare,
            labels: self.labels.or(other.labels),
            conditions: if self.conditions.is_empty() { other.conditions } else { self.conditions },
            study: self.study.or(other.study),
        }
    }

    /// What the flags leave open stays as it is in `setup`.
    pub fn applied_to(self, mut setup: Setup) -> Setup {
        if let Some(labels) = self.labels.filter(|labels| *labels != setup.labels) {
            setup.infer_runs_anew();
            setup.labels = labels;
        }
        if !self.conditions.is_empty() {
            setup.conditions = self.conditions;
        }
        if self.study.is_on() && !setup.study.is_on() {
            setup.mode.take_if(|mode| *mode == Mode::Pool);
        }
        setup.study = self.study.or(setup.study);
        Setup { mode: self.compare.then_some(Mode::Compare).or(setup.mode), ..setup }
    }
}

impl Setup {
    /// Forgets how the user, or a link of version 1, has grouped the inputs.
    pub fn infer_runs_anew(&mut self) {
        for input in &mut self.inputs {
            input.run = None;
            input.name.take_if(|name| self.is_literal && *name == input.id);
        }
        (self.mode, self.is_literal, self.singled_out) = (None, false, None);
        self.runs.clear();
    }

    /// The first release knew a source by its label, which starts with its input's name.
    pub fn replace_labels_by_ids(&mut self) {
        let named = self.inputs.iter().filter(|input| !input.removed);
        let mut named: Vec<_> =
            named.filter_map(|own| Some((own.name.as_ref()?, &own.id))).collect();
        named.order_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        let is_pool = self.mode == Some(Mode::Pool) && self.inputs.len() > 1;
        for label in self.excluded.iter_mut().chain(&mut self.singled_out) {
            let id = named.iter().find_map(|(name, id)| {
                let rest = label.strip_prefix(*name)?;
                (rest.is_empty() || (is_pool && rest.starts_with(' ')))
                    .then(|| format!("{id}{rest}"))
            });
            id.into_iter().for_each(|id| *label = id);
        }
    }

    /// The choice that a run still has to apply. The profile of a time range has only the chosen
    /// sources already, and they are no longer at their positions.
    pub fn chosen_sources(&self) -> &str {
        if self.excerpt.is_some() { "" } else { &self.sources }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(rename = "Excerpt"))]
#[serde(default, rename_all = "camelCase")]
pub struct TimeRangeProfile {
    /// The range's ends are in seconds since the trace's start.
    pub from: f64,
    pub to: f64,
    /// Narrows the trace's lines further, in the syntax of `Setup::sources`.
    pub filter: String,
    /// The titles of the first and the last line. A title that no line has leaves that end open.
    pub first: String,
    pub last: String,
    /// Whether only the time of CPUs counts, and only while all GPU streams of their rank are idle.
    pub while_gpus_idle: bool,
}
