//! Patterns and transforms on random trees, against the plainest way to do the same.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::profile::{Column, Kind, Mark, Metric, NodeId, Profile, Scope, Tree, TreeBuilder};
use crate::storage::Task;

const NAMES: [&str; 3] = ["a", "b", "c"];

/// For each node: how far to go up before adding it, its kind, its name, and its own cost.
type Recipe = Vec<(u8, u8, usize, u8)>;

fn recipe() -> impl Strategy<Value = Recipe> {
    vec((0..5u8, 0..7u8, 0..3usize, 0..4u8), 1..22)
}

fn merged(recipe: &Recipe) -> Arc<MergedProfile> {
    let (mut tree, mut path, mut own) = (TreeBuilder::default(), vec![NodeId::ROOT], vec![0.0]);
    for &(up, kind, name, cost) in recipe {
        path.truncate(path.len().saturating_sub(up.saturating_sub(2).into()).max(1));
        let kind = [Kind::Inlined, Kind::Loop, Kind::Line]
            .get(kind as usize)
            .copied()
            .filter(|_| path.len() > 1)
            .unwrap_or(Kind::Function);
        let place = Scope {
            line: 1 + name as u32,
            ..Scope::named(
                kind,
                tree.scopes.intern_name(if kind.is_lexical() { "" } else { NAMES[name] }),
            )
        };
        let (scope, site) = (
            tree.scopes.intern(place),
            tree.scopes.intern(Scope {
                line: cost.into(),
                ..Scope::named(Kind::Line, Default::default())
            }),
        );
        let node = tree.push(path[path.len() - 1], scope, kind.is_function().then_some(site));
        path.extend((kind != Kind::Line).then_some(node));
        own.push(cost.into());
    }
    let tree = tree.finish_preorder();
    let metric = Metric::from_own_costs("m", &tree, &Column::Dense(own));
    merged_from(Profile::new(String::new(), "", tree, vec![metric]))
}

fn merged_from(profile: Profile) -> Arc<MergedProfile> {
    let input = Input {
        id: "x".into(),
        name: "x".into(),
        path: "x".into(),
        argument: "x".into(),
        position: 0,
        origins: Arc::new([]),
        shared_paths: Arc::new([]),
        is_database: false,
        has_lost_peers: false,
        planned_rank: None,
        profile: Arc::new(profile),
        copies: Arc::new([]),
    };
    Arc::new(
        Task::new(async {
            MergedProfile::new(&[input], Setup::default(), Vec::new(), &Default::default()).await
        })
        .finish()
        .unwrap(),
    )
}

fn above(tree: &Tree, node: NodeId) -> Vec<NodeId> {
    std::iter::successors(Some(node), |&node| Some(tree.parent(node)))
        .take_while(|&node| node != NodeId::ROOT)
        .collect()
}

fn name(tree: &Tree, node: NodeId) -> &str {
    tree.scopes().name(tree.scope(node).name)
}

