//! Merges the trees of any number of inputs into one.
//!
//! The merged tree is made from the top. Each of its nodes knows the inputs' nodes that it joins;
//! their children are sorted by identity and line, and each run of equals becomes a child. As all
//! inputs take part at once, their order plays no role.

use super::alignment::align;
use super::identities::Identities;
use crate::profile::{Kind, Mark, NodeId, Scope, ScopeId, Tree, TreeBuilder};
use crate::sorting::CompactSort;

/// In an id map: the node has no counterpart, and its parent's values cover it.
pub const UNPLACED: NodeId = NodeId(u32::MAX);

#[derive(Clone, Copy)]
pub struct Rules {
    /// Lines may have shifted, and functions may be inlined in one input only.
    pub across_builds: bool,
    pub onto_first: bool,
}

pub struct Merged {
    pub tree: Tree,
    /// For each input, from its nodes to the merged ones.
    pub maps: Vec<Vec<NodeId>>,
    /// For each input, the tops of the subtrees that the first input has no place for.
    pub unplaced: Vec<Vec<NodeId>>,
    /// Whether loops and lines were left out, because some input has none.
    pub has_functions_only: bool,
}

#[derive(Clone, Copy)]
struct Member {
    input: u32,
    node: NodeId,
    identity: u32,
    /// Of the call, loop or statement; later its class.
    line: i64,
    /// The first line of the function around it.
    origin: u32,
}

struct Merger<'a> {
    trees: &'a [&'a Tree],
    rules: Rules,
    identities: Identities,
    /// Kinds that only some inputs have. Their children move up.
    dissolves_lexical: bool,
    dissolves_entries: bool,
    merged: TreeBuilder,
}

pub fn merge(trees: &[&Tree], rules: Rules) -> Merged {
    let some_lack = |is: fn(Kind) -> bool| {
        let has = |tree: &&&Tree| tree.scopes().iter().any(|scope| is(scope.kind));
        let others = trees.iter().filter(|tree| tree.len() > 1);
        (1..others.clone().count()).contains(&others.filter(has).count())
    };
    let mut merged = TreeBuilder::default();
    let identities = Identities::find(trees, rules.across_builds, &mut merged.scopes);
    let (dissolves_lexical, dissolves_entries) =
        (some_lack(Kind::is_lexical), some_lack(|kind| kind == Kind::Entry));
    let mut merger =
        Merger { trees, rules, identities, dissolves_lexical, dissolves_entries, merged };

    let mut maps: Vec<_> = trees.iter().map(|tree| vec![UNPLACED; tree.len()]).collect();
    let mut unplaced = vec![Vec::new(); trees.len()];
    let roots = (0..trees.len() as u32).map(|input| Member {
        input,
        node: NodeId::ROOT,
        identity: 0,
        line: 0,
        origin: 0,
    });
    let mut pending = vec![(None, roots.collect::<Vec<_>>())];
    while let Some((parent, members)) = pending.pop() {
        let node = parent.map_or(NodeId::ROOT, |parent| merger.push(parent, &members));
        members.iter().for_each(|member| maps[member.input as usize][member.node.index()] = node);
        let children = merger.children(&members);
        for same in children.chunk_by(|a, b| (a.identity, a.line) == (b.identity, b.line)).rev() {
            if rules.onto_first && same.iter().all(|member| member.input != 0) {
                same.iter().for_each(|member| unplaced[member.input as usize].push(member.node));
                merger.merged.mark(node, Mark::Incomplete);
            } else {
                pending.push((Some(node), same.to_vec()));
            }
        }
    }
    Merged {
        tree: merger.merged.finish_preorder(),
        maps,
        unplaced,
        has_functions_only: dissolves_lexical,
    }
}

