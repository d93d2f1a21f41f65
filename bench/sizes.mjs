// How large the built site is.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT } from "../scripts/run.mjs";

/** The bytes of the wasm, and of all the site's other files, as they are and gzipped. */
export function siteSizes() {
  const site = join(ROOT, "dist");
  const sizes = { wasm: { raw: 0, gzipped: 0 }, "the rest of the site": { raw: 0, gzipped: 0 } };
  for (const name of readdirSync(site, { recursive: true, encoding: "utf8" })) {
    if (!statSync(join(site, name)).isFile()) continue;
    const bytes = readFileSync(join(site, name));
    const size = sizes[name.endsWith(".wasm") ? "wasm" : "the rest of the site"];
    size.raw += bytes.length;
    size.gzipped += gzipSync(bytes).length;
  }
  return sizes;
}
