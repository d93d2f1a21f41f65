// Formatters and linters on all code, and the type checkers on the source.

import { join } from "node:path";
import { ROOT, run } from "./run.mjs";
import { pythonEnvironment, setUp } from "./setup.mjs";
import { buildWasm } from "./wasm.mjs";

setUp();
run("cargo", ["fmt", "--check"]);
run("rustfmt", ["--check", "--edition", "2024", "fuzz/target.rs"]);
for (const target of [[], ["--target", "wasm32-unknown-unknown"]]) {
  run("cargo", ["clippy", "--locked", "--all-targets", ...target, "--", "-D", "warnings"]);
}
run("biome", ["ci", "--error-on-warnings"]);
// The shell's types are generated from the Rust ones.
await buildWasm({ quick: true });
run("tsc", []);

const python = pythonEnvironment("lint", ["-r", "bench/requirements-lint.txt"]);
const cwd = join(ROOT, "bench");
run(join(python, "ruff"), ["check"], { cwd });
run(join(python, "ruff"), ["format", "--check"], { cwd });
run(join(python, "mypy"), [], { cwd });
