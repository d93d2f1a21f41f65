import { defineConfig } from "vite";

export default defineConfig(({ isSsrBuild }) => ({
  // The site must work from any sub-path.
  base: "./",
  build: {
    outDir: isSsrBuild ? "../bin" : "../dist",
    emptyOutDir: true,
    copyPublicDir: !isSsrBuild,
    modulePreload: false,
    target: "es2023",
  },
}));
