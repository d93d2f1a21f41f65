// Compiles and runs the small wasm-bindgen command in the folder of the same name.

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CACHE, ROOT, run, step } from "./run.mjs";

const CRATE = "scripts/wasm-bindgen";
const TARGET_DIR = join(CACHE, "wasm-bindgen");

/** The arguments that point cargo at the command's crate. */
export const BINDGEN_CRATE = ["--manifest-path", `${CRATE}/Cargo.toml`, "--target-dir", TARGET_DIR];

/**
 * Much of compiling the wasm can use only one core, so the command is compiled meanwhile, at a low
 * priority. Nothing depends on this: `cargo run` later waits for it, or does the work itself.
 */
export function startCompilingBindgen() {
  if (existsSync(join(TARGET_DIR, "debug/callscope-wasm-bindgen"))) return;
  step("Compiling wasm-bindgen in the background", "a minute, once");
  const command = ["cargo", "build", "--locked", ...BINDGEN_CRATE];
  spawn("nice", command, { cwd: ROOT, stdio: "ignore" }).on("error", () => {});
}

/**
 * Writes the wasm with its JavaScript and its types into `folder`.
 * @param {string} wasm
 * @param {string} folder
 * @param {boolean} hasNames whether the wasm keeps its functions' names
 */
export function generateBindings(wasm, folder, hasNames) {
  const version = lockedVersion("Cargo.lock", "wasm-bindgen");
  if (version !== lockedVersion(`${CRATE}/Cargo.lock`, "wasm-bindgen-cli-support")) {
    console.error(
      `Cargo.lock has wasm-bindgen ${version}. Put that version in ${CRATE}/Cargo.toml, ` +
        "and run `cargo update` in that folder.",
    );
    process.exit(1);
  }
  const flags = hasNames ? [] : ["--remove-name-section"];
  run("cargo", ["run", "--locked", "--quiet", ...BINDGEN_CRATE, "--", wasm, folder, ...flags]);
}

/**
 * @param {string} lockFile
 * @param {string} crate
 */
function lockedVersion(lockFile, crate) {
  const lock = readFileSync(join(ROOT, lockFile), "utf8");
  return new RegExp(`name = "${crate}"\\s+version = "(.+)"`).exec(lock)?.[1];
}
