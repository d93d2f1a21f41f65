// Builds the library into lib/. The site must have been built first: the two share its wasm.

import { readdirSync, readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";
import { BROWSERS } from "../vite.config.ts";

const read = (path: string) => readFileSync(`${import.meta.dirname}/${path}`, "utf8");

/** Vite would copy the wasm into the script if it saw this address, so it goes in last. */
const packagedWasm: Plugin = {
  name: "packaged-wasm",
  renderChunk(code) {
    const assets = readdirSync(`${import.meta.dirname}/../../dist/assets`);
    const wasm = assets.find((name) => name.endsWith(".wasm"));
    return code.replace("PACKAGED_WASM", `new URL("../dist/assets/${wasm}", import.meta.url)`);
  },
};

const declarations: Plugin = {
  name: "declarations",
  generateBundle() {
    // The rest is about starting the wasm. It is not exported, and needs types that Node lacks.
    const [core] = read("../pkg/callscope.d.ts").split("export type InitInput");
    const files = {
      "core.d.ts": `/// <reference lib="esnext.disposable" />\n${core}`,
      "index.d.ts": read("index.d.ts").replaceAll("../pkg/callscope.js", "./core.js"),
    };
    for (const [fileName, source] of Object.entries(files)) {
      this.emitFile({ type: "asset", fileName, source });
    }
  },
};

export default defineConfig({
  plugins: [packagedWasm, declarations],
  build: {
    outDir: "../../lib",
    emptyOutDir: true,
    target: BROWSERS,
    minify: false,
    lib: { entry: ["browser.ts", "node.ts"], formats: ["es"] },
    rolldownOptions: { external: /^node:/, output: { chunkFileNames: "shared.js" } },
  },
});
