//! The tree under `SecCallPathProfileData`.
//!
//! A call site is no node of ours: a `C`, or the nameless `Pr` around inlined code, only lends its
//! line to the frames inside it.

use rustc_hash::FxHashMap;

use super::extensions::INCOMPLETE;
use super::header::Header;
use super::trace::TraceDeclaration;
use super::values::Values;
use crate::error::Defect;
use crate::formats::support::elements::{Element, number};
use crate::profile::{Kind, Mark, MemoryAccess, NameId, NodeId, Profile, Scope, ScopeId};

/// The bit of `t` that marks a `PF` as an artificial root, in a data-centric profile.
const ARTIFICIAL_ROOT: u32 = 16;
/// Values of `f` on a `Procedure`.
pub const SHOWN_APART: u8 = 2;
pub const TOP_LEVEL: u8 = 4;

const FAILED_UNWINDS: [&str; 2] = ["<partial call paths>", "Partial Call Paths"];
const THREAD_STARTS: [&str; 3] = ["<program root>", "<thread root>", "<no activity>"];

/// An element that is still open.
#[derive(Clone, Copy)]
struct Enclosing {
    node: NodeId,
    file: NameId,
    module: NameId,
    call_site: Option<ScopeId>,
}

pub struct Contexts {
    header: Header,
    values: Values,
    open: Vec<Enclosing>,
    /// The `i` of each node, and of each call site with the node around it.
    ids: Vec<(u32, NodeId)>,
    call_ids: Vec<(u32, NodeId)>,
    /// Each access with the `i` of the allocating element, which may come later in the file.
    accesses: Vec<(MemoryAccess, Option<u32>)>,
}

impl Contexts {
    pub fn new(mut header: Header) -> Self {
        let values = Values::new(std::mem::take(&mut header.metrics));
        let (file, module) = (NameId::NONE, NameId::NONE);
        let root = Enclosing { node: NodeId::ROOT, file, module, call_site: None };
        Self {
            header,
            values,
            open: vec![root],
            ids: vec![(1, NodeId::ROOT)],
            call_ids: Vec::new(),
            accesses: Vec::new(),
        }
    }

    pub fn open(&mut self, element: &Element<'_>) -> Result<(), Defect> {
        let outer = self.open[self.open.len() - 1];
        let tag = element.name();
        if tag == "M" {
            let [metric, value] = element.attributes(["n", "v"])?;
            return self.values.add(metric, value, outer.node, outer.call_site.is_some());
        }
        let [id, line, name, file, module, flags, allocator, address, traced] =
            element.attributes(["i", "l", "n", "f", "lm", "t", "d", "m", "it"])?;
        let mut scope = self.place(outer, line, file, module)?;
        if matches!(tag, "PF" | "Pr") {
            let Header { procedures, tree, .. } = &mut self.header;
            scope.name = procedures.resolve(name, &mut tree.scopes, "procedure")?;
        }
        let kind = match tag {
            "S" => Some(Kind::Line),
            "L" => Some(Kind::Loop),
            "PF" if self.is_entry(outer, scope.name) => Some(Kind::Entry),
            "PF" => Some(Kind::Function),
            "C" => None,
            "Pr" if scope.name == NameId::NONE => None,
            "Pr" if outer.call_site.is_some() => Some(Kind::Inlined),
            "Pr" => Some(Kind::Scope),
            _ => return Err(Defect::Damaged(format!("<{tag}> has no place in the tree"))),
        };

        let tree = &mut self.header.tree;
        let (file, module) = (scope.file, scope.module);
        let scope_id = tree.scopes.intern(Scope { kind: kind.unwrap_or(Kind::Line), ..scope });
        let inner = match kind {
            None => Enclosing { node: outer.node, file, module, call_site: Some(scope_id) },
            Some(kind) => {
                let call_site = outer.call_site.filter(|_| kind.is_function());
                let node = tree.push(outer.node, scope_id, call_site);
                Enclosing { node, file, module, call_site: None }
            }
        };
        match tag {
            "PF" => self.mark_frame(inner.node, scope.name, flags),
            "S" => self.add_access(inner.node, allocator, address)?,
            _ => {}
        }
        if self.header.is_exact && element.attributes(["str"])? == [INCOMPLETE] {
            self.header.tree.mark(inner.node, Mark::Incomplete);
        }
        let ids = if kind.is_some() { &mut self.ids } else { &mut self.call_ids };
        ids.extend(id.parse().ok().map(|id| (id, inner.node)));
        self.header.trace.ids.extend(traced.parse().ok().map(|id| (id, inner.node)));
        self.open.push(inner);
        Ok(())
    }

