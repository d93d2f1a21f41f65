// Runs Clippy on all Rust code.

import { join } from "node:path";
import { run, step, targetFolder } from "./run.mjs";
import { setUp, WASM_TARGET } from "./setup.mjs";
import { BINDGEN_MANIFEST } from "./wasm-bindgen.mjs";

setUp();
step("Running Clippy", "3 minutes at first");
// Cargo locks its folder, so only in one of its own can Clippy run beside a build.
const options = ["--locked", "--quiet", "--target-dir", join(targetFolder(), "clippy")];
// The tests are only ever compiled natively. The library has code that is only compiled to wasm.
for (const what of [
  ["--workspace", "--all-targets"],
  ["--lib", "--target", WASM_TARGET],
  BINDGEN_MANIFEST,
]) {
  run("cargo", ["clippy", ...options, ...what, "--", "-D", "warnings"]);
}
