//! `meta.db`, and the taxonomy from which hpcviewer takes its columns.

use std::io;
use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::contexts::{ADDED_ENTRY, Contexts, EXECUTION, FUNCTION};
use super::file::{DatabaseFile, string_positions};
use super::profiles::KIND_NAMES;
use crate::formats::hpctoolkit::database::{OriginalMetric, Provenance};
use crate::profile::{Kind, Mark, NameId, NodeId, Scope, ScopeId, Sorting, Tree};
use crate::storage::OutputFolder;

const SCOPES: [&str; 2] = ["execution", "function"];

pub fn write_meta(
    folder: &Rc<dyn OutputFolder>,
    title: &str,
    provenance: &Provenance,
    tree: &Tree,
    contexts: &Contexts,
) -> io::Result<()> {
    let mut file = DatabaseFile::new(folder, "meta.db", b"meta", 8)?;
    let description = provenance.description();
    let general = file.section(|file, start| strings(file, start, &[title, &description]))?;
    let kinds = file.section(|file, start| {
        file.words(&[start + 16, KIND_NAMES.len() as u64])?;
        strings(file, start + 16, &KIND_NAMES)
    })?;
    let metrics = file.section(|file, start| write_metrics(file, start, &provenance.metrics))?;
    let (tables, [texts, modules, files, functions]) = Tables::write(&mut file, tree, contexts)?;
    let contexts = file.section(|file, start| tables.write_contexts(file, start))?;
    file.finish(
        &[general, kinds, metrics, contexts, texts, modules, files, functions],
        b"_meta.db",
    )?;
    folder.append("metrics/default.yaml", taxonomy(&provenance.metrics).as_bytes())
}

/// Pointers, which start at `start`, and then the texts that they point at.
fn strings(file: &mut DatabaseFile, start: u64, texts: &[&str]) -> io::Result<()> {
    file.words(&string_positions(start + 8 * texts.len() as u64, texts.iter().copied()))?;
    texts.iter().try_for_each(|text| file.string(text).map(drop))
}

fn write_metrics(
    file: &mut DatabaseFile,
    start: u64,
    metrics: &[OriginalMetric],
) -> io::Result<()> {
    let count = metrics.len() as u64;
    // Hatchet finds only what comes after the metrics. Each has two instances and two summaries.
    let (scopes, details) =
        (start + 32 + 32 * count, |metric: u64| start + 64 + 32 * count + 80 * metric);
    let texts = || SCOPES.into_iter().chain(["$$"]).chain(metrics.iter().map(|own| &*own.stored));
    let at = string_positions(details(count), texts());
    file.words(&[start + 32, count | 32 << 32 | 16 << 40 | 24 << 48, scopes, 2 | 16 << 16])?;
    for (metric, &name) in (0..).zip(&at[3..]) {
        file.words(&[name, details(metric), details(metric) + 32, 2 | 2 << 16])?;
    }
    // Their types are "execution" and "transitive".
    file.words(&[at[0], 2, at[1], 3])?;
    for [execution, function] in
        (0..count).map(|metric| [EXECUTION, FUNCTION].map(|scope| 2 * metric + scope as u64))
    {
        file.words(&[scopes, execution, scopes + 16, function])?;
        file.words(&[scopes, at[2], execution << 16, scopes + 16, at[2], function << 16])?;
    }
    texts().try_for_each(|text| file.string(text).map(drop))
}

fn taxonomy(metrics: &[OriginalMetric]) -> String {
    let (mut inputs, mut roots) = (String::new(), String::new());
    for (number, metric) in metrics.iter().enumerate() {
        // A string of JSON is one of YAML too.
        let (name, shown) = (serde_json::Value::from(&*metric.stored), metric.shown);
        for scope in SCOPES {
            inputs += &format!(
                "  - &{scope}{number} {{metric: {name}, scope: {scope}, formula: $$, combine: sum}}\n"
            );
        }
        roots += &format!(
            "  - name: {name}\n    description: {name}\n    visible by default: {shown}\n    variants:\n      Sum:\n        \
             render: [number, percent]\n        formula:\n          inclusive: {{standard: *execution{number}}}\n          \
             exclusive: {{standard: *function{number}}}\n"
        );
    }
    format!("version: 0\ninputs:\n{inputs}roots:\n{roots}")
}

/// Records that contexts point at, and where the first lies.
#[derive(Default)]
struct Table<T>(IndexSet<T, FxBuildHasher>, u64);

impl<T: std::hash::Hash + Eq> Table<T> {
    fn pointer(&self, item: T, size: u64) -> u64 {
        self.0.get_index_of(&item).map_or(0, |position| self.1 + size * position as u64)
    }
}

struct Tables<'a> {
    tree: &'a Tree,
    contexts: &'a Contexts,
    /// Where each name lies, and last of all that of the added entry point.
    names: Vec<u64>,
    files: Table<NameId>,
    functions: Table<ScopeId>,
}

fn has_location(kind: Kind) -> bool {
    matches!(kind, Kind::Loop | Kind::Line)
}

