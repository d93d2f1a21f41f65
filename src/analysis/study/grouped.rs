//! Turns a merged profile of single runs into one of configurations. No tree is merged anew.

use std::cell::Cell;
use std::sync::Arc;

use super::configurations::configurations;
use super::inference::{ALPHA, Sample, outlier};
use super::noise::{Noise, sample_size};
use super::prediction::Predictor;
use super::repeats::{Form, Repeats, Series, position_in};
use crate::analysis::merged_profile::title_of;
use crate::analysis::runs::compare;
use crate::analysis::sums::mean_of_repeats;
use crate::analysis::{Arrangement, Input, MergedProfile, Mode, Run, Setup, Study};
use crate::error::{Error, Result};
use crate::profile::{Metric, Profile, Tree};

/// A repeat that is nearer to the others than this share of their mean is no outlier.
const LEAST_OUTLYING: f64 = 0.03;

impl MergedProfile {
    /// `notices` come from reading the inputs. The setup's transforms are left to
    /// [`Self::transformed`].
    pub async fn new(
        inputs: &[Input],
        setup: Setup,
        notices: Vec<String>,
        done: &Cell<f64>,
    ) -> Result<Self> {
        Self::ungrouped(inputs, setup, notices, done).await?.grouped()
    }

    /// The profile of `setup`, if that differs from this one's only in how the same runs are grouped
    /// and compared. This one must have no transforms.
    pub fn regrouped(&self, inputs: &[Input], setup: &Setup) -> Option<Result<Self>> {
        let single = self.single_runs.as_deref().unwrap_or(self);
        let arrangement = Arrangement::new(inputs, setup).ok()?;
        let of_runs = |setup: &Setup| {
            let (study, baseline, scaled, transforms) = Default::default();
            Setup { study, baseline, scaled, transforms, ..setup.clone() }
        };
        let is_plain = setup.scaling.is_none() && setup.singled_out.is_none();
        let are_runs_kept = arrangement.setup.mode == Some(Mode::Compare)
            && of_runs(&arrangement.setup) == of_runs(&single.arrangement.setup)
            && arrangement
                .used()
                .map(|plan| &plan.name)
                .eq(single.runs.iter().map(|run| &run.name));
        // Otherwise a notice names the baseline and the run that it can't be compared with.
        let first = single.profile.metrics.iter().find(|own| own.total() != 0.0)?;
        let are_comparable = (0..single.runs.len())
            .all(|run| single.counterpart(run, first).is_some_and(|own| own.0.total() != 0.0));
        (is_plain && are_runs_kept && are_comparable).then(|| {
            let mut setup = Setup { transforms: Vec::new(), ..arrangement.setup.clone() };
            let baseline =
                single.runs.iter().position(|run| Some(&run.id) == setup.baseline.as_ref());
            setup.baseline.take_if(|_| baseline.is_none() && !setup.study.groups());
            let (baseline, arrangement) = (baseline.unwrap_or(0), Arc::new(arrangement));
            Self { setup, baseline, arrangement, ..single.clone() }.grouped()
        })
    }

    fn grouped(self) -> Result<Self> {
        let study = &self.setup.study;
        if study.predict.is_some() && study.model.is_none() {
            return Err(Error::request("--predict needs a label to fit over. Name it in --model."));
        } else if !study.groups() && !study.left_out.is_empty() {
            return Err(Error::request(
                "Only a repeat can be left out. Give --repeats or --group-by.",
            ));
        } else if !study.groups() {
            return Ok(self);
        }
        let (mut setup, mut notices) = (self.setup.clone(), self.profile.notices.clone());
        let runs = configurations(&self.runs, study, &mut notices)?;
        let baseline = runs.iter().position(|run| Some(&run.id) == setup.baseline.as_ref());
        setup.baseline.take_if(|_| baseline.is_none());
        let means = runs.iter().enumerate().flat_map(|(position, run)| {
            let metrics = mean_of_repeats(run, &self.profile, &mut notices).into_iter();
            metrics.map(move |metric| metric.of_run(position, &run.name))
        });
        let (mut metrics, tree) = (Vec::from_iter(means), self.profile.tree.clone());
        let repeats = Some(Repeats { profile: self.profile.clone() });
        let (baseline, single_runs) = (baseline.unwrap_or(0), Some(Arc::new(self.clone())));
        let mut grouped = Self { runs, baseline, setup, repeats, single_runs, ..self };
        grouped.add_computed(&mut metrics, &tree, &mut notices)?;
        let title = title_of(&grouped.runs);
        grouped.profile =
            Arc::new(Profile { title, notices, ..grouped.profile.with_tree(tree, metrics) });
        Ok(grouped)
    }

