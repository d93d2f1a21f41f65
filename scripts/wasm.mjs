// Builds the core into www/pkg, with the options in wasm-pack.toml.

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ROOT, run } from "./run.mjs";

/**
 * @typedef {{ flags: string[] }} Flags
 * @typedef {{ build: Record<string, string | true>, rustc: Flags, "wasm-opt": Flags }} Options
 */

export async function buildWasm() {
  // Set-up may have installed it only a moment ago.
  const { parse } = await import("smol-toml");
  const options = /** @type {Options} */ (
    parse(readFileSync(join(ROOT, "wasm-pack.toml"), "utf8"))
  );
  const args = Object.entries(options.build).flatMap(([key, value]) =>
    value === true ? [`--${key}`] : [`--${key}`, value],
  );
  // Panic messages hold source paths, and a published site shouldn't name its builder's home.
  const flags = [...options.rustc.flags, `--remap-path-prefix=${homedir()}=~`];
  const env = { CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
  run("wasm-pack", ["--log-level", "warn", "build", ...args, "--", "--locked"], { env });
  const wasm = join(ROOT, String(options.build["out-dir"]), "callscope_bg.wasm");
  run("wasm-opt", [...options["wasm-opt"].flags, wasm, "--output", wasm]);
}
