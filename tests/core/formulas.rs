use callscope::{Experiment, ReportOptions, View};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::merging::open_all;
use crate::support::*;

fn deriving(options: &mut ReportOptions, formulas: &[&str]) {
    options.derive = formulas.iter().map(|&text| text.to_owned()).collect();
}

/// Inclusive and exclusive, of the first row of that name. NaN for what is undefined.
pub fn sides(report: &Value, row: &str, metric: &str) -> [f64; 2] {
    let row = rows(report).iter().find(|own| own["name"] == row).unwrap();
    let value = row["values"].get(metric).unwrap_or_else(|| panic!("there is no {metric}"));
    ["inclusive", "exclusive"].map(|side| value[side].as_f64().unwrap_or(f64::NAN))
}

#[track_caller]
pub fn assert_near(got: f64, expected: f64, what: &str) {
    let is_near =
        (got - expected).abs() <= 1e-12 * expected.abs() || (got.is_nan() && expected.is_nan());
    assert!(is_near, "{what}: {got} is not {expected}");
}

fn solver() -> Experiment {
    open("solver.xml", fixture_text("solver.xml"))
}

fn at(experiment: &Experiment, row: &str, formula: &str) -> [f64; 2] {
    sides(&json(experiment, |options| deriving(options, &[&format!("x={formula}")])), row, "x")
}

fn fault(experiment: &Experiment, formulas: &[&str]) -> String {
    let mut options = ReportOptions::default();
    deriving(&mut options, formulas);
    experiment.report(&options, &mut Vec::new()).unwrap_err().to_string()
}

/// The values are those of Python's `math` and `statistics`.
#[test]
fn each_function_and_operator_gives_its_value() {
    let (profile, undefined) = (open("a", "main 1"), f64::NAN);
    for (formula, expected) in [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("10 - 3 - 2 + 12 / 3 / 2", 7.0),
        ("-2^2 + 2^3^2 + 2^-1 + --1", 509.5),
        ("(1 + 2) * 1.5e1 + .5E-1", 45.05),
        (
            "(1 < 2) + 2 * (2 <= 2) + 4 * (1 > 2) + 8 * (2 >= 3) + 16 * (2 == 1 + 1) + 32 * (2 != 2)",
            19.0,
        ),
        ("sum(1, 2, 3.5)", 6.5),
        ("min(3, -1, 0)", -1.0),
        ("max(3, -1, 7, 0)", 7.0),
        ("min_nonzero(3, 0, 2)", 2.0),
        ("min_nonzero(0, 0)", undefined),
        ("mean(1, 2, 6) * avg(1, 3)", 6.0),
        ("stddev(2, 4, 4, 4, 5, 5, 7, 9)", 2.0),
        ("stdev(1e15 + 1, 1e15 + 3)", 1.0),
        ("cv(2, 4, 4, 4, 5, 5, 7, 9)", 0.4),
        ("rstddev(2, 4, 4, 4, 5, 5, 7, 9)", 40.0),
        ("abs(-3) + sqrt(16) + pow(2, 10)", 1031.0),
        ("exp(1.5)", 4.481_689_070_338_064_5),
        ("ln(20)", 2.995_732_273_553_991),
        ("log(1000)", 3.0),
        ("log(100, 3)", 4.191_806_548_578_769),
        ("log2(20)", 4.321_928_094_887_363),
        ("floor(-1.5) * 10 + ceil(1.25)", -18.0),
        ("round(2.5) * 10 + round(-0.5)", 29.0),
        ("sign(-7) * 100 + sign(0) * 10 + sign(0.1)", -99.0),
        ("mod(7.5, 2) * 10 + mod(-7, 2)", 14.0),
        ("if(1 > 2, 0 / 0, 5) + if(-1, 2, 3)", 7.0),
        ("0 / 0", undefined),
        ("1 / 0", undefined),
        ("sqrt(-1)", undefined),
        ("ln(0)", undefined),
        ("max(0, 0 / 0)", undefined),
        ("0 / 0 < 1", undefined),
    ] {
        assert_near(at(&profile, "main", formula)[0], expected, formula);
    }
}

