//! The reasons why runs can't be judged against each other. A gate that ignored them could pass by
//! accident.

use super::input::FindingsInput;
use crate::analysis::{FEWEST_STEPS, MergedProfile, Part, RankOrigin, Run, sounds_like_baseline};
use crate::profile::{DataWarning, Metric};

pub fn doubts(input: &FindingsInput) -> Vec<String> {
    let merged = &*input.merged;
    let warnings = merged.parts().flat_map(|part| &part.profile.warnings);
    let lost_cost = warnings.filter(|own| own.0 != DataWarning::MissingValues).map(|own| &own.1);
    let mut doubts: Vec<_> = input.lost.iter().chain(lost_cost).cloned().collect();
    if let [only] = &merged.runs[..] {
        doubts.push(format!("It needs two runs, and {} is one.", only.plan.name));
        return doubts;
    }
    doubts.extend(merged.arrangement.doubts.iter().cloned());
    let executions = Vec::from_iter(merged.runs.iter().flat_map(Run::executions));
    doubts.extend(missing_ranks(&executions));
    let with_copies = executions.iter().filter(|run| run.plan.has_copies());
    doubts.extend(with_copies.map(|run| format!("{} has two files of one rank.", run.name)));
    doubts.extend(merged.runs.iter().filter_map(|run| {
        let odd = run.executions().find(|own| own.ranks != run.ranks)?;
        Some(format!("{} has fewer ranks than other repeats of {}.", odd.name, run.name))
    }));
    doubts.extend(possible_repeats(merged));
    doubts.extend(unlike_metrics(input));
    doubts
}

/// What a verdict rests on that its reader may not expect.
pub fn cautions(input: &FindingsInput) -> Vec<String> {
    let (runs, baseline) = (&input.merged.runs, &input.merged.runs[input.merged.baseline]);
    if input.setup.study.history {
        return of_history(runs);
    } else if runs.len() < 2 || input.setup.scaling.is_some() {
        return Vec::new();
    }
    let first = input.inputs.iter().min_by_key(|input| input.position);
    let is_first_argument = first.is_some_and(|first| {
        input.inputs.iter().any(|own| own.argument != first.argument)
            && baseline.parts.iter().any(|part| part.naming.input_id == first.id)
    });
    let is_surprising = !sounds_like_baseline(&baseline.name)
        && runs.iter().any(|run| sounds_like_baseline(&run.name));
    let which = (!is_first_argument || is_surprising).then(|| {
        format!("The baseline, against which the others are judged, is {}.", baseline.name)
    });
    let unlike = runs.iter().find(|run| run.ranks.chosen != baseline.ranks.chosen).map(|run| {
        format!(
            "The ranks differ in number: {} has {}, and {} has {}. The sums over them are judged.",
            baseline.name, baseline.ranks.chosen, run.name, run.ranks.chosen
        )
    });
    which.into_iter().chain(unlike).collect()
}

fn of_history(steps: &[Run]) -> Vec<String> {
    let too_few = (steps.len() < FEWEST_STEPS).then(|| {
        format!(
            "Changes are looked for from {FEWEST_STEPS} steps on. Until then, each step is held against the baseline."
        )
    });
    // In natural order, "after" comes before "before". Moving a step for its name could be as wrong.
    let oldest = steps.iter().position(|step| sounds_like_baseline(&step.name));
    let order = oldest.filter(|&position| position > 0).map(|position| {
        format!(
            "This history takes \"{}\" to be later than \"{}\". If it is not, name the steps as arguments, in their order.",
            steps[position].name, steps[0].name
        )
    });
    too_few.into_iter().chain(order).collect()
}

/// Whoever records the same few ranks of every run means to.
fn missing_ranks(runs: &[&Run]) -> Vec<String> {
    let are_alike = |run: &&Run| {
        (&run.plan.missing, run.plan.counted) == (&runs[0].plan.missing, runs[0].plan.counted)
    };
    if runs.iter().all(are_alike)
        || runs.iter().all(|run| run.plan.counted == 1 && run.plan.labels.is_empty())
    {
        return Vec::new();
    }
    runs.iter().filter_map(|run| run.plan.missing_notice()).collect()
}

/// Files that are only guessed to be ranks may be repeats, whose sum grows with their number.
fn possible_repeats(merged: &MergedProfile) -> Option<String> {
    let baseline = &merged.runs[merged.baseline];
    let is_guess = |run: &Run| {
        let is_split = run.parts.iter().any(|part| part.naming.namespace.is_some());
        let is_confirmed =
            run.plan.corrected.is_some() || run.plan.labelled_ranks() == Some(run.plan.counted);
        !is_confirmed && (run.plan.origin == RankOrigin::Files || is_split)
    };
    let other = merged.runs.iter().find(|run| {
        run.plan.parts.len() != baseline.plan.parts.len() && (is_guess(run) || is_guess(baseline))
    })?;
    Some(format!(
        "{} has {} files and {} has {}, and their names don't say that they are ranks. If they are \
         repeats, give --repeats. If they are ranks, say so with --labels, as in '{{rank}}.perf'.",
        baseline.name,
        baseline.parts.len(),
        other.name,
        other.parts.len()
    ))
}

fn with_unit(metric: &Metric) -> String {
    match metric.unit.as_ref().filter(|unit| !metric.name.ends_with(&format!("({unit})"))) {
        Some(unit) => format!("{} in {unit}", metric.bare_name()),
        None => metric.bare_name().to_owned(),
    }
}

/// Every input must have the examined metric. Unless the user chose it, it must also lead there.
fn unlike_metrics(input: &FindingsInput) -> Option<String> {
    let (merged, metrics) = (&input.merged, &input.merged.profile.metrics);
    let leading = |run: usize| {
        let own = merged.profile.metrics_of_run(run).1.iter().filter(|own| own.total() > 0.0);
        own.min_by_key(|metric| !metric.shown)
    };
    let chosen = input.metric.filter(|_| input.is_metric_chosen).map(|metric| &metrics[metric]);
    let Some(wanted) = chosen.or(leading(merged.baseline)) else {
        return Some(format!("{} has no total above zero.", merged.runs[merged.baseline].name));
    };
    let (name, own_run) = (with_unit(wanted), &merged.runs[wanted.run].name);
    merged.runs.iter().enumerate().find_map(|(index, run)| {
        let fits = |own: &Metric| own.total() > 0.0 && own.factor_to(wanted).is_some();
        let Some(first) = leading(index) else {
            return Some(format!("{} has no total above zero.", run.name));
        };
        let lacks = |part: &&std::sync::Arc<Part>| part.counterpart(wanted).is_none();
        if !merged.profile.metrics_of_run(index).1.iter().any(fits)
            || (chosen.is_none() && !fits(first))
        {
            return Some(format!(
                "{own_run} measures {name}, but {} measures {}. With --metric, name one that both \
                 have in like units.",
                run.name,
                with_unit(first)
            ));
        }
        let part = run.parts.iter().find(lacks).filter(|_| merged.setup.excerpt.is_none())?;
        Some(format!("{} of {} doesn't measure {name}.", part.name(), run.name))
    })
}
