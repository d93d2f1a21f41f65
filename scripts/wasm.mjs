// Builds the core into www/pkg, with the options in wasm-pack.toml.

import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ROOT, run } from "./run.mjs";
import { split } from "./split.mjs";

/**
 * @typedef {{ flags: string[] }} Flags
 * @typedef {{ build: Record<string, string | true>, rustc: Flags, "wasm-opt": Flags, split: { deferred: string[] } }} Options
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
  const built = (/** @type {string} */ name) => join(ROOT, String(options.build["out-dir"]), name);
  const [wasm, graph] = [built("callscope_bg.wasm"), built("calls.txt")];
  const printing = ["--print-function-map", "--print-call-graph"];
  run("wasm-opt", [...options["wasm-opt"].flags, ...printing, wasm, "--output", wasm], {
    into: graph,
  });
  const { names, callees } = callGraph(readFileSync(graph, "utf8"));
  // These name a type, but serve wherever it is held.
  const forTypes = "drop_in_place<(?!.*_demangle)|core::clone|core::cmp|serde_core::de";
  const deferred = new RegExp(`^(?!.*(${forTypes})).*(${options.split.deferred.join("|")})`);
  const parts = split(readFileSync(wasm), callees, (index) => deferred.test(names[index] ?? ""));
  writeFileSync(built("first.wasm"), parts.first);
  writeFileSync(built("rest.wasm"), parts.rest);
}

/** @param {string} printed by wasm-opt: `INDEX:NAME` for each function, and then `"NAME" -> "NAME"` for each call */
function callGraph(printed) {
  const names = [...printed.matchAll(/^\d+:(.*)$/gm)].map(([, name = ""]) => name);
  const indexes = new Map(names.map((name, index) => [name, index]));
  /** @type {Map<number, number[]>} */
  const callees = new Map(names.map((_, index) => [index, []]));
  for (const [call, ...ends] of printed.matchAll(/^ *"(.*)" -> "(.*)"; \/\/ call$/gm)) {
    const [caller, callee] = ends.map((name) => indexes.get(name));
    if (caller === undefined || callee === undefined)
      throw new Error(`An unknown function is in ${call}`);
    callees.get(caller)?.push(callee);
  }
  return { names, callees };
}
