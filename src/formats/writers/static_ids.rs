//! The ids by which `experiment.xml` names pieces of code, whatever their calling context.
//!
//! hpcviewer makes a row of its flat view for each such id, and keeps the ids of modules, files,
//! procedures, loops and lines in one table. So a piece of code has one id, and no two share one.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::formats::hpctoolkit::xml::{SHOWN_APART, TOP_LEVEL};
use crate::profile::{Kind, Mark, NameId, NodeId, ScopeId, Tree};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Static {
    Module(NameId),
    /// A header is listed below each module that has code from it.
    File {
        module: NameId,
        name: NameId,
    },
    /// `feature` is the attribute `f`, or 0 for none.
    Procedure {
        scope: ScopeId,
        feature: u8,
    },
    /// The call site of inlined code. It is a procedure with no name.
    InlinedCall(Place),
    Call(Place),
    Loop(Place),
    Line(Place),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    /// The function that the code stands in, below which the flat view lists it.
    host: ScopeId,
    file: NameId,
    line: u32,
}

pub struct NodeIds {
    pub scope: usize,
    pub module: usize,
    pub file: usize,
    /// Only a function that has a caller has a call site.
    pub site: Option<SiteIds>,
}

pub struct SiteIds {
    pub scope: usize,
    pub file: usize,
    pub line: u32,
}

pub struct StaticIds<'a> {
    tree: &'a Tree,
    hosts: Vec<NodeId>,
    known: IndexSet<Static, FxBuildHasher>,
}

/// hpcprof's ids start here too.
const FIRST_ID: usize = 2;

impl<'a> StaticIds<'a> {
    /// Ids are given in the order of first use, so they follow from the tree alone.
    pub fn new(tree: &'a Tree) -> Self {
        let mut ids = Self { tree, hosts: tree.callers(), known: IndexSet::default() };
        tree.descendants().for_each(|node| _ = ids.of(node));
        ids
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, Static)> {
        (FIRST_ID..).zip(self.known.iter().copied())
    }

    pub fn of(&mut self, node: NodeId) -> NodeIds {
        let (tree, scope) = (self.tree, self.tree.scope_id(node));
        let (own, host) = (tree.scope(node), tree.scope_id(self.hosts[node.index()]));
        let mut id = |thing| FIRST_ID + self.known.insert_full(thing).0;
        let feature = match own.kind {
            _ if tree.has(node, Mark::Apart) => SHOWN_APART,
            Kind::Entry => TOP_LEVEL,
            _ => 0,
        };
        let is_called = !own.kind.is_lexical() && tree.parent(node) != NodeId::ROOT;
        let in_host = tree.scopes().get(host).module;
        let site = is_called.then(|| {
            let site = tree.call_site(node).map(|site| tree.scopes().get(site));
            let (file, line) = site.map_or((own.file, 0), |site| (site.file, site.line));
            let call = if own.kind == Kind::Inlined { Static::InlinedCall } else { Static::Call };
            let scope = id(call(Place { host, file, line }));
            SiteIds { scope, file: id(Static::File { module: in_host, name: file }), line }
        });
        let place = Place { host, file: own.file, line: own.line };
        // The format gives a loop or a line no module of its own.
        let (thing, module) = match own.kind {
            Kind::Loop => (Static::Loop(place), in_host),
            Kind::Line => (Static::Line(place), in_host),
            _ => (Static::Procedure { scope, feature }, own.module),
        };
        NodeIds {
            module: id(Static::Module(module)),
            file: id(Static::File { module, name: own.file }),
            scope: id(thing),
            site,
        }
    }
}
