import { readFileSync } from "node:fs";
import { defineConfig, type Plugin, transformWithOxc } from "vite";

/** The oldest browsers are also named in src/startup-check.ts and docs/limits.md. */
export const BROWSERS = ["chrome120", "firefox115", "safari17"];

/** Vite bundles only modules, and the start-up check must be a classic script in old syntax. */
const startupCheck: Plugin = {
  name: "startup-check",
  async generateBundle() {
    const path = `${import.meta.dirname}/src/startup-check.ts`;
    const { code } = await transformWithOxc(readFileSync(path, "utf8"), path, { target: "es2015" });
    this.emitFile({ type: "asset", fileName: "startup-check.js", source: code });
  },
};

export default defineConfig(({ isSsrBuild, mode }) => ({
  // The site must work from any sub-path.
  base: "./",
  plugins: isSsrBuild || mode === "offline" ? [] : [startupCheck],
  build: {
    outDir: isSsrBuild ? "../bin" : "../dist",
    emptyOutDir: true,
    copyPublicDir: !isSsrBuild,
    modulePreload: false,
    // An offline copy embeds the one style sheet of the site.
    cssCodeSplit: false,
    // Graphviz, which is loaded only for the call graph.
    chunkSizeWarningLimit: 1400,
    target: isSsrBuild ? "es2023" : BROWSERS,
    ...(mode === "offline" && {
      outDir: "pkg/offline",
      rolldownOptions: {
        input: `${import.meta.dirname}/src/main.tsx`,
        // An offline copy has no address to load a second script from.
        output: { entryFileNames: "offline.js", codeSplitting: false },
      },
    }),
  },
}));
