//! The tree as a database has it: all lies below entry points, and a call below the line that makes it.
//!
//! A node's `ctxId` is its own id. The contexts that only the file needs come after those.

use rustc_hash::FxHashMap;

use crate::profile::{Cost, Kind, Mark, NOISE, NodeId, ScopeId, Tree};

/// The name of the entry point for what has none.
pub const ADDED_ENTRY: &str = "all threads";

/// Each metric has two ids. Hatchet fails at a context that lacks the higher one.
pub(super) const FUNCTION: usize = 0;
pub(super) const EXECUTION: usize = 1;

#[derive(Clone, Copy)]
pub struct Value {
    pub context: u32,
    pub id: u16,
    pub value: f64,
}

pub struct Contexts {
    /// By `ctxId`. A context that isn't listed in the file has none.
    pub(super) parents: Vec<Option<u32>>,
    /// The scopes of the added lines. The added entry point has the root's.
    pub(super) added: Vec<ScopeId>,
    /// The entry point of what has none.
    pub(super) entry: Option<u32>,
}

impl Contexts {
    pub fn new(tree: &Tree) -> Self {
        let mut own = Self { parents: vec![None; tree.len()], added: Vec::new(), entry: None };
        let place = |parent: u32, scope: ScopeId| {
            let scope = tree.scopes().get(scope);
            (parent, scope.file, scope.line)
        };
        let (mut lines, mut entry_count) = (FxHashMap::default(), 0);
        for node in tree.counted() {
            let mut parent = tree.parent(node).0;
            if parent == 0 && tree.kind(node) == Kind::Entry && entry_count < u16::MAX - 1 {
                entry_count += 1;
            } else if parent == 0 {
                parent = own.entry.unwrap_or_else(|| own.add(0, ScopeId::ROOT));
                own.entry = Some(parent);
            }
            own.parents[node.index()] = Some(parent);
            if tree.kind(node) == Kind::Line {
                lines.insert(place(parent, tree.scope_id(node)), node.0);
            }
        }
        for node in tree.counted().filter(|&node| tree.kind(node).is_function()) {
            if let Some((parent, site)) = own.parents[node.index()].zip(tree.call_site(node)) {
                let line =
                    *lines.entry(place(parent, site)).or_insert_with(|| own.add(parent, site));
                own.parents[node.index()] = Some(line);
            }
        }
        own
    }

    fn add(&mut self, parent: u32, scope: ScopeId) -> u32 {
        self.added.push(scope);
        self.parents.push(Some(parent));
        self.parents.len() as u32 - 1
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn adds_entry(&self) -> bool {
        self.entry.is_some()
    }

    /// The `ctxId` that a trace has for `node`, where 0 would mean idle.
    pub fn traced(&self, node: NodeId) -> Option<u32> {
        if node == NodeId::ROOT { self.entry } else { self.parents[node.index()].map(|_| node.0) }
    }

    /// Whether the tree has artificial roots, for which a database has no place.
    pub fn lacks_some_of(tree: &Tree) -> bool {
        tree.descendants().any(|node| tree.has(node, Mark::Apart))
    }

    /// Adds what the file stores for a cost of the metric at this position.
    pub fn add_values(&self, tree: &Tree, metric: usize, cost: Cost, values: &mut Vec<Value>) {
        let Cost { node, inclusive, exclusive } = cost;
        let mut add = |context: u32, scope: usize, value: f64| {
            values.extend((value != 0.0).then_some(Value {
                context,
                id: (2 * metric + scope) as u16,
                value,
            }));
        };
        add(node.0, EXECUTION, inclusive);
        add(node.0, FUNCTION, exclusive);
        // The contexts between a node and its parent in the tree hold it too.
        let mut above = self.parents[node.index()];
        while let Some(context) = above.filter(|&own| own != tree.parent(node).0) {
            add(context, EXECUTION, inclusive);
            above = self.parents[context as usize];
        }
        // A loop's `function` has that of the loops in it, and its exclusive cost doesn't.
        let mut inner = node;
        while tree.kind(inner) == Kind::Loop && tree.kind(tree.parent(inner)) == Kind::Loop {
            inner = tree.parent(inner);
            add(inner.0, FUNCTION, exclusive);
        }
    }
}

/// Puts values in the file's order, and adds up those of one context and id.
pub(super) fn summed(mut values: Vec<Value>) -> Vec<Value> {
    let key = |own: &Value| (own.context, own.id);
    values.sort_by_key(key);
    let sums = values.chunk_by(|a, b| key(a) == key(b)).filter_map(|same| {
        let (value, largest) = same.iter().fold((0.0, 0.0), |(sum, most): (f64, f64), own| {
            (sum + own.value, most.max(own.value.abs()))
        });
        (value.abs() > NOISE * largest).then_some(Value { value, ..same[0] })
    });
    sums.collect()
}
