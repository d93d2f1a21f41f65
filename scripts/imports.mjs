// Checks that the Rust files import each other in no cycle, and that each top-level module imports
// only those before it in LAYERS. An import counts towards the file that defines the item, whatever
// re-exports it. Tests are exempt. A method call names no file, so it is not seen.
//
//     node scripts/imports.mjs [PREFIX...]    reports only on these paths, such as src/formats

import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { ROOT } from "./run.mjs";

const LAYERS = [
  "error",
  "profile",
  "storage",
  "language",
  "formats",
  "analysis",
  "views",
  "findings",
  "query",
  "output",
  "explorer",
  "host",
  "api",
  "command",
  "fuzzing",
  "wasm",
];

const COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'/g;
const INLINE_TESTS = /^mod tests \{[\s\S]*?^\}/gm;
const ITEM = /^(?:pub\S* )?(?:const |async )?(?:const|enum|fn|static|struct|trait|type) (\w+)/gm;
const USE = /\b(pub(?:\([^)]*\))? )?use ([^;]+);/g;
const PATH = /(?<![\w.]|::|\bmod )\w+(?:::\w+)*/g;

/**
 * @typedef {object} Module
 * @property {string} file
 * @property {string} code Without comments, literals, tests and `use` declarations.
 * @property {Set<string>} items The names that it defines.
 * @property {{ name: string, path: string[], isPublic: boolean }[]} uses
 */

/**
 * The paths of a `use` tree: `a::{b, c as d}` has `a::b` and `a::c as d`.
 * @param {string} tree
 * @returns {string[]}
 */
function flatten(tree) {
  const flatter = tree.replace(/([\w:]*)\{([^{}]*)\}/, (_, prefix, list) =>
    flatten(list)
      .map((item) => prefix + item)
      .join(),
  );
  if (flatter !== tree) return flatten(flatter);
  return tree.split(",").flatMap((item) => item.trim() || []);
}

/**
 * @param {string} file
 * @returns {Module}
 */
function parse(file) {
  const text = readFileSync(join(ROOT, file), "utf8");
  const code = text.replace(COMMENT_OR_LITERAL, "").replace(INLINE_TESTS, "");
  const uses = [...code.matchAll(USE)].flatMap(([, visibility, tree = ""]) =>
    flatten(tree).map((item) => {
      const [spelled = "", alias] = item.split(" as ");
      const path = spelled.replace(/::self$/, "").split("::");
      return { name: alias ?? path.at(-1) ?? "", path, isPublic: visibility !== undefined };
    }),
  );
  const items = new Set([...code.matchAll(ITEM)].map(([, name = ""]) => name));
  return { file, code: code.replace(USE, ""), items, uses };
}

/** By path: `src/lib.rs` is `src`, and both `src/a.rs` and `src/a/mod.rs` are `src/a`. */
const modules = new Map(
  readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" })
    .map((file) => `src/${file.replaceAll(sep, "/")}`)
    .filter((file) => file.endsWith(".rs") && !/\/tests(\.rs$|\/)/.test(file))
    .sort()
    .map((file) => [file.replace(/(\/mod|\/lib)?\.rs$/, ""), parse(file)]),
);

/**
 * The module that defines what `path` names in the module `id`, if that is in this crate.
 * @param {string} id
 * @param {string[]} path
 * @returns {string | undefined}
 */
function resolve(id, [first, ...rest]) {
  const module = modules.get(id);
  if (!module) return undefined;
  if (first === undefined || first === "*") return id;
  if (first === "crate") return resolve("src", rest);
  if (first === "self") return resolve(id, rest);
  if (first === "super") return resolve(id.slice(0, id.lastIndexOf("/")), rest);
  const used = module.uses.find(({ name }) => name === first);
  // After `pub use parse::parse`, the name is the module within a path, and the function at its end.
  const isChild = modules.has(`${id}/${first}`) && (rest.length > 0 || !used);
  if (isChild) return resolve(`${id}/${first}`, rest);
  if (module.items.has(first)) return id;
  if (used && (used.path[0] !== first || modules.has(`${id}/${first}`))) {
    return resolve(id, [...used.path, ...rest]);
  }
  return module.uses
    .filter(({ name, path, isPublic }) => name === "*" && isPublic && path[0] !== first)
    .map(({ path }) => resolve(id, [...path.slice(0, -1), first]))
    .find((found) => found !== undefined);
}

/** For each module, the others that it imports. A mere re-export is no import. */
const imports = new Map(
  [...modules].map(([id, { code, uses }]) => {
    const declared = uses.filter(({ isPublic }) => !isPublic).map(({ path }) => path);
    const written = (code.match(PATH) ?? [])
      .map((path) => path.split("::"))
      .filter((path) => path.length > 1 || uses.some(({ name }) => name === path[0]));
    const targets = [...declared, ...written].flatMap((path) => resolve(id, path) ?? []);
    return [id, new Set(targets.filter((target) => target !== id))];
  }),
);

/**
 * The modules of a shortest cycle through `start`.
 * @param {string} start
 */
function cycleThrough(start) {
  const routes = new Map([[start, [start]]]);
  for (const [id, route] of routes) {
    for (const next of imports.get(id) ?? []) {
      if (next === start) return route;
      if (!routes.has(next)) routes.set(next, [...route, next]);
    }
  }
  return undefined;
}

const fileOf = (/** @type {string} */ id) => modules.get(id)?.file ?? id;
const layerOf = (/** @type {string} */ id) => LAYERS.indexOf(id.split("/")[1] ?? "");
const prefixes = process.argv.slice(2);

/** @type {Map<string, string>} By a key that is the same wherever a cycle is entered. */
const problems = new Map();
for (const [id, targets] of imports) {
  const file = fileOf(id);
  if (prefixes.length > 0 && !prefixes.some((prefix) => file.startsWith(prefix))) continue;
  const cycle = cycleThrough(id);
  if (cycle) {
    const files = [...cycle, id].map(fileOf).join(" -> ");
    problems.set(cycle.toSorted().join(), `Files import each other: ${files}`);
  }
  if (id === "src" || id === "src/main") continue;
  if (layerOf(id) < 0) {
    problems.set(file, `${file}: its top-level module is not in LAYERS, in scripts/imports.mjs`);
    continue;
  }
  for (const target of [...targets].filter((target) => layerOf(target) > layerOf(id))) {
    problems.set(`${id} ${target}`, `${file} imports ${fileOf(target)}, which is in a later layer`);
  }
}
for (const problem of problems.values()) console.error(problem);
process.exitCode = problems.size > 0 ? 1 : 0;