    /// Adds the scaling loss and the prediction to the measured `metrics`, if they are wanted.
    pub(in crate::analysis) fn add_computed(
        &mut self,
        metrics: &mut Vec<Metric>,
        tree: &Tree,
        notices: &mut Vec<String>,
    ) -> Result<()> {
        let (runs, Setup { scaling, scaled: leading, study, .. }) = (&self.runs, &self.setup);
        if let Some((label, repeats)) = study.model.as_ref().zip(self.repeats.as_ref()) {
            let predictor =
                Predictor::new(runs, &repeats.profile, metrics, label, study.predict, leading)?;
            self.predictor = Some(Arc::new(predictor));
        }
        let leading = self.scaled.as_ref().unwrap_or(leading);
        self.scaled = (runs.len() > 1)
            .then(|| compare(metrics, runs, self.baseline, *scaling, leading, tree.len(), notices))
            .flatten();
        metrics.extend(self.predictor.as_ref().map(|own| own.metric(tree)));
        Ok(())
    }

    /// The runs that configurations are made of, also those that are left out.
    pub fn all_runs(&self) -> &[Run] {
        &self.single_runs.as_deref().unwrap_or(self).runs
    }

    pub fn study(&self) -> &Study {
        &self.setup.study
    }

    /// `like` in `run`, and the factor to its unit.
    pub fn counterpart(&self, run: usize, like: &Metric) -> Form<'_> {
        let (position, factor) = position_in(&self.profile, run, like)?;
        Some((&self.profile.metrics[position], factor))
    }

    /// `like` in one of [`Self::all_runs`].
    pub fn in_single_run(&self, run: usize, like: &Metric) -> Form<'_> {
        self.repeats.as_ref().map_or_else(|| self.counterpart(run, like), |own| own.form(run, like))
    }

    /// The positions among all runs of the repeats of `run`, or of `run` itself if it has none.
    pub fn positions_of(&self, run: usize) -> impl Iterator<Item = usize> {
        self.runs[run].repeats.iter().map(|own| own.0).chain(self.repeats.is_none().then_some(run))
    }

    /// `like` in each execution of `run` that has it.
    pub fn series(&self, run: usize, like: &Metric) -> Series<'_> {
        Series(self.positions_of(run).filter_map(|run| self.in_single_run(run, like)).collect())
    }

    /// `run` against the baseline, in the unit of `like`. `steps` are their [`Self::sample_size`]s.
    pub fn noise(&self, run: usize, like: &Metric, steps: [f64; 2]) -> Noise<'_> {
        let comparisons = if self.study().history { 1 } else { self.runs.len() - 1 };
        Noise::new([self.baseline, run].map(|run| self.series(run, like)), steps, comparisons)
    }

    /// The cost of one sample in one execution of `run`, or zero if that is unknown.
    pub fn sample_size(&self, run: usize, like: &Metric) -> f64 {
        let first = self.runs[run].executions().next();
        first.and_then(|run| sample_size(run, like)).unwrap_or(0.0)
    }

    /// The repeats whose totals in `like` stand out, each by its position among all runs, and with
    /// its total's ratio to the mean of the others.
    pub fn outliers(&self, like: &Metric) -> Vec<(usize, f64)> {
        let of_run = |run: usize| {
            let series = self.series(run, like);
            let mut totals = series.values(&Metric::total);
            let position = outlier(&totals, ALPHA / self.runs.len() as f64)?;
            let ratio = totals.swap_remove(position) / Sample::of(&totals).mean;
            ((ratio - 1.0).abs() >= LEAST_OUTLYING).then_some((series.0[position].0.run, ratio))
        };
        (0..self.runs.len()).filter_map(of_run).collect()
    }
}
