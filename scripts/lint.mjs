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

step("Running Clippy in the background", "2 minutes at first");
// Much of the work below can use only one core, so this runs beside it.
const natively = inBackground("cargo", clippy("--workspace", "--all-targets"));

const python = pythonEnvironment("tools", ["-r", "scripts/requirements-lint.txt"]);
// The package supports an older Python than the benchmark needs, so each has its own settings.
for (const cwd of [ROOT, join(ROOT, "bench")]) {
  run(join(python, "ruff"), ["check"], { cwd });
  run(join(python, "ruff"), ["format", "--check"], { cwd });
  run(join(python, "mypy"), [], { cwd });
}

// The library has code that is only compiled to wasm. The tests are only ever compiled natively.
run("cargo", clippy(...wasmLibrary()));

// The shell's types are generated from the Rust ones.
await buildWasm({ quick: true });
run("tsc", []);
// `cargo clippy` would check the dependencies that have just been compiled, for half a minute.
run("cargo", ["rustc", "--locked", "--quiet", ...BINDGEN_CRATE, "--", "-D", "warnings"], {
  env: { RUSTC_WORKSPACE_WRAPPER: "clippy-driver" },
});
await natively();