/// The step that this one hangs on, and whether at any depth; then its head, condition and capture.
#[derive(Clone, Debug)]
struct Step(usize, bool, &'static str, &'static str, &'static str);

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let pick = |choices: &[&'static str]| prop::sample::select(choices.to_vec());
    let heads = pick(&["*", "*", "*", "a", "/b|c/", "loop", "line", "inlined", "function b"]);
    let conditions = pick(&["", "", "", "", "[m > 2]", "[exclusive(m) >= 10%]", "[callers = 1]"]);
    vec((0..3usize, any::<bool>(), heads, conditions, pick(&["", "@x", "@x", "@y"])), 1..6)
        .prop_map(|steps| {
            let steps = steps.into_iter().enumerate();
            steps
                .map(|(index, (back, far, head, condition, capture))| {
                    Step(index.saturating_sub(1 + back / 2), far, head, condition, capture)
                })
                .collect()
        })
}

/// A step's last dependant continues its line, and the others are branches. Also returns the line's
/// last step.
fn written(steps: &[Step], index: usize) -> (String, usize) {
    let Step(_, far, head, condition, capture) = &steps[index];
    let mut lines: Vec<_> = (index + 1..steps.len())
        .filter(|&next| steps[next].0 == index)
        .map(|next| written(steps, next))
        .collect();
    let (rest, last) = lines.pop().unwrap_or((String::new(), index));
    let branches: String = lines.iter().map(|line| format!("({})", line.0)).collect();
    (
        format!(
            "{} {head} {condition} {capture} {branches} {rest}",
            if index == 0 {
                ""
            } else if *far {
                ">>"
            } else {
                ">"
            }
        ),
        last,
    )
}

fn fits(profile: &Profile, steps: &[Step], chosen: &[NodeId], node: NodeId) -> bool {
    let (tree, metric, Step(from, far, head, condition, capture)) =
        (&*profile.tree, &profile.metrics[0], &steps[chosen.len()]);
    let (kind, own) = (tree.kind(node), name(tree, node));
    let is_head = match *head {
        "*" => kind.is_function(),
        "a" => own == "a",
        "/b|c/" => own == "b" || own == "c",
        "loop" => kind == Kind::Loop,
        "line" => kind == Kind::Line,
        "inlined" => kind == Kind::Inlined,
        _ => kind == Kind::Function && own == "b",
    };
    let holds = match *condition {
        "" => true,
        "[m > 2]" => metric.inclusive.get(node) > 2.0,
        "[callers = 1]" => {
            let contexts = tree
                .descendants()
                .filter(|&other| kind.is_function() && tree.scope_id(other) == tree.scope_id(node));
            let callers = contexts.filter_map(|other| {
                above(tree, other)[1..]
                    .iter()
                    .find(|&&caller| tree.kind(caller).is_function())
                    .map(|&caller| tree.scope_id(caller))
            });
            std::collections::BTreeSet::from_iter(callers).len() == 1
        }
        _ => 10.0 * metric.exclusive.get(node) >= metric.total() && metric.total() > 0.0,
    };
    let path = above(tree, node);
    let is_related = chosen.is_empty()
        || path[1..].iter().position(|&other| other == chosen[*from]).is_some_and(|between| {
            *far || path[1..][..between].iter().all(|&other| tree.kind(other).is_lexical())
        });
    let agrees = chosen.iter().zip(steps).all(|(&other, step)| {
        capture.is_empty() || step.4 != *capture || tree.scope_id(other) == tree.scope_id(node)
    });
    is_head && holds && is_related && agrees
}

fn try_everything(
    profile: &Profile,
    steps: &[Step],
    chosen: &mut Vec<NodeId>,
    last: usize,
    is_match: &mut [bool],
) {
    if chosen.len() == steps.len() {
        return is_match[chosen[last].index()] = true;
    }
    for node in profile.tree.descendants() {
        if fits(profile, steps, chosen, node) {
            chosen.push(node);
            try_everything(profile, steps, chosen, last, is_match);
            chosen.pop();
        }
    }
}

/// The own cost of each path of functions.
fn stacks(
    profile: &Profile,
    rewrite: impl Fn(Vec<(Kind, String)>, NodeId) -> Option<Vec<(Kind, String)>>,
) -> BTreeMap<Vec<(Kind, String)>, f64> {
    let (tree, mut stacks) = (&*profile.tree, BTreeMap::new());
    for node in (0..tree.len() as u32).map(NodeId) {
        let frames =
            above(tree, node).into_iter().rev().filter(|&node| tree.kind(node).is_function());
        let cost = Metric::beyond_children(&profile.metrics[0].inclusive, tree, node, 0.0);
        if let Some(stack) = rewrite(
            frames.map(|node| (tree.kind(node), name(tree, node).to_owned())).collect(),
            node,
        )
        .filter(|_| cost != 0.0)
        {
            *stacks.entry(stack).or_default() += cost;
        }
    }
    stacks
}

const OPERATIONS: [Operation; 10] = {
    use Operation::*;
    [
        Hide,
        Collapse,
        HideSubtree,
        Drop,
        Focus,
        Filter,
        CollapseRecursion,
        CollapseModule,
        FoldInlined,
        Prune,
    ]
};

/// What the operation does to one stack, with the pattern `/a|b/` or a fifth of the total.
fn rewritten(
    profile: &Profile,
    operation: Operation,
    mut stack: Vec<(Kind, String)>,
    node: NodeId,
) -> Option<Vec<(Kind, String)>> {
    let is_match = |frame: &(Kind, String)| frame.1 != "c";
    let (first, tree, metric) =
        (stack.iter().position(is_match), &*profile.tree, &profile.metrics[0]);
    match operation {
        Operation::Hide => stack.retain(|frame| !is_match(frame)),
        Operation::Collapse => stack.truncate(first.map_or(usize::MAX, |first| first + 1)),
        Operation::HideSubtree => stack.truncate(first.unwrap_or(usize::MAX)),
        Operation::Drop => return Some(stack).filter(|_| first.is_none()),
        Operation::Focus => drop(stack.drain(..first?)),
        Operation::Filter => drop(first?),
        Operation::CollapseModule => {
            stack.dedup_by(|callee, caller| is_match(callee) && is_match(caller))
        }
        // The first frame has no host to be folded into.
        Operation::FoldInlined => {
            stack.dedup_by(|frame, _| is_match(frame) && frame.0 == Kind::Inlined)
        }
        Operation::CollapseRecursion => {
            for frame in std::mem::take(&mut stack) {
                stack.truncate(
                    stack
                        .iter()
                        .position(|earlier| *earlier == frame && is_match(&frame))
                        .unwrap_or(usize::MAX),
                );
                stack.push(frame);
            }
        }
        Operation::Prune => stack.truncate(
            above(tree, node)
                .iter()
                .filter(|&&node| {
                    tree.kind(node).is_function()
                        && 5.0 * metric.inclusive.get(node) >= metric.total()
                })
                .count(),
        ),
    }
    Some(stack)
}

fn step(operation: Operation) -> Transform {
    Transform {
        operation,
        pattern: "/a|b/".into(),
        percent: 20.0,
        metrics: vec!["m".into()],
        formulas: Vec::new(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_matcher_finds_what_trying_everything_does(recipe in recipe(), steps in steps()) {
        let (merged, (text, last)) = (merged(&recipe), written(&steps, 0));
        let (tree, matcher) = (&merged.profile.tree, Matcher::new(&text, &merged, &[], "m").unwrap());
        let mut expected = vec![false; tree.len()];
        try_everything(&merged.profile, &steps, &mut Vec::new(), last, &mut expected);
        prop_assert_eq!(&matcher.is_match, &expected, "{}", text);
        for node in tree.descendants() {
            prop_assert_eq!(matcher.why_not(node).is_none(), expected[node.index()]);
        }
    }

    #[test]
    fn each_transform_does_to_the_tree_what_it_does_to_each_stack(recipe in recipe(), operations in vec(prop::sample::select(&OPERATIONS[..]), 1..4)) {
        let first = merged(&recipe);
        let mut before = first.clone();
        for operation in operations {
            let after = Arc::new(before.transformed(&step(operation)));
            let (old, new) = (&*before.profile, &*after.profile);
            prop_assert_eq!(stacks(new, |stack, _| Some(stack)), stacks(old, |stack, node| rewritten(old, operation, stack, node)), "{:?}", operation);
            if !matches!(operation, Operation::Drop | Operation::Focus | Operation::Filter) {
                prop_assert_eq!(new.metrics[0].total(), old.metrics[0].total());
            }
            // Exclusive costs must be those that the new tree's own costs give.
            let nodes = || (0..new.tree.len() as u32).map(NodeId);
            let own = nodes().map(|node| Metric::beyond_children(&new.metrics[0].inclusive, &new.tree, node, 0.0));
            let rebuilt = Metric::from_own_costs("m", &new.tree, &Column::Dense(own.collect()));
            prop_assert!(nodes().all(|node| rebuilt.exclusive.get(node) == new.metrics[0].exclusive.get(node)));
            let was_pruned = operation == Operation::Prune && new.tree.len() < old.tree.len();
            prop_assert!(!was_pruned || nodes().any(|node| new.tree.has(node, Mark::Incomplete)));
            before = after;
        }
        // The map through all steps at once is what the sources and traces follow.
        if let Some(whole) = before.node_map() {
            let direct = whole.metric(&first.profile.metrics[0], &mut whole.scratch());
            prop_assert!(direct.inclusive.entries().eq(before.profile.metrics[0].inclusive.entries()));
            prop_assert!(direct.exclusive.entries().eq(before.profile.metrics[0].exclusive.entries()));
        }
    }
}

/// A chain of `depth` functions, with `distinct` names in turn.
fn chain(depth: usize, distinct: usize) -> Arc<MergedProfile> {
    let (mut tree, mut node) = (TreeBuilder::default(), NodeId::ROOT);
    for level in 0..depth {
        let name = tree.scopes.intern_name(&format!("{}{}", "a".repeat(40), level % distinct));
        let scope = tree.scopes.intern(Scope::named(Kind::Function, name));
        node = tree.push(node, scope, None);
    }
    merged_from(Profile::new(String::new(), "", tree.finish_preorder(), Vec::new()))
}

#[test]
fn patterns_that_would_backtrack_for_ever_end() {
    let count = |text: &str, tree: &Arc<MergedProfile>| {
        Matcher::new(text, tree, &[], "")
            .map(|matcher| matcher.is_match.iter().filter(|&&is| is).count())
    };
    let (same, different) = (chain(100_000, 1), chain(100_000, 100_000));
    assert_eq!(count(&format!("{}none", "* >> ".repeat(23)), &same).unwrap(), 0);
    assert_eq!(count(&format!("{}* @x", "* @x >> ".repeat(5)), &same).unwrap(), 99_995);
    assert_eq!(count("* @x >> * @x", &different).unwrap(), 0);
    assert_eq!(count("* @x (>> * @x)", &different).unwrap(), 0);
    assert_eq!(count(&format!("/(a*)*b/ > {}b", "*a".repeat(30)), &same).unwrap(), 0);
    assert!(
        count("* @x >> * @y >> * @x >> * @y", &different).unwrap_err().message.contains("too long")
    );
    assert_eq!(
        same.transformed(&Transform { pattern: "*".into(), ..step(Operation::CollapseRecursion) })
            .profile
            .tree
            .len(),
        2
    );
}
