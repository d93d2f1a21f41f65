//! The rows of a view. A row is a set of contexts, and views differ only in how they form the sets.
//!
//! Top-down rows are the tree's nodes. All other rows are made when their parent is first opened,
//! by splitting its set. For that, each member has a *cursor*: the node that decides which child it
//! goes to. In the bottom-up row `f <- g`, the members are contexts of `f`, and the cursors are the
//! frames of `g` that called them.

use std::iter::once;
use std::ops::{Deref, Range};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::inlining::{code_sizes, inlined_into, starts_code};
use super::lines::LineCost;
use crate::profile::{
    Column, Kind, Mark, Metric, NameId, NodeId, Profile, Scope, ScopeId, Side, Tree,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    TopDown,
    BottomUp,
    /// Modules, files, functions, and then their loops, lines and calls.
    Flat,
    /// Bottom-up from loops and lines too, and through them. Only the flame graph shows it.
    Origins,
    /// Real functions, and what was inlined into them.
    Inlining,
    /// The lines of one source file. Only the source pane shows it.
    Lines,
}

/// A child's id is larger than its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct RowId(pub u32);

impl RowId {
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label {
    pub scope: Scope,
    /// Top-down: the line that calls this row. Bottom-up: the line in this row that makes the call.
    pub call_site: Option<ScopeId>,
}

/// How the children of a row are formed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Split {
    ByModule,
    ByFile,
    ByScope,
    ByCaller,
    IntoBody,
    IntoInlined,
    Never,
}

struct Group {
    label: Label,
    parent: RowId,
    split: Split,
    /// Into `members` and `cursors`. An only child with the same cursors shares its parent's range.
    members: Range<u32>,
    children: Option<Range<u32>>,
}

pub enum Members<'a> {
    One([NodeId; 1]),
    Many(&'a [NodeId]),
    Chosen(Vec<NodeId>),
}

impl Deref for Members<'_> {
    type Target = [NodeId];

    fn deref(&self) -> &[NodeId] {
        match self {
            Self::One(node) => node,
            Self::Many(nodes) => nodes,
            Self::Chosen(nodes) => nodes,
        }
    }
}

pub struct Rows {
    shape: Shape,
    tree: Arc<Tree>,
    groups: Vec<Group>,
    members: Vec<NodeId>,
    cursors: Vec<NodeId>,
    /// Where a cursor goes next.
    callers: Vec<NodeId>,
    /// In the inlining view: for each node, [`code_sizes`].
    sizes: Vec<[u32; 2]>,
    /// How many members have been sorted into rows so far.
    work: u64,
}

impl Rows {
    /// Opening every bottom-up row of a recursion takes the square of its depth, so whatever opens
    /// rows in bulk stops after this much [`Self::work`].
    pub const WORK_LIMIT: u64 = 30_000_000;

    pub fn new(profile: &Profile, shape: Shape) -> Self {
        let tree = profile.tree.clone();
        let has_own_cost = |node| profile.metrics.iter().any(|m| m.exclusive.get(node) != 0.0);
        let is_frame = |&node: &NodeId| match tree.kind(node) {
            Kind::Entry => has_own_cost(node),
            kind => kind.is_function(),
        };
        let (members, callers): (Vec<_>, _) = match shape {
            Shape::TopDown | Shape::Lines => (Vec::new(), Vec::new()),
            Shape::BottomUp => (tree.counted().filter(is_frame).collect(), tree.callers()),
            Shape::Flat => (tree.counted().filter(is_frame).collect(), Vec::new()),
            Shape::Origins => (tree.counted().collect(), Vec::new()),
            Shape::Inlining => {
                (tree.counted().filter(|&node| starts_code(&tree, node)).collect(), Vec::new())
            }
        };
        let root = Group {
            label: Label { scope: tree.scope(NodeId::ROOT), call_site: None },
            parent: RowId::ROOT,
            split: if shape == Shape::Flat { Split::ByModule } else { Split::ByScope },
            members: 0..members.len() as u32,
            children: None,
        };
        let cursors = members.clone();
        let sizes = if shape == Shape::Inlining { code_sizes(&tree) } else { Vec::new() };
        Self { shape, tree, groups: vec![root], members, cursors, callers, sizes, work: 0 }
    }

