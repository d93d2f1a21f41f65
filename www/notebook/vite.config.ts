// Builds the notebook's widget into the Python package. The site must have been built first.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { defineConfig } from "vite";
import { BROWSERS } from "../vite.config.ts";

/** The page names its scripts by digests of their content, so it changes with any part of the viewer. */
const page = readFileSync(`${import.meta.dirname}/../../dist/index.html`);

export default defineConfig({
  define: { VIEWER_ID: JSON.stringify(createHash("sha256").update(page).digest("hex")) },
  build: {
    outDir: "../../python/callscope",
    emptyOutDir: false,
    target: BROWSERS,
    lib: { entry: "widget.ts", formats: ["es"], fileName: () => "widget.js" },
    // Each widget carries this script in its state.
    rolldownOptions: { output: { minify: true } },
  },
});
