//! What the findings blame when a function both works and waits.

use callscope::{Experiment, Finding, FindingKind};

use crate::corpus::corpus;
use crate::support::*;

/// Rank 3 has three times the work of the others, which wait for it.
fn findings(stacks: impl Fn(u32, u32) -> String) -> Vec<Finding> {
    let works = [1000, 1000, 1000, 3000].into_iter().enumerate();
    let files =
        works.map(|(rank, work)| file(&format!("rank{rank}.folded"), stacks(work, 3000 - work)));
    Experiment::open(files.collect()).unwrap().findings(None).unwrap().list
}

fn of_kind(findings: &[Finding], kind: FindingKind) -> Vec<&Finding> {
    findings.iter().filter(|own| own.kind == kind).collect()
}

#[test]
fn a_function_that_calls_the_wait_is_uneven_by_its_own_cost() {
    let found = findings(|work, wait| format!("main;solve {work}\nmain;solve;MPI_Wait {wait}\n"));
    let [uneven] = of_kind(&found, FindingKind::Imbalance)[..] else { panic!("{found:?}") };
    assert_mentions(&uneven.message, &["solve", "own code", "2.00 times the mean", "rank 3"]);
    assert_eq!((found[0].kind, found[0].cause.as_deref()), (FindingKind::Waiting, Some("solve")));
}

#[test]
fn a_function_that_polls_is_not_blamed() {
    let found = findings(|work, wait| {
        let half = wait / 2;
        format!("main;solve {work}\nmain;progress {half}\nmain;progress;MPI_Test {half}\n")
    });
    let uneven = of_kind(&found, FindingKind::Imbalance);
    assert_eq!(Vec::from_iter(uneven.iter().map(|own| own.function.as_deref())), [Some("solve")]);
}

#[test]
fn a_caller_and_its_callee_are_each_uneven_by_their_own_work() {
    let found = findings(|work, wait| {
        let waits = 2 * wait;
        format!("main;solve {work}\nmain;solve;pack {work}\nmain;solve;MPI_Wait {waits}\n")
    });
    let uneven = of_kind(&found, FindingKind::Imbalance);
    assert_eq!(uneven.len(), 2);
    for function in ["solve", "pack"] {
        let own = uneven.iter().find(|own| own.function.as_deref() == Some(function)).unwrap();
        assert_mentions(&own.message, &["2.00 times the mean"]);
    }
}

#[test]
fn the_late_rank_may_also_spend_longer_in_its_own_messages() {
    let found = findings(|work, wait| {
        let (halo, barrier) = (work / 10, wait * 11 / 10);
        format!("main;solve {work}\nmain;solve;MPI_Wait {halo}\nmain;MPI_Barrier {barrier}\n")
    });
    assert_mentions(&found[0].message, &["MPI_Barrier waits for solve on rank 3"]);
    assert_eq!(of_kind(&found, FindingKind::Imbalance).len(), 1);
}

#[test]
fn work_in_many_small_callees_is_blamed_on_their_caller() {
    let found = findings(|work, wait| {
        let callees = (0..20).map(|number| format!("main;solve;k{number} {}\n", work / 20));
        String::from_iter(callees) + &format!("main;solve;MPI_Wait {wait}\n")
    });
    assert_mentions(&found[0].message, &["MPI_Wait waits for solve on rank 3"]);
    assert_mentions(&found[0].evidence.join(" "), &["solve takes 1000 to 3000"]);
}

#[test]
fn ranks_that_wait_in_different_calls_have_no_uneven_work() {
    let found = findings(|work, wait| {
        format!("main;solve 1000\nmain;MPI_Send {work}\nmain;MPI_Recv {wait}\n")
    });
    assert_eq!(of_kind(&found, FindingKind::Waiting).len(), 2);
    assert!(found.iter().all(|own| own.cause.is_none() && own.kind != FindingKind::Imbalance));
}

/// Each rank has a helper thread, which is among the 64 that the file's statistics are over.
#[test]
fn statistics_that_include_helper_threads_blame_no_function_that_waits() {
    let Some(corpus) = corpus() else { return };
    let run = Experiment::open(files_at(&corpus.join("hpctoolkit/xml20-gauss-stats"))).unwrap();
    let found = run.findings(None).unwrap().list;
    assert_eq!(found[0].kind, FindingKind::Waiting);
    assert!(of_kind(&found, FindingKind::Imbalance).is_empty());
}

#[test]
fn an_imbalance_from_statistics_alone_says_that_helper_threads_may_be_in_it() {
    let xml = crate::statistics::with_stored_statistics(&[100, 100, 1, 1], &[100, 100, 0, 0]);
    let found = open("a", xml).findings(None).unwrap().list;
    let uneven = of_kind(&found, FindingKind::Imbalance)[0];
    assert_mentions(&uneven.message, &["2.00 times the mean"]);
    assert_mentions(&uneven.evidence.join(" "), &["helper threads", "may be overstated"]);

    let with_values = findings(|work, _| format!("main;solve {work}\n"));
    let uneven = of_kind(&with_values, FindingKind::Imbalance)[0];
    assert!(!uneven.evidence.join(" ").contains("overstated"));
}