    /// One row for each line. A call's cursor is the root, which keeps it out of the exclusive cost.
    pub fn of_lines(profile: &Profile, file: NameId, costs: &[LineCost]) -> Self {
        let mut rows = Self::new(profile, Shape::Lines);
        for of_line in costs.chunk_by(|a, b| a.line == b.line) {
            let scope =
                Scope { file, line: of_line[0].line, ..Scope::named(Kind::Line, NameId::NONE) };
            let members = rows.members.len() as u32..(rows.members.len() + of_line.len()) as u32;
            rows.members.extend(of_line.iter().map(|cost| cost.node));
            rows.cursors.extend(
                of_line.iter().map(|cost| if cost.is_call { NodeId::ROOT } else { cost.node }),
            );
            let label = Label { scope, call_site: None };
            rows.groups.push(Group {
                label,
                parent: RowId::ROOT,
                split: Split::Never,
                members,
                children: None,
            });
        }
        rows.groups[0].children = Some(1..rows.groups.len() as u32);
        rows
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// The number of rows made so far.
    pub fn len(&self) -> usize {
        if self.shape == Shape::TopDown { self.tree.len() } else { self.groups.len() }
    }

    pub fn byte_size(&self) -> usize {
        let nodes = self.members.capacity() + self.cursors.capacity() + self.callers.capacity();
        self.groups.capacity() * size_of::<Group>()
            + nodes * size_of::<NodeId>()
            + size_of_val(&self.sizes[..])
    }

    fn group(&self, row: RowId) -> Option<&Group> {
        (self.shape != Shape::TopDown).then(|| &self.groups[row.index()])
    }

    /// The root is its own parent.
    pub fn parent(&self, row: RowId) -> RowId {
        self.group(row).map_or_else(|| RowId(self.tree.parent(NodeId(row.0)).0), |g| g.parent)
    }

    /// From `row` itself up to the root.
    pub fn ancestry(&self, row: RowId) -> impl Iterator<Item = RowId> {
        std::iter::successors(Some(row), |&row| (row != RowId::ROOT).then(|| self.parent(row)))
    }

    pub fn is_within(&self, row: RowId, ancestor: RowId) -> bool {
        self.ancestry(row).find(|&above| above <= ancestor) == Some(ancestor)
    }

    /// Only a top-down row is one node.
    pub fn node(&self, row: RowId) -> Option<NodeId> {
        (self.shape == Shape::TopDown).then_some(NodeId(row.0))
    }

    /// A set of contexts is not incomplete because one of them is.
    pub fn has(&self, row: RowId, mark: Mark) -> bool {
        self.node(row).is_some_and(|node| self.tree.has(node, mark))
    }

    pub fn label(&self, row: RowId) -> Label {
        let of_node = |node| Label { scope: self.tree.scope(node), call_site: self.call_site(row) };
        self.group(row).map_or_else(|| of_node(NodeId(row.0)), |group| group.label)
    }

    pub fn call_site(&self, row: RowId) -> Option<ScopeId> {
        self.group(row)
            .map_or_else(|| self.tree.call_site(NodeId(row.0)), |own| own.label.call_site)
    }

    /// Ascending. The root row stands for the root node, whose cost is the total.
    pub fn members(&self, row: RowId) -> Members<'_> {
        match self.group(row) {
            Some(group) if row != RowId::ROOT => Members::Many(&self.members[span(&group.members)]),
            _ => Members::One([NodeId(row.0)]),
        }
    }

