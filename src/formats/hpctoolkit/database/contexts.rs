//! The Context Tree section of `meta.db`.
//!
//! In the file, a call hangs below the line that makes it. As hpcviewer does, we lift it up beside
//! that line, which then holds only its own cost and has no children.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::section::Section;
use super::symbols::{Symbols, UNKNOWN_FUNCTION, address_name};
use crate::error::Result;
use crate::profile::{Kind, Mark, NameId, NewNode, NodeId, Scope, TreeBuilder};
use crate::storage::pause;

pub const CONTEXT_SIZE: u64 = 0x20;
const BATCHES_A_STEP: usize = 100;
const CONTEXTS_A_BATCH: usize = 500;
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

/// The bytes of the section that have been read: all of them, or some families of siblings.
pub enum Loaded<'a> {
    Whole(Section<'a>),
    /// By their starts. The section's header and its entries are among them.
    Parts(FxHashMap<u64, Section<'a>>),
}

impl<'a> Loaded<'a> {
    fn at(&self, start: u64) -> Option<&Section<'a>> {
        match self {
            Self::Whole(section) => Some(section),
            Self::Parts(parts) => parts.get(&start),
        }
    }
}

/// The count and the stride of the entries, from the section's header at `at`.
pub fn entry_layout(header: &Section<'_>, at: u64) -> Result<(u64, u64)> {
    match header.u8(at + 0x0a)? {
        0 => Err(header.fault(at, "the entries have no size, as in a stretch of zeros")),
        stride => Ok((header.u16(at + 8)?.into(), stride.into())),
    }
}

pub fn id_of(section: &Section<'_>, at: u64) -> Result<u32> {
    section.u32(at + 0x10)
}

pub fn children_of(section: &Section<'_>, at: u64) -> Result<Range<u64>> {
    section.range(at + 8, section.u64(at)?, 1)
}

/// Whether the context is a call, inlined or not. The others are parts of a function's body.
pub fn is_call(section: &Section<'_>, at: u64) -> Result<bool> {
    Ok(section.u8(at + 0x15)? != 0)
}

pub fn next_sibling(section: &Section<'_>, at: u64) -> Result<u64> {
    Ok(at + CONTEXT_SIZE + 8 * u64::from(section.u8(at + 0x17)?))
}

/// Contexts with one parent that have yet to be read.
struct Siblings<'a> {
    section: &'a Section<'a>,
    range: Range<u64>,
    around: Around,
}

#[derive(Clone, Copy)]
struct Around {
    parent: NodeId,
    /// The parent's scope.
    outer: Scope,
    /// The line that the context hangs below in the file.
    line: Option<NodeId>,
}

struct Reader<'a> {
    loaded: &'a Loaded<'a>,
    /// The bytes around the current context.
    section: &'a Section<'a>,
    symbols: Symbols,
    contexts: Contexts,
    pending: Vec<Siblings<'a>>,
    /// The contexts that have been read, and are not yet in the tree.
    batch: Vec<NewNode>,
}

impl Contexts {
    /// Reads the contexts that are `loaded` of the section `whole`.
    pub async fn read(
        whole: Range<u64>,
        loaded: &Loaded<'_>,
        strings: &Section<'_>,
        tables: &[Section<'_>; 3],
    ) -> Result<Self> {
        let mut tree = TreeBuilder::default();
        let symbols = Symbols::read(strings, tables, &mut tree.scopes)?;
        let contexts =
            Self { tree, ids: vec![(0, NodeId::ROOT)], nested: Vec::new(), elided: Vec::new() };
        let at = whole.start;
        let header = loaded.at(at).ok_or_else(|| strings.fault(at, "the tree is missing"))?;
        let (count, stride) = entry_layout(header, at)?;
        let entries = loaded.at(header.u64(at)?).unwrap_or(header);
        let (pending, batch) = Default::default();
        let mut reader = Reader { loaded, section: entries, symbols, contexts, pending, batch };

        // More contexts than fit in the section means that pointers lead in a circle.
        let mut budget = (whole.end - at) / CONTEXT_SIZE;
        for entry in header.array_in(entries, at, count, stride, CONTEXT_SIZE)?.offsets() {
            reader.section = entries;
            reader.read_entry(entry, &strings.string(entries.u64(entry + 0x18)?)?)?;
            while reader.read_some(&mut budget)? {
                pause().await;
            }
        }

        let mut contexts = reader.contexts;
        contexts.ids.sort_unstable_by_key(|&(id, _)| id);
        if contexts.ids.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(header.fault(at, "two contexts have the same id"));
        }
        Ok(contexts)
    }
}