impl<'a> Tables<'a> {
    /// Also returns the sections of the strings, the modules, the files and the functions.
    fn write(
        file: &mut DatabaseFile,
        tree: &'a Tree,
        contexts: &'a Contexts,
    ) -> io::Result<(Self, [Range<u64>; 4])> {
        let mut own = Self {
            tree,
            contexts,
            names: Vec::new(),
            files: Table(IndexSet::default(), 0),
            functions: Table(IndexSet::default(), 0),
        };
        let mut modules = Table::<NameId>::default();
        for context in
            (0..).zip(&contexts.parents).filter(|own| own.1.is_some_and(|parent| parent != 0))
        {
            let (id, scope) = own.scope_of(context.0);
            if has_location(scope.kind) {
                own.files.0.insert(scope.file);
            } else if own.functions.0.insert(id) {
                own.files.0.extend(Some(scope.file).filter(|&own| own != NameId::NONE));
                modules.0.extend(Some(scope.module).filter(|&own| own != NameId::NONE));
            }
        }
        let texts = file.section(|file, _| {
            let all = tree.scopes().names().chain([ADDED_ENTRY]);
            all.map(|name| file.string(name))
                .collect::<io::Result<_>>()
                .map(|names| own.names = names)
        })?;
        let mut paths = |table: &mut Table<NameId>| {
            file.section(|file, start| {
                table.1 = start + 16;
                file.words(&[table.1, table.0.len() as u64 | 16 << 32])?;
                table.0.iter().try_for_each(|path| file.words(&[0, own.names[path.index()]]))
            })
        };
        let (of_modules, of_files) = (paths(&mut modules)?, paths(&mut own.files)?);
        let functions = file.section(|file, start| {
            own.functions.1 = start + 16;
            file.words(&[own.functions.1, own.functions.0.len() as u64 | 40 << 32])?;
            own.functions.0.iter().try_for_each(|&id| {
                let Scope { name, file: path, module, line, .. } = tree.scopes().get(id);
                let path = if path == NameId::NONE { 0 } else { own.files.pointer(path, 16) };
                file.words(&[
                    own.names[name.index()],
                    modules.pointer(module, 16),
                    0,
                    path,
                    line.into(),
                ])
            })
        })?;
        Ok((own, [texts, of_modules, of_files, functions]))
    }

    fn scope_of(&self, context: u32) -> (ScopeId, Scope) {
        match (context as usize).checked_sub(self.tree.len()) {
            // A call site may be any scope that has its file and line.
            Some(added) => {
                let id = self.contexts.added[added];
                (id, Scope { kind: Kind::Line, ..self.tree.scopes().get(id) })
            }
            None => (self.tree.scope_id(NodeId(context)), self.tree.scope(NodeId(context))),
        }
    }

    /// The name and the type of an entry point.
    fn entry(&self, context: u32) -> (u64, u64) {
        if Some(context) == self.contexts.entry {
            return (self.names[self.names.len() - 1], 1);
        }
        let name = self.tree.scope(NodeId(context)).name;
        let kind = match self.tree.scopes().name(name) {
            _ if self.tree.has(NodeId(context), Mark::Incomplete) => 0,
            ADDED_ENTRY | "<program root>" => 1,
            _ => 2,
        };
        (self.names[name.index()], kind)
    }

    /// Siblings lie side by side, in the order of their parents. So the entry points come first.
    fn write_contexts(&self, file: &mut DatabaseFile, start: u64) -> io::Result<()> {
        let listed = self
            .contexts
            .parents
            .iter()
            .zip(0..)
            .filter_map(|(parent, own)| Some(((*parent)?, own)));
        let mut listed: Vec<(u32, u32)> = listed.collect();
        listed.order();
        let mut ends = vec![0; self.contexts.len() + 1];
        for &(parent, context) in &listed {
            let is_located = has_location(self.scope_of(context).1.kind);
            ends[parent as usize + 1] +=
                if parent == 0 { 32 } else { 40 + 8 * u64::from(is_located) };
        }
        ends[0] = start + 16;
        (1..ends.len()).for_each(|context| ends[context] += ends[context - 1]);
        file.words(&[ends[0], ((ends[1] - ends[0]) / 32) | (32 << 16)])?;
        for (parent, context) in listed {
            let (children, id) =
                (ends[context as usize]..ends[context as usize + 1], u64::from(context));
            file.words(&[
                children.end - children.start,
                if children.is_empty() { 0 } else { children.start },
            ])?;
            if parent == 0 {
                let (name, kind) = self.entry(context);
                file.words(&[id | kind << 32, name])?;
                continue;
            }
            let (scope_id, scope) = self.scope_of(context);
            let (relation, lexical_type): (u64, u64) = match scope.kind {
                Kind::Scope => (0, 0),
                Kind::Loop => (0, 1),
                Kind::Line => (0, 2),
                Kind::Inlined => (2, 0),
                _ => (1, 0),
            };
            // The flag is `hasSrcLoc` or `hasFunction`, and happens to equal the count of its words.
            let flexible = match has_location(scope.kind) {
                true => &[self.files.pointer(scope.file, 16), scope.line.into()][..],
                false => &[self.functions.pointer(scope_id, 40)],
            };
            let (count, propagates) = (flexible.len() as u64, u64::from(relation == 0));
            file.words(&[
                id | count << 32 | relation << 40 | lexical_type << 48 | count << 56,
                propagates,
            ])?;
            file.words(flexible)?;
        }
        Ok(())
    }
}
