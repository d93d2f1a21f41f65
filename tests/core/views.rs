//! Holds the three views against plain counting over random, recursive stacks.

use std::collections::{BTreeMap, BTreeSet};

use callscope::{Experiment, View};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;
use crate::xml::{RAW, document};

type Stacks = Vec<(Vec<u8>, u32)>;
/// From the names along a row's path to its inclusive and exclusive cost.
type Table = BTreeMap<Vec<String>, [f64; 2]>;

/// Few functions, so that most stacks recurse.
pub fn stacks() -> impl Strategy<Value = Stacks> {
    vec((vec(0..6u8, 1..9), 1..1000u32), 1..30)
}

fn name(function: u8) -> String {
    format!("f{function}")
}

fn module_and_file(function: u8) -> Vec<String> {
    vec![format!("lib{}", function / 4), format!("file{}", function / 2)]
}

pub fn folded(stacks: &Stacks) -> String {
    let line = |(stack, count): &(Vec<u8>, u32)| {
        format!("{} {count}\n", Vec::from_iter(stack.iter().map(|&f| name(f))).join(";"))
    };
    stacks.iter().map(line).collect()
}

/// Each stack is a chain of its own, with its cost on a statement in a loop.
pub fn xml(stacks: &Stacks) -> String {
    let chain = |(stack, count): &(Vec<u8>, u32)| {
        stack.iter().rev().fold(format!(r#"<S><M n="0" v="{count}"/></S>"#), |body, &f| {
            let (name, place) = (name(f), module_and_file(f));
            format!(
                r#"<C><PF n="{name}" lm="{}" f="{}"><L>{body}</L></PF></C>"#,
                place[0], place[1]
            )
        })
    };
    document(RAW, &stacks.iter().map(chain).collect::<String>())
}

pub fn table(experiment: &Experiment, view: View, depth: u32) -> Table {
    let report =
        json(experiment, |options| (options.view, options.depth) = (Some(view), Some(depth)));
    let (mut table, mut path) = (Table::new(), Vec::new());
    for row in &rows(&report)[1..] {
        path.truncate(row["depth"].as_u64().unwrap() as usize - 1);
        path.push(row["name"].as_str().unwrap().to_owned());
        let value = row["values"].as_object().unwrap().values().next().unwrap();
        let costs = ["inclusive", "exclusive"].map(|side| value[side].as_f64().unwrap());
        assert!(table.insert(path.clone(), costs).is_none(), "{path:?} has two rows");
    }
    table
}

/// `rows_of` lists the rows that the last frame of a stack belongs to. A sample counts once in
/// each row that any of its frames belongs to, and exclusively in those of its leaf.
fn counted(stacks: &Stacks, rows_of: impl Fn(&[u8]) -> Vec<Vec<String>>) -> Table {
    let mut table = Table::new();
    for (stack, count) in stacks {
        let touched: BTreeSet<_> =
            (1..=stack.len()).flat_map(|len| rows_of(&stack[..len])).collect();
        for (side, paths) in [Vec::from_iter(touched), rows_of(stack)].into_iter().enumerate() {
            paths
                .into_iter()
                .for_each(|path| table.entry(path).or_default()[side] += f64::from(*count));
        }
    }
    table
}

fn prefixes(path: Vec<String>) -> Vec<Vec<String>> {
    (1..=path.len()).map(|len| path[..len].to_vec()).collect()
}

pub fn counted_top_down(stacks: &Stacks) -> Table {
    counted(stacks, |stack| vec![stack.iter().map(|&f| name(f)).collect()])
}

pub fn counted_bottom_up(stacks: &Stacks) -> Table {
    counted(stacks, |stack| prefixes(stack.iter().rev().map(|&f| name(f)).collect()))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn top_down_equals_counting(stacks in stacks()) {
        prop_assert_eq!(table(&open("a", folded(&stacks)), View::TopDown, 99), counted_top_down(&stacks));
    }

    #[test]
    fn bottom_up_equals_counting(stacks in stacks()) {
        for text in [folded(&stacks), xml(&stacks)] {
            prop_assert_eq!(table(&open("a", text), View::BottomUp, 99), counted_bottom_up(&stacks));
        }
    }

    #[test]
    fn flat_equals_counting(stacks in stacks()) {
        let expected = counted(&stacks, |stack| {
            let own = |f: u8| [module_and_file(f), vec![name(f)]].concat();
            let mut paths = prefixes(own(stack[stack.len() - 1]));
            let in_loop = |f| [own(f), vec![format!("loop at {}", own(f)[1])]].concat();
            paths.push(in_loop(stack[stack.len() - 1]));
            if let [.., caller, callee] = *stack {
                paths.push([in_loop(caller), vec![name(callee)]].concat());
            }
            paths
        });
        let mut flat = table(&open("a", xml(&stacks)), View::Flat, 99);
        flat.retain(|path, _| path.len() < 5 || !path[4].starts_with("file"));
        prop_assert_eq!(flat, expected);
    }
}
