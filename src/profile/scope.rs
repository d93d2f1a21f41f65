//! Places in a program, whatever called them, and their interned names.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::demangling::{demangled, device_function, may_be_mangled};

/// What a row or a context stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// The whole profile.
    Root,
    /// Where a thread starts, or where its failed unwinds are collected.
    Entry,
    /// A function that was really called.
    Function,
    /// A function that the compiler has inlined.
    Inlined,
    /// A loop within a function.
    Loop,
    /// The statements of one source line.
    Line,
    /// Statements from another file, such as a macro's, that still belong to their host function.
    Scope,
    /// A source file, in the flat view.
    File,
    /// An executable or a library, in the flat view.
    Module,
}

impl Kind {
    /// As a report spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Root => "root",
            Self::Entry => "entry",
            Self::Function => "function",
            Self::Inlined => "inlined",
            Self::Loop => "loop",
            Self::Line => "line",
            Self::Scope => "scope",
            Self::File => "file",
            Self::Module => "module",
        }
    }

    pub(crate) fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Inlined)
    }

    /// A part of a function's body. Its cost counts in the function's exclusive cost.
    pub(crate) fn is_lexical(self) -> bool {
        matches!(self, Self::Loop | Self::Line | Self::Scope)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NameId(u32);

impl NameId {
    /// The empty name, which also stands for an unknown file or module.
    pub const NONE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(u32);

impl ScopeId {
    /// The root's scope. As a call site, it means that none is known.
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// All fields together are the identity: many functions are called `operator()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub kind: Kind,
    pub name: NameId,
    pub file: NameId,
    pub module: NameId,
    /// The line is 0 where it is unknown.
    pub line: u32,
}

impl Scope {
    pub fn named(kind: Kind, name: NameId) -> Self {
        Self { kind, name, file: NameId::NONE, module: NameId::NONE, line: 0 }
    }
}

#[derive(Clone)]
pub struct Scopes {
    names: IndexSet<Box<str>, FxBuildHasher>,
    mangled: FxHashMap<Box<str>, NameId>,
    scopes: Vec<Scope>,
    /// An `IndexSet` would be smaller, but each look-up in it waits for memory once more.
    ids: FxHashMap<Scope, ScopeId>,
}

impl Default for Scopes {
    fn default() -> Self {
        let root = Scope::named(Kind::Root, NameId::NONE);
        Self {
            names: IndexSet::from_iter([Box::from("")]),
            mangled: FxHashMap::default(),
            scopes: vec![root],
            ids: FxHashMap::from_iter([(root, ScopeId::ROOT)]),
        }
    }
}

impl Scopes {
    /// A mangled name is stored in its readable form.
    pub fn intern_name(&mut self, name: &str) -> NameId {
        if !may_be_mangled(name) {
            return self.intern_as_it_is(name);
        }
        self.mangled.get(name).copied().unwrap_or_else(|| {
            let id = self.intern_as_it_is(demangled(name).as_deref().unwrap_or(name));
            self.mangled.insert(name.into(), id);
            id
        })
    }

    pub fn intern_as_it_is(&mut self, name: &str) -> NameId {
        let known = self.names.get_index_of(name);
        NameId(known.unwrap_or_else(|| self.names.insert_full(name.into()).0) as u32)
    }

    #[inline]
    pub fn intern(&mut self, scope: Scope) -> ScopeId {
        *self.ids.entry(scope).or_insert_with(|| {
            self.scopes.push(scope);
            ScopeId(self.scopes.len() as u32 - 1)
        })
    }

    pub fn name(&self, id: NameId) -> &str {
        &self.names[id.index()]
    }

    pub fn get(&self, id: ScopeId) -> Scope {
        self.scopes[id.index()]
    }

    pub fn len(&self) -> usize {
        self.scopes.len()
    }

    /// All names, in the order of their ids.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    /// Makes room for this many more names and scopes. Growing step by step would hash all anew
    /// each time.
    pub fn reserve(&mut self, names: usize, scopes: usize) {
        self.names.reserve(names);
        self.scopes.reserve(scopes);
        self.ids.reserve(scopes);
    }

    /// All scopes, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = Scope> {
        self.scopes.iter().copied()
    }

    /// What a row for this scope is called.
    pub fn label(&self, scope: Scope) -> String {
        let mut label = String::new();
        self.write_label(scope, &mut label);
        label
    }

    /// The name that is the scope's whole label, if one is.
    pub fn plain_label(&self, scope: Scope) -> Option<NameId> {
        match scope.kind {
            Kind::Root | Kind::Loop | Kind::Line => None,
            Kind::File | Kind::Module if scope.name == NameId::NONE => None,
            _ => Some(scope.name),
        }
    }

    pub fn write_label(&self, scope: Scope, out: &mut String) {
        match (self.plain_label(scope), scope.kind) {
            (Some(name), _) => out.push_str(self.name(name)),
            (None, Kind::Root) => out.push_str("<total>"),
            (None, Kind::File) => out.push_str(UNKNOWN_FILE),
            (None, Kind::Module) => out.push_str("<unknown module>"),
            (None, kind) => {
                out.push_str(if kind == Kind::Loop { "loop at " } else { "" });
                self.write_location(scope, out);
            }
        }
    }

    /// The label in a form that is only for display. Two different scopes may have the same
    /// caption.
    pub fn caption(&self, scope: Scope) -> String {
        let label = self.label(scope);
        label.starts_with("$_Z").then(|| device_function(&label)).flatten().unwrap_or(label)
    }

    /// The scope's place, such as `file.c:12`, without the file's folder.
    pub fn location(&self, scope: Scope) -> String {
        let mut location = String::new();
        self.write_location(scope, &mut location);
        location
    }

    fn write_location(&self, scope: Scope, out: &mut String) {
        let file = base_name(self.name(scope.file));
        out.push_str(if file.is_empty() { UNKNOWN_FILE } else { file });
        if scope.line > 0 {
            // Writing to a string can't fail.
            let _ = write!(out, ":{}", scope.line);
        }
    }
}

const UNKNOWN_FILE: &str = "<unknown file>";

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
