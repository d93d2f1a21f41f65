//! Seeded simulations of how often the verdicts, the changes and the models are right.

use callscope::{Experiment, FindingKind, Findings, InputFile, ReportOptions, Verdict};

use crate::support::*;

const FUNCTIONS: usize = 200;

/// SplitMix64, and the normal distribution by Box and Muller's method.
struct Random(u64);

impl Random {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn below(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    /// A factor around 1.
    fn noise(&mut self, deviation: f64) -> f64 {
        let radius = (-2.0 * (1.0 - self.uniform()).ln()).sqrt();
        1.0 + deviation * radius * (std::f64::consts::TAU * self.uniform()).cos()
    }

    /// Each function has 3% of noise, and the machine 2%.
    fn run(&mut self, path: &str, costs: &[f64]) -> InputFile {
        let machine = self.noise(0.02);
        let lines = costs.iter().enumerate().map(|(number, cost)| {
            format!("main;phase{};f{number} {:.0}\n", number % 7, cost * machine * self.noise(0.03))
        });
        file(path, String::from_iter(lines))
    }
}

/// In every other trial the functions are equal, and else they follow Zipf's law.
fn program(trial: usize) -> Vec<f64> {
    (1..=FUNCTIONS)
        .map(|rank| if trial.is_multiple_of(2) { 1e6 } else { 1e7 / rank as f64 })
        .collect()
}

fn findings(files: Vec<InputFile>, choose: impl FnOnce(&mut ReportOptions)) -> Findings {
    let mut options = ReportOptions::default();
    choose(&mut options);
    Experiment::open(files).unwrap().with(&options).unwrap().findings(None).unwrap()
}

fn five_against_five(random: &mut Random, sides: [&[f64]; 2]) -> Findings {
    let files = (0..10)
        .map(|run| random.run(&format!("{}-{run}.folded", ["a", "b"][run / 5]), sides[run / 5]));
    findings(files.collect(), |options| {
        (options.labels, options.group_by) =
            (Some("{side}-{repeat}.folded".into()), vec!["side".into()])
    })
}

fn first_of(findings: &Findings, kind: FindingKind) -> Option<&callscope::Finding> {
    findings.list.iter().find(|finding| finding.kind == kind)
}

#[track_caller]
fn assert_share(
    trials: usize,
    bounds: std::ops::RangeInclusive<f64>,
    holds: impl FnMut(&usize) -> bool,
) {
    let share = (0..trials).filter(holds).count() as f64 / trials as f64;
    println!("{share} of {trials} trials");
    assert!(bounds.contains(&share), "{share}");
}

#[test]
fn an_unchanged_program_seldom_has_a_regression() {
    let random = &mut Random(1);
    assert_share(400, 0.0..=0.05, |&trial| {
        let found = five_against_five(random, [&program(trial); 2]);
        found.verdict == Some(Verdict::Slower)
            || first_of(&found, FindingKind::Regression).is_some()
    });
}

#[test]
fn a_function_that_adds_eight_percent_is_named_first() {
    let random = &mut Random(2);
    assert_share(200, 0.9..=1.0, |&trial| {
        let (before, mut after) = (program(trial), program(trial));
        // The costliest function has the most noise to hide in.
        let culprit = if trial % 4 == 1 { 0 } else { random.below(FUNCTIONS) };
        after[culprit] += 0.08 * before.iter().sum::<f64>();
        let found = five_against_five(random, [&before, &after]);
        let first = found.list.first().filter(|first| first.kind == FindingKind::Regression);
        first.is_some_and(|first| first.function == Some(format!("f{culprit}")))
    });
}

fn history(random: &mut Random, costs_at: impl Fn(usize) -> Vec<f64>) -> Findings {
    let files = (0..40).map(|step| random.run(&format!("c{step}"), &costs_at(step)));
    findings(files.collect(), |options| options.history = true)
}

#[test]
fn a_history_without_a_change_seldom_has_one() {
    let random = &mut Random(3);
    assert_share(200, 0.0..=0.05, |&trial| {
        first_of(&history(random, |_| program(trial)), FindingKind::Change).is_some()
    });
}

#[test]
fn the_step_from_which_a_function_is_slower_is_found() {
    let random = &mut Random(4);
    assert_share(100, 0.9..=1.0, |&trial| {
        let (culprit, step) = (random.below(FUNCTIONS), 1 + random.below(39));
        let found = history(random, |own| {
            let mut costs = program(trial);
            costs[culprit] *= if own >= step { 1.2 } else { 1.0 };
            costs
        });
        let steps = [step - 1, step, step + 1].map(|step| Some(format!("c{step}")));
        found
            .list
            .iter()
            .any(|own| own.function == Some(format!("f{culprit}")) && steps.contains(&own.run))
    });
}

#[test]
fn a_slower_machine_is_one_finding_that_names_no_function() {
    let slower =
        |step| program(1).iter().map(|cost| cost * if step < 25 { 1.0 } else { 1.15 }).collect();
    let mut found = history(&mut Random(5), slower).list;
    found.retain(|finding| finding.kind == FindingKind::Change);
    assert_eq!((found.len(), &found[0].function, found[0].run.as_deref()), (1, &None, Some("c25")));
    assert_mentions(&found[0].message, &["together", "machine"]);
}

#[test]
fn known_laws_are_predicted_sixteen_times_further() {
    const TERMS: [(f64, i32); 9] = [
        (0.0, 0),
        (0.0, 1),
        (1.0 / 3.0, 0),
        (0.5, 0),
        (1.0, 0),
        (1.0, 1),
        (1.5, 0),
        (2.0, 0),
        (3.0, 0),
    ];
    let law = |number: usize, x: f64| {
        let term = |x: f64| x.powf(TERMS[number % 9].0) * x.log2().powi(TERMS[number % 9].1);
        1e6 * (1.0 + (1 + number % 10) as f64 * term(x) / term(64.0))
    };
    let random = &mut Random(6);
    let files = (0..15).map(|run| {
        let x = 4 << (run / 3);
        let lines =
            (0..450).map(|own| format!("f{own} {:.0}\n", law(own, x.into()) * random.noise(0.02)));
        file(&format!("x{x}-{run}"), String::from_iter(lines))
    });
    let report = json(&Experiment::open(files.collect()).unwrap(), |options| {
        options.labels = Some("x{x}-{repeat}".into());
        (options.model, options.predict) = (Some("x".into()), Some(1024.0));
    });
    let (mut errors, mut covered) = (Vec::new(), 0);
    for row in &rows(&report)[1..] {
        let truth = law(row["name"].as_str().unwrap()[1..].parse().unwrap(), 1024.0);
        let [value, low, high] = ["inclusive", "low", "high"]
            .map(|key| row["values"]["predicted"][key].as_f64().unwrap());
        errors.push((value / truth - 1.0).abs());
        covered += usize::from((low..=high).contains(&truth));
    }
    errors.sort_by(f64::total_cmp);
    // A median within the noise of one run means that the right term is mostly chosen.
    assert!(errors[225] < 0.02 && covered >= 405, "{} and {covered} of 450", errors[225]);
}
