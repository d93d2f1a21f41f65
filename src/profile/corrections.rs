//! The totals of functions and calls that a file states, where they differ from the tree's.
//!
//! A call graph with cycles has no tree that gives all of its totals. So the tree is an estimate, and
//! a row that holds all contexts of a function, or of a call, gets the difference added.

use rustc_hash::FxHashMap;

use super::{NodeId, ScopeId, Tree};

/// A function, or its calls from one line of one caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Function(ScopeId),
    Call { caller: ScopeId, site: Option<ScopeId>, callee: ScopeId },
}

impl Subject {
    /// The function of the frame `node`, or the call that leads to it.
    pub fn at(tree: &Tree, node: NodeId, is_call: bool) -> Self {
        let (caller, callee) = (tree.scope_id(tree.frame(tree.parent(node))), tree.scope_id(node));
        if is_call {
            Self::Call { caller, site: tree.call_site(node), callee }
        } else {
            Self::Function(callee)
        }
    }
}

/// The contexts of each function and call of a tree, ascending.
pub type Contexts = FxHashMap<Subject, Vec<NodeId>>;

pub fn contexts_of(tree: &Tree) -> Contexts {
    let mut contexts = Contexts::default();
    for node in tree.counted().filter(|&node| tree.kind(node).is_function()) {
        for is_call in [false, true] {
            contexts.entry(Subject::at(tree, node, is_call)).or_default().push(node);
        }
    }
    contexts
}

/// What the inclusive cost of the function at `node`, or of the call that leads to it, lacks.
#[derive(Clone, Copy)]
pub struct Correction {
    pub node: NodeId,
    pub is_call: bool,
    pub amount: f64,
}

pub struct Corrections {
    pub list: Vec<Correction>,
    by_set: FxHashMap<Box<[NodeId]>, f64>,
}

impl Corrections {
    /// Corrections of one subject add up.
    pub fn new(list: Vec<Correction>, tree: &Tree, contexts: &Contexts) -> Self {
        let mut by_set = FxHashMap::default();
        for &Correction { node, is_call, amount } in &list {
            let [function, call] =
                [false, true].map(|is_call| contexts.get(&Subject::at(tree, node, is_call)));
            // The only call of a function has the same contexts, and the function's total holds for both.
            let set = if is_call { call.filter(|_| call != function) } else { function };
            set.into_iter().for_each(|set| *by_set.entry(set[..].into()).or_default() += amount);
        }
        Self { list, by_set }
    }

    pub fn of(&self, set: &[NodeId]) -> f64 {
        self.by_set.get(set).copied().unwrap_or(0.0)
    }
}
