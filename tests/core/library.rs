//! The crate as a library. The expected numbers are written in `solver.xml`.

use callscope::{
    Error, ErrorKind, Experiment, FindingKind, Gate, InputFile, Interrupt, Kind, Operation,
    ReportOptions, View,
};

const TIME: &str = "CPUTIME (sec)";
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn solver() -> Experiment {
    Experiment::open_path(format!("{FIXTURES}/solver.xml")).unwrap()
}

fn folded(files: &[(&str, &str)]) -> Result<Experiment, Error> {
    Experiment::open(
        files.iter().map(|&(path, text)| InputFile::from_bytes(path, text.into())).collect(),
    )
}

#[test]
fn rows_are_typed() {
    let mut options = ReportOptions::default();
    options.stats = true;
    let table = solver().table(&options).unwrap();
    let [main, solve] =
        ["main", "solve"].map(|name| table.rows().find(|row| row.name() == name).unwrap());
    assert_eq!((solve.kind(), solve.parent(), solve.depth()), (Kind::Function, Some(main.id()), 3));
    assert_eq!(
        (solve.file(), solve.line(), solve.call_line()),
        (Some("./src/main.c"), Some(20), Some(8))
    );
    assert_eq!(solve.path(), ["<program root>", "main", "solve"]);
    let values = [
        solve.inclusive(TIME),
        solve.exclusive(TIME),
        solve.statistic(TIME, "max"),
        solve.inclusive("CPUTIME"),
    ];
    assert_eq!(values, [Some(97.0), Some(61.0), Some(49.0), None]);
    assert_eq!(table.metrics()[0].unit.as_deref(), Some("sec"));
}

#[test]
fn each_source_follows_a_transform() {
    let mut options = ReportOptions::default();
    (options.view, options.per_source) = (Some(View::BottomUp), true);
    let table =
        solver().transform(Operation::HideSubtree, "MPI_Wait").unwrap().table(&options).unwrap();
    let solve = table.rows().filter(|row| row.name() == "solve");
    let costs = Vec::from_iter(solve.map(|row| (row.rank(), row.exclusive(TIME))));
    assert_eq!(costs, [(Some(0), Some(39.0 + 2.0)), (Some(1), Some(22.0 + 26.0))]);
}

#[test]
fn findings_are_typed_and_judged() {
    let runs = folded(&[("a", "main;solve 400\nmain 600\n"), ("b", "main;solve 700\nmain 600\n")])
        .unwrap();
    let findings = runs.findings(Some((5.0, Gate::Any))).unwrap();
    let first = &findings.list[0];
    assert_eq!((first.kind, first.function.as_deref()), (FindingKind::Regression, Some("solve")));
    assert_eq!((first.gain.as_ref().unwrap().value, findings.growth_percent), (300.0, Some(30.0)));
    assert!(findings.regression.is_some());
    let selection = runs.restore(&first.state).unwrap().selection().unwrap();
    assert_eq!(selection.rows().last().unwrap().name(), "solve");
}

#[test]
fn errors_have_kinds() {
    let raised = Interrupt::default();
    raised.raise();
    let database = format!("{FIXTURES}/synthetic-v4");
    for (outcome, kind) in [
        (Experiment::open_path(format!("{FIXTURES}/nowhere")), ErrorKind::NotFound),
        (folded(&[("a", "\0")]), ErrorKind::UnknownFormat),
        (folded(&[("a", "")]), ErrorKind::Damaged),
        (folded(&[("a", &format!("f;g 1\nf;{} 1\n", "g".repeat(2 << 20)))]), ErrorKind::TooLarge),
        (solver().transform(Operation::Hide, "main["), ErrorKind::InvalidRequest),
        (Experiment::open_inputs(&[&database], &raised), ErrorKind::Interrupted),
        (
            solver().with_interrupt(&raised).transform(Operation::Hide, "main"),
            ErrorKind::Interrupted,
        ),
    ] {
        assert_eq!(outcome.err().map(|error| error.kind()), Some(kind));
    }
}