    /// Closes the innermost element, and returns whether the tree goes on.
    pub fn close(&mut self) -> bool {
        self.open.pop();
        !self.open.is_empty()
    }

    /// Statements and calls name no file or module: theirs are those of the enclosing scope.
    fn place(
        &mut self,
        outer: Enclosing,
        line: &str,
        file: &str,
        module: &str,
    ) -> Result<Scope, Defect> {
        let Header { files, modules, tree, .. } = &mut self.header;
        let mut scope = Scope::named(Kind::Line, NameId::NONE);
        if !line.is_empty() {
            // A range is written `12-15`.
            let first = line.bytes().position(|byte| byte == b'-').unwrap_or(line.len());
            scope.line = number(&line[..first], "a line")?;
        }
        scope.file = match file {
            "" => outer.file,
            _ => files.resolve(file, &mut tree.scopes, "file")?,
        };
        scope.module = match module {
            "" => outer.module,
            _ => modules.resolve(module, &mut tree.scopes, "load module")?,
        };
        Ok(scope)
    }

    fn is_entry(&self, outer: Enclosing, name: NameId) -> bool {
        outer.node == NodeId::ROOT && {
            let text = self.header.tree.scopes.name(name);
            THREAD_STARTS.contains(&text)
                || FAILED_UNWINDS.contains(&text)
                || self.header.features.get(&name) == Some(&TOP_LEVEL)
        }
    }

    fn mark_frame(&mut self, node: NodeId, name: NameId, flags: &str) {
        let Header { tree, features, .. } = &mut self.header;
        let is_artificial = flags.parse().is_ok_and(|bits: u32| bits & ARTIFICIAL_ROOT != 0);
        if is_artificial || features.get(&name) == Some(&SHOWN_APART) {
            tree.mark(node, Mark::Apart);
        }
        if FAILED_UNWINDS.contains(&tree.scopes.name(name)) {
            tree.mark(node, Mark::Incomplete);
        }
    }

    fn add_access(&mut self, node: NodeId, allocator: &str, address: &str) -> Result<(), Defect> {
        if allocator.is_empty() && address.is_empty() {
            return Ok(());
        }
        let allocator = (!allocator.is_empty()).then(|| number(allocator, "an allocating node"));
        let address = (!address.is_empty()).then(|| {
            u64::from_str_radix(address.trim_start_matches("0x"), 16)
                .map_err(|_| Defect::Damaged(format!("\"{address}\" is no address")))
        });
        let access = MemoryAccess { node, allocator: None, address: address.transpose()? };
        self.accesses.push((access, allocator.transpose()?));
        Ok(())
    }

    pub fn take_trace(&mut self) -> TraceDeclaration {
        std::mem::take(&mut self.header.trace)
    }

    /// Returns the profile, and the `i` of each node.
    pub fn finish(self, default_title: &str) -> (Profile, Vec<(u32, NodeId)>) {
        let Header { title, tree, is_exact, .. } = self.header;
        let title = if title.is_empty() { default_title.to_owned() } else { title };
        let mut profile = self.values.finish(title, tree.finish_preorder(), is_exact);
        if !self.accesses.is_empty() {
            let nodes: FxHashMap<_, _> = self.ids.iter().copied().chain(self.call_ids).collect();
            let resolved = self.accesses.into_iter().map(|(access, id)| MemoryAccess {
                allocator: id.and_then(|id| nodes.get(&id).copied()),
                ..access
            });
            profile.accesses = resolved.collect();
        }
        (profile, self.ids)
    }
}
