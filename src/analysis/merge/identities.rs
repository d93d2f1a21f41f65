//! Decides which functions of several inputs are the same, wherever they are called.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::alignment::align;
use crate::profile::{Kind, Scope, Scopes, Sorting, Tree, base_name};

/// A scope of one build. Its names are interned in a table that all inputs share.
#[derive(Clone, Copy)]
struct Variant {
    input: u32,
    index: u32,
    scope: Scope,
}

pub struct Identities {
    /// For each input, the identity of each of its scopes. Identities ascend by name, whatever the
    /// inputs' order.
    pub of_scope: Vec<Vec<u32>>,
    /// For each identity, the scope that stands for it in the merged tree.
    pub scopes: Vec<Scope>,
}

/// The distinct scopes and paths of all inputs.
#[derive(Default)]
struct Variants<'a> {
    names: Scopes,
    distinct: IndexSet<(u32, Scope), FxBuildHasher>,
    /// One path for each base name of a file or module, so that two build folders make one row in
    /// the flat view. `None` where a single input has two files of that name.
    paths: FxHashMap<&'a str, Option<&'a str>>,
}

impl<'a> Variants<'a> {
    /// Returns the variant of each scope. Loops and lines get that of their file: their line is
    /// matched among their siblings.
    fn add(&mut self, build: u32, scopes: &'a Scopes) -> Vec<u32> {
        let names: Vec<_> = scopes.names().map(|name| self.names.intern_as_it_is(name)).collect();
        let mut is_path = vec![false; names.len()];
        let variants = scopes.iter().map(|scope| {
            (is_path[scope.file.index()], is_path[scope.module.index()]) = (true, true);
            let [name, file, module] =
                [scope.name, scope.file, scope.module].map(|id| names[id.index()]);
            let line = if scope.kind.is_lexical() { 0 } else { scope.line };
            self.distinct
                .insert_full((build, Scope { kind: scope.kind, name, file, module, line }))
                .0 as u32
        });
        let (variants, mut seen) = (variants.collect(), FxHashSet::default());
        for (path, _) in scopes.names().zip(is_path).filter(|name| name.1) {
            let least = self.paths.entry(base_name(path)).or_insert(Some(path));
            *least = least.map(|least| least.min(path)).filter(|_| seen.insert(base_name(path)));
        }
        variants
    }
}

impl Identities {
    pub fn find(trees: &[&Tree], across_builds: bool, merged: &mut Scopes) -> Self {
        let mut variants = Variants::default();
        let builds =
            (0..).zip(trees).map(|(input, tree)| (if across_builds { input } else { 0 }, tree));
        let mut of_scope: Vec<_> =
            builds.map(|(build, tree)| variants.add(build, tree.scopes())).collect();
        let Variants { names, distinct, paths } = variants;
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (index, &(input, scope)) in (0..).zip(&distinct) {
            by_name.entry(name_of(&names, scope)).or_default().push(Variant {
                input,
                index,
                scope,
            });
        }
        if across_builds {
            join_inlined_names(&mut by_name);
        }
        let (mut of_variant, mut scopes, text) =
            (vec![0; distinct.len()], Vec::new(), |id| names.name(id));
        for variants in by_name.values() {
            let keys = match variants[0].scope.kind.is_function() {
                true => function_keys(variants, across_builds, |v| {
                    (known(text(v.scope.file)), known(text(v.scope.module)))
                }),
                false => vec![("", 0); variants.len()],
            };
            let mut keyed: Vec<_> = keys.into_iter().zip(variants).collect();
            keyed.sort_by_key(|&(key, _)| key);
            for same in keyed.chunk_by(|a, b| a.0 == b.0) {
                same.iter().for_each(|(_, variant)| {
                    of_variant[variant.index as usize] = scopes.len() as u32
                });
                // The most informative variant stands for all. The choice must not depend on the
                // inputs' order.
                let best = same.iter().map(|(_, variant)| variant.scope).min_by_key(|scope| {
                    let Scope { kind, name, file, module, line } = *scope;
                    (
                        line == 0,
                        text(module).is_empty(),
                        text(module),
                        text(file),
                        kind,
                        text(name),
                        line,
                    )
                });
                let best = best.unwrap_or(same[0].1.scope);
                let [file, module] = [best.file, best.module].map(text).map(|path| {
                    merged
                        .intern_name(paths.get(base_name(path)).copied().flatten().unwrap_or(path))
                });
                scopes.push(Scope {
                    name: merged.intern_name(text(best.name)),
                    file,
                    module,
                    ..best
                });
            }
        }
        of_scope.iter_mut().flatten().for_each(|variant| *variant = of_variant[*variant as usize]);
        Self { of_scope, scopes }
    }
}

