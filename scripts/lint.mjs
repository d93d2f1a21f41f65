// Formatters and linters on all code, and the type checkers on the source.

import { join } from "node:path";
import { inBackground, ROOT, run, step } from "./run.mjs";
import { pythonEnvironment, setUp } from "./setup.mjs";
import { buildWasm, wasmLibrary } from "./wasm.mjs";
import { BINDGEN_CRATE } from "./wasm-bindgen.mjs";

/** @param {string[]} what */
const clippy = (...what) => ["clippy", "--locked", "--quiet", ...what, "--", "-D", "warnings"];

setUp();
run("cargo", ["fmt", "--all", "--check"]);
run("rustfmt", ["--check", "--edition", "2024", "fuzz/target.rs", "scripts/wasm-bindgen/main.rs"]);
run("biome", ["ci", "--error-on-warnings", "--colors=off"]);
run("node", ["scripts/imports.mjs"]);

const python = pythonEnvironment("lint", ["-r", "scripts/requirements-lint.txt"]);
// The package supports an older Python than the benchmark needs, so each has its own settings.
for (const cwd of [ROOT, join(ROOT, "bench")]) {
  run(join(python, "ruff"), ["check"], { cwd });
  run(join(python, "ruff"), ["format", "--check"], { cwd });
  run(join(python, "mypy"), [], { cwd });
}

step("Running Clippy", "2 minutes at first");
// Much of compiling can use only one core. So this runs beside the work on the wasm.
const natively = inBackground("cargo", clippy("--workspace", "--all-targets"));
// The library has code that is only compiled to wasm. The tests are only ever compiled natively.
run("cargo", clippy(...wasmLibrary()));

// The shell's types are generated from the Rust ones.
await buildWasm({ quick: true });
run("tsc", []);
run("cargo", clippy(...BINDGEN_CRATE));
await natively();