/// In `solve`, rank 0 has 49 s, 39 of them exclusive, and rank 1 has 48 and 22. Each has 50 in all.
#[test]
fn names_follow_the_column_s_side_unless_told_otherwise() {
    let solver = solver();
    for (formula, expected) in [
        ("2 * T", [194.0, 122.0]),
        ("inclusive(T) - exclusive(T)", [36.0, 36.0]),
        ("100 * T / total(T)", [97.0, 61.0]),
        ("total(exclusive(T))", [100.0, 100.0]),
        ("{CPUTIME (ms)}", [97_000.0, 61_000.0]),
        ("max(T) - min(T)", [1.0, 17.0]),
        ("sum(T) + mean(T)", [145.5, 91.5]),
        ("stddev(T)", [0.5, 8.5]),
        ("sum(T * T)", [4705.0, 2005.0]),
        ("max(exclusive(T) / inclusive(T))", [39.0 / 49.0; 2]),
        ("min(total(T) - T)", [1.0, 11.0]),
        ("total(max(T))", [50.0, 50.0]),
        ("sources() + 10 * sources({GXCOPY:H2D (B)})", [12.0, 12.0]),
    ] {
        let got = at(
            &solver,
            "solve",
            &formula.replace('T', "{CPUTIME (sec)}").replace("{CPU{CPUTIME (sec)}IME", "{CPUTIME"),
        );
        (0..2).for_each(|side| assert_near(got[side], expected[side], formula));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    /// `f` is called from two places in each file, so its row must be summed before it is divided.
    #[test]
    fn the_order_is_sum_then_formula_then_statistic(files in vec([0..3u32, 0..3, 0..3, 0..3], 2..6)) {
        let texts = files.iter().map(|[a, b, c, d]| format!("main 1 1\nmain;f {a} {b}\nmain;g;f {c} {d}\n"));
        let report = json(&open_all(&Vec::from_iter(texts)), |options| {
            (options.view, options.stats) = (Some(View::BottomUp), true);
            deriving(options, &["r=after / before", "worst=max(r)", "n=sources(r)", "rest=mean(total(after) - after + 1)"]);
        });
        let pairs: Vec<_> = files.iter().map(|[a, b, c, d]| (f64::from(a + c), f64::from(b + d))).collect();
        let ratios: Vec<_> = pairs.iter().filter(|pair| pair.0 > 0.0).map(|pair| pair.1 / pair.0).collect();
        let (before, after) = pairs.iter().fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        assert_near(sides(&report, "f", "r")[0], if before > 0.0 { after / before } else { f64::NAN }, "r");
        assert_near(sides(&report, "f", "worst")[0], ratios.iter().fold(f64::NAN, |max, &ratio| max.max(ratio)), "worst");
        assert_near(sides(&report, "f", "n")[0], ratios.len() as f64, "n");
        assert_near(sides(&report, "f", "rest")[0], 2.0, "rest");
        if !ratios.is_empty() {
            let row = rows(&report).iter().find(|row| row["name"] == "f").unwrap();
            crate::statistics::assert_describes(&row["values"]["r"]["stats"], &ratios, 1e-12);
        }
    }
}

#[test]
fn a_ratio_sorts_with_the_undefined_last_and_shows_no_percent() {
    let profile = open("a", "cheap 100 50\nidle 0 0\ndear 1 9\nendless 0 3\n");
    let text = print(&profile, |options| {
        deriving(options, &["r=after / before"]);
        (options.metric, options.depth) = (Some("r".into()), Some(1));
    });
    let lines: Vec<_> = text
        .lines()
        .skip(4)
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "))
        .collect();
    assert_eq!(lines, ["9 9 dear", "0.500 0.500 cheap", "endless", "idle"]);
}

#[test]
fn when_comparing_a_bare_name_is_each_run_s_own() {
    let runs =
        open_all(&["main 10 5\n".to_owned(), "main 4 8\n".to_owned(), "main 7\n".to_owned()]);
    let report = json(&runs, |options| {
        options.compare = true;
        deriving(
            options,
            &[
                "r=after / before",
                "speedup={a: before} / {b: before}",
                "gain=r / baseline(r)",
                "s={b: r}",
            ],
        );
    });
    for (metric, expected) in [
        ("a: r", 0.5),
        ("b: r", 2.0),
        ("c: r", f64::NAN),
        ("speedup", 2.5),
        ("b: gain", 4.0),
        ("s", 2.0),
    ] {
        assert_near(sides(&report, "main", metric)[0], expected, metric);
    }
}

#[test]
fn hpcviewer_s_numbers_are_stored_as_names() {
    let database = Experiment::open(files_at(&fixture("synthetic-xml"))).unwrap();
    let report = json(&database, |options| deriving(options, &["x=100*$1/@0"]));
    let metric = report["metrics"].as_array().unwrap().last().unwrap();
    assert_eq!(metric["formula"], "100 * exclusive({CPUTIME (usec)}) / total({CPUTIME (usec)})");
    assert_mentions(&fault(&database, &["x=1 + $99"]), &["column 5", "number 99"]);
}

#[test]
fn a_fault_names_its_column_and_the_nearest_name() {
    let solver = solver();
    for (formulas, parts) in [
        (
            &["x=2 * {CPUTIM (sec)}"][..],
            &["--derive x: column 5", "Did you mean {CPUTIME (sec)}?", "\n      ^^^"][..],
        ),
        (&["x=CPUTIME (sec) * 2"], &["column 1", "braces", "{CPUTIME (sec)}"]),
        (&["x=sqr(2)"], &["no function sqr", "Did you mean sqrt?"]),
        (&["x=(1 + 2"], &["column 7", "closing )"]),
        (&["x=é + * 2"], &["column 5", "not *"]),
        (&["x=pow(2)"], &["pow takes 2 arguments, not 1"]),
        (&["x=1 < 2 < 3"], &["column 7"]),
        (&["x=1e999"], &["no number"]),
        (&["x=max(min({CPUTIME (sec)}))"], &["column 5", "inside another"]),
        (&["a=1 + b", "b=c", "c=2 * a"], &["column 5", "a → b → c → a"]),
        (&["a=b", "b=nothing"], &["In b: There is no metric nothing"]),
        (&["CPUTIME (sec)=1"], &["is taken"]),
        (&["no formula"], &["a name and a formula"]),
    ] {
        assert_mentions(&fault(&solver, formulas), parts);
    }
}

#[test]
fn deep_nesting_is_refused_and_long_formulas_are_not() {
    let profile = open("a", "main 1");
    for (opener, closer) in [("(", ")"), ("-", ""), ("abs(", ")"), ("2^", "")] {
        let deep = format!("x={}1{}", opener.repeat(10_000), closer.repeat(10_000));
        assert_mentions(&fault(&profile, &[&deep]), &["nested more than 100 levels"]);
    }
    assert_eq!(at(&profile, "main", &vec!["samples"; 10_000].join("+"))[0], 10_000.0);
    let chain = |count: usize| {
        Vec::from_iter(
            (0..count)
                .map(|n| format!("f{n}=f{0} + f{0}", n + 1))
                .chain([format!("f{count}=samples")]),
        )
    };
    let report = json(&profile, |options| options.derive = chain(60));
    assert_eq!(sides(&report, "main", "f0")[0], 2f64.powi(60));
    assert_mentions(
        &fault(&profile, &Vec::from_iter(chain(2000).iter().map(String::as_str))),
        &["500 levels"],
    );
}

#[test]
fn a_saved_file_of_version_1_is_read() {
    let report =
        json(&solver(), |options| options.formulas = Some(fixture_text("formulas-1.json")));
    assert_eq!(
        report["metrics"][2],
        json!({ "name": "share", "unit": "%", "run": 0, "total": 100, "formula": "100 * {CPUTIME (sec)} / total({CPUTIME (sec)})" })
    );
    for (text, cause) in [
        ("{", "EOF"),
        ("[]", "format"),
        (r#"{"format":"callscope-formulas","version":2}"#, "newer"),
    ] {
        let mut options = ReportOptions::default();
        options.formulas = Some(text.to_owned());
        assert_mentions(
            &solver().report(&options, &mut Vec::new()).unwrap_err().to_string(),
            &[cause],
        );
    }
}
