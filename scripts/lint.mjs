// Formatters and linters on all code, and the type checkers on the source. Clippy has its own script.

import { join } from "node:path";
import { ROOT, run } from "./run.mjs";
import { pythonEnvironment, setUp } from "./setup.mjs";
import { buildWasm } from "./wasm.mjs";

setUp();
run("cargo", ["fmt", "--all", "--check"]);
run("rustfmt", ["--check", "--edition", "2024", "fuzz/target.rs", "scripts/wasm-bindgen/main.rs"]);
run("biome", ["ci", "--error-on-warnings", "--colors=off"]);
run("node", ["scripts/imports.mjs"]);

// The shell's types are generated from the Rust ones.
await buildWasm({ quick: true });
run("tsc", []);

const python = pythonEnvironment("lint", ["-r", "scripts/requirements-lint.txt"]);
// The package supports an older Python than the benchmark needs, so each has its own settings.
for (const cwd of [ROOT, join(ROOT, "bench")]) {
  run(join(python, "ruff"), ["check"], { cwd });
  run(join(python, "ruff"), ["format", "--check"], { cwd });
  run(join(python, "mypy"), [], { cwd });
}
