import { defineConfig } from "vite";

export default defineConfig(({ isSsrBuild, mode }) => ({
  // The site must work from any sub-path.
  base: "./",
  build: {
    outDir: isSsrBuild ? "../bin" : "../dist",
    emptyOutDir: true,
    copyPublicDir: !isSsrBuild,
    modulePreload: false,
    // Graphviz, which is loaded only for the call graph.
    chunkSizeWarningLimit: 1400,
    target: "es2023",
    ...(mode === "offline" && {
      outDir: "pkg/offline",
      rolldownOptions: {
        input: `${import.meta.dirname}/src/offline.ts`,
        output: { entryFileNames: "offline.js" },
        checks: { ineffectiveDynamicImport: false },
      },
    }),
  },
}));
