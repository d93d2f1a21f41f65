import { defineConfig } from "vite";

export default defineConfig(({ isSsrBuild }) => ({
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
  },
}));
