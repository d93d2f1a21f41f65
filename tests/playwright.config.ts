import { defineConfig } from "@playwright/test";
import { LAUNCH_OPTIONS, TEST_CHROMIUM } from "../scripts/chromium.mjs";

const isRelease = !!process.env.CALLSCOPE_RELEASE_CHECK;
/** These ask nothing special of the command's host, so Node repeats them only before a release. */
const ALIKE_ON_BOTH_HOSTS =
  /command\/(database|findings|gate|peers|per-source|runs|studies|summary)\.spec/;

/** Each test loads the wasm anew. With fewer processes, Chromium copies it less often. */
const THRIFTY = [
  "--enable-features=NetworkServiceInProcess2",
  "--in-process-gpu",
  "--disable-site-isolation-trials",
];

// Node parses these certificates at each start, which is a quarter of the time of most commands here.
// Only the release check installs anything from a registry.
if (!isRelease) delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  outputDir: "../test-results",
  forbidOnly: true,
  // A test with this tag is slow, needs a large tool, or repeats another in a second theme, so only
  // `npm run test:release` runs it.
  grepInvert: isRelease ? undefined : /@release/,
  // Many tests wait for a lock or a host, so two cores have room for a third. A fourth costs more than it gains.
  workers: 3,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    launchOptions: {
      executablePath: TEST_CHROMIUM,
      args: [...LAUNCH_OPTIONS.args, ...(isRelease ? [] : THRIFTY)],
    },
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
  },
  projects: [
    {
      name: "chromium",
      testIgnore: [/tests\/(engines|python)\//, ...(isRelease ? [] : [ALIKE_ON_BOTH_HOSTS])],
    },
    // These few use no command, or one that they install themselves.
    { name: "native", testDir: "command", testIgnore: /(colours|pieces|install)\.spec/ },
    // `npm run test:python` installs the wheel, and says where.
    ...(process.env.CALLSCOPE_PYTHON ? [{ name: "python", testDir: "python" }] : []),
    { name: "firefox", testDir: "engines", use: { engine: "firefox" } },
    { name: "webkit", testDir: "engines", use: { engine: "webkit" } },
  ],
});
