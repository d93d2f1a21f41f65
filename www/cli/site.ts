/** The built page that ships beside the command, and the wasm in it. */

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { startCore as start } from "../src/host/linking";

const SITE = join(fileURLToPath(import.meta.url), "../../dist");

/** From each file's path in the site to its place on disk. */
export function siteFiles(): Map<string, string> {
  const paths = readdirSync(SITE, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(SITE, path)).isFile());
  return new Map(files.map((path) => [path.replaceAll(sep, "/"), join(SITE, path)]));
}

export function startCore(): void {
  const compiled = (part: string) => {
    const wasm = [...siteFiles()].find(([path]) =>
      new RegExp(`^assets/${part}-.*\\.wasm$`).test(path),
    );
    if (!wasm) throw new Error(`${SITE} has no wasm. Install Callscope again.`);
    return new WebAssembly.Module(readFileSync(wasm[1]));
  };
  start(compiled("first"), () => compiled("rest"));
}