/// A class of kinds, and a name that doesn't depend on the format or the build folder.
fn name_of(scopes: &Scopes, scope: Scope) -> (u8, &str) {
    let name = scopes.name(scope.name);
    let name = without_place(name, scopes.name(scope.file)).unwrap_or(name);
    let name = match (scope.kind, name) {
        (Kind::Entry, "main thread") => "<program root>",
        (Kind::Entry, "application thread") => "<thread root>",
        (Kind::Entry, "unknown entry" | "Partial Call Paths") => "<partial call paths>",
        (Kind::Loop | Kind::Line | Kind::Scope, _) => known(scopes.name(scope.file)),
        // HPCToolkit appends ` [libfoo.so]`.
        _ => name
            .strip_suffix(']')
            .and_then(|rest| rest.rsplit_once(" ["))
            .filter(|(_, module)| !module.contains(' '))
            .map_or(name, |(name, _)| name),
    };
    (if scope.kind == Kind::Inlined { Kind::Function } else { scope.kind } as u8, name)
}

/// `solve`, for viztracer's `solve (/src/a.py:12)` and PyTorch's `/src/a.py(12): solve`.
fn without_place<'a>(name: &'a str, file: &str) -> Option<&'a str> {
    let (before, after) = name.split_once(Some(file).filter(|file| !file.is_empty())?)?;
    match before {
        "" => Some(after.strip_prefix('(')?.split_once("): ")?.1),
        _ => before.strip_suffix(" (").filter(|_| after.starts_with(':')),
    }
}

/// The base name, or nothing for a placeholder such as `<unknown file>`.
fn known(path: &str) -> &str {
    if path.starts_with(['<', '~']) { "" } else { base_name(path) }
}

/// Inlined code is named without its arguments: `solve` in one build is `solve(Grid&)` in another.
fn join_inlined_names(by_name: &mut BTreeMap<(u8, &str), Vec<Variant>>) {
    let inlined = by_name
        .iter()
        .filter(|(_, variants)| variants.iter().all(|v| v.scope.kind == Kind::Inlined));
    let pairs = inlined.filter_map(|(&(class, name), variants)| {
        let prefix = format!("{name}(");
        let mut longer = by_name
            .range((class, &*prefix)..)
            .take_while(|(key, _)| key.0 == class && key.1.starts_with(&prefix));
        let (key, others) = longer.next().filter(|_| longer.next().is_none())?;
        let is_in_one_input =
            others.iter().any(|other| variants.iter().any(|v| v.input == other.input));
        (!is_in_one_input).then(|| (name.to_owned(), key.1.to_owned()))
    });
    let pairs: FxHashMap<_, _> = pairs.map(|(short, long)| (long, short)).collect();
    let keys: Vec<_> =
        by_name.keys().filter_map(|&key| Some((key, &key.1[..pairs.get(key.1)?.len()]))).collect();
    for (key, short) in keys.into_iter().filter(|(key, _)| key.0 == Kind::Function as u8) {
        let variants = by_name.remove(&(key.0, short)).unwrap_or_default();
        by_name.entry(key).or_default().extend(variants);
    }
}

/// Tells functions of one name apart: by file, or else by module, and then by line.
fn function_keys<'a>(
    variants: &[Variant],
    across_builds: bool,
    file_and_module: impl Fn(&Variant) -> (&'a str, &'a str),
) -> Vec<(&'a str, i64)> {
    fn sole<T: Copy + PartialEq + Default>(values: impl Iterator<Item = T>) -> Option<T> {
        let mut known = values.filter(|value| *value != T::default());
        let first = known.next().unwrap_or_default();
        known.all(|value| value == first).then_some(first)
    }
    let places: Vec<_> = variants.iter().map(file_and_module).collect();
    let has_one_file = sole(places.iter().map(|place| place.0)).is_some();
    let has_one_module =
        sole(places.iter().filter(|place| place.0.is_empty()).map(|place| place.1)).is_some();
    // The file or the module may differ between builds, as long as no input has the name twice.
    let has_one_each =
        || variants.chunk_by(|a, b| a.input == b.input).all(|of_input| of_input.len() == 1);
    let either_agrees = has_one_file
        || sole(places.iter().map(|place| place.1)).is_some_and(|module| !module.is_empty());
    let is_one_place =
        (has_one_file && has_one_module) || (across_builds && either_agrees && has_one_each());
    let place = |(file, module): (&'a str, &'a str)| {
        if is_one_place {
            ""
        } else if file.is_empty() {
            module
        } else {
            file
        }
    };
    let mut keys: Vec<_> = places.into_iter().map(|both| (place(both), 0)).collect();

    let mut order: Vec<_> = (0..variants.len()).collect();
    order.order_by_key(|&index| keys[index].0);
    let groups: Vec<_> = order.chunk_by(|&a, &b| keys[a].0 == keys[b].0).collect();
    for group in groups {
        let input_lines: Vec<_> =
            group.iter().map(|&i| (variants[i].input, i64::from(variants[i].scope.line))).collect();
        if sole(input_lines.iter().map(|input_line| input_line.1)).is_none() {
            group
                .iter()
                .zip(align(&input_lines, across_builds))
                .for_each(|(&index, class)| keys[index].1 = class);
        }
    }
    keys
}