    /// The members whose cost on `side` is the row's.
    pub fn members_on(&self, row: RowId, side: Side) -> Members<'_> {
        if (self.shape, side) != (Shape::Lines, Side::Exclusive) || row == RowId::ROOT {
            return self.members(row);
        }
        Members::Chosen(
            self.cursors(row).iter().copied().filter(|&node| node != NodeId::ROOT).collect(),
        )
    }

    pub fn cost(&self, metric: &Metric, row: RowId, side: Side) -> f64 {
        match self.column(metric, side) {
            Some(column) => column.sum(once(NodeId(row.0))),
            None => metric.over(&self.tree, &self.members_on(row, side), side),
        }
    }

    /// The [`Self::cost`] of each row.
    pub fn costs(&self, metric: &Metric, rows: &[RowId], side: Side) -> Vec<f64> {
        match self.column(metric, side) {
            Some(column) => rows.iter().map(|row| column.sum(once(NodeId(row.0)))).collect(),
            None => rows.iter().map(|&row| self.cost(metric, row, side)).collect(),
        }
    }

    /// The rows' costs, if they need no sum. These take no corrections, with which a top-down row
    /// could cost more than the one above it.
    fn column<'a>(&self, metric: &'a Metric, side: Side) -> Option<&'a Column> {
        let is_plain = metric.is_summed() && metric.fitted.is_none();
        (self.shape == Shape::TopDown && is_plain).then(|| metric.column(side))
    }

    /// The nodes that the row's label stands for: in a bottom-up row, the callers.
    pub fn cursors(&self, row: RowId) -> Members<'_> {
        match self.group(row) {
            Some(group) if row != RowId::ROOT => Members::Many(&self.cursors[span(&group.members)]),
            _ => self.members(row),
        }
    }

    /// In the inlining view: the nodes of the row's contexts, without and with the inlined code.
    pub fn node_counts(&self, row: RowId) -> [u32; 2] {
        let members = &self.members[span(&self.groups[row.index()].members)];
        [0, 1].map(|column| members.iter().map(|node| self.sizes[node.index()][column]).sum())
    }

    pub fn has_children(&self, row: RowId) -> bool {
        let has_body = |node: NodeId| self.tree.subtree_end(node).0 > node.0 + 1;
        let Some(group) = self.group(row) else { return has_body(NodeId(row.0)) };
        let mut cursors = self.cursors[span(&group.members)].iter().copied();
        match (&group.children, group.split) {
            (Some(children), _) => !children.is_empty(),
            (None, Split::Never) => false,
            (None, Split::IntoBody) => cursors.any(has_body),
            (None, Split::IntoInlined) => {
                cursors.any(|node| self.sizes[node.index()][1] > self.sizes[node.index()][0])
            }
            (None, Split::ByCaller) => cursors.any(|node| self.caller(node) != NodeId::ROOT),
            (None, _) => !group.members.is_empty(),
        }
    }

    /// In an order that depends on the tree alone.
    pub fn children(&mut self, row: RowId) -> Vec<RowId> {
        if self.shape == Shape::TopDown {
            return self.tree.children(NodeId(row.0)).map(|node| RowId(node.0)).collect();
        }
        let children = self.groups[row.index()].children.clone().unwrap_or_else(|| self.split(row));
        children.map(RowId).collect()
    }

    /// The row that stands best for `node`.
    pub fn locate(&mut self, node: NodeId) -> RowId {
        if self.shape == Shape::TopDown {
            return RowId(node.0);
        }
        // The function around the node comes last, the loops between them before it.
        let mut path = vec![node];
        while self.shape != Shape::Origins && self.tree.kind(path[path.len() - 1]).is_lexical() {
            path.push(self.tree.parent(path[path.len() - 1]));
        }
        let frame = path[path.len() - 1];
        match self.shape {
            Shape::Flat => path.extend([frame, frame]),
            Shape::Inlining => {
                let host = |&node: &NodeId| {
                    (node != NodeId::ROOT && !starts_code(&self.tree, node))
                        .then(|| self.tree.frame(self.tree.parent(node)))
                };
                path = std::iter::successors(Some(frame), host).collect();
            }
            _ => path = vec![frame],
        }
        let mut row = RowId::ROOT;
        for node in path.into_iter().rev() {
            let holds_node = |rows: &Self, child| rows.members(child).binary_search(&node).is_ok();
            match self.children(row).into_iter().find(|&child| holds_node(self, child)) {
                Some(child) => row = child,
                None => break,
            }
        }
        row
    }

    fn caller(&self, node: NodeId) -> NodeId {
        self.callers.get(node.index()).copied().unwrap_or_else(|| self.tree.parent(node))
    }

    fn split(&mut self, row: RowId) -> Range<u32> {
        let (split, range) =
            (self.groups[row.index()].split, self.groups[row.index()].members.clone());
        let steps = self.steps(split, &range);
        self.work += range.len() as u64 + 8;

        let first_child = self.groups.len();
        let mut child_of_key = FxHashMap::default();
        let mut last = None;
        let child_of_step = steps.iter().map(|step| {
            let key = self.key(split, step);
            let child = match last {
                Some((last_key, child)) if last_key == key => child,
                _ => *child_of_key.entry(key).or_insert_with(|| {
                    self.groups.push(self.child(row, split, step));
                    self.groups.len() as u32 - 1
                }),
            };
            last = Some((key, child));
            self.groups[child as usize].members.end += 1;
            child
        });
        let child_of_step: Vec<_> = child_of_step.collect();

        let children = &mut self.groups[first_child..];
        let keeps_cursors = matches!(split, Split::ByModule | Split::ByFile | Split::ByScope);
        let is_same_set = keeps_cursors && children.len() == 1;
        let mut start = if is_same_set { range.start } else { self.members.len() as u32 };
        for child in children {
            let count = child.members.end;
            child.members = start..start;
            start += count;
        }
        self.members.resize(self.members.len().max(start as usize), NodeId::ROOT);
        self.cursors.resize(self.members.len(), NodeId::ROOT);
        for (step, child) in steps.iter().zip(child_of_step) {
            let end = &mut self.groups[child as usize].members.end;
            (self.members[*end as usize], self.cursors[*end as usize]) = (step.member, step.cursor);
            *end += 1;
        }
        let children = first_child as u32..self.groups.len() as u32;
        self.groups[row.index()].children = Some(children.clone());
        children
    }

    /// The members of all children, ascending.
    fn steps(&self, split: Split, range: &Range<u32>) -> Vec<Step> {
        let pairs = self.members[span(range)].iter().zip(&self.cursors[span(range)]);
        let tree = &self.tree;
        match split {
            Split::Never => Vec::new(),
            Split::ByCaller => pairs
                .map(|(&member, &callee)| Step {
                    member,
                    cursor: self.caller(callee),
                    call_site: tree.call_site(callee),
                })
                .filter(|step| step.cursor != NodeId::ROOT)
                .collect(),
            Split::IntoBody | Split::IntoInlined => {
                let mut body = Vec::new();
                for (&member, _) in pairs {
                    if split == Split::IntoBody {
                        body.extend(tree.children(member))
                    } else {
                        body.extend(inlined_into(tree, member))
                    }
                }
                let mut steps: Vec<_> = body
                    .into_iter()
                    .map(|node| Step {
                        member: node,
                        cursor: node,
                        call_site: tree.call_site(node),
                    })
                    .collect();
                // In a recursion, one member lies between the children of another.
                steps.sort_unstable_by_key(|step| step.member);
                steps
            }
            Split::ByModule | Split::ByFile | Split::ByScope => {
                pairs.map(|(&member, &cursor)| Step { member, cursor, call_site: None }).collect()
            }
        }
    }

    fn key(&self, split: Split, step: &Step) -> (usize, Option<ScopeId>) {
        let subject = match split {
            Split::ByModule => self.tree.scope(step.cursor).module.index(),
            Split::ByFile => self.tree.scope(step.cursor).file.index(),
            _ => self.tree.scope_id(step.cursor).index(),
        };
        (subject, step.call_site)
    }

    fn child(&self, parent: RowId, split: Split, step: &Step) -> Group {
        let scope = self.tree.scope(step.cursor);
        let Scope { file, module, .. } = scope;
        let (scope, split) = match split {
            Split::ByModule => {
                (Scope { module, ..Scope::named(Kind::Module, module) }, Split::ByFile)
            }
            Split::ByFile => {
                (Scope { file, module, ..Scope::named(Kind::File, file) }, Split::ByScope)
            }
            Split::ByScope if self.shape == Shape::Flat => (scope, Split::IntoBody),
            Split::ByScope if self.shape == Shape::Inlining => (scope, Split::IntoInlined),
            Split::IntoInlined => (scope, split),
            Split::ByScope | Split::ByCaller => (scope, Split::ByCaller),
            Split::IntoBody if scope.kind.is_lexical() => (scope, Split::IntoBody),
            // What a call does inside is under the function's own row.
            Split::IntoBody | Split::Never => (scope, Split::Never),
        };
        let label = Label { scope, call_site: step.call_site };
        Group { label, parent, split, members: 0..0, children: None }
    }
}

/// A context on its way from a row into one of the row's children.
struct Step {
    member: NodeId,
    cursor: NodeId,
    call_site: Option<ScopeId>,
}

fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
