//! The Context Tree section of `meta.db`.
//!
//! In the file, a call hangs below the line that makes it. As hpcviewer does, we lift it up beside
//! that line, which then holds only its own cost and has no children.

use super::section::Section;
use super::symbols::{Symbols, UNKNOWN_FUNCTION, address_name};
use crate::error::Result;
use crate::profile::{Kind, Mark, NameId, NodeId, Scope, ScopeId, TreeBuilder};

const CONTEXT_SIZE: u64 = 0x20;
const UNKNOWN_ENTRY: u16 = 0;

pub struct Contexts {
    pub tree: TreeBuilder,
    /// Each node with its `ctxId`, by ascending id.
    pub ids: Vec<(u32, NodeId)>,
    /// Pairs of an outer and an inner node. The `function` value of the outer includes that of
    /// the inner, but its exclusive cost doesn't: a loop in a loop, or anything lifted off a line.
    pub nested: Vec<(NodeId, NodeId)>,
    /// The `ctxId`s that are no node, each with the node around it. A trace may name them.
    pub elided: Vec<(u32, NodeId)>,
}

/// Contexts with one parent that have yet to be read.
struct Siblings {
    range: std::ops::Range<u64>,
    parent: NodeId,
    /// The line that these contexts hang below in the file.
    line: Option<(NodeId, ScopeId)>,
}

struct Reader<'a> {
    section: &'a Section<'a>,
    symbols: Symbols,
    contexts: Contexts,
    pending: Vec<Siblings>,
}

impl Contexts {
    pub fn read(
        section: &Section<'_>,
        strings: &Section<'_>,
        tables: &[Section<'_>; 3],
    ) -> Result<Self> {
        let mut tree = TreeBuilder::default();
        let symbols = Symbols::read(strings, tables, &mut tree.scopes)?;
        let contexts =
            Self { tree, ids: vec![(0, NodeId::ROOT)], nested: Vec::new(), elided: Vec::new() };
        let mut reader = Reader { section, symbols, contexts, pending: Vec::new() };

        let at = section.start();
        let (count, stride) = (section.u16(at + 8)?.into(), section.u8(at + 0x0a)?.into());
        for entry in section.array(at, count, stride, CONTEXT_SIZE)?.offsets() {
            reader.read_entry(entry, &strings.string(section.u64(entry + 0x18)?)?)?;
        }

        let mut contexts = reader.contexts;
        contexts.ids.sort_unstable_by_key(|&(id, _)| id);
        if contexts.ids.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(section.fault(at, "two contexts have the same id"));
        }
        Ok(contexts)
    }
}

impl Reader<'_> {
    fn read_entry(&mut self, at: u64, name: &str) -> Result<()> {
        let tree = &mut self.contexts.tree;
        let name = tree.scopes.intern_name(name);
        let scope = tree.scopes.intern(Scope::named(Kind::Entry, name));
        let node = tree.push(NodeId::ROOT, scope, None);
        if self.section.u16(at + 0x14)? == UNKNOWN_ENTRY {
            tree.mark(node, Mark::Incomplete);
        }
        self.contexts.ids.push((self.section.u32(at + 0x10)?, node));
        self.queue_children(at, node, None)?;

        // More contexts than fit in the section means that pointers lead in a circle.
        let mut budget = self.section.len() / CONTEXT_SIZE as usize;
        budget = budget.saturating_sub(self.contexts.ids.len() - 1);
        while let Some(siblings) = self.pending.last_mut() {
            let (at, parent, line) = (siblings.range.start, siblings.parent, siblings.line);
            siblings.range.start += CONTEXT_SIZE + 8 * u64::from(self.section.u8(at + 0x17)?);
            if siblings.range.is_empty() {
                self.pending.pop();
            }
            budget = budget
                .checked_sub(1)
                .ok_or_else(|| self.section.fault(at, "the tree has a cycle"))?;
            self.read_context(at, parent, line)?;
        }
        Ok(())
    }

    fn queue_children(
        &mut self,
        at: u64,
        parent: NodeId,
        line: Option<(NodeId, ScopeId)>,
    ) -> Result<()> {
        let range = self.section.range(at + 8, self.section.u64(at)?, 1)?;
        if !range.is_empty() {
            self.pending.push(Siblings { range, parent, line });
        }
        Ok(())
    }

    fn read_context(
        &mut self,
        at: u64,
        parent: NodeId,
        line: Option<(NodeId, ScopeId)>,
    ) -> Result<()> {
        let [flags, relation, lexical_type] = self.section.field(at + 0x14)?;
        let kind = match (relation, lexical_type) {
            (1, 0..=3) => Kind::Function,
            (2, 0..=3) => Kind::Inlined,
            (0, 0) => Kind::Scope,
            (0, 1) => Kind::Loop,
            // An instruction adds nothing to the line around it, which already has its cost.
            (0, 3) if line.is_some() => {
                let id = self.section.u32(at + 0x10)?;
                self.contexts.elided.extend(line.map(|(line, _)| (id, line)));
                return self.queue_children(at, parent, line);
            }
            (0, 2 | 3) => Kind::Line,
            _ => return Err(self.section.fault(at, "a context is of an unknown kind")),
        };
        let outer = self.contexts.tree.scope(parent);
        let scope = self.read_scope(at + CONTEXT_SIZE, flags, kind, outer)?;

        let Contexts { tree, ids, nested, .. } = &mut self.contexts;
        let scope = tree.scopes.intern(scope);
        let call_site = line.filter(|_| kind.is_function()).map(|(_, site)| site);
        let node = tree.push(parent, scope, call_site);
        ids.push((self.section.u32(at + 0x10)?, node));
        if kind.is_lexical() {
            nested.extend(line.map(|(line, _)| (line, node)));
        }
        if kind == Kind::Loop && outer.kind == Kind::Loop {
            nested.push((parent, node));
        }
        match kind {
            Kind::Line => self.queue_children(at, parent, Some((node, scope))),
            _ => self.queue_children(at, node, None),
        }
    }

    /// Reads the flexible words: a function, a source line and an instruction, each if flagged.
    fn read_scope(&mut self, mut at: u64, flags: u8, kind: Kind, outer: Scope) -> Result<Scope> {
        let (section, scopes) = (self.section, &mut self.contexts.tree.scopes);
        let mut scope = Scope::named(kind, NameId::NONE);
        if flags & 1 != 0 {
            scope = Scope { kind, ..self.symbols.functions.follow(section, at)?.unwrap_or(scope) };
            at += 8;
        }
        let is_named = scope.name != NameId::NONE;
        if flags & 2 != 0 {
            if !is_named {
                scope.file = self.symbols.files.follow(section, at)?.unwrap_or_default();
                scope.line = section.u32(at + 8)?;
            }
            at += 16;
        }
        if flags & 4 != 0 && !is_named && (kind.is_function() || scope.file == NameId::NONE) {
            scope.module = self.symbols.modules.follow(section, at)?.unwrap_or_default();
            let address = address_name(scopes, scope.module, section.u64(at + 8)?);
            *(if kind.is_function() { &mut scope.name } else { &mut scope.file }) = address;
        }
        if kind != Kind::Function && scope.module == NameId::NONE {
            scope.module = outer.module;
        }
        if scope.name == NameId::NONE && !matches!(kind, Kind::Loop | Kind::Line) {
            scope.name = scopes.intern_name(UNKNOWN_FUNCTION);
        }
        Ok(scope)
    }
}