impl Reader<'_> {
    fn read_entry(&mut self, at: u64, name: &str) -> Result<()> {
        let tree = &mut self.contexts.tree;
        let name = tree.scopes.intern_name(name);
        let outer = Scope::named(Kind::Entry, name);
        let scope = tree.scopes.intern(outer);
        let node = tree.push(NodeId::ROOT, scope, None);
        if self.section.u16(at + 0x14)? == UNKNOWN_ENTRY {
            tree.mark(node, Mark::Incomplete);
        }
        self.contexts.ids.push((id_of(self.section, at)?, node));
        self.queue_children(at, Around { parent: node, outer, line: None })
    }

    /// Reads one step's share of the pending contexts, and returns whether more are left.
    // A browser optimises a hot function only for its next call.
    #[inline(never)]
    fn read_some(&mut self, budget: &mut u64) -> Result<bool> {
        for _ in 0..BATCHES_A_STEP {
            self.read_batch(budget)?;
            self.contexts.tree.push_all(&self.batch);
            self.batch.clear();
            if self.pending.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn read_batch(&mut self, budget: &mut u64) -> Result<()> {
        for _ in 0..CONTEXTS_A_BATCH {
            let Some(siblings) = self.pending.last_mut() else { break };
            let (at, around) = (siblings.range.start, siblings.around);
            self.section = siblings.section;
            siblings.range.start = next_sibling(self.section, at)?;
            if siblings.range.is_empty() {
                self.pending.pop();
            }
            *budget = budget
                .checked_sub(1)
                .ok_or_else(|| self.section.fault(at, "the tree has a cycle"))?;
            self.read_context(at, around)?;
        }
        Ok(())
    }

    fn queue_children(&mut self, at: u64, around: Around) -> Result<()> {
        let range = children_of(self.section, at)?;
        if !range.is_empty()
            && let Some(section) = self.loaded.at(range.start)
        {
            self.pending.push(Siblings { section, range, around });
        }
        Ok(())
    }

    fn read_context(&mut self, at: u64, around: Around) -> Result<()> {
        let Around { parent, outer, line } = around;
        let [flags, relation, lexical_type] = self.section.field(at + 0x14)?;
        let kind = match (relation, lexical_type) {
            (1, 0..=3) => Kind::Function,
            (2, 0..=3) => Kind::Inlined,
            (0, 0) => Kind::Scope,
            (0, 1) => Kind::Loop,
            // An instruction adds nothing to the line around it, which already has its cost.
            (0, 3) if line.is_some() => {
                let id = id_of(self.section, at)?;
                self.contexts.elided.extend(line.map(|line| (id, line)));
                return self.queue_children(at, around);
            }
            (0, 2 | 3) => Kind::Line,
            _ => return Err(self.section.fault(at, "a context is of an unknown kind")),
        };
        let scope = self.read_scope(at + CONTEXT_SIZE, flags, kind, outer)?;

        let Contexts { tree, ids, nested, .. } = &mut self.contexts;
        let node = NodeId((tree.len() + self.batch.len()) as u32);
        self.batch.push(NewNode { parent, scope, call_site: line.filter(|_| kind.is_function()) });
        ids.push((id_of(self.section, at)?, node));
        if kind.is_lexical() {
            nested.extend(line.map(|line| (line, node)));
        }
        if kind == Kind::Loop && outer.kind == Kind::Loop {
            nested.push((parent, node));
        }
        match kind {
            Kind::Line => self.queue_children(at, Around { line: Some(node), ..around }),
            _ => self.queue_children(at, Around { parent: node, outer: scope, line: None }),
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
