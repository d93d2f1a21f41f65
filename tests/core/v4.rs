use callscope::Experiment;

use crate::support::*;
use crate::v4_writer::*;

pub fn tree() -> Vec<Context> {
    let inner =
        in_loop(6, 11, vec![line(7, 12, vec![inlined(8, "dot", vec![line(9, 30, vec![])])])]);
    let outer = in_loop(4, 10, vec![line(5, 10, vec![]), inner]);
    vec![call(2, "main", vec![line(3, 5, vec![call(70_000, "wait", vec![])]), outer])]
}

/// Id 50 is an instruction that is not in the tree.
pub fn values(wait: f64, dot: f64) -> Values {
    let total = 7.0 + wait + dot;
    vec![
        (0, total, 0.0),
        (1, total, 0.0),
        (2, total, 7.0),
        (3, wait, 0.0),
        (4, 7.0 + dot, 7.0),
        (5, 2.0, 2.0),
        (6, 5.0 + dot, 5.0),
        (7, 5.0 + dot, 5.0),
        (8, dot, dot),
        (9, dot, dot),
        (50, 5.0, 5.0),
        (70_000, wait, wait),
    ]
}

fn sound() -> [Vec<u8>; 2] {
    [meta_db(&tree()), profile_db(&values(20.0, 3.0), &[values(20.0, 3.0), vec![]])]
}

#[test]
fn calls_are_lifted_off_their_lines_and_loops_leave_out_inner_loops() {
    let [meta, profile] = sound();
    let experiment = Experiment::open(database(&meta, &profile)).unwrap();
    let expected = "
<total> 30 0
 main thread 30 0
  main 30 7
   wait @5 20 20
   loop at a.c:10 10 2
    loop at a.c:11 8 5
     a.c:12 5 5
     dot @12 3 3
      a.c:30 3 3
    a.c:10 2 2";
    assert_eq!(top_down(&experiment), expected);
    assert_eq!(json(&experiment, |_| {})["sources"], 2);
}

#[test]
fn a_database_with_no_values_opens() {
    let experiment =
        Experiment::open(database(&meta_db(&tree()), &profile_db(&vec![], &[]))).unwrap();
    assert_mentions(&top_down(&experiment), &["\n  main null null"]);
}

#[test]
fn files_are_known_by_content() {
    let [meta, profile] = sound();
    let renamed =
        Experiment::open(vec![file("profile (1).db", profile), file("tree", meta)]).unwrap();
    assert_mentions(&top_down(&renamed), &["<total> 30 0"]);
}

#[test]
fn faults_name_the_file_the_place_and_the_remedy() {
    let [meta, profile] = sound();
    let mut too_new = meta.clone();
    too_new[14] = 5;
    for (files, parts) in [
        (vec![file("db/meta.db", &meta)], ["db/meta.db", "profile.db is missing", "whole folder"]),
        (
            vec![file("db/profile.db", &profile)],
            ["db/profile.db", "meta.db is missing", "whole folder"],
        ),
        (database(&meta[..500], &profile), ["db/meta.db, byte 500", "cut short", "Copy it again"]),
        (database(&meta, &profile[..99]), ["db/profile.db, byte 99", "cut short", "Copy it again"]),
        (database(&meta, &[]), ["db/profile.db", "empty", "Check"]),
        (database(&too_new, &profile), ["db/meta.db, byte 14", "version 5.9", "newer Callscope"]),
    ] {
        assert_mentions(&refusal(files), &parts);
    }
}

#[test]
fn a_cycle_is_refused() {
    let mut meta = meta_db(&[call(2, "main", vec![])]);
    // The one context lies before the entry point and the footer. Make it its own child.
    let at = meta.len() - 8 - 32 - 48;
    meta.splice(at..at + 16, [48, at as u64].into_iter().flat_map(u64::to_le_bytes));
    assert_mentions(&refusal(database(&meta, &profile_db(&vec![], &[]))), &["meta.db", "cycle"]);
}

#[test]
fn a_stretch_of_zeros_is_refused() {
    let [mut meta, mut profile] = sound();
    // The summary's first value is the total.
    let mut values = profile.windows(8).enumerate().filter(|own| own.1 == 30f64.to_le_bytes());
    let first = values.next().unwrap().0 - 2;
    profile[first..first + 60].fill(0);
    assert_mentions(&refusal(database(&meta, &profile)), &["profile.db", "zeros"]);

    // The tree's section is the fourth in the file's list.
    let header = u64::from_le_bytes(meta[16 + 3 * 16 + 8..][..8].try_into().unwrap()) as usize;
    meta[header..header + 16].fill(0);
    assert_mentions(&refusal(database(&meta, &sound()[1])), &["meta.db", "zeros"]);
}
