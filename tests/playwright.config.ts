import { defineConfig } from "@playwright/test";
import { LAUNCH_OPTIONS, TEST_CHROMIUM } from "../scripts/chromium.mjs";

export default defineConfig({
  outputDir: "../test-results",
  forbidOnly: true,
  // A test with this tag compiles the optimised wasm again or needs a large tool or file, so only
  // `npm run test:release` runs it.
  grepInvert: process.env.CALLSCOPE_RELEASE_CHECK ? undefined : /@release/,
  // Many tests wait for a lock or a host, so two cores have room for a third.
  workers: 3,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    launchOptions: { ...LAUNCH_OPTIONS, executablePath: TEST_CHROMIUM },
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
  },
  projects: [
    { name: "chromium", testIgnore: /tests\/(engines|python)\// },
    // These few use no command, or one that they install themselves.
    { name: "native", testDir: "command", testIgnore: /(colours|pieces|install)\.spec/ },
    // `npm run test:python` installs the wheel, and says where.
    ...(process.env.CALLSCOPE_PYTHON ? [{ name: "python", testDir: "python" }] : []),
    { name: "firefox", testDir: "engines", use: { engine: "firefox" } },
    { name: "webkit", testDir: "engines", use: { engine: "webkit" } },
  ],
});
