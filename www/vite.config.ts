import { defineConfig } from "vite";

export default defineConfig(({ isSsrBuild, mode }) => ({
  // The site must work from any sub-path.
  base: "./",
  build: {
    outDir: isSsrBuild ? "../bin" : "../dist",
    emptyOutDir: true,
    copyPublicDir: !isSsrBuild,
    modulePreload: false,
    // An offline copy embeds the one style sheet of the site.
    cssCodeSplit: false,
    // Graphviz, which is loaded only for the call graph.
    chunkSizeWarningLimit: 1400,
    target: "es2023",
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