impl Merger<'_> {
    fn tree(&self, member: &Member) -> &Tree {
        self.trees[member.input as usize]
    }

    /// Sorted, with those that match side by side.
    fn children(&self, members: &[Member]) -> Vec<Member> {
        let (mut children, mut unseen) = (Vec::new(), Vec::new());
        for member in members {
            let (tree, input) = (self.tree(member), member.input);
            let parent = tree.scope(member.node);
            let origin = if parent.kind.is_function() { parent.line } else { member.origin };
            unseen.extend(tree.children(member.node));
            while let Some(node) = unseen.pop() {
                let scope = tree.scope(node);
                if (self.dissolves_lexical && scope.kind.is_lexical())
                    || (self.dissolves_entries && scope.kind == Kind::Entry)
                {
                    unseen.extend(tree.children(node));
                    continue;
                }
                let identity =
                    self.identities.of_scope[input as usize][tree.scope_id(node).index()];
                children.push(Member {
                    input,
                    node,
                    identity,
                    line: self.line_of(tree, node).into(),
                    origin,
                });
            }
        }
        children.sort_unstable_by_key(|child| child.identity);
        children
            .chunk_by_mut(|a, b| a.identity == b.identity)
            .for_each(|same| self.match_lines(same));
        children
    }

    fn line_of(&self, tree: &Tree, node: NodeId) -> u32 {
        match tree.call_site(node) {
            _ if self.dissolves_lexical => 0,
            Some(site) => tree.scopes().get(site).line,
            None => Some(tree.scope(node))
                .filter(|scope| scope.kind.is_lexical())
                .map_or(0, |scope| scope.line),
        }
    }

    fn match_lines(&self, same: &mut [Member]) {
        if same.iter().all(|member| member.line == same[0].line) {
            return;
        }
        if self.rules.across_builds {
            // Where a whole function has moved, its lines agree when counted from its first.
            let counted = |from_origin: bool| {
                let mention = |m: &Member| {
                    (m.input, m.line - if from_origin { i64::from(m.origin) } else { 0 })
                };
                let mentions: Vec<_> = same.iter().map(mention).collect();
                let lines: rustc_hash::FxHashSet<_> =
                    mentions.iter().map(|mention| mention.1).collect();
                (lines.len(), mentions)
            };
            let (absolute, relative) = (counted(false), counted(true));
            let mentions = if relative.0 < absolute.0 { relative.1 } else { absolute.1 };
            // Which statements were sampled is chance, so their order says nothing.
            let by_order = self.tree(&same[0]).kind(same[0].node) != Kind::Line;
            same.iter_mut()
                .zip(align(&mentions, by_order))
                .for_each(|(member, class)| member.line = class);
        }
        same.order_by(|member| member.line);
    }

    fn push(&mut self, parent: NodeId, members: &[Member]) -> NodeId {
        let trees = self.trees;
        let nodes = || members.iter().map(|member| (trees[member.input as usize], member.node));
        let mut scope = self.identities.scopes[members[0].identity as usize];
        scope.kind = nodes().map(|(tree, node)| tree.kind(node)).min().unwrap_or(scope.kind);
        let line =
            nodes().map(|(tree, node)| self.line_of(tree, node)).filter(|&line| line > 0).min();
        let mut call_site = None;
        if scope.kind.is_lexical() {
            (scope.line, scope.module) = (line.unwrap_or(0), self.merged.scope(parent).module);
        } else if let Some(line) = line {
            let sites =
                members.iter().filter_map(|m| Some((m.input, self.tree(m).call_site(m.node)?)));
            call_site = sites
                .map(|(input, site)| self.identities.of_scope[input as usize][site.index()])
                .min()
                .map(|file| self.site(file, line));
        }
        let scope = self.merged.scopes.intern(scope);
        let node = self.merged.push(parent, scope, call_site);
        for mark in [Mark::Incomplete, Mark::Apart] {
            if nodes().any(|(tree, node)| tree.has(node, mark)) {
                self.merged.mark(node, mark);
            }
        }
        node
    }

    fn site(&mut self, file: u32, line: u32) -> ScopeId {
        self.merged.scopes.intern(Scope { line, ..self.identities.scopes[file as usize] })
    }
}
