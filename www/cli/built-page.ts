/** The built page that ships beside the command, and the wasm in it. */

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { initSync } from "../pkg/callscope";

const SITE = join(fileURLToPath(import.meta.url), "../../dist");

/** Maps each file's path in the site to its place on disk. */
export function pageFiles(): Map<string, string> {
  const paths = readdirSync(SITE, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(SITE, path)).isFile());
  return new Map(files.map((path) => [path.replaceAll(sep, "/"), join(SITE, path)]));
}

export function startCore(): void {
  const wasm = [...pageFiles().values()].find((file) => file.endsWith(".wasm"));
  if (!wasm) throw new Error(`${SITE} has no wasm. Install Callscope again.`);
  initSync({ module: readFileSync(wasm) });
}
