// Builds the core into www/pkg, with the options in wasm-pack.toml.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run, step, targetFolder, WITHOUT_HOME } from "./run.mjs";
import { WASM_TARGET } from "./setup.mjs";
import { generateBindings, startCompilingBindgen } from "./wasm-bindgen.mjs";

/**
 * @typedef {{ flags: string[] }} Flags
 * @typedef {{ build: { "out-dir": string }, rustc: Flags, "wasm-opt": Flags }} Options
 */

/** Cargo locks its folder, so only in one of its own can the wasm be compiled beside native code. */
const wasmFolder = () => join(targetFolder(), "wasm");

/** The arguments that point cargo at the core as wasm. */
export const wasmLibrary = () => ["--lib", "--target", WASM_TARGET, "--target-dir", wasmFolder()];

/** @param {{ quick: boolean }} how a quick build is incremental, but its wasm is larger and slower */
export async function buildWasm({ quick }) {
  // Set-up may have installed it only a moment ago.
  const { parse } = await import("smol-toml");
  const options = /** @type {Options} */ (
    parse(readFileSync(join(ROOT, "wasm-pack.toml"), "utf8"))
  );
  const folder = join(ROOT, options.build["out-dir"]);

  startCompilingBindgen();
  if (quick) step("Compiling the quick wasm", "2 minutes at first, seconds after a small change");
  else step("Compiling the optimised wasm", "5 minutes");
  const compiled = compile(quick, options.rustc.flags);
  // Names are a fifth of the quick wasm, which each test loads anew.
  generateBindings(compiled, folder, !quick || !!process.env.CARGO_PROFILE_DEV_DEBUG);
  if (quick) return;

  step("Running wasm-opt", "2 minutes");
  const wasm = join(folder, "callscope_bg.wasm");
  // wasm-opt drops the functions' names, and the benchmark's --profile needs a list of them.
  run("wasm-opt", [...options["wasm-opt"].flags, "--print-function-map", wasm, "--output", wasm], {
    into: join(folder, "function-names.txt"),
  });
}

/**
 * Returns the path of the wasm that cargo wrote.
 * @param {boolean} quick
 * @param {string[]} rustcFlags
 */
function compile(quick, rustcFlags) {
  const flags = [
    ...rustcFlags,
    WITHOUT_HOME,
    // The quick wasm must behave as the optimised one does, which has no such assertions.
    "-Cdebug-assertions=off",
  ];
  const what = [...wasmLibrary(), "--crate-type", "cdylib"];
  run("cargo", ["rustc", "--locked", "--quiet", ...what, ...(quick ? [] : ["--release"])], {
    env: { CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") },
  });
  return join(wasmFolder(), WASM_TARGET, quick ? "debug" : "release", "callscope.wasm");
}
