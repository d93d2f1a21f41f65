//! callgrind files made from known call stacks, so that the true totals come from those.

use std::collections::{BTreeMap, BTreeSet};

use callscope::{Experiment, View};
use proptest::prelude::*;

use crate::formulas::sides;
use crate::support::*;

/// What callgrind writes for stacks of the functions `f0`, `f1` and so on. With `has_levels`, a
/// function that is already on the stack is `f0'2`.
fn callgrind(stacks: &[(Vec<u8>, u32)], has_levels: bool) -> String {
    let mut lines = String::new();
    for (stack, cost) in stacks {
        let name = |depth: usize| {
            let is_deeper = has_levels && stack[..depth].contains(&stack[depth]);
            format!("f{}{}", stack[depth], if is_deeper { "'2" } else { "" })
        };
        for depth in 0..stack.len() {
            let call =
                (depth + 1 < stack.len()).then(|| format!("cfn={}\ncalls=1 1\n", name(depth + 1)));
            lines += &format!("fn={}\n{}1 {cost}\n", name(depth), call.unwrap_or_default());
        }
    }
    let (creator, total) = (
        if has_levels { "callgrind-3.19" } else { "other" },
        stacks.iter().map(|own| own.1).sum::<u32>(),
    );
    format!("version: 1\ncreator: {creator}\nevents: Ir\n{lines}totals: {total}\n")
}

/// Each pair of a caller and a callee in the top-down view.
fn calls(experiment: &Experiment) -> BTreeSet<[String; 2]> {
    let (report, mut path, mut calls) =
        (json(experiment, |_| {}), Vec::<String>::new(), BTreeSet::new());
    for row in rows(&report).iter().filter(|row| row["kind"] == "function") {
        let name = row["name"].as_str().unwrap().to_owned();
        path.truncate(row["depth"].as_u64().unwrap() as usize - 1);
        calls.insert([path.last().cloned().unwrap_or_default(), name.clone()]);
        path.push(name);
    }
    calls
}

fn stacks() -> impl Strategy<Value = Vec<(Vec<u8>, u32)>> {
    let stack = prop::collection::vec(1u8..7, 0..7).prop_map(|rest| [vec![0], rest].concat());
    prop::collection::vec((stack, 1u32..5000), 1..25)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_tree_has_the_graphs_calls_and_no_others(stacks in stacks(), has_levels: bool) {
        let pairs = stacks.iter().flat_map(|own| own.0.windows(2));
        let pairs = pairs.map(|pair| [pair[0], pair[1]].map(|own| format!("f{own}")));
        let expected = BTreeSet::from_iter(pairs.chain([["".into(), "f0".into()]]));
        prop_assert_eq!(calls(&open("a", callgrind(&stacks, has_levels))), expected);
    }

    #[test]
    fn functions_have_their_true_totals_also_in_cycles_and_over_ranks(ranks in [stacks(), stacks()]) {
        let files = (0..2).map(|rank| file(&format!("rank{rank}.out"), callgrind(&ranks[rank], true)));
        let experiment = Experiment::open(files.collect()).unwrap();
        let report = json(&experiment, |options| options.view = Some(View::BottomUp));
        let mut expected = BTreeMap::<u8, [f64; 2]>::new();
        for (stack, cost) in ranks.concat() {
            BTreeSet::from_iter(&stack).into_iter().for_each(|&own| expected.entry(own).or_default()[0] += f64::from(cost));
            expected.entry(stack[stack.len() - 1]).or_default()[1] += f64::from(cost);
        }
        for (function, costs) in expected {
            prop_assert_eq!(sides(&report, &format!("f{function}"), "Ir"), costs);
        }
    }
}

#[test]
fn direct_calls_within_a_cycle_have_their_true_cost() {
    let stacks = [(vec![0, 1, 2], 700), (vec![0, 2, 1], 300), (vec![0, 1], 20)];
    let bottom_up = drawn(&open("a", callgrind(&stacks, true)), View::BottomUp, 2);
    assert_mentions(
        &bottom_up,
        &["\n f1 1020 320\n  f0 @1 720 ", "\n  f2 @1 300 ", "\n f2 1000 700\n  f1 @1 700 "],
    );
}

#[test]
fn calls_of_a_mutual_recursion_have_their_true_cost() {
    let stacks = [(vec![0, 1, 2, 1, 2, 1], 700), (vec![0, 2, 1, 2], 300), (vec![0, 1, 2], 20)];
    let experiment = open("a", callgrind(&stacks, true));
    // All three stacks have the call of f2 by f1, and the first two that of f1 by f2.
    assert_mentions(
        &drawn(&experiment, View::BottomUp, 2),
        &["\n  f1 @1 1020 ", "\n  f2 @1 1000 "],
    );
    assert_mentions(&experiment.notices().concat(), &["outermost level"]);
}

#[test]
fn a_call_may_claim_more_than_its_callee_spends() {
    let text =
        "events: Ir\nfn=start\n1 50\nfn=main\n1 10\ncfn=exit\ncalls=1 1\n2 30\nfn=exit\n1 25\n";
    let report = json(&open("a", text), |options| options.view = Some(View::BottomUp));
    assert_eq!(sides(&report, "main", "Ir"), [40.0, 10.0]);
}

#[test]
fn a_graph_that_is_hundreds_of_calls_deep_opens_with_its_totals() {
    // Each of a level's 6 functions calls all 6 of the next, and has a cost of 6 itself.
    let function = |level: usize, own: usize| {
        let calls = (0..6)
            .filter(|_| level < 799)
            .map(|next| format!("cfn=f{}_{next}\ncalls=1 1\n2 {}\n", level + 1, 799 - level));
        format!("fn=f{level}_{own}\n1 6\n{}", String::from_iter(calls))
    };
    let text = String::from_iter((0..800 * 6).map(|own| function(own / 6, own % 6)));
    let report = json(&open("a", format!("events: Ir\n{text}")), |options| {
        options.view = Some(View::BottomUp)
    });
    assert_eq!(report["metrics"][0]["total"], 800 * 36);
    assert_eq!(sides(&report, "f400_3", "Ir"), [2400.0, 6.0]);
}

#[test]
fn negative_costs_count() {
    let text = "events: Time Memory\nfn=free\n3 700 -4096\nfn=main\n1 300 8192\ncfn=free\ncalls=1 0 0\n3 700 -4096\n";
    let report = json(&open("a", text), |options| options.view = Some(View::BottomUp));
    assert_eq!(sides(&report, "main", "Time"), [1000.0, 300.0]);
    assert_eq!(sides(&report, "main", "Memory"), [4096.0, 8192.0]);
    assert_eq!(sides(&report, "free", "Memory"), [-4096.0; 2]);
}

#[test]
fn a_file_that_lacks_its_end_is_called_cut_short() {
    let is_cut = |header: &str, end: &str| {
        let text = format!("version: 1\n{header}\nevents: Ir\nfn=main\n1 40\n{end}");
        open("a", text).notices().concat().contains("cut short")
    };
    for (header, end) in [
        ("creator: callgrind-3.19", "totals: 40"),
        ("creator: xdebug 3", "summary: 45"),
        ("summary: 1000", "totals: 40"),
    ] {
        assert!(is_cut(header, "") && !is_cut(header, end), "{header}");
    }
    assert!(is_cut("", "cfn=f\ncalls=1 1") && !is_cut("summary: 40", ""));
}
